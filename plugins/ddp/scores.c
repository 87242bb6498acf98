/* Atoms that stay latent, under a base that is discrete, or that has noise and is not normal. */
#include "ellipse.h"
#include "particle.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/work.h"

/* The share of proposals that ignore the row, which bounds the weights. */
constexpr double DEFENCE = 0.2;

/* The rows of one cluster whose scores are latent. */
typedef struct members {
    const design *on;
    size_t count, *rows;
} members;

static double log_likelihood(const design *on, size_t row, double score)
{
    const reading *seen = &on->rows[row].reading;
    if (seen->kind == INTERVAL)
        return seen->low < score && score <= seen->high ? 0 : -INFINITY;
    const double noise_sd = on->params[NOISE_SD].number;
    const double atom = value_of_score(on->margins[on->rows[row].input].base, score);
    return log_bell((bell){0, 1}, (on->y[row] - atom) / noise_sd) - log(noise_sd);
}

/* Works in the lower tail, where Φ keeps its digits. */
static double weigh_interval(const reading *seen, bell law, polya_rng *rng, double *score)
{
    const double sd = seen->low > law.mean ? -sqrt(law.variance) : sqrt(law.variance);
    const double from = polya_normal_cdf((seen->low - law.mean) / sd);
    const double to = polya_normal_cdf((seen->high - law.mean) / sd);
    if (isnan(*score)) {
        const double p = from + (to - from) * polya_random_uniform(rng);
        *score = fmax(nextafter(seen->low, INFINITY),
                      fmin(law.mean + sd * polya_normal_quantile(p), seen->high));
    }
    return log(fabs(to - from));
}

double weigh_score(const design *on, size_t row, bell law, polya_rng *rng, double *score)
{
    if (law.variance == 0)
        return log_likelihood(on, row, *score = law.mean);
    if (on->rows[row].reading.kind == INTERVAL)
        return weigh_interval(&on->rows[row].reading, law, rng, score);
    const bell guided = bell_update(law, on->likelihoods[row]);
    if (isnan(*score)) {
        const bell source = polya_random_uniform(rng) < DEFENCE ? law : guided;
        *score = source.mean + sqrt(source.variance) * polya_random_normal(rng);
    }
    const double logs[] = {log(DEFENCE),
                           log1p(-DEFENCE) + log_bell(guided, *score) - log_bell(law, *score)};
    return log_likelihood(on, row, *score) - polya_log_sum_exp(logs, 2);
}

/* What the likelihood has beyond the rows' guides. */
static double log_remainder(const double *scores, const void *context)
{
    const members *latent = context;
    double sum = 0;
    for (size_t i = 0; i < latent->count && sum > -INFINITY; i++)
        sum += log_likelihood(latent->on, latent->rows[i], scores[i]) -
               log_bell(latent->on->likelihoods[latent->rows[i]], scores[i]);
    return sum;
}

static size_t site_of(const design *on, size_t row)
{
    return copula_site(&on->atoms, on->rows[row].input);
}

/* The cluster's curve, were the guides its rows' likelihoods. */
static polya_status guide_curve(const particle *self, size_t index, members *latent, curve *guide)
{
    const design *on = latent->on;
    latent->count = 0;
    for (size_t row = 0; row < on->row_count; row++) {
        if (self->labels[row] != index)
            continue;
        POLYA_TRY(curve_note(guide, site_of(on, row), on->likelihoods[row]));
        if (on->rows[row].reading.kind != LINEAR)
            latent->rows[latent->count++] = row;
    }
    return curve_refactor(guide, &on->atoms);
}

/* All of a cluster's scores move at once, along an ellipse that the guides have placed well. */
static polya_status move_cluster(particle *self, size_t index, members *latent, polya_rng *rng)
{
    const design *on = latent->on;
    OWNED_CURVE guide = {};
    POLYA_TRY(guide_curve(self, index, latent, &guide));
    const size_t count = latent->count;
    POLYA_SCRATCH double *scores = polya_alloc(4 * count, sizeof *scores);
    POLYA_NEED(scores);
    double *centre = scores + count, *fresh = centre + count, *trial = fresh + count;
    for (size_t i = 0; i < count; i++) {
        const size_t site = site_of(on, latent->rows[i]);
        scores[i] = self->scores[latent->rows[i]];
        centre[i] = curve_forecast(&guide, site, copula_row(&on->atoms, site)).mean;
    }
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(curve_realise(&guide, &on->atoms, site_of(on, latent->rows[i]), rng, &fresh[i]));
    }
    ellipse_move(&(ellipse){count, centre, fresh, trial, log_remainder, latent}, rng, scores);
    for (size_t i = 0; i < count; i++)
        self->scores[latent->rows[i]] = scores[i];
    return POLYA_OK;
}

polya_status move_scores(particle *self, const design *on, polya_rng *rng)
{
    POLYA_SCRATCH size_t *rows = polya_alloc(on->row_count, sizeof *rows);
    POLYA_NEED(rows);
    members latent = {on, 0, rows};
    for (size_t k = 0; k < self->count; k++)
        if (self->clusters[k].size > 0)
            POLYA_TRY(move_cluster(self, k, &latent, rng));
    return particle_rebuild(self, on);
}
