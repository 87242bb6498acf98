/* The law of a group's next label. */
#include "hdp.h"

typedef struct label_chances {
    polya_object object;
    polya_dictionary labels;
    polya_array *chances;
} label_chances;

polya_status chances_new(const polya_dictionary *labels, polya_array *chances, polya_value *law)
{
    POLYA_OWNED polya_array *held = chances;
    label_chances *made = polya_object_new(&chances_type, sizeof *made);
    POLYA_TRY(polya_give(law, made));
    made->chances = POLYA_STEAL(held);
    return polya_dictionary_copy(&made->labels, labels);
}

static double chance_of_new(const label_chances *law)
{
    return law->chances->values[law->labels.count];
}

static double chance_of(const label_chances *law, polya_value label)
{
    const uint32_t index = polya_dictionary_find(&law->labels, label);
    return index == POLYA_ABSENT ? 0 : law->chances->values[index];
}

static polya_status pdf(void *self, const polya_value *args, polya_value *result)
{
    *result = polya_number(chance_of(self, args[0]));
    return POLYA_OK;
}

static polya_status novelty(void *self, const polya_value *, polya_value *result)
{
    *result = polya_number(chance_of_new(self));
    return POLYA_OK;
}

static polya_status labels(void *self, const polya_value *, polya_value *result)
{
    return polya_give(result, polya_dictionary_keys(&((const label_chances *)self)->labels));
}

static polya_status weights(void *self, const polya_value *, polya_value *result)
{
    const label_chances *law = self;
    return polya_give(result, polya_array_from(law->chances->values, law->labels.count));
}

static void destroy(void *object)
{
    label_chances *law = object;
    polya_dictionary_free(&law->labels);
    polya_release(law->chances);
}

static void describe(const void *object, FILE *out)
{
    fprintf(out, "law on labels: %zu seen, or a new one with chance %.6g",
            ((const label_chances *)object)->labels.count, chance_of_new(object));
}

static polya_status write_chances(const void *object, polya_value *fields)
{
    fields[1] = polya_wrap(polya_retain(((const label_chances *)object)->chances));
    return labels((void *)object, nullptr, &fields[0]);
}

static polya_status read_chances(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_labels *names = fields[0].object;
    POLYA_OWNED_DICTIONARY distinct = {};
    uint32_t index;
    for (size_t k = 0; k < names->count; k++)
        POLYA_TRY(polya_dictionary_add(&distinct, item_of(names, k), &index));
    if (distinct.count != names->count || polya_points_of(fields[1]).count != names->count + 1)
        return POLYA_FAIL(POLYA_INVALID,
                          "a law on labels needs distinct labels, each with a chance");
    return chances_new(&distinct, polya_retain(fields[1].object), result);
}

const polya_type chances_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "group_label_law",
    .doc = {.summary = "The law of a group's next label under a hierarchical DP.",
            .example = HDP_EXAMPLE "print(m:predict(2))"},
    .destroy = destroy,
    .describe = describe,
    .state = POLYA_PARAMS({"labels", .accepts = POLYA_LABELS},
                          {"chances", .accepts = POLYA_ARRAY, .range = POLYA_BETWEEN(0, 1)}),
    .state_version = 1,
    .write = write_chances,
    .read = read_chances,
    .methods = (const polya_function[]){{"pdf",
                                         {"The chance of one label; 0 if no group has shown it.",
                                          .example = HDP_EXAMPLE "print(m:predict(2):pdf(\"b\"))"},
                                         POLYA_PARAMS({"label", "a string or a number",
                                                       .accepts = POLYA_TEXT | POLYA_NUMBER}),
                                         "number",
                                         pdf},
                                        {"new",
                                         {"The chance of a label that no group has shown.",
                                          .example = HDP_EXAMPLE "print(m:predict(2).new)"},
                                         nullptr,
                                         "number",
                                         novelty,
                                         POLYA_PROPERTY},
                                        {"labels",
                                         {"The labels seen in any group.",
                                          .example = HDP_EXAMPLE "print(m:predict(2):labels()[1])"},
                                         nullptr,
                                         "table",
                                         labels},
                                        {"weights",
                                         {"The chances of those labels.",
                                          .example = HDP_EXAMPLE "print(m:predict(2):weights())"},
                                         nullptr,
                                         "array",
                                         weights},
                                        {}},
};

static bool applies(polya_value a, polya_value b)
{
    return polya_as(a, &chances_type) && polya_as(b, &chances_type);
}

/* Labels are all equally far apart, so transport moves the excess of one law over the other. */
static polya_status measure(polya_value a, polya_value b, const polya_distance_options *options,
                            polya_distance *distance)
{
    const label_chances *first = a.object, *second = b.object;
    double excess = fmax(0, chance_of_new(first) - chance_of_new(second));
    for (size_t k = 0; k < first->labels.count; k++)
        excess += fmax(0, first->chances->values[k] - chance_of(second, first->labels.keys[k]));
    distance->value = excess * fmin(1 / options->scale, 2);
    distance->error = 1e-10;
    distance->kind = POLYA_EXACT;
    return POLYA_OK;
}

const polya_metric chances_metric = {
    .abi = POLYA_ABI(polya_metric),
    .name = "bl",
    .between = "the laws of groups' next labels",
    .doc = {.summary = "The bounded Lipschitz distance, which on labels is total variation.",
            .example = HDP_EXAMPLE "print(distance(m:predict(1), m:predict(2)))"},
    .rank = POLYA_PREFERRED,
    .axioms = POLYA_SYMMETRIC | POLYA_TRIANGLE,
    .applies = applies,
    .measure = measure,
};
