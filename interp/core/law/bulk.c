/* A law's functions and draws over whole arrays, in tasks for the pool. */
#include "core/law/laws.h"
#include "core/law/sketch.h"
#include "polya/vecmath.h"

/* Efforts are in nanoseconds. */
constexpr double TASK_EFFORT = 2e5;
constexpr int WORTH_SKETCHING_EACH = 50;
constexpr double WORTH_SKETCHING_ALL = 5e5;

enum { TASK_NUMBERS = 16384, MIN_TASK_POINTS = 128, MIN_SKETCH_POINTS = 1000 };

typedef struct evaluation {
    const polya_law *law;
    polya_law_function function;
    const double *points;
    double *values;
    size_t count, per_task;
    bool batched, exponentiated;
    polya_sketch sketch;
    double origin; /* of the sketch of a tail probability */
} evaluation;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* In many dimensions a task still gets enough points for a product of matrices. */
static size_t points_per_task(const polya_law *law)
{
    const size_t points = TASK_NUMBERS / law->dimension;
    return points > MIN_TASK_POINTS ? points : MIN_TASK_POINTS;
}

static bool is_quantile(polya_law_function function)
{
    return function == POLYA_LAW_QUANTILE || function == POLYA_LAW_UPPER_QUANTILE;
}

static double exact_value(const evaluation *job, double x)
{
    if (is_quantile(job->function))
        return (job->function == POLYA_LAW_QUANTILE ? polya_law_quantile
                                                    : polya_law_upper_quantile)(job->law, x);
    return (job->function == POLYA_LAW_CDF ? polya_law_cdf : polya_law_survival)(job->law, x);
}

/* A sketch is finest near 0, so both ends of a quantile function are moved there. */
static double sketch_argument(const evaluation *job, double x)
{
    return is_quantile(job->function) ? x - (x > 0.5) : x - job->origin;
}

static double sketched_function(double t, void *context)
{
    const evaluation *job = context;
    if (!is_quantile(job->function))
        return exact_value(job, job->origin + t);
    const bool upper = (job->function == POLYA_LAW_UPPER_QUANTILE) != (t < 0);
    return (upper ? polya_law_upper_quantile : polya_law_quantile)(job->law, fabs(t));
}

static polya_status build_sketch(evaluation *job)
{
    if (!is_quantile(job->function)) {
        const double median = polya_law_quantile(job->law, 0.5);
        const double spread = polya_law_quantile(job->law, 0.75) - median;
        job->origin = fabs(median) > 4 * spread && isfinite(median) ? median : 0;
    }
    POLYA_TRY(polya_sketch_open(&job->sketch));
    for (size_t i = 0; i < job->count; i++)
        polya_sketch_expect(&job->sketch, sketch_argument(job, job->points[i]));
    job->sketch.slots[0] = 0; /* probabilities 0 and 1 would share it */
    return polya_sketch_fit_pieces(&job->sketch, sketched_function, job,
                                   polya_law_has_atoms(job->law));
}

POLYA_VECTORIZED static void exponentiate(double *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = exp(values[i]);
}

static void evaluate_log_densities(const polya_law *law, const double *points, size_t count,
                                   double *values)
{
    const polya_law_table *table = polya_law_table_of(law);
    for (size_t i = 0; i < count; i++) {
        const double *point = points + i * law->dimension;
        const bool is_plain = law->dimension == 1 && isfinite(*point);
        values[i] = is_plain ? table->log_pdf(law, point) : polya_law_log_pdf(law, point);
    }
}

static void evaluate_on_line(const evaluation *job, const double *points, size_t count,
                             double *values)
{
    const double ceiling = is_quantile(job->function) ? INFINITY : 1;
    for (size_t i = 0; i < count; i++) {
        double value;
        if (job->sketch.fits &&
            polya_sketch_read(&job->sketch, sketch_argument(job, points[i]), &value))
            values[i] = value > ceiling ? ceiling : value;
        else
            values[i] = exact_value(job, points[i]);
    }
}

static polya_status evaluate_task(void *context, size_t index)
{
    const evaluation *job = context;
    const size_t first = index * job->per_task, count = smaller(job->per_task, job->count - first);
    const double *points = job->points + first * job->law->dimension;
    double *values = job->values + first;
    if (job->batched)
        POLYA_TRY(
            polya_law_table_of(job->law)->batch(job->law, job->function, points, count, values));
    else if (job->function == POLYA_LAW_LOG_PDF)
        evaluate_log_densities(job->law, points, count, values);
    else
        evaluate_on_line(job, points, count, values);
    if (job->exponentiated)
        exponentiate(values, count);
    return POLYA_OK;
}

static polya_status run_tasks(polya_task *task, void *job, size_t count, size_t per_task)
{
    const size_t tasks = (size_t)ceil((double)count / (double)per_task);
    return tasks == 1 ? task(job, 0) : polya_parallel_for(tasks, task, job);
}

static polya_status check_on_line(const polya_law *law)
{
    if (law->dimension == 1)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_UNDEFINED, "this needs a law on the line, but %s has %zu dimensions",
                      polya_show(polya_wrap(law)).text, law->dimension);
}

/* Chooses among the law's own batches, a sketch, and a point at a time. */
static polya_status plan(evaluation *job)
{
    const polya_law_table *table = polya_law_table_of(job->law);
    job->batched = table->has_batch && table->has_batch(job->law, job->function, job->count);
    if (job->batched) {
        job->per_task = points_per_task(job->law);
        return POLYA_OK;
    }
    const double each = polya_law_effort(job->law);
    const double effort = is_quantile(job->function) ? 8 * each : each;
    job->per_task = smaller(points_per_task(job->law), (size_t)(TASK_EFFORT / (effort + 1)) + 1);
    const bool is_worth_sketching =
        job->function != POLYA_LAW_LOG_PDF && job->count >= MIN_SKETCH_POINTS &&
        each >= WORTH_SKETCHING_EACH && (double)job->count * effort >= WORTH_SKETCHING_ALL;
    return is_worth_sketching ? build_sketch(job) : POLYA_OK;
}

polya_status polya_law_evaluate(const polya_law *law, polya_law_function function,
                                const double *points, size_t count, double *values)
{
    evaluation job = {.law = law, .points = points, .count = count};
    job.values = values;
    job.exponentiated = function == POLYA_LAW_PDF;
    job.function = job.exponentiated ? POLYA_LAW_LOG_PDF : function;
    POLYA_TRY(job.function == POLYA_LAW_LOG_PDF ? polya_law_prepare(law) : check_on_line(law));
    polya_status status = plan(&job);
    if (status == POLYA_OK && count > 0)
        status = run_tasks(evaluate_task, &job, count, job.per_task);
    polya_sketch_close(&job.sketch);
    return status;
}

typedef struct sampling {
    const polya_law *law;
    uint64_t key;
    double *points;
    size_t count, per_task;
} sampling;

static polya_status sample_task(void *context, size_t index)
{
    const sampling *job = context;
    const size_t first = index * job->per_task;
    polya_rng rng = polya_rng_stream(job->key, index);
    polya_law_sample(job->law, &rng, job->points + first * job->law->dimension,
                     smaller(job->per_task, job->count - first));
    return POLYA_OK;
}

static polya_status sample_by_inversion(const polya_law *law, polya_rng *rng, double *points,
                                        size_t count)
{
    POLYA_TRY(check_on_line(law));
    for (size_t i = 0; i < count; i++)
        points[i] = polya_random_uniform(rng);
    return polya_law_evaluate(law, POLYA_LAW_QUANTILE, points, count, points);
}

polya_status polya_law_sample_many(const polya_law *law, polya_rng *rng, double *points,
                                   size_t count)
{
    POLYA_TRY(polya_law_prepare(law));
    if (!polya_law_table_of(law)->sample)
        return sample_by_inversion(law, rng, points, count);
    const size_t per_task = points_per_task(law);
    if (count <= per_task) {
        polya_law_sample(law, rng, points, count);
        return POLYA_OK;
    }
    sampling job = {law, polya_random_bits(rng), points, count, per_task};
    return run_tasks(sample_task, &job, count, per_task);
}
