/* The chance that two observations share a cluster. */
#include "answers.h"
#include "polya/linalg.h"
#include "polya/work.h"

/* Pairs times draws, and the fewest draws to which that may cut them. */
constexpr double BUDGET = 2e10;
enum { FEWEST_DRAWS = 200 };

typedef struct pair_job {
    const selection *chosen;
    const uint32_t *labels; /* each observation's, draw after draw */
    size_t count;
    double *chances;
} pair_job;

POLYA_VECTORIZED
static double agreement(const uint32_t *a, const uint32_t *b, const double *weights, size_t count)
{
    enum { WIDTH = 4 * POLYA_LANES };
    double sums[WIDTH] = {}, sum = 0;
    size_t first = 0;
    for (; first + WIDTH <= count; first += WIDTH) {
#pragma omp simd
        for (size_t lane = 0; lane < WIDTH; lane++)
            sums[lane] += weights[first + lane] * (a[first + lane] == b[first + lane]);
    }
    for (; first < count; first++)
        sum += weights[first] * (a[first] == b[first]);
    for (size_t lane = 0; lane < WIDTH; lane++)
        sum += sums[lane];
    return fmin(sum, 1);
}

static polya_status fill_row(void *context, size_t i)
{
    const pair_job *job = context;
    const size_t used = job->chosen->count;
    for (size_t j = 0; j < i; j++)
        job->chances[i * job->count + j] =
            agreement(job->labels + i * used, job->labels + j * used, job->chosen->weights, used);
    job->chances[i * job->count + i] = 1;
    return POLYA_OK;
}

polya_status coclustering(const posterior *known, const size_t *places, size_t count,
                          double *chances)
{
    OWNED_SELECTION chosen = {};
    POLYA_TRY(
        select_draws(known, fmax(FEWEST_DRAWS, 2 * BUDGET / (double)(count * count + 1)), &chosen));
    POLYA_SCRATCH uint32_t *labels = polya_alloc(count, chosen.count * sizeof *labels);
    POLYA_SCRATCH uint32_t *rows = polya_alloc(known->data.count, sizeof *rows);
    POLYA_NEED(labels && rows);
    for (size_t i = 0; i < known->data.count; i++)
        rows[known->data.origins[i]] = (uint32_t)i;
    for (size_t s = 0; s < chosen.count; s++)
        for (size_t i = 0; i < count; i++)
            labels[i * chosen.count + s] =
                known->draws->items[chosen.indices[s]].labels[rows[places[i]]];
    POLYA_TRY(polya_parallel_for(count, fill_row, &(pair_job){&chosen, labels, count, chances}));
    polya_symmetrize(chances, count);
    return POLYA_OK;
}
