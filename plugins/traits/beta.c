/* Priors on the beta process: the Indian buffet, and negative binomial counts. */
#include "polya/special.h"
#include "polya/variates.h"
#include "process.h"

enum { SERIES_FROM = 24, NODES = 4 };

/* digamma(a + u) - digamma(a) for a large a, term by term so that nothing cancels. */
static double digamma_gap(double a, double u)
{
    const double x = 1 / a, y = 1 / (a + u), xx = x * x, yy = y * y;
    const double gap = u * x * y, squares = xx + yy;
    const double series = 1.0 / 12 - squares / 120 + (squares * squares - xx * yy) / 252 -
                          squares * (xx * xx + yy * yy) / 240;
    return log1p(u * x) + gap / 2 + gap * (x + y) * series;
}

/* log of (a + sigma)_u / (a)_u, over sigma: the mean of digamma_gap from a to a + sigma. */
static double growth(double a, double sigma, double u)
{
    double sum = 0;
    while (a < SERIES_FROM) {
        const double step = u / (a * (a + u + sigma));
        sum += sigma * step > 1e-17 ? log1p(sigma * step) / sigma : step;
        a += 1;
    }
    if (sigma == 0)
        return sum + digamma_gap(a, u);
    const polya_rule *rule = polya_gauss_legendre(NODES);
    for (size_t i = 0; i < NODES; i++)
        sum += rule->weights[i] / 2 * digamma_gap(a + sigma * (1 + rule->nodes[i]) / 2, u);
    return sum;
}

/* -log(1 - s) for s ~ Beta(a, b), right even where s rounds to 0 or 1. */
static double draw_strength(polya_rng *rng, double a, double b)
{
    const double above = polya_random_log_gamma(rng, a);
    const double log_odds = above - polya_random_log_gamma(rng, b);
    return log_odds > 40 ? log_odds : log1p(exp(log_odds));
}

/* The second parameter of the beta law of a trait's jump. */
static double failures(const process *prior, double total, double n)
{
    return (prior->concentration + prior->sigma) +
           (prior->scheme->draw_count ? n * prior->r : n - total);
}

static double log_weight(const process *prior, double total, double n)
{
    const double sigma = prior->sigma;
    return log(prior->mass) + polya_log_beta(total - sigma, failures(prior, total, n)) -
           polya_log_beta(1 - sigma, prior->concentration + sigma);
}

static polya_jumps jumps(const process *prior, double total, double n)
{
    const polya_jumps beta = polya_jumps_beta(prior->mass, prior->concentration, prior->sigma);
    return polya_jumps_thin(beta, total, prior->scheme->draw_count ? n * prior->r : n - total);
}

static polya_status draw_known(const process *prior, double total, double n, polya_rng *rng,
                               double *strength)
{
    *strength = draw_strength(rng, total - prior->sigma, failures(prior, total, n));
    return POLYA_OK;
}

/* Index i + 1 brings mass (c + sigma)_i / (c + 1)_i new traits, and the sum telescopes. */
static double buffet_expected_new(const process *prior, double n, double more)
{
    const double c = prior->concentration, sigma = prior->sigma;
    const double first = n == 0 && more > 0; /* apart, since c may be negative */
    n += first;
    more -= first;
    if (more == 0)
        return prior->mass * first;
    const double scale = (c + sigma) * exp(sigma * growth(c + 1, sigma, n - 1));
    if (more == 1)
        return prior->mass * (first + scale / (c + n));
    const double rise = growth(c + n, sigma, more);
    return prior->mass *
           (first + scale * (sigma * rise > 1e-17 ? expm1(sigma * rise) / sigma : rise));
}

static double buffet_chance(const process *prior, double total, double n)
{
    return (total - prior->sigma) / (n + prior->concentration);
}

static double buffet_draw_new(const process *prior, double n, polya_rng *rng)
{
    return draw_strength(rng, 1 - prior->sigma, failures(prior, 0, n));
}

static const trait_scheme buffet = {
    .log_weight = log_weight,
    .expected_new = buffet_expected_new,
    .chance = buffet_chance,
    .jumps = jumps,
    .draw_known = draw_known,
    .draw_new = buffet_draw_new,
    .refuses_counts = true,
};

enum { MASS, CONCENTRATION, SIGMA };

static polya_status init_buffet(polya_model *model)
{
    const double c = model->params[CONCENTRATION].number, sigma = model->params[SIGMA].number;
    if (!(c + sigma > 0))
        return POLYA_FAIL(POLYA_INVALID, "concentration is %g, but must be above -sigma, %g", c,
                          0 - sigma);
    return learner_init(model, (process){&buffet, model->params[MASS].number, sigma, c, 1});
}

static void narrow_buffet(const polya_value *params, size_t index, polya_range *range)
{
    if (index == CONCENTRATION)
        range->low = 0 - params[SIGMA].number;
}

#define WIDE POLYA_BETWEEN(1e-12, 1e12)

const polya_family traits_ibp = {
    LEARNER_FAMILY,
    .name = "traits.ibp",
    .doc = {"The three-parameter Indian buffet process, a prior for presences.",
            "The number of traits grows as log n if sigma is 0, and else as n^sigma. `fit` chooses "
            "all three parameters, and `draw` gives each trait's probability.",
            "index n + 1 takes a trait that m hold with chance (m - sigma) / (n + c), and "
            "Poisson(mass (c + sigma)_n / (c + 1)_n) new ones",
            "local m = traits.ibp{mass = 2, sigma = 0.25}:update(" EXAMPLE_FEATURES
            ")\nprint(m:log_evidence(), m:expected_new(10))"},
    .params = POLYA_PARAMS(
        {"mass", "the mean number of traits that an index holds", POLYA_NUMBER, .range = WIDE,
         .fitted = true},
        {"concentration", "c, above -sigma: with a larger one, indices share fewer traits",
         POLYA_NUMBER, .range = {'(', -1, 1e12, ']'}, .fallback = POLYA_DEFAULT(1), .fitted = true},
        {"sigma", "the discount: a larger one gives more rare traits", POLYA_NUMBER,
         .range = {'[', 0, 1, ')'}, .fallback = POLYA_DEFAULT(0), .fitted = true}),
    .init = init_buffet,
    .narrow = narrow_buffet,
};

static double counts_log_coefficient(const process *prior, double count)
{
    return -log(count) - polya_log_beta(prior->r, count);
}

static double counts_expected_new(const process *prior, double n, double more)
{
    return prior->mass * prior->concentration * growth(failures(prior, 0, n), 0, more * prior->r);
}

/* 1 - E (1 - s)^r = 1 - (b)_r / (b + total)_r, which is symmetric in r and the total. */
static double counts_chance(const process *prior, double total, double n)
{
    const double b = failures(prior, total, n);
    const double few = fmin(total, prior->r), many = fmax(total, prior->r);
    return -expm1(polya_log_rising(b, few) - polya_log_rising(b + many, few));
}

/*
 * The density is (1 - exp(-r y)) exp(-b y) / (1 - exp(-y)). With 1 + 1 / y for the last factor, it
 * is a mixture of a sum of two exponentials and an exponential whose rate is log-uniform.
 */
static double counts_draw_new(const process *prior, double n, polya_rng *rng)
{
    const double b = failures(prior, 0, n), r = prior->r;
    const double of_sum = r / (b * (b + r)), of_single = log1p(r / b);
    for (;;) {
        double y = polya_random_exponential(rng) / b;
        if (polya_random_uniform(rng) * (of_sum + of_single) < of_sum)
            y += polya_random_exponential(rng) / (b + r);
        else
            y *= exp(-of_single * polya_random_uniform(rng));
        if (polya_random_uniform(rng) * (1 + y) * -expm1(-y) <= y)
            return y;
    }
}

/* The logarithmic law with parameter 1 - exp(-y), as a mixed geometric (Kemp, 1981). */
static double draw_logarithmic(polya_rng *rng, double y)
{
    const double u = polya_random_uniform(rng);
    if (u >= y)
        return 1;
    return floor(1 + log(u) / log1p(-exp(-y * polya_random_uniform(rng))));
}

/* A Poisson sum of logarithmic terms; where 0 is rare, a gamma mixture of Poisson laws. */
static double counts_draw_count(const process *prior, double y, polya_rng *rng)
{
    double count = 0;
    if (prior->r * y <= 1) {
        for (size_t terms = (size_t)draw_positive_poisson(rng, prior->r * y); terms > 0; terms--)
            count += draw_logarithmic(rng, y);
        return count;
    }
    const double log_odds = y + log(-expm1(-y));
    while (count == 0)
        count = polya_random_poisson(rng, exp(polya_random_log_gamma(rng, prior->r) + log_odds));
    return count;
}

static const trait_scheme negative_binomial = {
    .log_weight = log_weight,
    .log_coefficient = counts_log_coefficient,
    .expected_new = counts_expected_new,
    .chance = counts_chance,
    .jumps = jumps,
    .draw_known = draw_known,
    .draw_new = counts_draw_new,
    .draw_count = counts_draw_count,
};

enum { SHAPE = 0, MOST_FITTED_SHAPE = 10000 };

static polya_status init_negative_binomial(polya_model *model)
{
    return learner_init(
        model, (process){&negative_binomial, .mass = polya_model_param(model, "mass").number,
                         .concentration = polya_model_param(model, "concentration").number,
                         .r = polya_model_param(model, "r").number});
}

/* Counts without bursts drive r up a ridge that has no top; an end to it lets `fit` say so. */
static void narrow_negative_binomial(const polya_value *, size_t index, polya_range *range)
{
    if (index == SHAPE)
        range->high = MOST_FITTED_SHAPE;
}

const polya_family traits_negative_binomial = {
    LEARNER_FAMILY,
    .name = "traits.negative_binomial",
    .doc = {"The beta-negative binomial process, a prior for counts that come in bursts.",
            "`fit` chooses all three parameters, with r at most 1e4, and `draw` gives each trait's "
            "p. Counts have a "
            "finite mean only if the concentration is above 1; a sample that draws one above 4e9 "
            "fails.",
            "P(count = x | p) = (r)_x / x! p^x (1 - p)^r, with p a jump of crm.beta{mass, "
            "concentration}",
            "local prior = traits.negative_binomial{r = 2, mass = 1, concentration = "
            "4}\nprint(prior:update(" EXAMPLE_ALLOCATION "):log_evidence())"},
    .params = POLYA_PARAMS(
        {"r", "the shape of each count: with a smaller one, counts come in bursts", POLYA_NUMBER,
         .range = WIDE, .fitted = true},
        {"mass", "the mean of the sum of all p", POLYA_NUMBER, .range = WIDE, .fitted = true},
        {"concentration", "a larger one makes each p smaller", POLYA_NUMBER, .range = WIDE,
         .fallback = POLYA_DEFAULT(1), .fitted = true}),
    .init = init_negative_binomial,
    .narrow = narrow_negative_binomial,
};
