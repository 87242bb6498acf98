/* The beta law. */
#include "core/law/parametric.h"

typedef struct beta_law {
    polya_law law;
    double a, b;
    double log_beta;
} beta_law;

const polya_param polya_beta_params[] = {
    {"a", "the shape at 0", POLYA_NUMBER, .range = POLYA_BETWEEN(1e-8, 1e13)},
    {"b", "the shape at 1", POLYA_NUMBER, .range = POLYA_BETWEEN(1e-8, 1e13)},
    {}};

static polya_status set_up(polya_law *law)
{
    beta_law *self = (beta_law *)law;
    self->log_beta = polya_log_beta(self->a, self->b);
    return POLYA_OK;
}

/* The log odds are roughly normal. */
static double guess(const beta_law *self, double z)
{
    return self->a / (self->a + self->b * exp(-z * sqrt(1 / self->a + 1 / self->b)));
}

static double log_pdf(const polya_law *law, const double *point)
{
    const beta_law *self = (const beta_law *)law;
    const double x = *point, left = self->a - 1, right = self->b - 1, n = left + right;
    if (x < 0 || x > 1)
        return -INFINITY;
    if (left > 50 && right > 50) /* the terms below would cancel */
        return log(n + 1) + polya_log_poisson(left, n * x) + polya_log_poisson(right, n * (1 - x)) -
               polya_log_poisson(n, n);
    const double falling = right > 50 ? right * log1p(-x) : polya_times_log(right, 1 - x);
    return polya_times_log(left, x) + falling - self->log_beta;
}

static double cdf(const polya_law *law, double x)
{
    const beta_law *self = (const beta_law *)law;
    return polya_beta_p(self->a, self->b, x);
}

static double survival(const polya_law *law, double x)
{
    const beta_law *self = (const beta_law *)law;
    return polya_beta_q(self->a, self->b, x);
}

static double quantile(const polya_law *law, double p)
{
    const beta_law *self = (const beta_law *)law;
    return polya_law_invert(law, p, false, guess(self, polya_normal_quantile(p)));
}

static double upper_quantile(const polya_law *law, double q)
{
    const beta_law *self = (const beta_law *)law;
    return polya_law_invert(law, q, true, guess(self, -polya_normal_quantile(q)));
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const beta_law *self = (const beta_law *)law;
    polya_random_betas(rng, self->a, self->b, points, count);
}

static polya_status mean(const polya_law *law, double *value)
{
    const beta_law *self = (const beta_law *)law;
    *value = self->a / (self->a + self->b);
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const beta_law *self = (const beta_law *)law;
    const double total = self->a + self->b;
    *value = sqrt(self->a * self->b / (total + 1)) / total;
    return POLYA_OK;
}

static void support(const polya_law *, double *low, double *high)
{
    *low = 0;
    *high = 1;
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
                                      .support = support,
                                      .effort = polya_effort_special};

POLYA_PARAMETRIC_TYPE(beta, "A value made by law.beta.", "print(law.beta(2, 3))");

polya_status polya_law_beta(double a, double b, polya_law **law)
{
    return polya_parametric_new(&polya_beta_type, (double[]){a, b}, law);
}
