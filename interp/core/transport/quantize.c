/* Sorts a fixed sample into boxes, each cut across its widest axis, and keeps their centroids. */
#include "core/transport/quantize.h"

#include <math.h>

#include "polya/work.h"

enum { SAMPLES_PER_CELL = 128 };

typedef struct quantizer {
    polya_measure *points;
    size_t samples;
    double squares; /* of the distances from the samples to their centroids */
} quantizer;

/* Writes the centroid, and returns the sum of squares about it. */
static double survey(const double *samples, size_t count, size_t dimension, double *centroid,
                     size_t *widest_axis)
{
    double total = 0, widest = -1;
    for (size_t k = 0; k < dimension; k++) {
        double sum = 0, squares = 0;
        for (size_t i = 0; i < count; i++) {
            const double offset = samples[i * dimension + k] - samples[k];
            sum += offset;
            squares += offset * offset;
        }
        centroid[k] = samples[k] + sum / (double)count;
        squares = fmax(squares - sum * sum / (double)count, 0);
        total += squares;
        if (squares > widest) {
            widest = squares;
            *widest_axis = k;
        }
    }
    return total;
}

/* Moves the samples below `cut` to the front, and counts them. */
static size_t partition(double *samples, size_t count, size_t dimension, size_t axis, double cut)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_below = samples[i * dimension + axis] < cut;
        for (size_t k = 0; k < dimension; k++) {
            const double held = samples[below * dimension + k];
            samples[below * dimension + k] = samples[i * dimension + k];
            samples[i * dimension + k] = held;
        }
        below += is_below;
    }
    return below;
}

static polya_status divide(quantizer *job, double *samples, size_t count, size_t cells)
{
    POLYA_TRY(polya_poll(0, 0));
    polya_measure *points = job->points;
    const size_t dimension = points->dimension;
    double *centroid = points->atoms + points->count * dimension;
    size_t axis = 0;
    const double squares = survey(samples, count, dimension, centroid, &axis);
    const size_t below = cells > 1 ? partition(samples, count, dimension, axis, centroid[axis]) : 0;
    if (below == 0 || below == count) {
        points->weights[points->count++] = (double)count / (double)job->samples;
        job->squares += squares;
        return POLYA_OK;
    }
    /* Sparse regions get more than their share of cells, as they do in the best quantizer. */
    const double share = 1 / (1 + sqrt((double)(count - below) / (double)below));
    const size_t first_cells = 1 + (size_t)lround(share * (double)(cells - 2));
    POLYA_TRY(divide(job, samples, below, first_cells));
    return divide(job, samples + below * dimension, count - below, cells - first_cells);
}

polya_status quantize_law(const polya_law *law, size_t cells, polya_measure **points, double *error)
{
    const size_t count = cells * SAMPLES_PER_CELL;
    POLYA_TRY(polya_law_prepare(law));
    POLYA_SCRATCH double *samples = polya_alloc(count, law->dimension * sizeof *samples);
    POLYA_OWNED polya_measure *centroids = polya_measure_new(cells, law->dimension);
    POLYA_NEED(samples && centroids);
    polya_rng rng = polya_rng_stream(0, 0);
    POLYA_TRY(polya_law_sample_many(law, &rng, samples, count));
    centroids->count = 0;
    quantizer job = {centroids, count};
    POLYA_TRY(divide(&job, samples, count, cells));
    /* The sample, being far larger, is nearer to the law than the centroids are to it. */
    *error = 2 * sqrt(job.squares / (double)count);
    *points = POLYA_STEAL(centroids);
    return POLYA_OK;
}
