/* The Poisson law. */
#include "core/law/parametric.h"

#include <float.h>

constexpr double MAX_ATOMS = 2e7;

typedef struct poisson_law {
    polya_law law;
    double mean;
    double sd;
} poisson_law;

const polya_param polya_poisson_params[] = {
    {"mean", "the mean, which is also the variance", POLYA_NUMBER, .range = POLYA_BETWEEN(0, 1e15)},
    {}};

static polya_status set_up(polya_law *law)
{
    poisson_law *self = (poisson_law *)law;
    self->sd = sqrt(self->mean);
    return POLYA_OK;
}

/* The slack lets a quantile undo a CDF that was rounded. */
static bool is_reached(const poisson_law *self, double k, double p, bool upper)
{
    if (upper)
        return polya_gamma_p(k + 1, self->mean) <= p * (1 + 4 * DBL_EPSILON);
    return polya_gamma_q(k + 1, self->mean) >= p * (1 - 4 * DBL_EPSILON);
}

/* Steps from the Cornish-Fisher value, which is rarely off by more than 1. */
static double search(const poisson_law *self, double p, bool upper)
{
    const double z = upper ? -polya_normal_quantile(p) : polya_normal_quantile(p);
    double low = fmax(0, round(self->mean + self->sd * z + (z * z - 1) / 6)) - 1, high = low + 1;
    for (int doubling = 0; !is_reached(self, high, p, upper); doubling++) {
        low = high;
        high += ldexp(1, doubling);
    }
    for (int doubling = 0; low >= 0 && is_reached(self, low, p, upper); doubling++) {
        high = low;
        low = fmax(-1, low - ldexp(1, doubling));
    }
    while (high - low > 1) {
        const double middle = floor((low + high) / 2);
        *(is_reached(self, middle, p, upper) ? &high : &low) = middle;
    }
    return high;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const poisson_law *self = (const poisson_law *)law;
    return *point >= 0 && *point == floor(*point) ? polya_log_poisson(*point, self->mean)
                                                  : -INFINITY;
}

static double cdf(const polya_law *law, double x)
{
    const poisson_law *self = (const poisson_law *)law;
    return x < 0 ? 0 : polya_gamma_q(floor(x) + 1, self->mean);
}

static double survival(const polya_law *law, double x)
{
    const poisson_law *self = (const poisson_law *)law;
    return x < 0 ? 1 : polya_gamma_p(floor(x) + 1, self->mean);
}

static double quantile(const polya_law *law, double p)
{
    const poisson_law *self = (const poisson_law *)law;
    return search(self, p, false);
}

static double upper_quantile(const polya_law *law, double q)
{
    const poisson_law *self = (const poisson_law *)law;
    return search(self, q, true);
}

/* A batch tabulates the counts near the mean, if they are few. */
enum { MAX_WINDOW = 1024 };

static size_t window_size(const poisson_law *self)
{
    return (size_t)(8 * self->sd) + 4;
}

static bool has_batch(const polya_law *law, polya_law_function function, size_t count)
{
    const size_t size = window_size((const poisson_law *)law);
    return function != POLYA_LAW_UPPER_QUANTILE && size <= MAX_WINDOW && count >= 8 * size;
}

static double value_at(const polya_law *law, polya_law_function function, double x)
{
    if (function == POLYA_LAW_LOG_PDF)
        return polya_law_log_pdf(law, &x);
    return function == POLYA_LAW_SURVIVAL ? polya_law_survival(law, x) : polya_law_cdf(law, x);
}

static double quantile_in_window(const polya_law *law, const double *cdfs, size_t size,
                                 double first, double p)
{
    const double target = p * (1 - 4 * DBL_EPSILON);
    if (!(p > 0 && p < 1 && target <= cdfs[size - 1] && (first == 0 || target > cdfs[0])))
        return polya_law_quantile(law, p);
    size_t below = 0;
    for (size_t left = size; left > 1; left -= left / 2)
        below += cdfs[below + left / 2 - 1] < target ? left / 2 : 0;
    return first + (double)below;
}

static polya_status batch(const polya_law *law, polya_law_function function, const double *points,
                          size_t count, double *values)
{
    const poisson_law *self = (const poisson_law *)law;
    const size_t size = window_size(self);
    const double first = fmax(0, ceil(self->mean - 4 * self->sd));
    double window[MAX_WINDOW] = {};
    for (size_t k = 0; k < size; k++)
        window[k] = value_at(law, function, first + (double)k);
    for (size_t i = 0; i < count; i++) {
        const double x = points[i], k = x - first;
        if (function == POLYA_LAW_QUANTILE)
            values[i] = quantile_in_window(law, window, size, first, x);
        else if (k >= 0 && k < (double)size && k == (int)k)
            values[i] = window[(int)k];
        else
            values[i] = value_at(law, function, x);
    }
    return POLYA_OK;
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const poisson_law *self = (const poisson_law *)law;
    const bool by_inversion = has_batch(law, POLYA_LAW_QUANTILE, count);
    for (size_t i = 0; i < count; i++)
        points[i] =
            by_inversion ? polya_random_uniform(rng) : polya_random_poisson(rng, self->mean);
    if (by_inversion)
        (void)batch(law, POLYA_LAW_QUANTILE, points, count, points);
}

static polya_status mean(const polya_law *law, double *value)
{
    const poisson_law *self = (const poisson_law *)law;
    *value = self->mean;
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const poisson_law *self = (const poisson_law *)law;
    *value = self->sd;
    return POLYA_OK;
}

static void support(const polya_law *law, double *low, double *high)
{
    const poisson_law *self = (const poisson_law *)law;
    *low = 0;
    *high = self->mean > 0 ? INFINITY : 0;
}

static polya_status split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    const poisson_law *self = (const poisson_law *)law;
    const double first = search(self, 4e-18, false), count = search(self, 4e-18, true) - first + 1;
    if (count > MAX_ATOMS)
        return POLYA_FAIL(
            POLYA_LIMIT,
            "a Poisson law of mean %g spreads over %.3g atoms, but at most %g can be listed",
            self->mean, count, MAX_ATOMS);
    POLYA_NEED(*atoms = polya_measure_new((size_t)count, 1));
    for (size_t i = 0; i < (*atoms)->count; i++) {
        (*atoms)->atoms[i] = first + (double)i;
        (*atoms)->weights[i] = exp(polya_log_poisson(first + (double)i, self->mean));
    }
    *diffuse = nullptr;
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
                                      .support = support,
                                      .split = split,
                                      .effort = polya_effort_special,
                                      .has_batch = has_batch,
                                      .batch = batch};

POLYA_PARAMETRIC_TYPE(poisson, "A value made by law.poisson.", "print(law.poisson(4))");

polya_status polya_law_poisson(double mean, polya_law **law)
{
    return polya_parametric_new(&polya_poisson_type, (double[]){mean}, law);
}
