/* Joint draws in linear time, by correcting a draw from the prior (Durbin and Koopman, 2002). */
#include <float.h>

#include "polya/sort.h"
#include "polya/variates.h"
#include "polya/work.h"
#include "query.h"

/*
 * Adds the noise P - A P A' by its Cholesky factor. Over a short gap nearly all of it is in the
 * highest derivatives, so they go first, and what is left at the level of rounding is dropped.
 */
static void add_noise(const kalman_system *system, const double *transition, polya_rng *rng,
                      double *state)
{
    const size_t size = system->size;
    state_matrix noise;
    sandwich(size, transition, AS_IS, system->stationary, noise);
    for (size_t cell = 0; cell < size * size; cell++)
        noise[cell] = system->stationary[cell] - noise[cell];
    for (size_t k = size; k-- > 0;) {
        const double *row = noise + k * size;
        if (row[k] <= 16 * DBL_EPSILON * system->stationary[k * (size + 1)])
            continue;
        const double shock = polya_random_normal(rng) / sqrt(row[k]);
        for (size_t i = 0; i <= k; i++)
            state[i] += row[i] * shock;
        for (size_t i = 0; i < k; i++)
            for (size_t j = 0; j <= i; j++)
                noise[i * size + j] -= row[i] / row[k] * row[j];
    }
}

/* Replaces each input by the value there of one draw from the prior. */
static polya_status draw_prior(const kalman_system *system, polya_rng *rng, double *inputs,
                               size_t count)
{
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_SCRATCH double *sorted = polya_alloc(count, sizeof *sorted);
    POLYA_NEED(order && sorted);
    POLYA_TRY(polya_argsort(inputs, count, order, sorted));
    state_vector state = {};
    state_matrix transition = {};
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll(0, 0));
        if (i > 0)
            kalman_transition(system, sorted[i] - sorted[i - 1], transition);
        transform(system->size, transition, AS_IS, state, state);
        add_noise(system, transition, rng, state);
        inputs[order[i]] = observe_state(system->size, system, state);
    }
    return POLYA_OK;
}

/* The posterior mean given the data less noisy observations of `drawn`, which is overwritten. */
static polya_status correction(const kalman_series *series, double *drawn, polya_points at,
                               polya_rng *rng, double *values, size_t stride)
{
    const gp_process *gp = series->gp;
    for (size_t row = 0; row < gp->data.count; row++) {
        const double noise =
            sqrt(gp_noise(gp, row, series->system->variance)) * polya_random_normal(rng);
        drawn[row] = gp_residual(&gp->data, gp->mean, row, series->output) - drawn[row] - noise;
    }
    gp_process shadow = *gp;
    shadow.mean = polya_number(0);
    shadow.data.outputs = 1;
    shadow.data.y.values = drawn;
    shadow.data.baseline.values = nullptr;
    const kalman_series differences = {&shadow, series->system, series->order};
    POLYA_SCRATCH double *steps = nullptr;
    POLYA_TRY(kalman_smooth(&differences, &steps));
    const kalman_posterior posterior = {differences, .steps = steps};
    return kalman_moments(&posterior, at, values, stride, nullptr);
}

polya_status kalman_draw(const kalman_series *series, polya_points at, polya_rng *rng,
                         double *values, size_t stride)
{
    const gp_data *data = &series->gp->data;
    POLYA_SCRATCH double *drawn = polya_alloc(at.count + data->count, sizeof *drawn);
    POLYA_NEED(drawn);
    copy_numbers(at.count, at.values, drawn);
    copy_numbers(data->count, data->x.values, drawn + at.count);
    POLYA_TRY(draw_prior(series->system, rng, drawn, at.count + data->count));
    if (data->count > 0)
        POLYA_TRY(correction(series, drawn + at.count, at, rng, values, stride));
    for (size_t i = 0; i < at.count; i++)
        values[i * stride] = drawn[i] + (data->count > 0 ? values[i * stride] : 0);
    return POLYA_OK;
}
