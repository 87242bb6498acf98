/* Means, variances and covariances between the steps (Durbin and Koopman, 2012, section 4.7). */
#include "query.h"

#include <string.h>

#include "polya/sort.h"
#include "polya/work.h"

/* The number of steps at or before x, given that there are at least `low`. Gallops, then halves. */
static size_t steps_up_to(const kalman_series *series, double x, size_t low)
{
    const size_t count = series->gp->data.count;
    size_t high = low;
    if (series_input(series, count - 1) <= x)
        return count;
    for (size_t leap = 1; series_input(series, high) <= x; leap *= 2) {
        low = high + 1;
        high = gp_smaller(high + leap, count - 1);
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (series_input(series, middle) <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The posterior at one input. With P the covariance of the state given the steps before it: */
typedef struct marginal {
    size_t passed;
    double mean;
    state_vector cross;   /* P H */
    state_vector readout; /* H - N P H, whose product with `cross` is the variance */
} marginal;

KALMAN_INLINE void look_back(size_t size, const kalman_posterior *posterior, double x, marginal *at)
{
    const kalman_system *system = posterior->series.system;
    state_vector mean = {};
    state_matrix transition, deficit;
    memset(deficit, 0, size * size * sizeof *deficit);
    if (at->passed > 0) {
        const kalman_step last =
            posterior->steps ? step_at(size, posterior->steps, at->passed - 1)
                             : (kalman_step){posterior->filter->mean, posterior->filter->deficit};
        kalman_transition(system, x - series_input(&posterior->series, at->passed - 1), transition);
        transform(size, transition, AS_IS, last.mean, mean);
        sandwich(size, transition, AS_IS, last.deficit, deficit);
    }
    at->mean = observe_state(size, system, mean);
    covariance_with_f(size, system, deficit, at->cross);
}

KALMAN_INLINE void look_ahead(size_t size, const kalman_posterior *posterior, double x,
                              marginal *at)
{
    const kalman_system *system = posterior->series.system;
    copy_numbers(size, system->observed, at->readout);
    if (!posterior->steps || at->passed == posterior->series.gp->data.count)
        return;
    const kalman_step next = step_at(size, posterior->steps, at->passed);
    state_matrix transition;
    state_vector carried = {};
    kalman_transition(system, series_input(&posterior->series, at->passed) - x, transition);
    transform(size, transition, AS_IS, at->cross, carried);
    at->mean += dot(size, carried, next.score);
    transform(size, next.information, AS_IS, carried, carried);
    transform(size, transition, TRANSPOSED, carried, carried);
    for (size_t i = 0; i < size; i++)
        at->readout[i] -= carried[i];
}

/* Inputs must be visited in ascending order. */
static void move_to(const kalman_posterior *posterior, double x, marginal *at)
{
    const size_t size = posterior->series.system->size;
    at->passed = steps_up_to(&posterior->series, x, at->passed);
    KALMAN_FOR_SIZE(size, look_back, posterior, x, at);
    KALMAN_FOR_SIZE(size, look_ahead, posterior, x, at);
}

polya_status kalman_moments(const kalman_posterior *posterior, polya_points at, double *mean,
                            size_t stride, double *variance)
{
    POLYA_SCRATCH size_t *order = polya_alloc_zeroed(at.count, sizeof *order);
    POLYA_SCRATCH double *sorted = polya_duplicate(at.values, at.count, sizeof *sorted);
    POLYA_NEED(order && sorted);
    if (at.count > 1)
        POLYA_TRY(polya_argsort(at.values, at.count, order, sorted));
    marginal point = {};
    for (size_t i = 0; i < at.count; i++) {
        POLYA_TRY(polya_poll(0, 0));
        move_to(posterior, sorted[i], &point);
        if (mean)
            mean[order[i] * stride] = point.mean;
        if (variance)
            variance[order[i]] = dot(posterior->series.system->size, point.cross, point.readout);
    }
    return POLYA_OK;
}

static void transform_rows(size_t size, const double *matrix, double *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        transform(size, matrix, AS_IS, rows + i * size, rows + i * size);
}

/* Multiplies each row by I - K H'. */
static void correct_rows(const kalman_system *system, const double *gain, double *rows)
{
    const size_t size = system->size;
    for (double *row = rows; row < rows + size * size; row += size) {
        const double seen = observe_state(size, system, row);
        for (size_t i = 0; i < size; i++)
            row[i] -= gain[i] * seen;
    }
}

/* The transpose of the map that takes the filter's error at one input to that at a later one. */
static polya_status error_map(const kalman_posterior *posterior, double from, size_t first,
                              double to, size_t end, double *map)
{
    const kalman_system *system = posterior->series.system;
    const size_t size = system->size;
    state_matrix transition;
    for (size_t cell = 0; cell < size * size; cell++)
        map[cell] = cell % (size + 1) == 0;
    for (size_t index = first; index <= end; index++) {
        const double next = index < end ? series_input(&posterior->series, index) : to;
        POLYA_TRY(polya_poll(0, 0));
        kalman_transition(system, next - from, transition);
        transform_rows(size, transition, map, size);
        if (posterior->steps && index < end)
            correct_rows(system, step_at(size, posterior->steps, index).gain, map);
        from = next;
    }
    return POLYA_OK;
}

polya_status kalman_covariance(const kalman_posterior *posterior, polya_points at,
                               double *covariance)
{
    const size_t size = posterior->series.system->size, count = at.count;
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_SCRATCH double *crosses = polya_alloc(count * size, sizeof *crosses);
    POLYA_NEED(order && crosses);
    POLYA_TRY(polya_argsort(at.values, count, order, nullptr));
    marginal point = {};
    state_matrix map = {};
    for (size_t j = 0; j < count; j++) {
        const size_t passed = point.passed, b = order[j];
        move_to(posterior, at.values[b], &point);
        if (j > 0)
            POLYA_TRY(error_map(posterior, at.values[order[j - 1]], passed, at.values[b],
                                point.passed, map));
        copy_numbers(size, point.cross, crosses + j * size);
        for (size_t i = 0; i <= j; i++) {
            const size_t a = order[i];
            double *cross = crosses + i * size;
            if (i < j)
                transform(size, map, TRANSPOSED, cross, cross);
            covariance[a > b ? a * count + b : b * count + a] = dot(size, cross, point.readout);
        }
    }
    return POLYA_OK;
}
