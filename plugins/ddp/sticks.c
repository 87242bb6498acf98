/* Weights that vary with the input: the sticks' scores, and the moves that renew them. */
#include "ellipse.h"
#include "particle.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/work.h"

/* At each input, how many rows stop at one stick and how many pass it. */
typedef struct traffic {
    const design *on;
    double *stops, *passes;
} traffic;

double stick_log_pass(double score, double alpha)
{
    return fmin(polya_normal_log_cdf(-score) / alpha, -1e-300);
}

static double log_complement(double log_chance)
{
    return log(-expm1(log_chance));
}

void stick_refresh(cluster *self, const design *on)
{
    for (size_t i = 0; i < on->input_count; i++) {
        const double score = self->stick[copula_site(&on->weights, i)];
        self->log_pass[i] = stick_log_pass(score, on->margins[i].alpha);
        self->log_stop[i] = log_complement(self->log_pass[i]);
    }
}

polya_status particle_add_stick(particle *self, const design *on, polya_rng *rng)
{
    POLYA_TRY(particle_grow(self, on));
    copula_draw(&on->weights, 0, rng, self->clusters[self->count - 1].stick);
    stick_refresh(&self->clusters[self->count - 1], on);
    return polya_poll(0, 0);
}

static double log_likelihood(const double *scores, const void *context)
{
    const traffic *seen = context;
    const design *on = seen->on;
    double sum = 0;
    for (size_t i = 0; i < on->input_count; i++) {
        if (seen->stops[i] + seen->passes[i] == 0)
            continue;
        const double log_pass =
            stick_log_pass(scores[copula_site(&on->weights, i)], on->margins[i].alpha);
        sum += seen->passes[i] * log_pass;
        sum += seen->stops[i] > 0 ? seen->stops[i] * log_complement(log_pass) : 0;
    }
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

static void redraw_stick(cluster *self, const traffic *seen, polya_rng *rng)
{
    const copula *weights = &seen->on->weights;
    double fresh[DDP_MAX_SITES], trial[DDP_MAX_SITES];
    if (weights->kind == INDEPENDENT) {
        redraw_independent(seen, rng, self->stick);
    } else {
        copula_draw(weights, 0, rng, fresh);
        ellipse_move(&(ellipse){weights->size, NULL, fresh, trial, log_likelihood, seen}, rng,
                     self->stick);
    }
    stick_refresh(self, seen->on);
}

static polya_status redraw_sticks(particle *self, const design *on, polya_rng *rng)
{
    POLYA_SCRATCH double *counts = polya_alloc_zeroed(2 * on->input_count, sizeof *counts);
    POLYA_NEED(counts);
    const traffic seen = {on, counts, counts + on->input_count};
    for (size_t k = self->count; k-- > 0;) {
        POLYA_TRY(polya_poll(0, 0));
        for (size_t row = 0; row < on->row_count; row++)
            seen.stops[on->rows[row].input] += self->labels[row] == k;
        redraw_stick(&self->clusters[k], &seen, rng);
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
