/* The predictive law of a partition model. */
#include "core/partition/predict.h"

#include <math.h>

#include "core/partition/urn.h"
#include "polya/work.h"

double label_law_chance(const label_law *law, double times)
{
    return times > 0 ? law->join->values[polya_spectrum_find(&law->seen->spectrum, times)] : 0;
}

polya_status label_law_sample(const label_law *law, polya_rng *rng, size_t count,
                              polya_value *labels)
{
    const polya_spectrum *blocks = &law->seen->spectrum;
    POLYA_SCRATCH class_start *starts = class_starts(blocks, law->join->values);
    POLYA_OWNED polya_array *seats = polya_array_new(count);
    POLYA_NEED(starts && seats);
    double next = blocks->k;
    for (size_t i = 0; i < count; i++) {
        const double place = polya_random_uniform(rng);
        POLYA_TRY(polya_poll((double)i, (double)count));
        seats->values[i] = place < starts[blocks->size].weight
                               ? choose_block(starts, blocks->size, place, rng)
                               : next++;
    }
    return name_seats(law->seen, nullptr, seats, rng, labels);
}

/* Where one law exceeds the other: by how much, and the mass that was subtracted to find that. */
typedef struct surplus {
    double amount, mass;
} surplus;

static void add_difference(surplus sides[2], double labels, double a, double b)
{
    for (int side = 0; side < 2; side++) {
        if (a == b || (a > b) == side) {
            sides[side].amount += labels * fabs(a - b);
            sides[side].mass += labels * (a + b);
        }
    }
}

/* Either law's surplus is the answer; at large n only one of the two survives rounding. */
polya_status label_law_variation(const label_law *a, const label_law *b, double *value,
                                 double *error)
{
    POLYA_SCRATCH polya_joint_class *classes = nullptr;
    size_t count;
    POLYA_TRY(polya_tally_joint(a->seen, b->seen, &classes, &count));
    surplus sides[2] = {{}};
    add_difference(sides, 1, a->open, b->open);
    for (size_t i = 0; i < count; i++)
        add_difference(sides, classes[i].labels, label_law_chance(a, classes[i].first),
                       label_law_chance(b, classes[i].second));
    const surplus surer = sides[sides[1].mass < sides[0].mass];
    *value = surer.amount;
    *error = 1e-12 * surer.mass;
    return POLYA_OK;
}

static void destroy(void *object)
{
    label_law *law = object;
    polya_release(law->seen);
    polya_release(law->join);
}

static void describe(const void *object, FILE *out)
{
    const label_law *law = object;
    fprintf(out, "law on labels: %.0f seen, or a new one with chance %.6g", law->seen->spectrum.k,
            law->open);
}

static polya_status write_law(const void *object, polya_value *fields)
{
    const label_law *law = object;
    fields[0] = polya_wrap(polya_retain(law->seen));
    fields[1] = polya_number(law->open);
    fields[2] = polya_wrap(polya_retain(law->join));
    return POLYA_OK;
}

static label_law *label_law_new(const polya_tally *seen, double open, const polya_array *join)
{
    label_law *law = polya_object_new(&label_law_type, sizeof *law);
    if (law) {
        law->seen = polya_retain(seen);
        law->open = open;
        law->join = polya_retain(join);
    }
    return law;
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_tally *seen = fields[0].object;
    const polya_array *join = fields[2].object;
    double total = fields[1].number;
    for (size_t j = 0; j < join->count && j < seen->spectrum.size; j++)
        total += seen->spectrum.labels[j] * join->values[j];
    if (seen->dimension > 1 || join->count != seen->spectrum.size || fabs(total - 1) > 1e-9)
        return POLYA_FAIL(POLYA_INVALID, "a law on labels needs chances that add up to 1");
    return polya_give(result, label_law_new(seen, fields[1].number, join));
}

const polya_type label_law_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "label_law",
    .doc = {.summary = "The law of the next label: one of those seen, or a new one.",
            .details = "The new labels are a diffuse part: together they have the chance `new`, "
                       "and each alone has none.",
            .example = "print(dp{alpha = 1}:update{'oak', 'ash', 'oak'}:predict())"},
    .destroy = destroy,
    .describe = describe,
    .state = POLYA_PARAMS(
        {"seen", "the labels and their counts", .type = &polya_tally_type},
        {"new", "the chance of a new label", POLYA_NUMBER, .range = POLYA_BETWEEN(0, 1)},
        {"chances", "that of a label in each class of the spectrum", POLYA_ARRAY,
         .range = POLYA_BETWEEN(0, 1)}),
    .state_version = 1,
    .write = write_law,
    .read = read_law,
};

/* Atoms at the values seen, and the base law in place of the new labels. */
static polya_status mix_with_base(const label_law *labels, const polya_law *base, polya_value *law)
{
    const polya_tally *seen = labels->seen;
    POLYA_OWNED_VALUE values = {};
    POLYA_TRY(polya_tally_values(seen, &values));
    POLYA_SCRATCH double *chances = polya_alloc(seen->values.count, sizeof *chances);
    POLYA_NEED(chances);
    double joining = 0;
    for (size_t i = 0; i < seen->values.count; i++)
        joining += chances[i] = label_law_chance(labels, seen->counts[i]);
    POLYA_OWNED polya_law *atoms = nullptr;
    POLYA_TRY(polya_law_empirical(polya_points_of(values), chances, &atoms));
    polya_law *mixed;
    POLYA_TRY(polya_law_mixture((polya_law *[]){atoms, (polya_law *)base},
                                (double[]){joining, labels->open}, 2, &mixed));
    return polya_give(law, mixed);
}

polya_status partition_predict(const polya_model *model, const polya_request *, polya_value *law)
{
    const polya_tally *seen = polya_partition_tally(model);
    const polya_law *base = polya_partition_base(model);
    if (base && seen->spectrum.n == 0)
        return polya_give(law, polya_retain(base));
    double open;
    POLYA_OWNED polya_array *join = polya_array_new(seen->spectrum.size);
    POLYA_NEED(join);
    POLYA_TRY(polya_partition_predictive(model, &seen->spectrum, &open, join->values));
    POLYA_OWNED label_law *labels = label_law_new(seen, open, join);
    POLYA_NEED(labels);
    return base ? mix_with_base(labels, base, law) : polya_give(law, POLYA_STEAL(labels));
}
