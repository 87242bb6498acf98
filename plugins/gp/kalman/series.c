/* The Kalman filter, the Bryson-Frazier smoother, which inverts nothing, and the score. */
#include "series.h"

#include "polya/vecmath.h"

enum { BLOCK = 256, LANES = 8 };

/* The gaps before some consecutive steps. */
typedef struct block {
    size_t first, count;
    double length[MAX_TERMS][BLOCK], decay[MAX_TERMS][BLOCK];
} block;

/* Every decay comes from a full vector, so that its bits do not depend on the batches. */
POLYA_VECTORIZED static polya_status load_block(const kalman_series *series, size_t first,
                                                block *gaps)
{
    const size_t total = series->gp->data.count, count = gp_smaller(BLOCK, total - first);
    const size_t padded = (count + LANES - 1) / LANES * LANES;
    double inputs[BLOCK + 1];
    inputs[0] = series_input(series, first > 0 ? first - 1 : 0);
    for (size_t i = 0; i < count; i++)
        inputs[i + 1] = series_input(series, first + i);
    for (size_t i = count; i < padded; i++)
        inputs[i + 1] = inputs[i];
    for (size_t t = 0; t < series->system->term_count; t++) {
        const double rate = series->system->rate[t], longest = series->system->longest_gap;
#pragma omp simd
        for (size_t i = 0; i < padded; i++) {
            gaps->length[t][i] = gap_length(rate, inputs[i + 1] - inputs[i], longest);
            gaps->decay[t][i] = exp(-gaps->length[t][i]);
        }
    }
    gaps->first = first;
    gaps->count = count;
    return polya_poll(0, 0);
}

KALMAN_INLINE kalman_gap gap_before(const block *gaps, size_t i)
{
    return (kalman_gap){&gaps->length[0][i], &gaps->decay[0][i], BLOCK};
}

/* The observations of a block, and then what the filter made of them. */
typedef struct readings {
    size_t count;
    double value[BLOCK], noise[BLOCK];
    double innovation[BLOCK], variance[BLOCK];
} readings;

KALMAN_INLINE void load_readings(const kalman_series *series, const block *gaps, readings *data)
{
    const gp_process *gp = series->gp;
    data->count = gaps->count;
    for (size_t i = 0; i < data->count; i++) {
        const size_t row = series_row(series, gaps->first + i);
        data->value[i] = gp_residual(&gp->data, gp->mean, row, series->output);
        data->noise[i] = gp_noise(gp, row, series->system->variance);
    }
}

KALMAN_INLINE void filter_block(size_t size, const kalman_system *system, const block *gaps,
                                readings *data, kalman_filter *filter, double *steps)
{
    state_vector mean, cross, gain;
    state_matrix deficit, transition;
    copy_numbers(size, filter->mean, mean);
    copy_numbers(size * size, filter->deficit, deficit);
    for (size_t k = 0; k < data->count; k++) {
        fill_transition(size, system, gap_before(gaps, k), transition);
        transform(size, transition, AS_IS, mean, mean);
        sandwich(size, transition, AS_IS, deficit, deficit);
        covariance_with_f(size, system, deficit, cross);
        const double variance = observe_state(size, system, cross) + data->noise[k];
        const double innovation = data->value[k] - observe_state(size, system, mean);
        for (size_t i = 0; i < size; i++) {
            gain[i] = cross[i] / variance;
            mean[i] += gain[i] * innovation;
            for (size_t j = 0; j <= i; j++)
                deficit[j * size + i] = deficit[i * size + j] += gain[i] * cross[j];
        }
        data->innovation[k] = innovation;
        data->variance[k] = variance;
        if (steps) {
            const kalman_step step = step_at(size, steps, gaps->first + k);
            copy_numbers(size, mean, step.mean);
            copy_numbers(size * size, deficit, step.deficit);
            copy_numbers(size, gain, step.gain);
            *step.precision = 1 / variance;
            *step.weight = innovation / variance;
        }
    }
    copy_numbers(size, mean, filter->mean);
    copy_numbers(size * size, deficit, filter->deficit);
}

static polya_status add_evidence(const readings *data, double prior_variance, kalman_filter *filter)
{
    double misfit = filter->misfit, volume = filter->volume > 0 ? filter->volume : 1;
    for (size_t k = 0; k < data->count; k++) {
        const double variance = data->variance[k], product = volume * variance;
        if (!gp_pivot_is_sound(variance, data->noise[k], prior_variance))
            return GP_UNSOUND;
        misfit += data->innovation[k] / variance * data->innovation[k];
        if (product > 1e-290 && product < 1e290) {
            volume = product;
        } else {
            filter->log_volume += log(volume);
            volume = variance;
        }
    }
    filter->misfit = misfit;
    filter->volume = volume;
    return POLYA_OK;
}

POLYA_VECTORIZED static polya_status run_filter(const kalman_series *series, size_t first,
                                                kalman_filter *filter, double *steps)
{
    const kalman_system *system = series->system;
    block gaps;
    readings data;
    for (; first < series->gp->data.count; first += BLOCK) {
        POLYA_TRY(load_block(series, first, &gaps));
        load_readings(series, &gaps, &data);
        KALMAN_FOR_SIZE(system->size, filter_block, system, &gaps, &data, filter, steps);
        POLYA_TRY(add_evidence(&data, system->variance, filter));
    }
    return POLYA_OK;
}

polya_status kalman_filter_from(const kalman_series *series, size_t first, kalman_filter *filter)
{
    return run_filter(series, first, filter, nullptr);
}

double kalman_log_evidence(const kalman_filter *filter, size_t count)
{
    const double log_volume = filter->log_volume + log(filter->volume);
    return -((double)count * GP_LOG_TWO_PI + log_volume + filter->misfit) / 2;
}

/*
 * N becomes L' N L + H H' / F, where L = I - K H'. Multiplied out it would be cheaper, but would
 * cancel after a gap, where K takes nearly all of a large N away.
 */
KALMAN_INLINE void add_information(size_t size, const double *observed, const double *gain,
                                   double precision, double *information)
{
    state_matrix kept;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            kept[i * size + j] = (i == j) - gain[i] * observed[j];
    sandwich(size, kept, TRANSPOSED, information, information);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            information[i * size + j] += observed[i] * observed[j] * precision;
}

/* `later_score` and `later_information` are r and N, carried back to the block's last step. */
KALMAN_INLINE void smooth_block(size_t size, const kalman_system *system, const block *gaps,
                                double *later_score, double *later_information, double *steps)
{
    const double *observed = system->observed;
    state_vector score, pulled;
    state_matrix information, transition;
    copy_numbers(size, later_score, score);
    copy_numbers(size * size, later_information, information);
    for (size_t k = gaps->count; k-- > 0;) {
        const kalman_step step = step_at(size, steps, gaps->first + k);
        transform(size, information, AS_IS, step.gain, pulled);
        const double weight = *step.weight -= dot(size, step.gain, score);
        add_information(size, observed, step.gain, *step.precision, information);
        *step.precision += dot(size, step.gain, pulled);
        for (size_t i = 0; i < size; i++)
            score[i] += observed[i] * weight;
        copy_numbers(size, score, step.score);
        copy_numbers(size * size, information, step.information);
        fill_transition(size, system, gap_before(gaps, k), transition);
        transform(size, transition, TRANSPOSED, score, score);
        sandwich(size, transition, TRANSPOSED, information, information);
    }
    copy_numbers(size, score, later_score);
    copy_numbers(size * size, information, later_information);
}

POLYA_VECTORIZED static polya_status run_smoother(const kalman_series *series, double *steps)
{
    const kalman_system *system = series->system;
    state_vector score = {};
    state_matrix information = {};
    block gaps;
    for (size_t left = (series->gp->data.count + BLOCK - 1) / BLOCK; left-- > 0;) {
        POLYA_TRY(load_block(series, left * BLOCK, &gaps));
        KALMAN_FOR_SIZE(system->size, smooth_block, system, &gaps, score, information, steps);
    }
    return POLYA_OK;
}

polya_status kalman_smooth(const kalman_series *series, double **steps)
{
    const size_t length = step_length(series->system->size);
    POLYA_SCRATCH double *record = polya_alloc(series->gp->data.count * length, sizeof *record);
    POLYA_NEED(record);
    POLYA_TRY(run_filter(series, 0, &(kalman_filter){}, record));
    POLYA_TRY(run_smoother(series, record));
    *steps = POLYA_STEAL(record);
    return POLYA_OK;
}

/*
 * The evidence changes with the state's mean before a step by r, and with its covariance by
 * G = (r r' - N) / 2. A term's variance scales its block of the noise P - A P A', with P
 * stationary. The logarithm of its rate moves its rows of A by length (N - I) A, and with them the
 * mean A m and the deficit A D A'.
 */
KALMAN_INLINE void add_step_score(size_t size, const kalman_system *system, kalman_gap gap,
                                  kalman_step before, kalman_step step, double *by_rate,
                                  double *by_variance)
{
    state_vector mean;
    state_matrix transition, deficit, kept;
    fill_transition(size, system, gap, transition);
    transform(size, transition, AS_IS, before.mean, mean);
    sandwich(size, transition, AS_IS, before.deficit, deficit);
    sandwich(size, transition, AS_IS, system->stationary, kept);
    for (size_t i = 0; i < size; i++) {
        const double *drift = system->nilpotent + i * size;
        double change = step.score[i] * (dot(size, drift, mean) - mean[i]), noise = 0;
        for (size_t j = 0, cell = i * size; j < size; j++, cell++) {
            const double twice_g = step.score[i] * step.score[j] - step.information[cell];
            change -= twice_g * (dot(size, drift, deficit + j * size) - deficit[cell]);
            noise += twice_g * (system->stationary[cell] - kept[cell]);
        }
        by_rate[system->term[i]] += gap.length[system->term[i] * gap.stride] * change;
        by_variance[system->term[i]] += noise / 2;
    }
}

KALMAN_INLINE void score_block(size_t size, const kalman_system *system, const block *gaps,
                               double *steps, double *by_rate, double *by_variance)
{
    /* The first step follows a gap over which nothing is kept. */
    static const double nothing[MAX_TERMS];
    for (size_t k = 0, index = gaps->first; k < gaps->count; k++, index++) {
        const kalman_gap gap = index > 0 ? gap_before(gaps, k) : (kalman_gap){nothing, nothing, 1};
        add_step_score(size, system, gap, step_at(size, steps, index > 0 ? index - 1 : 0),
                       step_at(size, steps, index), by_rate, by_variance);
    }
}

POLYA_VECTORIZED polya_status kalman_gradient(const kalman_series *series, double *steps,
                                              double *by_rate, double *by_variance)
{
    const kalman_system *system = series->system;
    block gaps;
    for (size_t first = 0; first < series->gp->data.count; first += BLOCK) {
        POLYA_TRY(load_block(series, first, &gaps));
        KALMAN_FOR_SIZE(system->size, score_block, system, &gaps, steps, by_rate, by_variance);
    }
    return POLYA_OK;
}
