/* The law of which traits the next index holds. */
#include "polya/law.h"
#include "process.h"

typedef struct prediction {
    polya_object object;
    polya_dictionary names;
    polya_array *chances;
    double expected_new;
} prediction;

polya_status learner_predict(const polya_model *model, const polya_request *request,
                             polya_value *result)
{
    const learner *state = model->state;
    const process *prior = &state->prior;
    const digest *spectrum;
    POLYA_TRY(learner_digest(model, &spectrum));
    POLYA_SCRATCH double *by_total = polya_alloc(spectrum->count, sizeof *by_total);
    POLYA_NEED(by_total);
    for (size_t j = 0; j < spectrum->count; j++)
        by_total[j] = prior->scheme->chance(prior, spectrum->totals[j], model->n);
    prediction *made = polya_object_new(&prediction_type, sizeof *made);
    POLYA_TRY(polya_give(result, made));
    POLYA_TRY(polya_dictionary_copy(&made->names, &state->seen->names));
    POLYA_NEED(made->chances = polya_array_new(made->names.count));
    for (size_t t = 0; t < made->names.count; t++)
        made->chances->values[t] = by_total[digest_find(spectrum, state->seen->traits[t].total)];
    made->expected_new = prior->scheme->expected_new(prior, model->n, 1);
    return POLYA_OK;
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

static polya_status names(void *self, const polya_value *args, polya_value *result)
{
    POLYA_OWNED polya_table *keys = polya_dictionary_keys(&((const prediction *)self)->names);
    return names_to_labels(keys, result);
}

static polya_status chances(void *self, const polya_value *args, polya_value *result)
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

static polya_status new_traits(void *self, const polya_value *args, polya_value *result)
{
    polya_law *law;
    POLYA_TRY(polya_law_poisson(((const prediction *)self)->expected_new, &law));
    return polya_give(result, law);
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
     NULL,
     "labels",
     names,
     POLYA_PROPERTY},
    {"chances",
     {"The chance of each known trait; they are independent.",
      .example = NEXT "print(next_site.chances)"},
     NULL,
     "array",
     chances,
     POLYA_PROPERTY},
    {"new",
     {"The law of the number of new traits, which is Poisson.",
      .example = NEXT "print(next_site.new:pdf(0))"},
     NULL,
     "law",
     new_traits,
     POLYA_PROPERTY},
    {0},
};

enum { NAMES, CHANCES, EXPECTED_NEW };

static const polya_param state[] = {
    [NAMES] = {"names", .accepts = POLYA_LABELS},
    [CHANCES] = {"chances", .accepts = POLYA_ARRAY, .range = POLYA_BETWEEN(0, 1)},
    [EXPECTED_NEW] = {"expected_new", .accepts = POLYA_NUMBER, .range = POLYA_AT_LEAST(0)},
    {0},
};

static polya_status write_prediction(const void *object, polya_value *fields)
{
    fields[EXPECTED_NEW] = polya_number(((const prediction *)object)->expected_new);
    POLYA_TRY(names((void *)object, NULL, &fields[NAMES]));
    return chances((void *)object, NULL, &fields[CHANCES]);
}

static polya_status read_prediction(const polya_value *fields, uint32_t version,
                                    polya_value *result)
{
    prediction *made = polya_object_new(&prediction_type, sizeof *made);
    POLYA_TRY(polya_give(result, made));
    POLYA_TRY(names_from_labels(fields[NAMES].object, &made->names));
    made->chances = polya_retain(fields[CHANCES].object);
    made->expected_new = fields[EXPECTED_NEW].number;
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

/* Traits are independent, so each is coupled on its own. */
static polya_status measure(polya_value first, polya_value second,
                            const polya_distance_options *options, polya_distance *distance)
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
    .between = "predictions of traits",
    .doc = {"In how many traits two predictions of the next index must differ, on average.",
            "This is what \"predictive\" measures between trait models.",
            "sum over known traits of |chance - other chance|, plus |mean new - other mean new|",
            "print(distance(traits.ibp{mass = 2}:predict(), traits.ibp{mass = 3}:predict()))"},
    .rank = POLYA_PREFERRED,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = are_predictions,
    .measure = measure,
};
