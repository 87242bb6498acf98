/*
 * Parameters as data. From one declaration the host checks and converts what the user passes,
 * words the error, and derives help, completion and the search space of `fit`.
 */
#ifndef POLYA_PARAM_H
#define POLYA_PARAM_H

#include <math.h>

#include "polya/data.h"

/* What a parameter accepts, joined with |. A Lua table becomes the first container that fits. */
enum {
    POLYA_NUMBER = 1 << 0,
    POLYA_INTEGER = 1 << 1, /* a whole number, at most 2^53 in size */
    POLYA_FLAG = 1 << 2,
    POLYA_TEXT = 1 << 3,
    POLYA_ARRAY = 1 << 4,
    POLYA_MATRIX = 1 << 5,
    POLYA_LABELS = 1 << 6,
    POLYA_TABLE = 1 << 7,
    POLYA_CALLBACK = 1 << 8,
    POLYA_ANY = 1 << 9, /* anything but nil, unchecked */

    POLYA_OR_ONE = 1 << 10,       /* a lone number or string stands for a list of one */
    POLYA_WHOLE = 1 << 11,        /* the numbers of an array or matrix are whole */
    POLYA_UNCHECKED = 1 << 12,    /* NaN, infinities and missing labels pass */
    POLYA_KNOWN_IF_LIST = 1 << 13 /* `fit` chooses a lone number, but leaves a list alone */
};

/* Holds for a number and for each number of a list. Left out, it means any finite number. */
typedef struct polya_range {
    char left; /* '[' or '(' */
    double low, high;
    char right; /* ']' or ')' */
} polya_range;

// clang-format off
#define POLYA_BETWEEN(low, high) {'[', (low), (high), ']'}
#define POLYA_AT_LEAST(low) {'[', (low), INFINITY, ')'}
#define POLYA_ABOVE(low) {'(', (low), INFINITY, ')'}
#define POLYA_DEFAULT(x) {.tag = POLYA_TAG_NUMBER, .number = (x)}
#define POLYA_DEFAULT_FLAG(x) {.tag = POLYA_TAG_FLAG, .flag = (x)}
/* Lists in place, each with its closing entry. */
#define POLYA_PARAMS(...) ((const polya_param[]){__VA_ARGS__, {}})
#define POLYA_CHOICES(...) ((const char *const[]){__VA_ARGS__, nullptr})
// clang-format on

enum { POLYA_MAX_PARAMS = 24 };

/* Lists of these end with {}, so their size is fixed within a major version. */
struct polya_param {
    const char *name;
    const char *help; /* one line */
    unsigned accepts;
    const polya_type *type;           /* also accepts objects of this type */
    const polya_interface *interface; /* also accepts objects with this interface */
    polya_range range;
    /* The texts allowed. One arrives as the text, with its index in `.number`. */
    const char *const *choices;
    /*
     * Makes this a table of named options. It arrives as a polya_table whose items are in this
     * order, defaults filled in; it may be left out if every option may.
     */
    const polya_param *fields;
    polya_value fallback; /* the default; with `choices`, an index into them */
    bool optional;        /* may be nil */
    /* `fit` chooses it: a number, each number of an array, or a model's own fitted parameters. */
    bool fitted;
};

size_t polya_param_count(const polya_param *params);
/* The index of the parameter with this name, or -1. */
int polya_param_index(const polya_param *params, const char *name);
bool polya_range_holds(polya_range range, double x);

/* Checks and converts one value, such as a nested item or what a callback returned. */
polya_status polya_check(const polya_param *param, polya_value given, polya_value *checked);
/* Checks a table of named fields, giving one value for each parameter. */
polya_status polya_check_fields(const polya_param *params, polya_value table, polya_value *checked);
/* Only that it is nil or a table, and has no field but these. */
polya_status polya_check_names(const polya_param *params, polya_value table);
void polya_values_clear(polya_value *values, size_t count);

/* What the parameter allows, in words: "a number in [0, 1)". */
void polya_describe_allowed(const polya_param *param, FILE *out);
/* The candidate that `name` is a likely slip for, or nullptr. */
const char *polya_nearest_name(const char *name, const char *const *candidates, size_t count);
/* Fails with "unknown `what` 'name'", and the nearest of the names or else all of them. */
polya_status polya_refuse_name(const char *what, const char *name, const char *const *names,
                               size_t count);

/* The options of an argument declared with `fields`, in their declared order. */
static inline const polya_value *polya_options(polya_value argument)
{
    return ((const polya_table *)argument.object)->items;
}

enum {
    POLYA_PROPERTY = 1 << 0, /* read as `m.k`, without a call */
    POLYA_MUTATES = 1 << 1   /* changes `self`, which the host first makes unshared */
};

/*
 * A function or method that Lua can call. The host checks the arguments, owns them and the result,
 * and raises a failure only after `call` has returned, so nothing can leak.
 *
 * `self` is the object for a method, the family for one of a family's `functions`, and else
 * nullptr. The operators "__add", "__sub", "__mul", "__div", "__pow", "__mod" and "__idiv" get both
 * operands as arguments; "__unm" and "__newindex" are ordinary methods.
 */
struct polya_function {
    const char *name; /* "law.normal", or for a method "quantile" */
    polya_doc doc;
    const polya_param *params;
    const char *returns; /* for help and stubs: "number", "array", "law"; nullptr for nothing */
    polya_status (*call)(void *self, const polya_value *args, polya_value *result);
    unsigned flags;
};

#endif
