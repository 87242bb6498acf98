/*
 * Exact forecasts under a Gibbs-type rule. The chance of j new blocks in m steps is
 * V(n + m, k + j) S(m, j) / V(n, k), where S is a generalised Stirling number:
 *
 *     S(m + 1, j) = (n + m - (k + j) sigma) S(m, j) + S(m, j - 1),
 *     V(n, k) = (n - k sigma) V(n + 1, k) + V(n + 1, k + 1).
 *
 * Both are kept as ratios of neighbours in j, which neither overflow nor cancel.
 */
#include <math.h>
#include <string.h>

#include "core/density/chebyshev.h"
#include "core/species/count_law.h"
#include "core/species/outlook.h"
#include "polya/work.h"

/* After m steps, entry j of a row is for n + m members in k + j blocks. */
typedef struct triangle {
    const outlook *from;
    double n, k, sigma;
    double *row, *spare;
} triangle;

static polya_status fit_weights(const triangle *grid, double n, double low, double high,
                                double *series, double *error)
{
    double values[CHEBYSHEV_POINTS];
    for (size_t i = 0; i < CHEBYSHEV_POINTS; i++)
        POLYA_TRY(gibbs_open_weight(grid->from->model, n, grid->k + chebyshev_point(i, low, high),
                                    &values[i]));
    *error = chebyshev_fit(values, series) / fmin(values[0], values[CHEBYSHEV_DEGREE]);
    return POLYA_OK;
}

/* Where each weight is an integral, they are interpolated to about their own accuracy. */
static polya_status fill_weights(triangle *grid, double n, size_t low, size_t high)
{
    POLYA_TRY(polya_poll(0, 0));
    if (!rule_of(grid->from->model)->refresh || high - low < 2 * (size_t)CHEBYSHEV_POINTS) {
        for (size_t j = low; j <= high; j++)
            POLYA_TRY(gibbs_open_weight(grid->from->model, n, grid->k + (double)j, &grid->row[j]));
        return POLYA_OK;
    }
    double series[CHEBYSHEV_POINTS], error;
    POLYA_TRY(fit_weights(grid, n, (double)low, (double)high, series, &error));
    if (!(error < 1e-12)) {
        POLYA_TRY(fill_weights(grid, n, low, low + (high - low) / 4));
        return fill_weights(grid, n, low + (high - low) / 4 + 1, high);
    }
    for (size_t j = low; j <= high; j++)
        grid->row[j] =
            chebyshev_value(series, CHEBYSHEV_POINTS, (double)j, (double)low, (double)high);
    return POLYA_OK;
}

/* The weight of joining any block after m steps, none of which opened one. */
static double joining(const triangle *grid, size_t m)
{
    return grid->n + (double)m - grid->k * grid->sigma;
}

/* From the weights of opening after m steps to those a step before, which are V's ratios after m.
 */
POLYA_VECTORIZED static void step_back(double *restrict before, const double *restrict after, int m,
                                       double join, double sigma)
{
#pragma omp simd
    for (int j = 0; j < m; j++)
        before[j] =
            after[j] * ((join - (j + 1) * sigma + after[j + 1]) / (join - j * sigma + after[j]));
}

/* Entry j is S(m, j - 1) / S(m, j); from m to m + 1. */
POLYA_VECTORIZED static void step_on(double *restrict after, const double *restrict before, int m,
                                     double join, double sigma)
{
    after[0] = 0;
#pragma omp simd
    for (int j = 1; j <= m; j++)
        after[j] =
            before[j] * (join - (j - 1) * sigma + before[j - 1]) / (join - j * sigma + before[j]);
    after[m + 1] = join - m * sigma + before[m];
}

static void swap_rows(triangle *grid)
{
    double *row = grid->row;
    grid->row = grid->spare;
    grid->spare = row;
}

/* Writes the rows of opening weights for all the steps, one after another, before `end`. */
static polya_status collect_weights(triangle *grid, const double *steps, size_t count, double *end)
{
    size_t m = (size_t)steps[count - 1];
    POLYA_TRY(fill_weights(grid, grid->n + (double)m, 0, m));
    while (count-- > 0) {
        for (; m > (size_t)steps[count]; m--) {
            POLYA_TRY(polya_poll(0, 0));
            step_back(grid->spare, grid->row, (int)m, joining(grid, m), grid->sigma);
            swap_rows(grid);
        }
        end -= m + 1;
        memcpy(end, grid->row, (m + 1) * sizeof *end);
    }
    return POLYA_OK;
}

/* Turns ratios[j] = P(j + 1) / P(j) into P, working outward from the mode. */
static void chances_from_ratios(double *ratios, size_t m)
{
    size_t mode = 0;
    double height = 0, highest = 0;
    for (size_t j = 0; j < m; j++) {
        height += log(ratios[j]);
        if (height > highest) {
            highest = height;
            mode = j + 1;
        }
    }
    double chance = 1, total = 0;
    for (size_t j = mode; j <= m; j++) {
        const double next = j < m ? chance * ratios[j] : 0;
        total += ratios[j] = chance;
        chance = next > 1e-300 ? next : 0;
    }
    for (size_t j = mode; j-- > 0;)
        total += ratios[j] = ratios[j + 1] > 1e-300 * ratios[j] ? ratios[j + 1] / ratios[j] : 0;
    for (size_t j = 0; j <= m; j++)
        ratios[j] /= total;
}

static polya_status conclude(const triangle *grid, size_t m, const double *weights,
                             polya_forecast *forecast)
{
    double *chances = grid->spare;
    step_back(chances, weights, (int)m, joining(grid, m), grid->sigma);
    for (size_t j = 0; j < m; j++)
        chances[j] /= grid->row[j + 1];
    chances_from_ratios(chances, m);
    forecast->mean = grid->from->first;
    for (size_t j = 0; j <= m; j++) {
        forecast->mean += chances[j] * (double)j;
        forecast->discovery +=
            chances[j] * weights[j] / (weights[j] + joining(grid, m) - (double)j * grid->sigma);
    }
    if (!grid->from->laws)
        return POLYA_OK;
    return count_law_new(nullptr, chances, m + 1, grid->from->first, COUNT_EXACT, &forecast->law);
}

polya_status forecast_exactly(const outlook *from, const double *steps, size_t count,
                              polya_forecast *forecasts)
{
    const size_t longest = (size_t)steps[count - 1] + 1;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += (size_t)steps[i] + 1;
    POLYA_SCRATCH double *rows = polya_alloc(2 * longest + total, sizeof *rows);
    POLYA_NEED(rows);
    const double sigma = rule_of(from->model)->discount(from->model);
    triangle grid = {from, from->blocks->n, from->blocks->k, sigma, rows, rows + longest};
    double *weights = rows + 2 * longest;
    POLYA_TRY(collect_weights(&grid, steps, count, weights + total));
    grid.row[0] = 0;
    for (size_t i = 0, m = 0; i < count; i++, weights += m + 1) {
        for (; m < (size_t)steps[i]; m++) {
            POLYA_TRY(polya_poll(0, 0));
            step_on(grid.spare, grid.row, (int)m, joining(&grid, m), sigma);
            swap_rows(&grid);
        }
        POLYA_TRY(conclude(&grid, m, weights, &forecasts[i]));
    }
    return POLYA_OK;
}
