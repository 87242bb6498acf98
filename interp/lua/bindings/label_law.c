/* Laws on labels in Lua, and the distances between them. */
#include "core/partition/predict.h"
#include "lua/builtin.h"

#define EXAMPLE_LAW "local next = dp{alpha = 1}:update{'oak', 'ash', 'oak'}:predict()\n"
#define EXAMPLE_PAIR                                                                               \
    EXAMPLE_LAW "local other = dp{alpha = 5}:update{'oak', 'ash', 'oak'}:predict()\n"
#define LABEL_PARAMS                                                                               \
    POLYA_PARAMS({"label", "a label, or a list of them",                                           \
                  POLYA_NUMBER | POLYA_TEXT | POLYA_ARRAY | POLYA_LABELS})

static double chance_of(const label_law *law, polya_value label)
{
    return label_law_chance(law, polya_tally_count(law->seen, label));
}

static polya_status evaluate(const label_law *law, polya_value given, bool logarithm,
                             polya_value *result)
{
    const polya_labels *labels = polya_as(given, &polya_labels_type);
    const polya_array *numbers = polya_as(given, &polya_array_type);
    if (!labels && !numbers) {
        *result = polya_number(logarithm ? log(chance_of(law, given)) : chance_of(law, given));
        return POLYA_OK;
    }
    POLYA_TRY(polya_give(result, polya_array_new(labels ? labels->count : numbers->count)));
    polya_array *chances = result->object;
    for (size_t i = 0; i < chances->count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)chances->count));
        const double chance = chance_of(law, labels ? labels->levels->items[labels->codes[i]]
                                                    : polya_number(numbers->values[i]));
        chances->values[i] = logarithm ? log(chance) : chance;
    }
    return POLYA_OK;
}

static polya_status call_pdf(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, args[0], false, result);
}

static polya_status call_log_pdf(void *self, const polya_value *args, polya_value *result)
{
    return evaluate(self, args[0], true, result);
}

static polya_status call_sample(void *self, const polya_value *args, polya_value *result)
{
    if (!polya_is_nil(args[0]))
        return label_law_sample(self, polya_rng_default(), (size_t)args[0].number, result);
    POLYA_OWNED_VALUE list = {};
    POLYA_TRY(label_law_sample(self, polya_rng_default(), 1, &list));
    const polya_object *object = list.object;
    return object->type->sequence->item(object, 0, result);
}

static polya_status call_labels(void *self, const polya_value *, polya_value *result)
{
    return polya_tally_values(((const label_law *)self)->seen, result);
}

static polya_status get_new(void *self, const polya_value *, polya_value *result)
{
    *result = polya_number(((const label_law *)self)->open);
    return POLYA_OK;
}

static const polya_function methods[] = {
    {"pdf",
     {.summary = "The chance of a label; 0 for any one that has not been seen.",
      .example = EXAMPLE_LAW "print(next:pdf('oak'), next:pdf{'ash', 'elm'})"},
     LABEL_PARAMS,
     "number|array",
     call_pdf},
    {"log_pdf",
     {.summary = "The logarithm of a label's chance.",
      .example = EXAMPLE_LAW "print(next:log_pdf('oak'))"},
     LABEL_PARAMS,
     "number|array",
     call_log_pdf},
    {"sample",
     {.summary = "Independent draws, in which each new label differs from all others.",
      .example = EXAMPLE_LAW "print(next:sample(), next:sample(5))"},
     POLYA_PARAMS({"n", "how many; one bare label, if left out", POLYA_INTEGER,
                   .range = POLYA_BETWEEN(0, POLYA_MAX_LENGTH), .optional = true}),
     "array|labels|number|string",
     call_sample},
    {"labels",
     {.summary = "The labels that have a chance of their own: those seen.",
      .example = EXAMPLE_LAW "print(next:labels(), next:pdf(next:labels()))"},
     .returns = "array|labels",
     call_labels},
    {"new",
     {.summary = "The chance of a label that has not been seen.",
      .example = EXAMPLE_LAW "print(next.new)"},
     .returns = "number",
     get_new,
     POLYA_PROPERTY},
    {}};

static bool both_on_labels(polya_value a, polya_value b)
{
    return polya_as(a, &label_law_type) && polya_as(b, &label_law_type);
}

static polya_status measure_tv(polya_value a, polya_value b, const polya_distance_options *,
                               polya_distance *distance)
{
    distance->kind = POLYA_EXACT;
    return label_law_variation(a.object, b.object, &distance->value, &distance->error);
}

static polya_status measure_bl(polya_value a, polya_value b, const polya_distance_options *options,
                               polya_distance *distance)
{
    const double apart = fmin(1 / options->scale, 2);
    POLYA_TRY(measure_tv(a, b, options, distance));
    distance->value *= apart;
    distance->error *= apart;
    return POLYA_OK;
}

static const polya_metric bl = {
    POLYA_ABI(polya_metric),
    "bl",
    "laws on labels",
    {.summary = "Bounded Lipschitz, with different labels 1 apart: at scale 1, total variation.",
     .example = EXAMPLE_PAIR "print(distance(next, other))"},
    POLYA_PREFERRED,
    POLYA_SYMMETRIC | POLYA_TRIANGLE,
    both_on_labels,
    measure_bl};

static const polya_metric tv = {
    POLYA_ABI(polya_metric),
    "tv",
    "laws on labels",
    {.summary = "Total variation: the most by which the chances of one event differ.",
     .example = EXAMPLE_PAIR "print(distance(next, other, {metric = 'tv'}))"},
    POLYA_ON_REQUEST,
    POLYA_SYMMETRIC | POLYA_TRIANGLE,
    both_on_labels,
    measure_tv};

POLYA_BUILTIN(label_law, .summary = "Laws on labels.", .types = POLYA_TYPES(&label_law_type),
              .metrics = POLYA_METRICS(&bl, &tv),
              .extensions = POLYA_EXTENSIONS({.type = &label_law_type, .methods = methods}));
