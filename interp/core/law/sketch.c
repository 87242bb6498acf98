/* Fits the pieces of a sketch by Chebyshev interpolation. */
#include "core/law/sketch.h"

#include <math.h>

#include "polya/memory.h"
#include "polya/work.h"

enum { TERMS = POLYA_SKETCH_TERMS, DEGREE = TERMS - 1, WORTH_FITTING = 3 * TERMS };

constexpr double TOLERANCE = 2e-14;

typedef struct fitting {
    polya_sketch *sketch;
    polya_curve *f;
    void *context;
    bool jumps;
    double cosines[2 * DEGREE]; /* of the multiples of π / DEGREE */
} fitting;

polya_status polya_sketch_open(polya_sketch *sketch)
{
    POLYA_NEED(sketch->slots = polya_alloc_zeroed(POLYA_SKETCH_PIECES, sizeof *sketch->slots));
    return POLYA_OK;
}

void polya_sketch_close(polya_sketch *sketch)
{
    polya_free(sketch->slots);
    polya_free(sketch->fits);
}

static double point_in_piece(uint32_t piece, double position)
{
    const uint64_t width = UINT64_C(1) << POLYA_SKETCH_SHIFT;
    const uint64_t bits = piece * width + (uint64_t)((position + 1) / 2 * (double)(width - 1));
    double t;
    memcpy(&t, &bits, sizeof t);
    return t;
}

/* The first value is set aside, so that a constant is fitted without rounding. */
static void chebyshev_series(const fitting *job, const double *values, double *series)
{
    for (int k = 0; k < TERMS; k++) {
        double sum = 0;
        for (int j = 1; j < TERMS; j++)
            sum += (j == DEGREE ? 1 : 2) * (values[j] - values[0]) *
                   job->cosines[j * k % (2 * DEGREE)];
        series[k] = sum / (k % DEGREE == 0 ? 2 * DEGREE : DEGREE);
    }
    series[0] += values[0];
}

/* In place, by T(k) = 2 u T(k - 1) - T(k - 2). Stable here, since the terms fall so fast. */
static void series_to_powers(double *terms)
{
    for (int done = 0; done < DEGREE - 1; done++)
        for (int k = DEGREE; k >= done + 2; k--) {
            terms[k - 2] -= terms[k];
            terms[k] *= 2;
        }
}

/* The nodes include both ends, so no step of a monotone function can pass unseen. */
static polya_status fit_piece(void *context, size_t index)
{
    const fitting *job = context;
    polya_sketch_fit *fit = &job->sketch->fits[index];
    double values[TERMS];
    for (int j = 0; j < TERMS; j++)
        values[j] = job->f(point_in_piece(fit->piece, job->cosines[j]), job->context);
    chebyshev_series(job, values, fit->powers);
    const double least = fmin(fabs(values[0]), fabs(values[DEGREE]));
    const double error = fabs(fit->powers[DEGREE]) + fabs(fit->powers[DEGREE - 1]);
    const bool is_close = error <= TOLERANCE * least && values[0] * values[DEGREE] >= 0;
    if (is_close && (!job->jumps || values[0] == values[DEGREE]))
        job->sketch->slots[fit->piece] = (uint32_t)index + 1;
    series_to_powers(fit->powers);
    return POLYA_OK;
}

polya_status polya_sketch_fit_pieces(polya_sketch *sketch, polya_curve *f, void *context,
                                     bool jumps)
{
    size_t count = 0, capacity = 0;
    for (uint32_t piece = 0; piece < POLYA_SKETCH_PIECES; piece++) {
        if (sketch->slots[piece] >= WORTH_FITTING) {
            POLYA_TRY(polya_reserve(&sketch->fits, &capacity, count + 1, sizeof *sketch->fits));
            sketch->fits[count++].piece = piece;
        }
        sketch->slots[piece] = 0;
    }
    fitting job = {sketch, f, context, jumps, {}};
    for (int j = 0; j < 2 * DEGREE; j++)
        job.cosines[j] = cos(M_PI * j / DEGREE);
    return polya_parallel_for(count, fit_piece, &job);
}
