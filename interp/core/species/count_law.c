/* The law of a number of new values. */
#include "core/species/count_law.h"

#include <math.h>

#include "polya/param.h"
#include "polya/tally.h"

typedef struct count_law {
    polya_law law;
    size_t runs;
    double *edges, *chances;
    double *below; /* the chance of all earlier runs; like edges, it has runs + 1 entries */
    count_method method;
} count_law;

static const char *const method_names[] = {"exact", "approximate", "simulated", nullptr};

polya_status count_law_new(const double *edges, const double *chances, size_t runs, double shift,
                           count_method method, polya_law **law)
{
    size_t first = 0;
    while (runs > 1 && chances[runs - 1] == 0)
        runs--;
    while (first + 1 < runs && chances[first] == 0)
        first++;
    POLYA_OWNED count_law *made = polya_object_new(&count_law_type, sizeof *made);
    POLYA_NEED(made);
    made->law.dimension = 1;
    made->runs = runs -= first;
    made->method = method;
    POLYA_NEED(made->edges = polya_alloc(runs + 1, sizeof(double)));
    POLYA_NEED(made->chances = polya_duplicate(chances + first, runs, sizeof(double)));
    POLYA_NEED(made->below = polya_alloc(runs + 1, sizeof(double)));
    for (size_t i = 0; i <= runs; i++) {
        made->edges[i] = shift + (edges ? edges[first + i] : (double)(first + i));
        made->below[i] = i == 0 ? 0 : fmin(1, made->below[i - 1] + made->chances[i - 1]);
    }
    *law = &POLYA_STEAL(made)->law;
    return POLYA_OK;
}

const char *count_law_method(const polya_law *law)
{
    return method_names[((const count_law *)law)->method];
}

/* The last run whose entry in the ascending list is below x; or the first. */
static size_t run_below(const count_law *counts, const double *list, double x)
{
    const size_t next = polya_spectrum_find(&(polya_spectrum){counts->runs, list}, x);
    return next - (next > 0);
}

static double width(const count_law *counts, size_t run)
{
    return counts->edges[run + 1] - counts->edges[run];
}

static double centre(const count_law *counts, size_t run)
{
    return counts->edges[run] + (width(counts, run) - 1) / 2;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const count_law *counts = (const count_law *)law;
    const double x = *point;
    if (x != floor(x) || x < counts->edges[0] || x >= counts->edges[counts->runs])
        return -INFINITY;
    const size_t run = run_below(counts, counts->edges, x + 1);
    return log(counts->chances[run] / width(counts, run));
}

/* The share of a run that is at most x. */
static double share_to(const count_law *counts, size_t run, double x)
{
    return fmin(1, fmax(0, (floor(x) + 1 - counts->edges[run]) / width(counts, run)));
}

static double cdf(const polya_law *law, double x)
{
    const count_law *counts = (const count_law *)law;
    if (x >= counts->edges[counts->runs] - 1)
        return 1;
    const size_t run = run_below(counts, counts->edges, floor(x) + 1);
    return fmin(1, counts->below[run] + counts->chances[run] * share_to(counts, run, x));
}

static double survival(const polya_law *law, double x)
{
    const count_law *counts = (const count_law *)law;
    const double below = cdf(law, x);
    if (below < 0.99)
        return 1 - below;
    double above = 0;
    for (size_t run = counts->runs; run-- > 0 && counts->edges[run + 1] > x;)
        above += counts->chances[run] * (1 - share_to(counts, run, x));
    return above;
}

static double quantile(const polya_law *law, double p)
{
    const count_law *counts = (const count_law *)law;
    const size_t run = run_below(counts, counts->below, p);
    const double within =
        ceil((p - counts->below[run]) / counts->chances[run] * width(counts, run));
    return counts->edges[run] + fmax(1, fmin(width(counts, run), within)) - 1;
}

static polya_status mean(const polya_law *law, double *result)
{
    const count_law *counts = (const count_law *)law;
    *result = 0;
    for (size_t run = 0; run < counts->runs; run++)
        *result += counts->chances[run] * centre(counts, run);
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *result)
{
    const count_law *counts = (const count_law *)law;
    double middle, variance = 0;
    (void)mean(law, &middle);
    for (size_t run = 0; run < counts->runs; run++)
        variance += counts->chances[run] *
                    (pow(centre(counts, run) - middle, 2) + (pow(width(counts, run), 2) - 1) / 12);
    *result = sqrt(variance);
    return POLYA_OK;
}

/* Only an approximate law has longer runs; each is one atom at its middle. */
static polya_status split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    const count_law *counts = (const count_law *)law;
    *diffuse = nullptr;
    POLYA_NEED(*atoms = polya_measure_new(counts->runs, 1));
    for (size_t run = 0; run < counts->runs; run++) {
        (*atoms)->atoms[run] = floor(centre(counts, run));
        (*atoms)->weights[run] = counts->chances[run];
    }
    return POLYA_OK;
}

static void support(const polya_law *law, double *low, double *high)
{
    const count_law *counts = (const count_law *)law;
    *low = counts->edges[0];
    *high = counts->edges[counts->runs] - 1;
}

static void destroy(void *object)
{
    count_law *counts = object;
    polya_free(counts->edges);
    polya_free(counts->chances);
    polya_free(counts->below);
}

static void describe(const void *object, FILE *out)
{
    double middle;
    (void)mean(object, &middle);
    fprintf(out, "%s law of a count, mean %.6g, 95%% from %.0f to %.0f", count_law_method(object),
            middle, quantile(object, 0.025), quantile(object, 0.975));
}

static polya_status write_law(const void *object, polya_value *fields)
{
    const count_law *counts = object;
    POLYA_TRY(polya_give(&fields[0], polya_array_from(counts->edges, counts->runs + 1)));
    POLYA_TRY(polya_give(&fields[1], polya_array_from(counts->chances, counts->runs)));
    return polya_give(&fields[2], polya_text_from(method_names[counts->method]));
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_array *edges = fields[0].object, *chances = fields[1].object;
    bool ascending = edges->count == chances->count + 1;
    double total = 0;
    for (size_t run = 0; ascending && run < chances->count; run++) {
        ascending = edges->values[run] < edges->values[run + 1];
        total += chances->values[run];
    }
    if (!ascending || fabs(total - 1) > 1e-9)
        return POLYA_FAIL(POLYA_INVALID,
                          "the law of a count needs ascending edges, and chances that add up to 1");
    polya_law *law;
    POLYA_TRY(count_law_new(edges->values, chances->values, chances->count, 0,
                            (count_method)fields[2].number, &law));
    return polya_give(result, law);
}

static const polya_law_table law_table = {
    .abi = POLYA_ABI(polya_law_table),
    .log_pdf = log_pdf,
    .cdf = cdf,
    .quantile = quantile,
    .mean = mean,
    .sd = sd,
    .split = split,
    .survival = survival,
    .support = support,
};

const polya_type count_law_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "count_law",
    .doc = {.summary = "The law of a number of new values. It prints whether it is exact.",
            .example = "print(dp{alpha = 2}:new_law(100))"},
    .destroy = destroy,
    .describe = describe,
    .state = POLYA_PARAMS({"edges", "where each run of counts starts, and the last ends",
                           POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(0)},
                          {"chances", "of each run", POLYA_ARRAY, .range = POLYA_BETWEEN(0, 2)},
                          {"method", "how they were found", POLYA_TEXT, .choices = method_names}),
    .state_version = 1,
    .write = write_law,
    .read = read_law,
    .interfaces = (const polya_implementation[]){{&polya_law_interface, &law_table}, {}},
};
