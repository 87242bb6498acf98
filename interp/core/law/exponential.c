/* The exponential law. */
#include "core/law/parametric.h"

typedef struct exponential_law {
    polya_law law;
    double rate;
    double log_rate;
} exponential_law;

const polya_param polya_exponential_params[] = {
    {"rate", "one over the mean", POLYA_NUMBER, .range = POLYA_ABOVE(0)}, {}};

static polya_status set_up(polya_law *law)
{
    exponential_law *self = (exponential_law *)law;
    self->log_rate = log(self->rate);
    return POLYA_OK;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const exponential_law *self = (const exponential_law *)law;
    return *point < 0 ? -INFINITY : self->log_rate - self->rate * *point;
}

static double cdf(const polya_law *law, double x)
{
    const exponential_law *self = (const exponential_law *)law;
    return x > 0 ? -expm1(-self->rate * x) : 0;
}

static double survival(const polya_law *law, double x)
{
    const exponential_law *self = (const exponential_law *)law;
    return x > 0 ? exp(-self->rate * x) : 1;
}

static double quantile(const polya_law *law, double p)
{
    const exponential_law *self = (const exponential_law *)law;
    return -log1p(-p) / self->rate;
}

static double upper_quantile(const polya_law *law, double q)
{
    const exponential_law *self = (const exponential_law *)law;
    return -log(q) / self->rate;
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const exponential_law *self = (const exponential_law *)law;
    for (size_t i = 0; i < count; i++)
        points[i] = polya_random_exponential(rng) / self->rate;
}

static polya_status mean(const polya_law *law, double *value)
{
    const exponential_law *self = (const exponential_law *)law;
    *value = 1 / self->rate;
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
                                      .sd = mean,
                                      .support = polya_support_from_zero,
                                      .effort = polya_effort_light};

POLYA_PARAMETRIC_TYPE(exponential, "A value made by law.exponential.", "print(law.exponential(2))");
