/* The uniform law on an interval. */
#include "core/law/parametric.h"

typedef struct uniform_law {
    polya_law law;
    double a, b;
    double width, log_height;
} uniform_law;

const polya_param polya_uniform_params[] = {
    {"a", "the lower end", POLYA_NUMBER}, {"b", "the upper end, above a", POLYA_NUMBER}, {}};

static polya_status set_up(polya_law *law)
{
    uniform_law *self = (uniform_law *)law;
    self->width = self->b - self->a;
    if (!(self->width > 0 && self->width < INFINITY))
        return POLYA_FAIL(POLYA_INVALID, "b is %g, but must be above a = %g by a finite amount",
                          self->b, self->a);
    self->log_height = -log(self->width);
    return POLYA_OK;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const uniform_law *self = (const uniform_law *)law;
    return *point >= self->a && *point <= self->b ? self->log_height : -INFINITY;
}

static double cdf(const polya_law *law, double x)
{
    const uniform_law *self = (const uniform_law *)law;
    return (x - self->a) / self->width;
}

static double survival(const polya_law *law, double x)
{
    const uniform_law *self = (const uniform_law *)law;
    return (self->b - x) / self->width;
}

static double quantile(const polya_law *law, double p)
{
    const uniform_law *self = (const uniform_law *)law;
    return self->a + p * self->width;
}

static double upper_quantile(const polya_law *law, double q)
{
    const uniform_law *self = (const uniform_law *)law;
    return self->b - q * self->width;
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const uniform_law *self = (const uniform_law *)law;
    for (size_t i = 0; i < count; i++)
        points[i] = self->a + polya_random_uniform(rng) * self->width;
}

static polya_status mean(const polya_law *law, double *value)
{
    const uniform_law *self = (const uniform_law *)law;
    *value = self->a + self->width / 2;
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const uniform_law *self = (const uniform_law *)law;
    *value = self->width / sqrt(12);
    return POLYA_OK;
}

static void support(const polya_law *law, double *low, double *high)
{
    const uniform_law *self = (const uniform_law *)law;
    *low = self->a;
    *high = self->b;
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
                                      .effort = polya_effort_light};

POLYA_PARAMETRIC_TYPE(uniform, "A value made by law.uniform.", "print(law.uniform(0, 1))");
