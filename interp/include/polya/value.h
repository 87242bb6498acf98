/* Values as they pass between Lua and C: scalars, and objects that count their references. */
#ifndef POLYA_VALUE_H
#define POLYA_VALUE_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "polya/memory.h"
#include "polya/status.h"

/* Every descriptor starts with this. Within a major version descriptors only grow at the end. */
typedef struct polya_abi {
    uint32_t major;
    uint32_t size;
} polya_abi;

#define POLYA_ABI_MAJOR 1
#define POLYA_ABI(descriptor_type) {POLYA_ABI_MAJOR, sizeof(descriptor_type)}

typedef struct polya_type polya_type;
typedef struct polya_param polya_param;
typedef struct polya_function polya_function;
typedef struct polya_family polya_family;

/* The first member of every object. An object with more than one reference never changes. */
typedef struct polya_object {
    const polya_type *type;
    atomic_size_t references;
} polya_object;

typedef enum polya_tag {
    POLYA_TAG_NIL,
    POLYA_TAG_FLAG,
    POLYA_TAG_INTEGER, /* a number that Lua prints without ".0" */
    POLYA_TAG_NUMBER,
    POLYA_TAG_OBJECT
} polya_tag;

/*
 * Members that the tag does not use are zero, so {} is nil. A function borrows the values that it
 * is given, and its caller owns those that it puts in a result, even if it then fails.
 */
typedef struct polya_value {
    polya_tag tag;
    bool flag;
    double number;
    void *object;
} polya_value;

static inline polya_value polya_flag(bool flag)
{
    return (polya_value){.tag = POLYA_TAG_FLAG, .flag = flag};
}

static inline polya_value polya_number(double number)
{
    return (polya_value){.tag = POLYA_TAG_NUMBER, .number = number};
}

static inline polya_value polya_integer(double whole)
{
    return (polya_value){.tag = POLYA_TAG_INTEGER, .number = whole};
}

/* Leaves the count of references as it is. nullptr gives nil. */
static inline polya_value polya_wrap(const void *object)
{
    return (polya_value){.tag = object ? POLYA_TAG_OBJECT : POLYA_TAG_NIL,
                         .object = (void *)object};
}

static inline bool polya_is_nil(polya_value value)
{
    return value.tag == POLYA_TAG_NIL;
}

static inline bool polya_is_number(polya_value value)
{
    return value.tag == POLYA_TAG_NUMBER || value.tag == POLYA_TAG_INTEGER;
}

/* The value's object if it has this type, or else nullptr. */
static inline void *polya_as(polya_value value, const polya_type *type)
{
    const polya_object *object = value.object;
    return object && object->type == type ? value.object : nullptr;
}

/* A zeroed object of `size` bytes with one reference, or nullptr. */
void *polya_object_new(const polya_type *type, size_t size);
/* Both accept nullptr. */
void *polya_retain(const void *object);
void polya_release(const void *object);

polya_value polya_value_retain(polya_value value);
/* Releases the value and leaves nil. */
void polya_value_clear(polya_value *value);

/* Hands a new object to a result: return polya_give(result, polya_array_from(x, n)); */
static inline polya_status polya_give(polya_value *result, void *new_object)
{
    *result = polya_wrap(new_object);
    return new_object ? POLYA_OK : POLYA_NO_MEMORY;
}

void polya_release_at(void *address);

/* A pointer to an object, or a value, that is released when its scope ends. */
#define POLYA_OWNED [[gnu::cleanup(polya_release_at), maybe_unused]]
#define POLYA_OWNED_VALUE [[gnu::cleanup(polya_value_clear), maybe_unused]] polya_value

/* Equal contents: objects are compared through their saved state. */
bool polya_equal(polya_value a, polya_value b);
/* Of a flag, a number or a text. 1 and 1.0 hash alike, as do 0 and -0. */
uint64_t polya_hash(polya_value scalar);

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t polya_hash_mix(uint64_t bits)
{
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint64_t polya_hash_number(double number)
{
    const union {
        double number;
        uint64_t bits;
    } key = {number + 0.0}; /* the sum turns -0 into 0 */
    return polya_hash_mix(key.bits);
}

/* Writes the short summary that `print` shows. */
void polya_describe(polya_value value, FILE *out);

/* A summary cut to fit in a message: POLYA_FAIL(..., "got %s", polya_show(value).text) */
typedef struct polya_shown {
    char text[120];
} polya_shown;
polya_shown polya_show(polya_value value);

/* What `help` shows; the reference manual and the editor stubs are made from the same text. */
typedef struct polya_doc {
    const char *summary; /* one sentence */
    const char *details; /* optional: method, limits, cost */
    const char *formula; /* optional, in plain text */
    const char *example; /* Lua that runs as it stands */
} polya_doc;

/* A table of functions that one plugin may ask of another's value: a law, a kernel. */
typedef struct polya_interface {
    const char *name;
    /* Optional. Fills the slots that a family with this interface left nullptr, or refuses it. */
    polya_status (*derive)(polya_family *family, const void *table);
} polya_interface;

typedef struct polya_implementation {
    const polya_interface *interface;
    const void *table; /* starts with a polya_abi */
} polya_implementation;

/* The table by which an object, or a model's family, implements an interface; or nullptr. */
const void *polya_ask(const void *object, const polya_interface *interface);

/* All of an object's interfaces, ending with {}. */
const polya_implementation *polya_interfaces_of(const void *object);

/* Makes a type usable as data, which studies count, cut and reorder. Gives `#x` and `x[i]`. */
typedef struct polya_sequence {
    size_t (*count)(const void *object);
    /* Optional. */
    polya_status (*item)(const void *object, size_t index, polya_value *result);
    /* Optional. A new sequence of the items at these valid indices. */
    polya_status (*select)(const void *object, const size_t *indices, size_t count,
                           polya_value *result);
    /* Equal observations hash alike in every type: a scalar's hash is polya_hash. */
    uint64_t (*hash)(const void *object, size_t index);
    /*
     * Optional, in place of `hash`, for data kept as counts: the number of observations, and the
     * wrapping sum of their hashes.
     */
    void (*summarize)(const void *object, double *n, uint64_t *fingerprint);
} polya_sequence;

struct polya_type {
    polya_abi abi;
    const char *name; /* saved files hold it, so it never changes */
    polya_doc doc;
    /* Optional. Frees what the object holds, but not the object; it may be half built. */
    void (*destroy)(void *object);
    /* Needed only if a method is POLYA_MUTATES. */
    polya_status (*clone)(const void *object, polya_value *result);
    /* Optional. The default shows the name and the state. */
    void (*describe)(const void *object, FILE *out);
    /*
     * Saving. `write` fills one value for each entry of `state`. `read` gets them back, checked
     * against those entries, and must check how they fit together: the file may be damaged.
     */
    const polya_param *state;
    uint32_t state_version;
    polya_status (*write)(const void *object, polya_value *fields);
    polya_status (*read)(const polya_value *fields, uint32_t version, polya_value *result);
    const polya_sequence *sequence;
    const polya_implementation *interfaces; /* ends with {} */
    const polya_function *methods;          /* ends with {} */
    /* Optional. For `==`, where that ignores part of the saved state. */
    bool (*equal)(const void *a, const void *b);
};

#endif
