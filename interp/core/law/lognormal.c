/* The law whose logarithm is normal. */
#include "core/law/parametric.h"

typedef struct lognormal_law {
    polya_law law;
    double mu, sd;
    double log_constant;
} lognormal_law;

const polya_param polya_lognormal_params[] = {
    {"mu", "the mean of the logarithm", POLYA_NUMBER},
    {"sd", "the standard deviation of the logarithm", POLYA_NUMBER, .range = POLYA_ABOVE(0)},
    {}};

static polya_status set_up(polya_law *law)
{
    lognormal_law *self = (lognormal_law *)law;
    self->log_constant = -log(self->sd) - POLYA_LOG_ROOT_TWO_PI;
    return POLYA_OK;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const lognormal_law *self = (const lognormal_law *)law;
    if (*point <= 0)
        return -INFINITY;
    const double log_x = log(*point), z = (log_x - self->mu) / self->sd;
    return self->log_constant - log_x - 0.5 * z * z;
}

static double cdf(const polya_law *law, double x)
{
    const lognormal_law *self = (const lognormal_law *)law;
    return x > 0 ? polya_normal_cdf((log(x) - self->mu) / self->sd) : 0;
}

static double survival(const polya_law *law, double x)
{
    const lognormal_law *self = (const lognormal_law *)law;
    return x > 0 ? polya_normal_cdf((self->mu - log(x)) / self->sd) : 1;
}

static double quantile(const polya_law *law, double p)
{
    const lognormal_law *self = (const lognormal_law *)law;
    return exp(self->mu + self->sd * polya_normal_quantile(p));
}

static double upper_quantile(const polya_law *law, double q)
{
    const lognormal_law *self = (const lognormal_law *)law;
    return exp(self->mu - self->sd * polya_normal_quantile(q));
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const lognormal_law *self = (const lognormal_law *)law;
    for (size_t i = 0; i < count; i++)
        points[i] = exp(self->mu + self->sd * polya_random_normal(rng));
}

static polya_status mean(const polya_law *law, double *value)
{
    const lognormal_law *self = (const lognormal_law *)law;
    *value = exp(self->mu + self->sd * self->sd / 2);
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const lognormal_law *self = (const lognormal_law *)law;
    const double variance = self->sd * self->sd;
    *value = exp(self->mu + variance) * sqrt(-expm1(-variance));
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

POLYA_PARAMETRIC_TYPE(lognormal, "A value made by law.lognormal.", "print(law.lognormal(0, 1))");
