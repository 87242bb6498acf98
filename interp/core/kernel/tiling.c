/* Cuts covariance matrices and their gradients into tiles, in bands of rows that run in parallel.
 */
#include <string.h>

#include "polya/kernel.h"
#include "polya/work.h"

/* Below this, waking the pool costs more than it saves. */
enum { PARALLEL_CELLS = 100000 };

typedef struct tiling tiling;

/* Handles the tile whose corner is at this row and column. */
typedef polya_status tile_action(const tiling *job, polya_tile tile, size_t row, size_t column);

struct tiling {
    const polya_model *kernel;
    polya_points rows, columns;
    bool lower; /* the rows are the last of the columns, and stop at the diagonal */
    size_t stride;
    tile_action *action;
    double *values;
    const double *weights;
    double *band_gradients; /* one for each band, so that sums do not depend on the threads */
    size_t coordinates;
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t band_height(const tiling *job)
{
    const size_t width = smaller(job->columns.count, POLYA_TILE_COLUMNS);
    return POLYA_TILE_CELLS / (job->lower || width == 0 ? POLYA_TILE_COLUMNS : width);
}

static size_t band_count(const tiling *job)
{
    return (job->rows.count + band_height(job) - 1) / band_height(job);
}

static polya_status run_band(void *context, size_t band)
{
    const tiling *job = context;
    const size_t row = band * band_height(job);
    const size_t height = smaller(band_height(job), job->rows.count - row);
    const size_t end = job->columns.count - (job->lower ? job->rows.count - row - height : 0);
    for (size_t column = 0; column < end; column += POLYA_TILE_COLUMNS) {
        const size_t width = smaller(POLYA_TILE_COLUMNS, end - column);
        const polya_tile tile = {polya_points_slice(job->rows, row, height),
                                 polya_points_slice(job->columns, column, width)};
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(job->action(job, tile, row, column));
    }
    return POLYA_OK;
}

static polya_status run(tiling *job)
{
    if (job->rows.count == 0 || job->columns.count == 0)
        return POLYA_OK;
    if (job->rows.dimension != job->columns.dimension)
        return POLYA_FAIL(POLYA_INVALID, "the two sets of inputs have dimensions %zu and %zu",
                          job->rows.dimension, job->columns.dimension);
    POLYA_TRY(polya_kernel_check(job->kernel, job->rows.dimension));
    if (job->rows.count * job->columns.count >= PARALLEL_CELLS &&
        !polya_kernel_traits_of(job->kernel).calls_lua)
        return polya_parallel_for(band_count(job), run_band, job);
    for (size_t band = 0; band < band_count(job); band++)
        POLYA_TRY(run_band(job, band));
    return POLYA_OK;
}

static polya_status store_tile(const tiling *job, polya_tile tile, size_t row, size_t column)
{
    double values[POLYA_TILE_CELLS];
    const size_t width = tile.columns.count;
    POLYA_TRY(polya_kernel_tile(job->kernel, tile, values));
    for (size_t i = 0; i < tile.rows.count; i++)
        memcpy(job->values + (row + i) * job->stride + column, values + i * width,
               width * sizeof *values);
    return POLYA_OK;
}

polya_status polya_kernel_cross(const polya_model *kernel, polya_points rows, polya_points columns,
                                double *values, size_t stride)
{
    return run(&(tiling){kernel, rows, columns, false, stride, store_tile, .values = values});
}

polya_status polya_kernel_lower(const polya_model *kernel, polya_points points, size_t first,
                                double *values, size_t stride)
{
    const polya_points rows = polya_points_slice(points, first, points.count - first);
    return run(&(tiling){kernel, rows, points, true, stride, store_tile, .values = values});
}

/* An entry below the diagonal also stands for its mirror image. */
static void fold_weights(const double *row, size_t diagonal, size_t width, double *folded)
{
    const size_t below = smaller(diagonal, width);
    for (size_t j = 0; j < below; j++)
        folded[j] = 2 * row[j];
    for (size_t j = below; j < width; j++)
        folded[j] = j == diagonal ? row[j] : 0;
}

static polya_status weigh_tile(const tiling *job, polya_tile tile, size_t row, size_t column)
{
    double weights[POLYA_TILE_CELLS];
    const size_t width = tile.columns.count;
    for (size_t i = 0; i < tile.rows.count; i++) {
        const double *given = job->weights + (row + i) * job->stride + column;
        if (job->lower)
            fold_weights(given, row + i - column, width, weights + i * width);
        else
            memcpy(weights + i * width, given, width * sizeof *weights);
    }
    double *gradient = job->band_gradients + row / band_height(job) * job->coordinates;
    return polya_kernel_tile_gradient(job->kernel, tile, weights, gradient);
}

static polya_status sum_gradients(tiling job, double *gradient)
{
    job.coordinates = polya_model_coordinates(job.kernel, nullptr);
    const size_t count = band_count(&job) * job.coordinates;
    POLYA_SCRATCH double *parts = polya_alloc_zeroed(count, sizeof *parts);
    POLYA_NEED(parts);
    job.band_gradients = parts;
    POLYA_TRY(run(&job));
    for (size_t i = 0; i < count; i++)
        gradient[i % job.coordinates] += parts[i];
    return POLYA_OK;
}

polya_status polya_kernel_cross_gradient(const polya_model *kernel, polya_points rows,
                                         polya_points columns, const double *weights, size_t stride,
                                         double *gradient)
{
    const tiling job = {kernel, rows, columns, false, stride, weigh_tile, .weights = weights};
    return sum_gradients(job, gradient);
}

polya_status polya_kernel_gram_gradient(const polya_model *kernel, polya_points points,
                                        const double *weights, size_t stride, double *gradient)
{
    const tiling job = {kernel, points, points, true, stride, weigh_tile, .weights = weights};
    return sum_gradients(job, gradient);
}
