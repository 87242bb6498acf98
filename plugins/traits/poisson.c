/* Poisson traits on a generalised gamma CRM, seen as counts or as presences. */
#include "polya/log_concave.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "process.h"

/* With this many holders, and as many others, the trapezoid rule is right to about 1e-12. */
enum { BELL_FROM = 8 };
constexpr double STEP_IN_SDS = 0.6;
constexpr double NEGLIGIBLE = 1e-14;
/* Below this jump, the series leaves out under 1e-15 for each holder. */
constexpr double RARE = 0.01;

static polya_jumps counts_jumps(const process *prior, double total, double n)
{
    return polya_jumps_tilt(polya_jumps_gengamma(prior->mass, prior->sigma, prior->concentration),
                            total, n);
}

static double counts_log_weight(const process *prior, double total, double n)
{
    const polya_jumps posterior = counts_jumps(prior, total, n);
    return polya_jumps_log_cumulant(&posterior, 0, 0);
}

static double counts_log_coefficient(const process *, double count)
{
    return -polya_log_gamma(count + 1);
}

static double expected_new(const process *prior, double n, double more)
{
    const polya_jumps unseen = counts_jumps(prior, 0, n);
    return polya_jumps_laplace_exponent(&unseen, more);
}

static double counts_chance(const process *prior, double total, double n)
{
    return -expm1((prior->sigma - total) * log1p(1 / (prior->concentration + n)));
}

static polya_status counts_draw_known(const process *prior, double total, double n, polya_rng *rng,
                                      double *strength)
{
    *strength = polya_random_gamma(rng, total - prior->sigma) / (prior->concentration + n);
    return POLYA_OK;
}

/* The trait's first event comes at a time whose density is (rate + time)^(sigma - 1). */
static double draw_new(const process *prior, double n, polya_rng *rng)
{
    const double sigma = prior->sigma, rate = prior->concentration + n;
    const double span = log1p(1 / rate), u = polya_random_uniform(rng);
    const double elapsed = sigma > 1e-17 ? log1p(u * expm1(sigma * span)) / sigma : u * span;
    return polya_random_gamma(rng, 1 - sigma) / (rate * exp(elapsed));
}

static double draw_count(const process *, double strength, polya_rng *rng)
{
    return draw_positive_poisson(rng, strength);
}

static const trait_scheme counts = {
    .log_weight = counts_log_weight,
    .log_coefficient = counts_log_coefficient,
    .expected_new = expected_new,
    .chance = counts_chance,
    .jumps = counts_jumps,
    .draw_known = counts_draw_known,
    .draw_new = draw_new,
    .draw_count = draw_count,
};

static polya_jumps presence_jumps(const process *prior, double holders, double n)
{
    const polya_jumps missed = counts_jumps(prior, 0, n - holders);
    return holders > 0 ? polya_jumps_hit(missed, holders, 1) : missed;
}

/* The density of t = log(jump), less the jumps' own weight. It is concave. */
static double log_density(double t, const void *context)
{
    const polya_jumps *jumps = context;
    const double s = exp(t), log_hit = t < -40 ? t : s > 1 ? log1p(-exp(-s)) : log(-expm1(-s));
    return jumps->shape * t + jumps->hits * log_hit - jumps->rate * s;
}

static double rough_mode(const polya_jumps *jumps)
{
    return log1p((jumps->hits + jumps->shape) / jumps->rate);
}

/*
 * For small s, log((1 - exp(-s)) / s) = -s / 2 + s^2 / 24 - s^4 / 2880. The first term leaves a
 * gamma density, under which two cumulants of the others suffice.
 */
static double rare_log_weight(const polya_jumps *jumps, double shape, double rate)
{
    const double m = jumps->hits, square = shape * (shape + 1) / (rate * rate);
    const double fourth = square * (shape + 2) * (shape + 3) / (rate * rate);
    const double variance = square * (4 * shape + 6) / (rate * rate);
    return jumps->log_weight + polya_log_gamma(shape) - shape * log(rate) +
           m * (square / 24 - fourth / 2880) + m * m * variance / (2 * 24 * 24);
}

/* `fit` needs thousands of these at each step: most are rare, or bells that take some 30 nodes. */
static double presence_log_weight(const process *prior, double holders, double n)
{
    const polya_jumps jumps = presence_jumps(prior, holders, n);
    const double shape = holders + jumps.shape, rate = jumps.rate + holders / 2;
    if (shape + 4 < RARE * rate)
        return rare_log_weight(&jumps, shape, rate);
    if (holders < BELL_FROM || jumps.rate < BELL_FROM)
        return polya_jumps_log_cumulant(&jumps, 0, 0);
    const double s = rough_mode(&jumps), centre = log(s), u = s / expm1(s);
    const double step = STEP_IN_SDS / sqrt(jumps.rate * s + holders * u * (u + s - 1));
    const double peak = log_density(centre, &jumps);
    double sum = 1;
    for (int side = -1; side <= 1; side += 2) {
        double term = 1;
        for (int i = 1; term > NEGLIGIBLE && i < 200; i++)
            sum += term = exp(log_density(centre + side * i * step, &jumps) - peak);
    }
    return jumps.log_weight + peak + log(sum * step);
}

static double presence_chance(const process *prior, double holders, double n)
{
    return fmin(exp(presence_log_weight(prior, holders + 1, n + 1) -
                    presence_log_weight(prior, holders, n)),
                1);
}

static polya_status presence_draw_known(const process *prior, double holders, double n,
                                        polya_rng *rng, double *strength)
{
    if (holders == 1) {
        *strength = draw_new(prior, n - 1, rng);
        return POLYA_OK;
    }
    const polya_jumps jumps = presence_jumps(prior, holders, n);
    polya_log_concave density = {log_density, &jumps, log(rough_mode(&jumps)), .noise = 1e-15 * n};
    POLYA_TRY(polya_log_concave_locate(&density));
    *strength = exp(polya_log_concave_draw(&density, rng));
    return POLYA_OK;
}

static const trait_scheme presences = {
    .log_weight = presence_log_weight,
    .expected_new = expected_new,
    .chance = presence_chance,
    .jumps = presence_jumps,
    .draw_known = presence_draw_known,
    .draw_new = draw_new,
};

enum { RATES, PRESENCE };

static bool is_tempered(const polya_model *crm, const polya_intensity *intensity)
{
    const polya_levy_table *table = polya_ask(crm, &polya_levy_interface);
    if (table->normalized || crm->family->observe || intensity->part_count != 1)
        return false;
    const polya_levy_part *part = intensity->parts;
    return !part->base && polya_jumps_are_gamma(&part->jumps) && part->jumps.rate > 0 &&
           part->jumps.shape <= 0;
}

static polya_status init(polya_model *model)
{
    POLYA_OWNED polya_intensity *intensity = nullptr;
    POLYA_TRY(polya_intensity_of(model->params[RATES].object, &intensity));
    if (!is_tempered(model->params[RATES].object, intensity))
        return POLYA_FAIL(
            POLYA_INVALID,
            "rates must be a gamma or generalised gamma CRM without a base, but is %s",
            polya_show(model->params[RATES]).text);
    const polya_jumps *jumps = &intensity->parts->jumps;
    const double sigma = 0 - jumps->shape;
    const double log_mass =
        jumps->log_weight + polya_log_gamma(1 - sigma) + sigma * log(jumps->scale);
    return learner_init(model, (process){model->params[PRESENCE].flag ? &presences : &counts,
                                         exp(log_mass), sigma, jumps->rate / jumps->scale, 1});
}

const polya_family traits_poisson = {
    LEARNER_FAMILY,
    .name = "traits.poisson",
    .doc = {"Traits whose counts are Poisson, at rates that are the jumps of a CRM.",
            "The number of traits grows as log n on a gamma CRM, and as n^sigma on a generalised "
            "one. `fit` chooses the CRM's parameters, and `draw` gives each trait's rate.",
            .example =
                "local prior = traits.poisson{rates = crm.gengamma{alpha = 2, sigma = "
                "0.25}}\nprint(prior:update(" EXAMPLE_ALLOCATION "):log_evidence())\n"
                "print(traits.poisson{rates = crm.gamma{alpha = 2}, presence = true}:sample(5))"},
    .params = POLYA_PARAMS({"rates", "a gamma or generalised gamma CRM",
                            .interface = &polya_levy_interface, .fitted = true},
                           {"presence", "whether to see only if a count is above 0", POLYA_FLAG,
                            .fallback = POLYA_DEFAULT_FLAG(false)}),
    .init = init,
};
