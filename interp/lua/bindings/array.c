/* Making arrays, and the verbs that give a new one. */
#include "lua/builtin.h"
#include "polya/sort.h"

static polya_status pass_on(void *, const polya_value *args, polya_value *result)
{
    *result = polya_value_retain(args[0]);
    return POLYA_OK;
}

/* Equal steps from a to b, which overflow nowhere and give whole numbers exactly. */
static polya_status fill_evenly(polya_array *array, double a, double b)
{
    const double steps = array->count > 1 ? (double)(array->count - 1) : 1;
    const double half_step = (b / 2 - a / 2) / steps;
    for (size_t i = 0; i < array->count; i++) {
        POLYA_TRY(polya_poll_every(i, array->count));
        array->values[i] = a == b ? a : 2 * (a / 2 + (double)i * half_step);
    }
    return POLYA_OK;
}

static void set_ends(polya_array *array, double first, double last)
{
    array->values[array->count - 1] = last;
    array->values[0] = first;
}

static polya_status linspace(void *, const polya_value *args, polya_value *result)
{
    polya_array *array = polya_array_new((size_t)args[2].number);
    POLYA_TRY(polya_give(result, array));
    POLYA_TRY(fill_evenly(array, args[0].number, args[1].number));
    set_ends(array, args[0].number, args[1].number);
    return POLYA_OK;
}

static polya_status logspace(void *, const polya_value *args, polya_value *result)
{
    polya_array *array = polya_array_new((size_t)args[2].number);
    POLYA_TRY(polya_give(result, array));
    POLYA_TRY(fill_evenly(array, log10(args[0].number), log10(args[1].number)));
    for (size_t i = 0; i < array->count; i++) {
        POLYA_TRY(polya_poll_every(i, array->count));
        array->values[i] = pow(10, array->values[i]);
    }
    set_ends(array, args[0].number, args[1].number);
    return POLYA_OK;
}

static polya_status fill(void *, const polya_value *args, polya_value *result)
{
    polya_array *array = polya_array_new((size_t)args[1].number);
    POLYA_TRY(polya_give(result, array));
    return fill_evenly(array, args[0].number, args[0].number);
}

static polya_status set_item(void *self, const polya_value *args, polya_value *)
{
    polya_array *array = self;
    if (args[0].number > (double)array->count)
        return POLYA_FAIL(POLYA_INVALID,
                          "the index is %.0f, but the array has %zu numbers and cannot grow",
                          args[0].number, array->count);
    array->values[(size_t)args[0].number - 1] = args[1].number;
    return POLYA_OK;
}

static polya_status sorted(void *self, const polya_value *, polya_value *result)
{
    const polya_array *array = self;
    polya_array *ordered = polya_array_new(array->count);
    POLYA_TRY(polya_give(result, ordered));
    return polya_sort_into(array->values, nullptr, array->count, ordered->values, nullptr);
}

static polya_status order(void *self, const polya_value *, polya_value *result)
{
    const polya_array *array = self;
    POLYA_SCRATCH size_t *indices = polya_alloc(array->count, sizeof *indices);
    polya_array *places = polya_array_new(array->count);
    POLYA_TRY(polya_give(result, places));
    POLYA_NEED(indices);
    POLYA_TRY(polya_argsort(array->values, array->count, indices, places->values));
    for (size_t i = 0; i < array->count; i++) {
        POLYA_TRY(polya_poll_every(i, array->count));
        places->values[i] = (double)indices[i] + 1;
    }
    return POLYA_OK;
}

static polya_status map(void *self, const polya_value *args, polya_value *result)
{
    const polya_array *array = self;
    polya_array *mapped = polya_array_from(array->values, array->count);
    POLYA_TRY(polya_give(result, mapped));
    for (size_t i = 0; i < mapped->count; i++) {
        const polya_value item = polya_number(mapped->values[i]);
        POLYA_TRY(polya_poll((double)i, (double)mapped->count));
        POLYA_TRY(polya_callback_number(args[0].object, "f", &item, 1, &mapped->values[i]));
    }
    return POLYA_OK;
}

static polya_status cumsum(void *self, const polya_value *, polya_value *result)
{
    const polya_array *array = self;
    polya_array *sums = polya_array_new(array->count);
    POLYA_TRY(polya_give(result, sums));
    long double sum = 0;
    for (size_t i = 0; i < array->count; i++) {
        POLYA_TRY(polya_poll_every(i, array->count));
        sum += array->values[i];
        sums->values[i] = (double)sum;
    }
    return POLYA_OK;
}

#define LENGTH(least)                                                                              \
    {"n", "how many numbers", POLYA_INTEGER, .range = POLYA_BETWEEN(least, POLYA_MAX_LENGTH)}

static const polya_function functions[] = {
    {"array",
     {"Packs numbers into an array.",
      "An array has #x, x[i], ipairs and elementwise arithmetic. NaN marks a missing number.",
      .example = "local x = array{3, 1, 2}\nprint(x:sorted(), (2 * x + 1):mean())"},
     POLYA_PARAMS({"numbers", "a list of numbers", POLYA_ARRAY | POLYA_UNCHECKED}),
     "array",
     pass_on},
    {"array.linspace",
     {"Gives n numbers from a to b in equal steps.", .example = "print(array.linspace(0, 1, 5))"},
     POLYA_PARAMS({"a", "the first number", POLYA_NUMBER}, {"b", "the last number", POLYA_NUMBER},
                  LENGTH(1)),
     "array",
     linspace},
    {"array.logspace",
     {"Gives n numbers from a to b in equal ratios.",
      .example = "print(array.logspace(1, 1000, 4))"},
     POLYA_PARAMS({"a", "the first number", POLYA_NUMBER, .range = POLYA_ABOVE(0)},
                  {"b", "the last number", POLYA_NUMBER, .range = POLYA_ABOVE(0)}, LENGTH(1)),
     "array",
     logspace},
    {"array.fill",
     {"Gives n copies of a number.", .example = "local x = array.fill(0, 3)\nx[2] = 5\nprint(x)"},
     POLYA_PARAMS({"value", "the number", POLYA_NUMBER | POLYA_UNCHECKED}, LENGTH(0)),
     "array",
     fill},
    {"core.totable",
     {.summary = "The items of a list, in a Lua table."},
     POLYA_PARAMS({"list", "any list", POLYA_TABLE}),
     "table",
     pass_on},
    {"core.column",
     {.summary = "A list as an array or as labels."},
     POLYA_PARAMS({"column", "numbers or strings", POLYA_ARRAY | POLYA_LABELS | POLYA_UNCHECKED}),
     "array|labels",
     pass_on},
    {},
};

static const polya_function methods[] = {
    {"__newindex",
     {"Sets one number; models and frames made from the array keep the old one.",
      .example = "local x = array{1, 2}\nx[2] = 5\nprint(x)"},
     POLYA_PARAMS({"the index", "from 1 to #x", POLYA_INTEGER, .range = POLYA_AT_LEAST(1)},
                  {"the value", "the new number", POLYA_NUMBER | POLYA_UNCHECKED}),
     nullptr,
     set_item,
     POLYA_MUTATES},
    {"sorted",
     {"The numbers in ascending order, missing ones last.",
      .example = "print(array{3, 1, 2}:sorted())"},
     nullptr,
     "array",
     sorted},
    {"order",
     {"The indices that sort the numbers; equal ones keep their order.",
      .example = "print(array{30, 10, 20}:order())"},
     nullptr,
     "array",
     order},
    {"map",
     {"Applies a function to each number.", .example = "print(array{1, 4, 9}:map(math.sqrt))"},
     POLYA_PARAMS({"f", "takes a number and returns one", POLYA_CALLBACK}),
     "array",
     map},
    {"cumsum",
     {"The running totals.", .example = "print(array{1, 2, 3}:cumsum())"},
     nullptr,
     "array",
     cumsum},
    {},
};

POLYA_BUILTIN(array, .summary = "Packed numbers.", .functions = functions,
              .extensions = POLYA_EXTENSIONS({&polya_array_type, .methods = methods}));
