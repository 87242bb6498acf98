/* The plain containers. Constructors return nullptr, with a message, when memory runs out. */
#ifndef POLYA_DATA_H
#define POLYA_DATA_H

#include "polya/value.h"

/* The most numbers that one array or matrix holds. */
constexpr double POLYA_MAX_LENGTH = 2e9;

/* A Lua string. */
typedef struct polya_text {
    polya_object object;
    size_t length;
    uint64_t hash;
    char bytes[]; /* followed by a NUL */
} polya_text;

extern const polya_type polya_text_type;
polya_text *polya_text_new(const char *bytes, size_t length);
polya_text *polya_text_from(const char *string);
/* The characters of a text value, or nullptr for any other. */
const char *polya_string(polya_value value);

typedef struct polya_array {
    polya_object object;
    size_t count;
    double *values;
} polya_array;

extern const polya_type polya_array_type;
/* Its values are not yet set. */
polya_array *polya_array_new(size_t count);
polya_array *polya_array_from(const double *values, size_t count);

/* One point a row, row after row. */
typedef struct polya_matrix {
    polya_object object;
    size_t rows, columns;
    double *values;
} polya_matrix;

extern const polya_type polya_matrix_type;
/* Its values are not yet set. */
polya_matrix *polya_matrix_new(size_t rows, size_t columns);
polya_matrix *polya_matrix_from(const double *values, size_t rows, size_t columns);

/* A borrowed view of a matrix, or of an array as points on the line. */
typedef struct polya_points {
    size_t count, dimension;
    const double *values;
} polya_points;

/* No points, for any other value. */
polya_points polya_points_of(polya_value array_or_matrix);

typedef struct polya_field {
    polya_value key, value;
} polya_field;

/*
 * A Lua table: its items 1 to count, and its other fields, which come from Lua sorted by key. A
 * nested list of numbers comes as an array, and one that has strings too as labels.
 */
typedef struct polya_table {
    polya_object object;
    size_t count;
    polya_value *items;
    size_t field_count, field_capacity;
    polya_field *fields;
    const polya_param *layout; /* for checked options, what names each item */
} polya_table;

extern const polya_type polya_table_type;
/* With `count` items, all nil. */
polya_table *polya_table_new(size_t count);
/* Appends a field whose key is new. Takes over the value, even on failure. */
polya_status polya_table_put(polya_table *table, const char *key, polya_value value);
/* The same under a key of any kind, which it also takes over. */
polya_status polya_table_append(polya_table *table, polya_value key, polya_value value);
/* The same for an object straight from its constructor, so nullptr is a failure. */
polya_status polya_table_give(polya_table *table, const char *key, void *new_object);
/* Borrowed; nil if absent. */
polya_value polya_table_get(const polya_table *table, const char *key);

/*
 * A list of strings or numbers: item i is levels->items[codes[i]]. Levels are distinct, and a nil
 * one marks missing values. Slices share their levels, so there may be far more levels than items.
 */
typedef struct polya_labels {
    polya_object object;
    size_t count;
    uint32_t *codes;
    polya_table *levels;
} polya_labels;

extern const polya_type polya_labels_type;
/* Retains the levels. The codes are not yet set. */
polya_labels *polya_labels_new(size_t count, const polya_table *levels);

/* Of data, which is any value whose type has a polya_sequence; nullptr for the rest. */
const polya_sequence *polya_sequence_of(polya_value data);
/* The items at these indices, from 0. Fails if the data have no order, as a tally has none. */
polya_status polya_select(polya_value data, const size_t *indices, size_t count,
                          polya_value *result);

/* A function of the user's. Call it only from the thread that runs Lua, never from a task. */
typedef struct polya_callback polya_callback;
struct polya_callback {
    polya_object object;
    polya_status (*call)(const polya_callback *self, const polya_value *args, size_t count,
                         polya_value *result);
    void (*forget)(polya_callback *self);
    const void *identity; /* the same for the same function */
};

extern const polya_type polya_callback_type;
/* Fails unless the function returns a number; `what` names it in that message. */
polya_status polya_callback_number(const polya_callback *callback, const char *what,
                                   const polya_value *args, size_t count, double *number);

#endif
