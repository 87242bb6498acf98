/*
 * Response surfaces. Each round evaluates a cloud of points around the centre, fits a quadratic to
 * all points so far, and moves toward its summit. Regression averages out the noise, which an
 * optimiser that interpolates would take for slopes.
 */
#include "core/fit/surface.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "core/fit/space.h"
#include "polya/linalg.h"
#include "polya/variates.h"

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 25 };
/* With more axes, the quadratic has no products of two of them. */
enum { MOST_COUPLED_AXES = 10 };

/* The longest step, in widths of the cloud. */
constexpr double TRUSTED = 3;

typedef struct sighting {
    polya_estimate height;
    double position[POLYA_MAX_AXES];
} sighting;

typedef struct survey {
    const surface_problem *problem;
    double *centre, widths[POLYA_MAX_AXES];
    size_t count, capacity;
    sighting *sightings;
    double noise; /* the mean error in the last round */
    /* The quadratic at the centre, in units of the widths. */
    double slopes[POLYA_MAX_AXES], *bends;
} survey;

static void free_survey(survey *self)
{
    polya_free(self->sightings);
    polya_free(self->bends);
}

static void displace(const survey *self, const double *step, double sign, double *position)
{
    const surface_problem *problem = self->problem;
    for (size_t j = 0; j < problem->axes; j++) {
        const double moved = self->centre[j] + sign * step[j] * self->widths[j];
        position[j] = fmin(fmax(moved, problem->low[j]), problem->high[j]);
    }
}

/* Points come in opposite pairs, whose difference no curvature blurs. */
static polya_status scatter(survey *self)
{
    const surface_problem *problem = self->problem;
    const size_t first = self->count, wanted = 4 * problem->axes + 4;
    POLYA_TRY(polya_reserve(&self->sightings, &self->capacity, first + wanted, sizeof(sighting)));
    double step[POLYA_MAX_AXES] = {}, errors = 0;
    for (size_t i = 0; i < wanted; i++) {
        sighting *next = &self->sightings[self->count];
        for (size_t j = 0; j < problem->axes && i % 2 == 0; j++)
            step[j] = polya_random_normal(problem->rng);
        displace(self, step, i % 2 ? -1 : 1, next->position);
        POLYA_TRY(problem->evaluate(problem->context, next->position, &next->height));
        if (isfinite(next->height.value)) {
            errors += next->height.error;
            self->count++;
        }
    }
    self->noise = errors / fmax(1, (double)(self->count - first));
    return POLYA_OK;
}

/* One past the last axis whose product with axis i is a term. */
static size_t partners_end(size_t axes, size_t i)
{
    return axes <= MOST_COUPLED_AXES ? axes : i + 1;
}

/* Writes 1, the offsets from the centre, and their products; gives the point's weight. */
static double list_terms(const survey *self, const sighting *seen, double *terms)
{
    const size_t axes = self->problem->axes;
    double *offsets = terms + 1, *product = offsets + axes;
    terms[0] = 1;
    for (size_t j = 0; j < axes; j++)
        offsets[j] = (seen->position[j] - self->centre[j]) / self->widths[j];
    for (size_t i = 0; i < axes; i++)
        for (size_t j = i; j < partners_end(axes, i); j++)
            *product++ = offsets[i] * offsets[j] / (i == j ? 2 : 1);
    const double nearness =
        exp(-cblas_ddot((int)axes, offsets, 1, offsets, 1) / (3 * (double)axes));
    return nearness / (1 + pow(seen->height.error / fmax(1, self->noise), 2));
}

static void unpack(survey *self, const double *coefficients)
{
    const size_t axes = self->problem->axes;
    const double *product = coefficients + 1 + axes;
    memcpy(self->slopes, coefficients + 1, axes * sizeof *self->slopes);
    for (size_t i = 0; i < axes; i++)
        for (size_t j = i; j < partners_end(axes, i); j++)
            self->bends[j * axes + i] = -*product++;
}

static polya_status solve(double *matrix, size_t size, double *vector)
{
    POLYA_TRY(polya_cholesky(matrix, size, size));
    POLYA_TRY(polya_solve_lower(matrix, size, size, vector, 1));
    return polya_solve_transposed(matrix, size, size, vector, 1);
}

/* Weighted least squares. A slight ridge settles what too few points leave open. */
static polya_status regress(survey *self)
{
    const size_t axes = self->problem->axes;
    size_t size = 1 + axes;
    for (size_t i = 0; i < axes; i++)
        size += partners_end(axes, i) - i;
    POLYA_SCRATCH double *matrix = polya_alloc_zeroed(size * (size + 2), sizeof *matrix);
    POLYA_NEED(matrix);
    double *coefficients = matrix + size * size, *terms = coefficients + size;
    for (const sighting *seen = self->sightings; seen < self->sightings + self->count; seen++) {
        const double weight = list_terms(self, seen, terms);
        cblas_dsyr(CblasRowMajor, CblasLower, (int)size, weight, terms, 1, matrix, (int)size);
        cblas_daxpy((int)size, weight * seen->height.value, terms, 1, coefficients, 1);
    }
    for (size_t i = 1; i < size; i++)
        matrix[i * (size + 1)] += 0.1;
    POLYA_TRY(solve(matrix, size, coefficients));
    unpack(self, coefficients);
    return POLYA_OK;
}

/* Newton's step, damped until it is an ascent and can be trusted. */
static polya_status find_step(const survey *self, double *step)
{
    const size_t axes = self->problem->axes;
    POLYA_SCRATCH double *damped = polya_alloc(axes * axes, sizeof *damped);
    POLYA_NEED(damped);
    for (int level = -2; level < 1000; level++) {
        memcpy(damped, self->bends, axes * axes * sizeof *damped);
        memcpy(step, self->slopes, axes * sizeof *step);
        for (size_t j = 0; j < axes; j++)
            damped[j * (axes + 1)] += ldexp(1, level);
        const polya_status status = solve(damped, axes, step);
        if (status == POLYA_OK ? cblas_dnrm2((int)axes, step, 1) <= TRUSTED
                               : status != POLYA_NUMERICAL)
            return status;
    }
    return POLYA_FAIL(POLYA_NUMERICAL, "the evidence is too steep to follow");
}

/* Gives the height gained, to first order. Widths move toward a drop that stands out of the noise.
 */
static double advance(survey *self, const double *step)
{
    const size_t axes = self->problem->axes;
    double next[POLYA_MAX_AXES], gain = 0;
    displace(self, step, 1, next);
    for (size_t j = 0; j < axes; j++) {
        const double bend = fmax(self->bends[j * (axes + 1)], 1e-9);
        gain += self->slopes[j] * (next[j] - self->centre[j]) / self->widths[j];
        self->centre[j] = next[j];
        self->widths[j] *= fmin(fmax(sqrt(2 * fmax(1, self->noise) / bend), 0.5), 1.5);
        self->widths[j] = fmin(self->widths[j], 0.8);
    }
    return gain;
}

polya_status surface_climb(const surface_problem *problem, double *position, bool *converged)
{
    [[gnu::cleanup(free_survey)]] survey self = {.problem = problem, .centre = position};
    POLYA_NEED(self.bends = polya_alloc_zeroed(problem->axes * problem->axes, sizeof(double)));
    for (size_t j = 0; j < problem->axes; j++)
        self.widths[j] = 0.35;
    *converged = false;
    for (int round = 1; round <= MOST_ROUNDS && !*converged; round++) {
        double step[POLYA_MAX_AXES] = {};
        POLYA_TRY(scatter(&self));
        POLYA_TRY(regress(&self));
        POLYA_TRY(find_step(&self, step));
        *converged = advance(&self, step) < fmax(1, self.noise) && round >= LEAST_ROUNDS;
    }
    return POLYA_OK;
}
