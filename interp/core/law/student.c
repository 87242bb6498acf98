/* Student's t law, with a location and a scale. */
#include "core/law/parametric.h"
#include "core/law/student_tail.h"

typedef struct student_law {
    polya_law law;
    double df, location, scale;
    double log_peak, tail_factor;
} student_law;

const polya_param polya_student_params[] = {
    {"df", "the degrees of freedom", POLYA_NUMBER,
     .range = POLYA_BETWEEN(POLYA_MIN_DF, POLYA_MAX_DF)},
    {"location", "the median", POLYA_NUMBER, .fallback = POLYA_DEFAULT(0)},
    {"scale", "the scale", POLYA_NUMBER, .range = POLYA_ABOVE(0), .fallback = POLYA_DEFAULT(1)},
    {}};

static polya_status set_up(polya_law *law)
{
    student_law *self = (student_law *)law;
    const double log_peak = polya_student_log_peak(self->df);
    self->log_peak = log_peak - log(self->scale);
    self->tail_factor = polya_student_tail_factor(self->df, log_peak);
    return POLYA_OK;
}

/* log(1 + z^2 / df), also where the square overflows. */
static double log_spread(const student_law *self, double offset)
{
    const double z = fabs(offset) / self->scale;
    if (z > 1e100)
        return 2 * (log(fabs(offset)) - log(self->scale)) - log(self->df);
    return self->df > 50 ? log1p(z * z / self->df) : log(1 + z * z / self->df);
}

static double chance_above(const student_law *self, double offset)
{
    if (offset == 0)
        return 0.5;
    const double z = offset / self->scale;
    const double w = z * z < self->df ? log1p(z * z / self->df) : log_spread(self, offset);
    const double tail = self->tail_factor * polya_student_tail(self->df, w);
    return offset > 0 ? tail : 1 - tail;
}

/* How far above the location the upper tail is q: by its power law if that is far out. */
static double guess_above(const student_law *self, double q)
{
    const double tail = fmin(q, 1 - q), z = polya_normal_quantile(tail);
    const double far = 2 * log(self->tail_factor / tail) / self->df;
    const double w = far > 1 ? far : z * z / self->df;
    return copysign(self->scale * sqrt(-self->df * expm1(-w)) * exp(w / 2), 0.5 - q);
}

polya_status polya_student_check_moment(double df, int order)
{
    if (df > order)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_UNDEFINED,
                      "the %s of a Student law with df = %g does not exist; it needs df above %d",
                      order == 1 ? "mean" : "sd", df, order);
}

static double log_pdf(const polya_law *law, const double *point)
{
    const student_law *self = (const student_law *)law;
    return self->log_peak - (self->df + 1) / 2 * log_spread(self, *point - self->location);
}

static double cdf(const polya_law *law, double x)
{
    const student_law *self = (const student_law *)law;
    return chance_above(self, self->location - x);
}

static double survival(const polya_law *law, double x)
{
    const student_law *self = (const student_law *)law;
    return chance_above(self, x - self->location);
}

static double quantile(const polya_law *law, double p)
{
    const student_law *self = (const student_law *)law;
    return polya_law_invert(law, p, false, self->location - guess_above(self, p));
}

static double upper_quantile(const polya_law *law, double q)
{
    const student_law *self = (const student_law *)law;
    return polya_law_invert(law, q, true, self->location + guess_above(self, q));
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const student_law *self = (const student_law *)law;
    for (size_t i = 0; i < count; i++)
        points[i] = self->location + self->scale * polya_random_student(rng, self->df);
}

static polya_status mean(const polya_law *law, double *value)
{
    const student_law *self = (const student_law *)law;
    POLYA_TRY(polya_student_check_moment(self->df, 1));
    *value = self->location;
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const student_law *self = (const student_law *)law;
    POLYA_TRY(polya_student_check_moment(self->df, 2));
    *value = self->scale * sqrt(self->df / (self->df - 2));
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
                                      .effort = polya_effort_special};

POLYA_PARAMETRIC_TYPE(student, "A value made by law.student.", "print(law.student(3, 0, 1))");

polya_status polya_law_student(double df, double location, double scale, polya_law **law)
{
    return polya_parametric_new(&polya_student_type, (double[]){df, location, scale}, law);
}

bool polya_law_is_student(const polya_law *law, double *df, double *location, double *scale)
{
    const student_law *self = polya_as(polya_wrap(law), &polya_student_type);
    if (self) {
        *df = self->df;
        *location = self->location;
        *scale = self->scale;
    }
    return self != nullptr;
}
