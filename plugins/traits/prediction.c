/* The law of which traits the next index holds. */
#include "prediction.h"

#include "polya/law.h"

polya_status prediction_new(const polya_dictionary *names, polya_value *result)
{
    prediction *made = polya_object_new(&prediction_type, sizeof *made);
    POLYA_TRY(polya_give(result, made));
    POLYA_NEED(made->chances = polya_array_new(names->count));
    return polya_dictionary_copy(&made->names, names);
}

static void destroy(void *object)
{
    prediction *self = object;
    polya_dictionary_free(&self->names);
    polya_release(self->chances);
}

static void describe(const void *object, FILE *out)
{
    const prediction *self = object;
    double known = 0;
    for (size_t t = 0; t < self->names.count; t++)
        known += self->chances->values[t];
    fprintf(out, "the next index holds on average %.4g of %zu known traits, and %.4g new ones",
            known, self->names.count, self->expected_new);
}

static polya_status names(void *self, const polya_value *, polya_value *result)
{
    POLYA_OWNED polya_table *keys = polya_dictionary_keys(&((const prediction *)self)->names);
    return names_to_labels(keys, result);
}

static polya_status chances(void *self, const polya_value *, polya_value *result)
{
    return polya_give(result, polya_retain(((const prediction *)self)->chances));
}

static polya_status chance(void *self, const polya_value *args, polya_value *result)
{
    const prediction *next = self;
    const uint32_t trait = polya_dictionary_find(&next->names, args[0]);
    if (trait == POLYA_ABSENT)
        return POLYA_FAIL(POLYA_INVALID, "no trait named %s has been seen",
                          polya_show(args[0]).text);
    *result = polya_number(next->chances->values[trait]);
    return POLYA_OK;
}

static polya_status new_traits(void *self, const polya_value *, polya_value *result)
{
    const prediction *next = self;
    if (!next->independent)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "this model's traits depend on each other, so only the mean number of "
                          "new ones is known: use .expected_new, or count them in samples");
    polya_law *law;
    POLYA_TRY(polya_law_poisson(next->expected_new, &law));
    return polya_give(result, law);
}

static polya_status expected_new(void *self, const polya_value *, polya_value *result)
{
    *result = polya_number(((const prediction *)self)->expected_new);
    return POLYA_OK;
}

static polya_status independent(void *self, const polya_value *, polya_value *result)
{
    *result = polya_flag(((const prediction *)self)->independent);
    return POLYA_OK;
}

#define NEXT                                                                                       \
    "local seen = traits.from_labels{{\"oak\", \"ash\"}, {\"oak\"}}\nlocal next_site = "           \
    "traits.ibp{mass = 2}:update(seen):predict()\n"

static const polya_function methods[] = {
    {"chance",
     {"The chance that the next index holds this known trait.",
      .example = NEXT "print(next_site:chance\"oak\")"},
     POLYA_PARAMS({"name", "the trait's", POLYA_TEXT | POLYA_NUMBER}),
     "number",
     chance},
    {"names",
     {"The known traits, in order of appearance.", .example = NEXT "print(next_site.names)"},
     nullptr,
     "labels",
     names,
     POLYA_PROPERTY},
    {"chances",
     {"The chance of each known trait.", .example = NEXT "print(next_site.chances)"},
     nullptr,
     "array",
     chances,
     POLYA_PROPERTY},
    {"expected_new",
     {"The mean number of new traits.", .example = NEXT "print(next_site.expected_new)"},
     nullptr,
     "number",
     expected_new,
     POLYA_PROPERTY},
    {"independent",
     {"Whether the traits are independent, as under traits.ibp, .poisson and .negative_binomial.",
      .example = NEXT "print(next_site.independent)"},
     nullptr,
     "boolean",
     independent,
     POLYA_PROPERTY},
    {"new",
     {"The law of the number of new traits, which is Poisson; only if they are independent.",
      .example = NEXT "print(next_site.new:pdf(0))"},
     nullptr,
     "law",
     new_traits,
     POLYA_PROPERTY},
    {},
};

enum { NAMES, CHANCES, EXPECTED_NEW, INDEPENDENT };

static const polya_param state[] = {
    [NAMES] = {"names", .accepts = POLYA_LABELS},
    [CHANCES] = {"chances", .accepts = POLYA_ARRAY, .range = POLYA_BETWEEN(0, 1)},
    [EXPECTED_NEW] = {"expected_new", .accepts = POLYA_NUMBER, .range = POLYA_AT_LEAST(0)},
    [INDEPENDENT] = {"independent", .accepts = POLYA_FLAG, .fallback = POLYA_DEFAULT_FLAG(true)},
    {},
};

static polya_status write_prediction(const void *object, polya_value *fields)
{
    fields[EXPECTED_NEW] = polya_number(((const prediction *)object)->expected_new);
    fields[INDEPENDENT] = polya_flag(((const prediction *)object)->independent);
    POLYA_TRY(names((void *)object, nullptr, &fields[NAMES]));
    return chances((void *)object, nullptr, &fields[CHANCES]);
}

static polya_status read_prediction(const polya_value *fields, uint32_t, polya_value *result)
{
    prediction *made = polya_object_new(&prediction_type, sizeof *made);
    POLYA_TRY(polya_give(result, made));
    POLYA_TRY(names_from_labels(fields[NAMES].object, &made->names));
    made->chances = polya_retain(fields[CHANCES].object);
    made->expected_new = fields[EXPECTED_NEW].number;
    made->independent = fields[INDEPENDENT].flag;
    if (made->chances->count != made->names.count)
        return POLYA_FAIL(POLYA_INVALID, "a prediction needs one chance for each name");
    return POLYA_OK;
}

const polya_type prediction_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "trait_prediction",
    .doc =
        {"Which traits the next index will hold: each known one's chance, and how many new ones.",
         .example = NEXT "print(next_site)"},
    .destroy = destroy,
    .describe = describe,
    .state = state,
    .state_version = 1,
    .write = write_prediction,
    .read = read_prediction,
    .methods = methods,
};

static bool are_predictions(polya_value a, polya_value b)
{
    return polya_as(a, &prediction_type) && polya_as(b, &prediction_type);
}

static bool are_independent(polya_value a, polya_value b)
{
    return are_predictions(a, b) && ((const prediction *)a.object)->independent &&
           ((const prediction *)b.object)->independent;
}

/* Where traits are independent, each can be coupled on its own, and this is the transport cost. */
static polya_status measure(polya_value first, polya_value second, const polya_distance_options *,
                            polya_distance *distance)
{
    const prediction *a = first.object, *b = second.object;
    distance->value = fabs(a->expected_new - b->expected_new);
    for (size_t t = 0; t < a->names.count; t++) {
        const uint32_t other = polya_dictionary_find(&b->names, a->names.keys[t]);
        distance->value +=
            fabs(a->chances->values[t] - (other == POLYA_ABSENT ? 0 : b->chances->values[other]));
    }
    for (size_t t = 0; t < b->names.count; t++)
        if (polya_dictionary_find(&a->names, b->names.keys[t]) == POLYA_ABSENT)
            distance->value += b->chances->values[t];
    return POLYA_OK;
}

const polya_metric prediction_metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "w1",
    .between = "predictions of independent traits",
    .doc = {"In how many traits two predictions of the next index must differ, on average.",
            "This is what \"predictive\" measures between trait models on a CRM.",
            "sum over known traits of |chance - other chance|, plus |mean new - other mean new|",
            "print(distance(traits.ibp{mass = 2}:predict(), traits.ibp{mass = 3}:predict()))"},
    .rank = POLYA_PREFERRED,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = are_independent,
    .measure = measure,
};

const polya_metric chances_metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "chances",
    .between = "predictions of traits",
    .doc =
        {"How far apart two predictions put the chances of the traits, taken one at a time.",
         "This is what \"predictive\" measures if either model has given traits or is a graph. It "
         "is blind to how traits depend on each other, and so is a lower bound on the mean "
         "number of traits in which the predictions must differ.",
         "sum over known traits of |chance - other chance|, plus |mean new - other mean new|",
         "print(distance(traits.frequency{theta = {0.5, 0.2}}:predict(), "
         "traits.ibp{mass = 3}:predict()))"},
    .rank = POLYA_FALLBACK,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = are_predictions,
    .measure = measure,
};
