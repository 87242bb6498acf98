/* A hash table with linear probing, whose keys keep their order of arrival. */
#include "polya/dictionary.h"

#include <string.h>

#include "core/value/text.h"
#include "polya/param.h"

typedef struct polya_dictionary_slot {
    uint32_t position; /* 1 + the key's index; 0 if the slot is free */
    uint32_t hash;
} slot;

enum { FEWEST_SLOTS = 16, MOST_KEYS = 1 << 30 };

/* What is looked for: a value, or the bytes of a text that may not exist yet. */
typedef struct probe {
    uint32_t hash;
    polya_value scalar;
    const char *bytes;
    size_t length;
} probe;

static inline probe probe_for(polya_value key)
{
    const polya_text *text = polya_as(key, &polya_text_type);
    if (text)
        return (probe){(uint32_t)text->hash, key, text->bytes, text->length};
    return (probe){
        (uint32_t)(polya_is_number(key) ? polya_hash_number(key.number) : polya_hash(key)), key};
}

static inline bool matches(const probe *wanted, const polya_value *key)
{
    if (wanted->bytes) {
        const polya_text *text = polya_as(*key, &polya_text_type);
        return text && text->length == wanted->length &&
               memcmp(text->bytes, wanted->bytes, text->length) == 0;
    }
    if (polya_is_number(wanted->scalar))
        return key->number == wanted->scalar.number && polya_is_number(*key);
    return polya_equal(*key, wanted->scalar);
}

/* The key's slot, or the free one where it would go. */
static inline slot *locate(const polya_dictionary *dictionary, const probe *wanted)
{
    const size_t mask = dictionary->slot_count - 1;
    for (size_t i = wanted->hash & mask;; i = (i + 1) & mask) {
        slot *here = &dictionary->slots[i];
        if (here->position == 0 ||
            (here->hash == wanted->hash && matches(wanted, &dictionary->keys[here->position - 1])))
            return here;
    }
}

static void place(slot *slots, size_t slot_count, slot entry)
{
    size_t i = entry.hash & (slot_count - 1);
    while (slots[i].position != 0)
        i = (i + 1) & (slot_count - 1);
    slots[i] = entry;
}

static polya_status double_slots(polya_dictionary *dictionary)
{
    const size_t slot_count = dictionary->slot_count ? 2 * dictionary->slot_count : FEWEST_SLOTS;
    slot *slots = polya_alloc_zeroed(slot_count, sizeof *slots);
    POLYA_NEED(slots);
    for (size_t i = 0; i < dictionary->slot_count; i++)
        if (dictionary->slots[i].position != 0)
            place(slots, slot_count, dictionary->slots[i]);
    polya_free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = slot_count;
    return POLYA_OK;
}

static polya_status append(polya_dictionary *dictionary, const probe *wanted, uint32_t *index)
{
    if (dictionary->count >= MOST_KEYS)
        return POLYA_FAIL(POLYA_LIMIT, "there are more than %d distinct values", MOST_KEYS);
    if (2 * (dictionary->count + 1) > dictionary->slot_count)
        POLYA_TRY(double_slots(dictionary));
    POLYA_TRY(polya_reserve(&dictionary->keys, &dictionary->capacity, dictionary->count + 1,
                            sizeof *dictionary->keys));
    polya_value *key = &dictionary->keys[dictionary->count];
    if (wanted->bytes && !wanted->scalar.object)
        POLYA_TRY(polya_give(key, polya_text_new(wanted->bytes, wanted->length)));
    else
        *key = polya_value_retain(wanted->scalar);
    *index = (uint32_t)dictionary->count++;
    place(dictionary->slots, dictionary->slot_count, (slot){*index + 1, wanted->hash});
    return POLYA_OK;
}

static inline uint32_t find(const polya_dictionary *dictionary, const probe *wanted)
{
    return dictionary->count ? locate(dictionary, wanted)->position - 1 : POLYA_ABSENT;
}

uint32_t polya_dictionary_find(const polya_dictionary *dictionary, polya_value key)
{
    const probe wanted = probe_for(key);
    return find(dictionary, &wanted);
}

polya_status polya_dictionary_add(polya_dictionary *dictionary, polya_value key, uint32_t *index)
{
    const probe wanted = probe_for(key);
    *index = find(dictionary, &wanted);
    return *index == POLYA_ABSENT ? append(dictionary, &wanted, index) : POLYA_OK;
}

polya_status polya_dictionary_add_text(polya_dictionary *dictionary, const char *bytes,
                                       size_t length, uint32_t *index)
{
    const probe wanted = {.hash = (uint32_t)polya_hash_bytes(bytes, length),
                          .bytes = length ? bytes : "",
                          .length = length};
    *index = find(dictionary, &wanted);
    return *index == POLYA_ABSENT ? append(dictionary, &wanted, index) : POLYA_OK;
}

void polya_dictionary_prefetch(const polya_dictionary *dictionary, uint64_t hash)
{
    if (dictionary->slots)
        __builtin_prefetch(&dictionary->slots[(uint32_t)hash & (dictionary->slot_count - 1)]);
}

/* Frees the last key's slot, and places anew the run after it, whose probes passed through it. */
static void forget_last(polya_dictionary *dictionary)
{
    const size_t mask = dictionary->slot_count - 1;
    polya_value *key = &dictionary->keys[dictionary->count - 1];
    size_t i = probe_for(*key).hash & mask;
    while (dictionary->slots[i].position != dictionary->count)
        i = (i + 1) & mask;
    dictionary->slots[i].position = 0;
    for (i = (i + 1) & mask; dictionary->slots[i].position != 0; i = (i + 1) & mask) {
        const slot entry = dictionary->slots[i];
        dictionary->slots[i].position = 0;
        place(dictionary->slots, dictionary->slot_count, entry);
    }
    polya_value_clear(key);
    dictionary->count--;
}

void polya_dictionary_truncate(polya_dictionary *dictionary, size_t count)
{
    while (dictionary->count > count)
        forget_last(dictionary);
}

polya_status polya_dictionary_copy(polya_dictionary *copy, const polya_dictionary *original)
{
    *copy = (polya_dictionary){};
    POLYA_SCRATCH polya_value *keys = polya_alloc(original->count, sizeof *keys);
    POLYA_SCRATCH slot *slots =
        polya_duplicate(original->slots, original->slot_count, sizeof *slots);
    POLYA_NEED(keys && slots);
    for (size_t i = 0; i < original->count; i++)
        keys[i] = polya_value_retain(original->keys[i]);
    *copy = (polya_dictionary){original->count, original->count, POLYA_STEAL(keys),
                               original->slot_count, POLYA_STEAL(slots)};
    return POLYA_OK;
}

polya_table *polya_dictionary_keys(const polya_dictionary *dictionary)
{
    polya_table *keys = polya_table_new(dictionary->count);
    for (size_t i = 0; keys && i < dictionary->count; i++)
        keys->items[i] = polya_value_retain(dictionary->keys[i]);
    return keys;
}

void polya_dictionary_free(polya_dictionary *dictionary)
{
    polya_values_clear(dictionary->keys, dictionary->count);
    polya_free(dictionary->keys);
    polya_free(dictionary->slots);
    *dictionary = (polya_dictionary){};
}
