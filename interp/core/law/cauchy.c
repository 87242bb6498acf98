/* The Cauchy law. */
#include "core/law/parametric.h"

typedef struct cauchy_law {
    polya_law law;
    double location, scale;
    double log_peak;
} cauchy_law;

const polya_param polya_cauchy_params[] = {
    {"location", "the median", POLYA_NUMBER},
    {"scale", "half the distance between the quartiles", POLYA_NUMBER, .range = POLYA_ABOVE(0)},
    {}};

static polya_status set_up(polya_law *law)
{
    cauchy_law *self = (cauchy_law *)law;
    self->log_peak = -log(M_PI) - log(self->scale);
    return POLYA_OK;
}

/* Each form keeps the tangent's argument small, where it is accurate. */
static double standard_quantile(double p)
{
    if (fabs(p - 0.5) < 0.25)
        return tan(M_PI * (p - 0.5));
    return p < 0.5 ? -1 / tan(M_PI * p) : 1 / tan(M_PI * (1 - p));
}

static polya_status refuse_moment(const char *name, double *value)
{
    *value = NAN;
    return POLYA_FAIL(POLYA_UNDEFINED, "the %s of a Cauchy law does not exist", name);
}

static double log_pdf(const polya_law *law, const double *point)
{
    const cauchy_law *self = (const cauchy_law *)law;
    const double z = fabs(*point - self->location) / self->scale;
    return self->log_peak - (z > 1e100 ? 2 * log(z) : log(1 + z * z));
}

static double cdf(const polya_law *law, double x)
{
    const cauchy_law *self = (const cauchy_law *)law;
    return atan2(self->scale, self->location - x) / M_PI;
}

static double survival(const polya_law *law, double x)
{
    const cauchy_law *self = (const cauchy_law *)law;
    return atan2(self->scale, x - self->location) / M_PI;
}

static double quantile(const polya_law *law, double p)
{
    const cauchy_law *self = (const cauchy_law *)law;
    return self->location + self->scale * standard_quantile(p);
}

static double upper_quantile(const polya_law *law, double q)
{
    const cauchy_law *self = (const cauchy_law *)law;
    return self->location - self->scale * standard_quantile(q);
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const cauchy_law *self = (const cauchy_law *)law;
    for (size_t i = 0; i < count; i++)
        points[i] =
            self->location + self->scale * polya_random_normal(rng) / polya_random_normal(rng);
}

static polya_status mean(const polya_law *, double *value)
{
    return refuse_moment("mean", value);
}

static polya_status sd(const polya_law *, double *value)
{
    return refuse_moment("sd", value);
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
                                      .effort = polya_effort_special};

POLYA_PARAMETRIC_TYPE(cauchy, "A value made by law.cauchy.", "print(law.cauchy(0, 1))");
