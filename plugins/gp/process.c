/* Conditions a process on data: chooses the method, refuses contradictions and finds the jitter. */
#include "process.h"

#include "polya/work.h"

const gp_method *gp_method_for(const gp_process *gp, size_t dimension)
{
    if (gp->method)
        return gp->method;
    if (gp->inducing.count > 0)
        return &gp_inducing;
    return dimension == 1 && gp_kalman_applies(gp->kernel) ? &gp_kalman : &gp_cholesky;
}

size_t gp_outputs(const gp_process *gp)
{
    const polya_array *levels = polya_as(gp->mean, &polya_array_type);
    if (gp->data.count > 0)
        return gp->data.outputs;
    return levels ? levels->count : 1;
}

static polya_value input_key(const gp_data *data, size_t row)
{
    uint64_t hash = 0;
    for (size_t axis = 0; axis < data->dimension; axis++)
        hash = polya_hash_mix(hash) +
               polya_hash(polya_number(data->x.values[row * data->dimension + axis]));
    return polya_number((double)(hash >> 11));
}

static polya_status check_repeat(const gp_data *data, size_t earlier, size_t row)
{
    const double *x = data->x.values, *y = data->y.values;
    for (size_t axis = 0; axis < data->dimension; axis++)
        if (x[earlier * data->dimension + axis] != x[row * data->dimension + axis])
            return POLYA_OK;
    for (size_t output = 0; output < data->outputs; output++) {
        const double a = y[earlier * data->outputs + output], b = y[row * data->outputs + output];
        if (fabs(a - b) > 1e-14 * fabs(a))
            return POLYA_FAIL(POLYA_UNDEFINED,
                              "rows %zu and %zu have the same x, but y is %.15g and %.15g, which "
                              "cannot be without noise; set noise_sd above 0",
                              earlier + 1, row + 1, a, b);
    }
    return POLYA_OK;
}

static polya_status index_exact_rows(gp_process *gp, size_t known)
{
    if (gp->noise_sd * gp->noise_sd > 0 && !gp->data.noise_sd.values && !gp->listed_noise.values)
        return POLYA_OK;
    for (size_t row = known; row < gp->data.count; row++) {
        if (gp_given_noise(gp, row) > 0)
            continue;
        const size_t distinct = gp->exact_inputs.count;
        uint32_t index;
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(
            polya_reserve(&gp->exact_rows, &gp->exact_capacity, distinct + 1, sizeof(size_t)));
        POLYA_TRY(polya_dictionary_add(&gp->exact_inputs, input_key(&gp->data, row), &index));
        if (index == distinct)
            gp->exact_rows[index] = row;
        else
            POLYA_TRY(check_repeat(&gp->data, gp->exact_rows[index], row));
    }
    return POLYA_OK;
}

static void drop_solver(gp_process *gp)
{
    if (gp->solver)
        gp->method->destroy(gp->solver);
    gp->solver = nullptr;
}

/* Jitter applies to all rows alike, so that the posterior does not depend on the batches. */
static polya_status solve_with_more_jitter(gp_process *gp)
{
    gp_process trial = *gp;
    polya_status status = POLYA_NUMERICAL;
    trial.solver = nullptr;
    while (status == POLYA_NUMERICAL && trial.jitter < GP_LAST_JITTER / 2) {
        trial.jitter = trial.jitter > 0 ? 100 * trial.jitter : GP_FIRST_JITTER;
        status = trial.method->extend(&trial, 0);
        if (status != POLYA_OK)
            drop_solver(&trial);
    }
    if (status == POLYA_NUMERICAL)
        return POLYA_FAIL(
            status,
            "the covariance matrix is not positive definite, even with a jitter of %g "
            "times the variance; the kernel must be positive semidefinite",
            trial.jitter);
    POLYA_TRY(status);
    drop_solver(gp);
    *gp = trial;
    return POLYA_OK;
}

static polya_status take_in(gp_process *gp, size_t known, const polya_array *saved)
{
    if (gp->listed_noise.values && gp->data.count > gp->listed_noise.count)
        return POLYA_FAIL(POLYA_INVALID, "noise_sd lists %zu observations, but there would be %zu",
                          gp->listed_noise.count, gp->data.count);
    POLYA_TRY(polya_kernel_check(gp->kernel, gp->data.dimension));
    POLYA_TRY(index_exact_rows(gp, known));
    gp->method = gp_method_for(gp, gp->data.dimension);
    if (saved && gp->method->read)
        return gp->method->read(gp, saved);
    const polya_status status = gp->method->extend(gp, known);
    return status == POLYA_NUMERICAL ? solve_with_more_jitter(gp) : status;
}

static polya_status append(gp_process *gp, gp_batch batch, const polya_array *saved)
{
    const size_t known = gp->data.count, distinct = gp->exact_inputs.count;
    POLYA_TRY(gp_data_append(&gp->data, batch, gp->mean));
    const polya_status status = batch.x.count > 0 ? take_in(gp, known, saved) : POLYA_OK;
    if (status != POLYA_OK) {
        gp->data.count = known;
        polya_dictionary_truncate(&gp->exact_inputs, distinct);
        if (known == 0)
            gp_free(gp);
    }
    return status;
}

polya_status gp_observe(gp_process *gp, gp_batch batch)
{
    return append(gp, batch, nullptr);
}

polya_status gp_restore(gp_process *gp, gp_batch batch, double jitter, const polya_array *numbers)
{
    gp->jitter = jitter;
    return append(gp, batch, numbers);
}

polya_status gp_copy(gp_process *copy, const gp_process *gp)
{
    if (gp->data.count == 0)
        return POLYA_OK;
    copy->jitter = gp->jitter;
    copy->method = gp->method;
    POLYA_TRY(gp_data_copy(&copy->data, &gp->data));
    POLYA_TRY(index_exact_rows(copy, 0));
    return gp->method->clone(copy, gp);
}

void gp_free(gp_process *gp)
{
    drop_solver(gp);
    gp_data_free(&gp->data);
    polya_dictionary_free(&gp->exact_inputs);
    polya_free(gp->exact_rows);
    *gp = (gp_process){gp->kernel, gp->noise_sd, gp->mean, gp->inducing, gp->listed_noise};
}

polya_status gp_added_jitter(const gp_process *gp, double *variance)
{
    *variance = 0;
    if (gp->jitter == 0 || gp->data.count == 0)
        return POLYA_OK;
    POLYA_SCRATCH double *diagonal = polya_alloc(gp->data.count, sizeof *diagonal);
    POLYA_NEED(diagonal);
    POLYA_TRY(polya_kernel_diagonal(gp->kernel, gp_inputs(&gp->data), diagonal));
    for (size_t row = 0; row < gp->data.count; row++)
        *variance = fmax(*variance, gp_noise(gp, row, diagonal[row]) - gp_given_noise(gp, row));
    return POLYA_OK;
}
