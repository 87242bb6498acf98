/* The gamma law. */
#include "core/law/parametric.h"

#include <float.h>

typedef struct gamma_law {
    polya_law law;
    double shape, rate;
    double log_rate, log_gamma;
} gamma_law;

const polya_param polya_gamma_params[] = {
    {"shape", "the shape", POLYA_NUMBER, .range = POLYA_BETWEEN(1e-100, 1e15)},
    {"rate", "the rate, so that the mean is shape / rate", POLYA_NUMBER, .range = POLYA_ABOVE(0)},
    {}};

static polya_status set_up(polya_law *law)
{
    gamma_law *self = (gamma_law *)law;
    self->log_rate = log(self->rate);
    self->log_gamma = polya_log_gamma(self->shape);
    return POLYA_OK;
}

/* Wilson and Hilferty's cube of a normal, or the power law at 0, which is a lower bound. */
static double guess(const gamma_law *self, double z, double log_p)
{
    const double spread = 1 / (9 * self->shape), root = 1 - spread + z * sqrt(spread);
    const double near_zero = exp((log_p + self->log_gamma + log(self->shape)) / self->shape);
    return fmax(fmax(self->shape * root * root * root, near_zero) / self->rate, DBL_MIN);
}

static double log_pdf(const polya_law *law, const double *point)
{
    const gamma_law *self = (const gamma_law *)law;
    const double x = *point, scaled = self->rate * x;
    if (x < 0)
        return -INFINITY;
    if (self->shape > 50) /* the terms below would cancel */
        return self->log_rate + polya_log_poisson(self->shape - 1, scaled);
    return self->shape * self->log_rate + polya_times_log(self->shape - 1, x) - scaled -
           self->log_gamma;
}

static double cdf(const polya_law *law, double x)
{
    const gamma_law *self = (const gamma_law *)law;
    return polya_gamma_p(self->shape, self->rate * x);
}

static double survival(const polya_law *law, double x)
{
    const gamma_law *self = (const gamma_law *)law;
    return polya_gamma_q(self->shape, self->rate * x);
}

static double quantile(const polya_law *law, double p)
{
    const gamma_law *self = (const gamma_law *)law;
    return polya_law_invert(law, p, false, guess(self, polya_normal_quantile(p), log(p)));
}

static double upper_quantile(const polya_law *law, double q)
{
    const gamma_law *self = (const gamma_law *)law;
    return polya_law_invert(law, q, true, guess(self, -polya_normal_quantile(q), log1p(-q)));
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const gamma_law *self = (const gamma_law *)law;
    polya_random_gammas(rng, self->shape, points, count);
    for (size_t i = 0; i < count; i++)
        points[i] /= self->rate;
}

static polya_status mean(const polya_law *law, double *value)
{
    const gamma_law *self = (const gamma_law *)law;
    *value = self->shape / self->rate;
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const gamma_law *self = (const gamma_law *)law;
    *value = sqrt(self->shape) / self->rate;
    return POLYA_OK;
}

static const polya_law_table table = {.abi = POLYA_ABI(polya_law_table),
                                      .log_pdf = log_pdf,
                                      .cdf = cdf,
                                      .survival = survival,
                                      .quantile = quantile,
                                      .upper_quantile = upper_quantile,
                                      .sample = sample,
                                      .mean = mean,
                                      .sd = sd,
                                      .support = polya_support_from_zero,
                                      .effort = polya_effort_special};

POLYA_PARAMETRIC_TYPE(gamma, "A value made by law.gamma.", "print(law.gamma(2, 1))");

polya_status polya_law_gamma(double shape, double rate, polya_law **law)
{
    return polya_parametric_new(&polya_gamma_type, (double[]){shape, rate}, law);
}
