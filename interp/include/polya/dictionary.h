/* Numbers the distinct strings and numbers that it is given, from 0, in order of arrival. */
#ifndef POLYA_DICTIONARY_H
#define POLYA_DICTIONARY_H

#include "polya/data.h"

/* Starts as {}. */
typedef struct polya_dictionary {
    size_t count, capacity;
    polya_value *keys;
    size_t slot_count;
    struct polya_dictionary_slot *slots;
} polya_dictionary;

#define POLYA_ABSENT UINT32_MAX

/* The key's index, or POLYA_ABSENT. */
uint32_t polya_dictionary_find(const polya_dictionary *dictionary, polya_value key);
/* Finds the key, or retains and appends it. */
polya_status polya_dictionary_add(polya_dictionary *dictionary, polya_value key, uint32_t *index);
/* The same, making a text only if it is new. */
polya_status polya_dictionary_add_text(polya_dictionary *dictionary, const char *bytes,
                                       size_t length, uint32_t *index);
/* In a long loop, call this with the polya_hash of the key some 16 steps ahead. */
void polya_dictionary_prefetch(const polya_dictionary *dictionary, uint64_t hash);
/* Forgets all but the first `count` keys, in time proportional to those forgotten. */
void polya_dictionary_truncate(polya_dictionary *dictionary, size_t count);
polya_status polya_dictionary_copy(polya_dictionary *copy, const polya_dictionary *original);
/* The keys in order, as the levels of labels. */
polya_table *polya_dictionary_keys(const polya_dictionary *dictionary);
void polya_dictionary_free(polya_dictionary *dictionary);

#define POLYA_OWNED_DICTIONARY [[gnu::cleanup(polya_dictionary_free)]] polya_dictionary

#endif
