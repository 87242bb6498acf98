/* The normal law on the line. */
#include "core/law/parametric.h"
#include "polya/vecmath.h"

typedef struct normal_law {
    polya_law law;
    double mean, sd;
    double log_peak;
} normal_law;

const polya_param polya_normal_params[] = {
    {"mean", "the centre", POLYA_NUMBER},
    {"sd", "the standard deviation", POLYA_NUMBER, .range = POLYA_ABOVE(0)},
    {}};

static polya_status set_up(polya_law *law)
{
    normal_law *self = (normal_law *)law;
    self->log_peak = -log(self->sd) - POLYA_LOG_ROOT_TWO_PI;
    return POLYA_OK;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const normal_law *self = (const normal_law *)law;
    const double z = (*point - self->mean) / self->sd;
    return self->log_peak - 0.5 * z * z;
}

static double cdf(const polya_law *law, double x)
{
    const normal_law *self = (const normal_law *)law;
    return polya_normal_cdf((x - self->mean) / self->sd);
}

static double survival(const polya_law *law, double x)
{
    const normal_law *self = (const normal_law *)law;
    return polya_normal_cdf((self->mean - x) / self->sd);
}

static double quantile(const polya_law *law, double p)
{
    const normal_law *self = (const normal_law *)law;
    return self->mean + self->sd * polya_normal_quantile(p);
}

static double upper_quantile(const polya_law *law, double q)
{
    const normal_law *self = (const normal_law *)law;
    return self->mean - self->sd * polya_normal_quantile(q);
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const normal_law *self = (const normal_law *)law;
    for (size_t i = 0; i < count; i++)
        points[i] = self->mean + self->sd * polya_random_normal(rng);
}

static polya_status mean(const polya_law *law, double *value)
{
    const normal_law *self = (const normal_law *)law;
    *value = self->mean;
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const normal_law *self = (const normal_law *)law;
    *value = self->sd;
    return POLYA_OK;
}

static bool has_batch(const polya_law *, polya_law_function function, size_t count)
{
    return count >= 16 && function != POLYA_LAW_QUANTILE && function != POLYA_LAW_UPPER_QUANTILE;
}

POLYA_VECTORIZED static polya_status batch(const polya_law *law, polya_law_function function,
                                           const double *points, size_t count, double *values)
{
    const normal_law *self = (const normal_law *)law;
    const double centre = self->mean, unit = self->sd, log_peak = self->log_peak;
    const double side = function == POLYA_LAW_CDF ? -M_SQRT1_2 : M_SQRT1_2;
    if (function == POLYA_LAW_LOG_PDF) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            const double z = (points[i] - centre) / unit;
            values[i] = log_peak - 0.5 * z * z;
        }
        return POLYA_OK;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = 0.5 * erfc(side * ((points[i] - centre) / unit));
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
                                      .effort = polya_effort_light,
                                      .has_batch = has_batch,
                                      .batch = batch};

POLYA_PARAMETRIC_TYPE(normal, "A value made by law.normal.", "print(law.normal(0, 1))");

polya_status polya_law_normal(double mean, double sd, polya_law **law)
{
    if (sd == 0)
        return polya_law_empirical((polya_points){1, 1, &mean}, nullptr, law);
    return polya_parametric_new(&polya_normal_type, (double[]){mean, sd}, law);
}

bool polya_law_is_normal(const polya_law *law, double *mean, double *sd)
{
    const bool has_type = law->object.type == &polya_normal_type || polya_law_is_mvnormal(law);
    return has_type && law->dimension == 1 && polya_law_mean(law, mean) == POLYA_OK &&
           polya_law_sd(law, sd) == POLYA_OK && *sd > 0;
}
