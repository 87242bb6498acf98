/* Builds the laws of a process at new inputs, putting off all but their means. */
#include "posterior.h"

#include <string.h>

#include "polya/variates.h"

static polya_status check_inputs(const gp_process *gp, polya_points at)
{
    if (at.count == 0)
        return POLYA_FAIL(POLYA_INVALID, "at has no points, but needs at least one");
    if (gp->data.count > 0 && at.dimension != gp->data.dimension)
        return POLYA_FAIL(POLYA_INVALID,
                          "at has dimension %zu, but the inputs seen have %zu (points are rows, as "
                          "in {{1, 2}})",
                          at.dimension, gp->data.dimension);
    return polya_kernel_check(gp->kernel, at.dimension);
}

static polya_status add_prior_mean(const gp_process *gp, polya_points at, double *values)
{
    const size_t count = at.count * gp_outputs(gp);
    POLYA_SCRATCH double *prior = polya_alloc(count, sizeof *prior);
    POLYA_NEED(prior);
    POLYA_TRY(gp_prior_mean(gp->mean, at, gp_outputs(gp), prior));
    for (size_t i = 0; i < count; i++) {
        values[i] += prior[i];
        if (!isfinite(values[i]))
            return POLYA_FAIL(POLYA_NUMERICAL,
                              "the mean overflows; rescale the data or the kernel");
    }
    return POLYA_OK;
}

/* Either result may be nullptr; each has a number for every output of every point. */
static polya_status moments(const gp_query *query, double *mean, double *variance)
{
    const gp_process *gp = query->gp;
    const polya_points at = polya_points_of(query->at);
    const size_t outputs = gp_outputs(gp);
    if (mean)
        memset(mean, 0, at.count * outputs * sizeof *mean);
    if (gp->method)
        POLYA_TRY(gp->method->moments(gp, at, mean, variance));
    else if (variance)
        POLYA_TRY(polya_kernel_diagonal(gp->kernel, at, variance));
    for (size_t i = at.count * outputs; variance && i-- > 0;)
        variance[i] = fmax(variance[i / outputs], 0) + query->noise;
    return mean ? add_prior_mean(gp, at, mean) : POLYA_OK;
}

/* Outputs are independent. Works from the end, so the shared matrix can start the larger one. */
static void spread_over_outputs(double *covariance, size_t count, size_t outputs)
{
    const size_t size = count * outputs;
    for (size_t row = size; row-- > 0;)
        for (size_t column = row + 1; column-- > 0;)
            covariance[row * size + column] =
                row % outputs == column % outputs
                    ? covariance[row / outputs * count + column / outputs]
                    : 0;
}

/* A query that a law keeps, to answer when it is asked. */
typedef struct pending {
    polya_object object;
    gp_query query;
} pending;

static void destroy_pending(void *object)
{
    pending *self = object;
    polya_release(self->query.owner);
    polya_value_clear(&self->query.at);
}

static const polya_type pending_type = {
    .abi = POLYA_ABI(polya_type), .name = "gp_query", .destroy = destroy_pending};

static polya_status build_variances(const void *source, double *variances)
{
    return moments(&((const pending *)source)->query, nullptr, variances);
}

static polya_status build_covariance(const void *source, double *covariance)
{
    const gp_query *query = &((const pending *)source)->query;
    const gp_process *gp = query->gp;
    const polya_points at = polya_points_of(query->at);
    POLYA_TRY(gp->method ? gp->method->covariance(gp, at, covariance)
                         : polya_kernel_lower(gp->kernel, at, 0, covariance, at.count));
    for (size_t i = 0; i < at.count; i++)
        covariance[i * (at.count + 1)] = fmax(covariance[i * (at.count + 1)], 0) + query->noise;
    if (gp_outputs(gp) > 1)
        spread_over_outputs(covariance, at.count, gp_outputs(gp));
    return POLYA_OK;
}

static polya_status deferred_law(gp_query query, polya_law **law)
{
    const size_t size = polya_points_of(query.at).count * gp_outputs(query.gp);
    POLYA_SCRATCH double *mean = polya_alloc(size, sizeof *mean);
    POLYA_OWNED pending *source = polya_object_new(&pending_type, sizeof *source);
    POLYA_NEED(mean && source);
    source->query = query;
    polya_retain(query.owner);
    polya_value_retain(query.at);
    POLYA_TRY(moments(&query, mean, nullptr));
    return polya_law_mvnormal_deferred(mean, size, build_variances, build_covariance, source, law);
}

/* Does not hold on to the process, which a stream would then have to copy at every step. */
static polya_status law_at_one_point(gp_query query, bool on_line, polya_law **law)
{
    const size_t size = gp_outputs(query.gp);
    POLYA_SCRATCH double *mean = polya_alloc_zeroed(size * (size + 2), sizeof *mean);
    POLYA_NEED(mean);
    double *variance = mean + size, *covariance = variance + size;
    POLYA_TRY(moments(&query, mean, variance));
    if (on_line && size == 1)
        return polya_law_normal(*mean, sqrt(*variance), law);
    for (size_t i = 0; i < size; i++)
        covariance[i * (size + 1)] = variance[i];
    return polya_law_mvnormal(mean, covariance, size, law);
}

polya_status gp_law(gp_query query, bool on_line, polya_law **law)
{
    enum { FEW_OUTPUTS = 64 };
    const polya_points at = polya_points_of(query.at);
    POLYA_TRY(check_inputs(query.gp, at));
    if (at.count == 1 && gp_outputs(query.gp) <= FEW_OUTPUTS)
        return law_at_one_point(query, on_line, law);
    return deferred_law(query, law);
}

polya_status gp_draw(gp_query query, polya_rng *rng, double *values)
{
    const gp_process *gp = query.gp;
    const polya_points at = polya_points_of(query.at);
    POLYA_TRY(check_inputs(gp, at));
    const gp_method *method = gp_method_for(gp, at.dimension);
    /* Such a draw passes over all the data, which one point does not need. */
    if (method->draw && at.count > 1) {
        POLYA_TRY(method->draw(gp, at, rng, values));
        for (size_t i = 0; query.noise > 0 && i < at.count * gp_outputs(gp); i++)
            values[i] += sqrt(query.noise) * polya_random_normal(rng);
        return add_prior_mean(gp, at, values);
    }
    POLYA_OWNED polya_law *law = nullptr;
    POLYA_TRY(gp_law(query, true, &law));
    return polya_law_sample_many(law, rng, values, 1);
}
