/* The law that a finite mixture of any component's clusters has. */
#include "blend.h"

#include <string.h>

#include "moves.h"
#include "polya/special.h"
#include "polya/work.h"

enum { CHUNK = 512 };

/* The atoms that are listed leave out this much, and are at most this many. */
constexpr double NEGLIGIBLE_TAIL = 1e-14;
constexpr double MOST_ATOMS = 1e7;

blend *blend_new(const kernel *of, size_t count)
{
    POLYA_OWNED blend *mix = polya_object_new(&blend_type, sizeof *mix);
    if (!mix)
        return nullptr;
    const size_t stride = polya_whole_lanes(count);
    mix->law.dimension = of->layout.dimension;
    mix->kernel = *of;
    polya_retain(of->model);
    mix->count = count;
    mix->weights = polya_alloc_zeroed(stride, (of->layout.fields + 2) * sizeof *mix->weights);
    if (!mix->weights)
        return nullptr;
    mix->cumulative = mix->weights + stride;
    mix->clusters = (polya_clusters){mix->cumulative + stride, stride};
    return POLYA_STEAL(mix);
}

static void accumulate(blend *mix)
{
    double sum = 0;
    for (size_t k = 0; k < mix->count; k++)
        mix->cumulative[k] = sum += mix->weights[k];
    for (size_t k = mix->count; k < mix->clusters.stride; k++)
        copy_fields(mix->clusters, k, mix->clusters, 0, mix->kernel.layout.fields);
}

void blend_seal(blend *mix)
{
    double total = 0;
    for (size_t k = 0; k < mix->count; k++)
        total += mix->weights[k];
    for (size_t k = 0; k < mix->count; k++)
        mix->weights[k] /= total;
    accumulate(mix);
}

double blend_log_density(const blend *mix, const double *row)
{
    double scores[CHUNK], sums[2] = {-INFINITY};
    for (size_t first = 0; first < mix->count; first += CHUNK) {
        const size_t left = mix->clusters.stride - first, count = left < CHUNK ? left : CHUNK;
        const polya_clusters chunk = {mix->clusters.fields + first, mix->clusters.stride};
        mix->kernel.does.score(mix->kernel.model, chunk, count, row, scores);
        sums[1] = log_weighted_sum(mix->weights + first, scores, count);
        sums[0] = first == 0 ? sums[1] : polya_log_sum_exp(sums, 2);
    }
    return sums[0];
}

static const double *join_row(const kernel *of, const double *inputs, const double *outcome,
                              double *room)
{
    if (of->width == of->layout.dimension)
        return outcome;
    room[of->width - 1] = 1;
    for (size_t j = 0; j < of->layout.inputs; j++)
        room[j] = inputs[j];
    memcpy(room + of->layout.inputs, outcome, of->layout.dimension * sizeof *room);
    return room;
}

const double *whole_row(const kernel *of, const double *inputs, const double *outcome, double *room)
{
    for (size_t j = 0; j < of->layout.dimension; j++)
        if (fabs(outcome[j]) > POLYA_MAX_DATUM)
            return nullptr;
    const double *row = join_row(of, inputs, outcome, room);
    return of->does.refuse && of->does.refuse(of->model, row) ? nullptr : row;
}

static const double *inputs_of(const blend *mix)
{
    return mix->inputs->values;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const blend *mix = (const blend *)law;
    double room[MAX_COMPOSED_WIDTH];
    const double *row = whole_row(&mix->kernel, inputs_of(mix), point, room);
    return row ? blend_log_density(mix, row) : -INFINITY;
}

static double cdf(const polya_law *law, double x)
{
    const blend *mix = (const blend *)law;
    double room[MAX_COMPOSED_WIDTH], sum = 0;
    const double *row = join_row(&mix->kernel, inputs_of(mix), &x, room);
    for (size_t k = 0; k < mix->count; k++)
        sum += mix->weights[k] * mix->kernel.does.cdf(mix->kernel.model, mix->clusters, k, row);
    return fmin(sum / mix->cumulative[mix->count - 1], 1);
}

static size_t choose_cluster(const blend *mix, polya_rng *rng)
{
    const double target = polya_random_uniform(rng) * mix->cumulative[mix->count - 1];
    size_t low = 0, high = mix->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (mix->cumulative[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const blend *mix = (const blend *)law;
    const kernel *of = &mix->kernel;
    double room[MAX_COMPOSED_WIDTH];
    memcpy(room, inputs_of(mix), of->layout.inputs * sizeof *room);
    for (double *point = points; point < points + count * law->dimension; point += law->dimension) {
        double *row = of->width > law->dimension ? room : point;
        of->does.sample(of->model, mix->clusters, choose_cluster(mix, rng), rng, row);
        memmove(point, row + of->layout.inputs, law->dimension * sizeof *point);
    }
}

/* The weighted mean of each cluster's mean, or of its squared distance from `centre`. */
static polya_status average(const blend *mix, size_t coordinate, const double *centre, double *sum)
{
    const kernel *of = &mix->kernel;
    if (!of->does.moments || of->layout.inputs > 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "%s gives no moments", of->model->family->name);
    double total = 0;
    for (size_t k = 0; k < mix->count; k++) {
        double mean, variance;
        of->does.moments(of->model, mix->clusters, k, coordinate, &mean, &variance);
        if (mix->weights[k] > 0)
            total +=
                mix->weights[k] * (centre ? variance + (mean - *centre) * (mean - *centre) : mean);
    }
    *sum = total;
    return isnan(total) ? POLYA_FAIL(POLYA_UNDEFINED, "its tails are too heavy for that")
                        : POLYA_OK;
}

static polya_status mean(const polya_law *law, double *means)
{
    for (size_t j = 0; j < law->dimension; j++)
        POLYA_TRY(average((const blend *)law, j, nullptr, &means[j]));
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *sds)
{
    POLYA_TRY(mean(law, sds));
    for (size_t j = 0; j < law->dimension; j++) {
        const double centre = sds[j];
        POLYA_TRY(average((const blend *)law, j, &centre, &sds[j]));
        sds[j] = sqrt(sds[j]);
    }
    return POLYA_OK;
}

static void range_of(const blend *mix, size_t coordinate, double *low, double *high)
{
    *low = -INFINITY;
    *high = INFINITY;
    if (mix->kernel.does.support)
        mix->kernel.does.support(mix->kernel.model, coordinate, low, high);
}

static void support(const polya_law *law, double *low, double *high)
{
    range_of((const blend *)law, 0, low, high);
}

static bool has_atoms(const polya_law *law)
{
    return ((const blend *)law)->kernel.layout.discrete;
}

/* The box of whole numbers that holds all but a negligible part of a discrete law. */
static polya_status find_box(const blend *mix, double *lows, double *spans, double *count)
{
    *count = 1;
    for (size_t j = 0; j < mix->law.dimension; j++) {
        double high;
        range_of(mix, j, &lows[j], &high);
        spans[j] = high - lows[j] + 1;
        if (isinf(high) && mix->law.dimension == 1)
            for (spans[j] = 16; spans[j] <= MOST_ATOMS; spans[j] *= 2)
                if (cdf(&mix->law, lows[j] + spans[j] - 1) >= 1 - NEGLIGIBLE_TAIL)
                    break;
        *count *= spans[j];
    }
    if (!(*count <= MOST_ATOMS))
        return POLYA_FAIL(POLYA_LIMIT, "this law has more than %g atoms to list", MOST_ATOMS);
    return POLYA_OK;
}

static polya_status split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    const size_t d = law->dimension;
    POLYA_SCRATCH double *lows = polya_alloc(2 * d, sizeof *lows);
    POLYA_NEED(lows);
    double *spans = lows + d, count;
    POLYA_TRY(find_box((const blend *)law, lows, spans, &count));
    POLYA_OWNED polya_measure *listed = polya_measure_new((size_t)count, d);
    POLYA_NEED(listed);
    for (size_t i = 0; i < listed->count; i++)
        for (size_t j = d, rest = i; j-- > 0; rest /= (size_t)spans[j])
            listed->atoms[i * d + j] = lows[j] + (double)(rest % (size_t)spans[j]);
    POLYA_TRY(
        polya_law_evaluate(law, POLYA_LAW_PDF, listed->atoms, listed->count, listed->weights));
    *atoms = POLYA_STEAL(listed);
    *diffuse = nullptr;
    return POLYA_OK;
}

static double effort(const polya_law *law)
{
    const blend *mix = (const blend *)law;
    return (double)mix->count * (law->dimension == 1 ? 50 : (double)mix->kernel.layout.fields);
}

static const polya_law_table table = {
    .abi = POLYA_ABI(polya_law_table),
    .log_pdf = log_pdf,
    .cdf = cdf,
    .sample = sample,
    .mean = mean,
    .sd = sd,
    .split = split,
    .has_atoms = has_atoms,
    .support = support,
    .effort = effort,
};

static bool has_core_law(const kernel *of)
{
    return of->does.law && of->layout.dimension == 1;
}

polya_status blend_law(const blend *mix, const double *inputs, polya_value *law)
{
    const kernel *of = &mix->kernel;
    if (has_core_law(of)) {
        polya_law *made;
        POLYA_TRY(of->does.law(of->model, mix->clusters, mix->weights, mix->count, inputs, &made));
        return polya_give(law, made);
    }
    blend *copy = blend_new(of, mix->count);
    POLYA_TRY(polya_give(law, copy));
    memcpy(copy->weights, mix->weights,
           (of->layout.fields + 2) * mix->clusters.stride * sizeof(double));
    POLYA_NEED(copy->inputs = polya_array_from(inputs, of->layout.inputs));
    return POLYA_OK;
}

static void destroy(void *object)
{
    blend *mix = object;
    polya_release(mix->kernel.model);
    polya_release(mix->inputs);
    polya_free(mix->weights);
}

static void describe(const void *object, FILE *out)
{
    const blend *mix = object;
    fprintf(out, "a mixture of %zu clusters of %s", mix->count, mix->kernel.model->family->name);
}

enum { COMPONENT, WEIGHTS, CLUSTERS, INPUTS };

static polya_status write_blend(const void *object, polya_value *fields)
{
    const blend *mix = object;
    polya_matrix *clusters = polya_matrix_new(mix->count, mix->kernel.layout.defining);
    POLYA_TRY(polya_give(&fields[CLUSTERS], clusters));
    for (size_t k = 0; k < mix->count; k++)
        copy_fields((polya_clusters){clusters->values + k * clusters->columns, 1}, 0, mix->clusters,
                    k, clusters->columns);
    fields[COMPONENT] = polya_wrap(polya_retain(mix->kernel.model));
    fields[INPUTS] = polya_wrap(polya_retain(mix->inputs));
    return polya_give(&fields[WEIGHTS], polya_array_from(mix->weights, mix->count));
}

static polya_status read_blend(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_array *weights = fields[WEIGHTS].object, *inputs = fields[INPUTS].object;
    const polya_matrix *clusters = fields[CLUSTERS].object;
    kernel of;
    POLYA_TRY(kernel_of(fields[COMPONENT].object, &of));
    if (has_core_law(&of) || weights->count == 0 || clusters->rows != weights->count ||
        clusters->columns != of.layout.defining || inputs->count != of.layout.inputs)
        return POLYA_FAIL(POLYA_INVALID, "the clusters do not fit their component");
    blend *mix = blend_new(&of, weights->count);
    POLYA_TRY(polya_give(result, mix));
    mix->inputs = polya_retain(inputs);
    for (size_t k = 0; k < mix->count; k++) {
        mix->weights[k] = weights->values[k];
        copy_fields(mix->clusters, k, (polya_clusters){clusters->values + k * clusters->columns, 1},
                    0, clusters->columns);
        of.does.derive(of.model, mix->clusters, k);
        for (size_t f = 0; f < of.layout.fields; f++)
            if (!isfinite(polya_field_of(mix->clusters, f)[k]))
                return POLYA_FAIL(POLYA_INVALID, "cluster %zu is impossible", k + 1);
    }
    accumulate(mix);
    if (fabs(mix->cumulative[mix->count - 1] - 1) > 1e-6)
        return POLYA_FAIL(POLYA_INVALID, "the weights do not sum to 1");
    return POLYA_OK;
}

const polya_type blend_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "cluster_mixture_law",
    .doc = {.summary = "The predictive law of a mixture model, or one draw of its density.",
            .example = "local m = mixture{prior = dp{alpha = 1}, "
                       "component = mixture.poisson{rate = 0.2}}\n"
                       "print(m:update{0, 1, 9, 12}:predict():pdf(10))"},
    .destroy = destroy,
    .describe = describe,
    .state =
        POLYA_PARAMS({"component", .interface = &polya_component_interface},
                     {"weights", .accepts = POLYA_ARRAY, .range = POLYA_BETWEEN(0, 1)},
                     {"clusters", .accepts = POLYA_MATRIX}, {"inputs", .accepts = POLYA_ARRAY}),
    .state_version = 1,
    .write = write_blend,
    .read = read_blend,
    .interfaces = (const polya_implementation[]){{&polya_law_interface, &table}, {}},
};
