/* Weights that vary with the input: the sticks' scores, and the moves that renew them. */
#include "ellipse.h"
#include "particle.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/vecmath.h"

/* At each input, how many rows stop at one stick and how many pass it. */
typedef struct traffic {
    const design *on;
    double *stops, *passes;
    cluster *owner;
} traffic;

/* Written without branches, so that loops over it are vectorised. No score goes beyond 37. */
static inline double log_pass_at(double score, double alpha)
{
    const double tail = erfc(fabs(score) * M_SQRT1_2) / 2;
    const double log_tail = log(tail > 1e-300 ? tail : 1e-300), log_rest = log1p(-tail);
    const double log_pass = (score > 0 ? log_tail : log_rest) / alpha;
    return log_pass < -1e-300 ? log_pass : -1e-300;
}

double stick_log_pass(double score, double alpha)
{
    return log_pass_at(score, alpha);
}

POLYA_VECTORIZED static void find_chances(const design *on, const double *scores,
                                          double *restrict log_pass, double *restrict log_stop)
{
    const size_t count = on->input_count;
    for (size_t i = 0; i < count; i++) {
        log_pass[i] = scores[copula_site(&on->weights, i)];
        log_stop[i] = on->margins[i].alpha;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        log_pass[i] = log_pass_at(log_pass[i], log_stop[i]);
        log_stop[i] = log(-expm1(log_pass[i] > POLYA_LOG_TINY ? log_pass[i] : POLYA_LOG_TINY));
    }
}

void stick_refresh(cluster *self, const design *on)
{
    find_chances(on, self->stick, self->log_pass, self->log_stop);
}

polya_status particle_add_stick(particle *self, const design *on, polya_rng *rng)
{
    POLYA_TRY(particle_grow(self, on));
    copula_draw(&on->weights, 0, rng, self->clusters[self->count - 1].stick);
    stick_refresh(&self->clusters[self->count - 1], on);
    return polya_poll(0, 0);
}

/* Uses the cluster's chances as scratch space. */
static double log_likelihood(const double *scores, const void *context)
{
    const traffic *seen = context;
    const cluster *owner = seen->owner;
    find_chances(seen->on, scores, owner->log_pass, owner->log_stop);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < seen->on->input_count; i++)
        sum += seen->passes[i] * owner->log_pass[i] + seen->stops[i] * owner->log_stop[i];
    return sum;
}

/* Independent sticks are conjugate: 1 - V is Beta(alpha + passes, 1 + stops). */
static void redraw_independent(const traffic *seen, polya_rng *rng, double *scores)
{
    for (size_t i = 0; i < seen->on->input_count; i++) {
        const double alpha = seen->on->margins[i].alpha;
        const double logs[] = {polya_random_log_gamma(rng, alpha + seen->passes[i]),
                               polya_random_log_gamma(rng, 1 + seen->stops[i])};
        const double tail = exp(alpha * (logs[0] - polya_log_sum_exp(logs, 2)));
        scores[i] = -polya_normal_quantile(fmax(1e-300, fmin(tail, 1 - 1e-16)));
    }
}

static void redraw_stick(const traffic *seen, polya_rng *rng)
{
    cluster *self = seen->owner;
    const copula *weights = &seen->on->weights;
    double fresh[DDP_MAX_SITES], trial[DDP_MAX_SITES];
    if (weights->kind == INDEPENDENT) {
        redraw_independent(seen, rng, self->stick);
    } else {
        copula_draw(weights, 0, rng, fresh);
        ellipse_move(&(ellipse){weights->size, nullptr, fresh, trial, log_likelihood, seen}, rng,
                     self->stick);
    }
    stick_refresh(self, seen->on);
}

static polya_status redraw_sticks(particle *self, const design *on, polya_rng *rng)
{
    POLYA_SCRATCH double *counts = polya_alloc_zeroed(2 * on->input_count, sizeof *counts);
    POLYA_NEED(counts);
    traffic seen = {on, counts, counts + on->input_count};
    for (size_t k = self->count; k-- > 0;) {
        POLYA_TRY(polya_poll(0, 0));
        for (size_t row = 0; row < on->row_count; row++)
            seen.stops[on->rows[row].input] += self->labels[row] == k;
        seen.owner = &self->clusters[k];
        redraw_stick(&seen, rng);
        for (size_t i = 0; i < on->input_count; i++) {
            seen.passes[i] += seen.stops[i];
            seen.stops[i] = 0;
        }
    }
    return POLYA_OK;
}

/* Neighbours trade places, sticks and all: Papaspiliopoulos and Roberts (2008). */
static void try_swap(particle *self, const design *on, uint32_t k, polya_rng *rng)
{
    const cluster first = self->clusters[k], second = self->clusters[k + 1];
    double log_ratio = 0;
    for (size_t row = 0; row < on->row_count; row++) {
        if (self->labels[row] == k)
            log_ratio += second.log_pass[on->rows[row].input];
        else if (self->labels[row] == k + 1)
            log_ratio -= first.log_pass[on->rows[row].input];
    }
    /* Barker's rule, since under Metropolis's an empty stick would always be carried to the end. */
    if (polya_random_uniform(rng) * (1 + exp(-log_ratio)) >= 1)
        return;
    self->clusters[k] = second;
    self->clusters[k + 1] = first;
    for (size_t row = 0; row < on->row_count; row++)
        if (self->labels[row] == k || self->labels[row] == k + 1)
            self->labels[row] = 2 * k + 1 - self->labels[row];
}

polya_status move_sticks(particle *self, const design *on, polya_rng *rng)
{
    for (uint32_t k = 0; k < self->count; k++) {
        if (k + 1 == self->count)
            POLYA_TRY(particle_add_stick(self, on, rng));
        try_swap(self, on, k, rng);
        particle_trim(self);
    }
    return redraw_sticks(self, on, rng);
}
