/* The Laplace exponent and the cumulants of a CRM, as functions of x = log U. */
#include "core/levy/curve.h"
#include "core/levy/posterior.h"
#include "core/levy/series.h"
#include "polya/special.h"
#include "polya/work.h"

/* Past U = e^300 only the power law of the smallest jumps is left, which a weight can express. */
constexpr double LARGEST_X = 300.0;
/* Stands for m where the logarithm of the Laplace exponent is wanted. */
constexpr double EXPONENT = 0.0;

double levy_tilt_at(double x)
{
    return exp(fmin(x, LARGEST_X));
}

polya_jumps levy_given(polya_jumps jumps, double x)
{
    if (x > LARGEST_X)
        jumps.log_weight -= levy_left_slope(&jumps) * (x - LARGEST_X);
    return polya_jumps_tilt(jumps, 0, levy_tilt_at(x));
}

/* The logarithm of U^m tau_m(U) / Γ(m), which stays moderate however large m and U are. */
static double part_cumulant(const polya_jumps *jumps, double m, double x)
{
    const polya_jumps given = levy_given(*jumps, x);
    x = fmin(x, LARGEST_X);
    if (!polya_jumps_are_gamma(jumps))
        return polya_jumps_log_cumulant(&given, m, 0) + m * x - polya_log_gamma(m);
    const double log_u = x + log(jumps->scale), log_rate = log(jumps->rate);
    return given.log_weight + polya_log_rising(m, jumps->shape) -
           jumps->shape * levy_log_add(log_rate, log_u) - m * levy_log_add(0, log_rate - log_u);
}

/* Beyond the largest x, its slope U tau_1(U) is an exponential in x. */
static double part_exponent(const polya_jumps *jumps, double x)
{
    const double exponent = polya_jumps_laplace_exponent(jumps, levy_tilt_at(x));
    if (x <= LARGEST_X)
        return exponent;
    const double growth = -levy_left_slope(jumps), beyond = x - LARGEST_X;
    return exponent + exp(part_cumulant(jumps, 1, LARGEST_X)) *
                          (growth == 0 ? beyond : expm1(growth * beyond) / growth);
}

static double compute(const polya_intensity *intensity, double m, double x)
{
    double sum = -INFINITY;
    for (size_t i = 0; i < intensity->part_count; i++) {
        const polya_jumps *jumps = &intensity->parts[i].jumps;
        sum = levy_log_add(sum, m == EXPONENT ? log(part_exponent(jumps, x))
                                              : part_cumulant(jumps, m, x));
    }
    return sum;
}

/* A function of x: `compute` for one m, or its sum over some blocks. */
typedef struct transform {
    const polya_intensity *intensity;
    double m; /* for a sum, minus a hash of the blocks */
    const polya_spectrum *blocks;
} transform;

static double evaluate(const transform *of, double x)
{
    if (!of->blocks)
        return compute(of->intensity, of->m, x);
    double sum = 0;
    for (size_t j = 0; j < of->blocks->size; j++) {
        if (polya_interrupted())
            return NAN;
        sum += of->blocks->labels[j] * compute(of->intensity, of->blocks->times[j], x);
    }
    return sum;
}

/* One transform on one cell. Results do not depend on what is remembered. */
typedef struct memory {
    uint64_t serial;
    double m, centre; /* cells of different widths have different centres */
    bool smooth;
    levy_series series;
} memory;

enum { SETS = 512, WAYS = 8, LEVELS = 5 };
/* More classes than this would crowd each other out, so only their sum is remembered. */
enum { MOST_CLASSES = 300 };

static void memorize(memory *slot, const transform *of, double centre, double radius)
{
    double values[LEVY_SERIES_TERMS];
    for (size_t i = 0; i < LEVY_SERIES_TERMS; i++)
        values[i] = evaluate(of, centre + radius * levy_series_node(i));
    *slot = (memory){of->intensity->serial, polya_interrupted() ? NAN : of->m, centre, false,
                     levy_series_through(values)};
    const double n = of->blocks ? of->blocks->n : of->m, k = of->blocks ? of->blocks->k : 1;
    slot->smooth = levy_series_error(&slot->series) <
                   1e-10 * k + 1e-14 * n * (10 + fmin(fabs(centre), LARGEST_X));
}

/* Within a set, the oldest gives way. */
static const memory *look_up(const transform *of, double centre, double radius)
{
    static thread_local struct {
        memory ways[WAYS];
        size_t oldest;
    } sets[SETS];
    const uint64_t serial = of->intensity->serial;
    const uint64_t key = polya_hash_number(centre) + (uint64_t)fabs(of->m) + (serial << 44);
    const size_t set = polya_hash_mix(key) % SETS;
    memory *ways = sets[set].ways;
    for (size_t i = 0; i < WAYS; i++) {
        if (ways[i].serial == serial && ways[i].m == of->m && ways[i].centre == centre)
            return &ways[i];
    }
    memory *slot = &ways[sets[set].oldest++ % WAYS];
    memorize(slot, of, centre, radius);
    return slot;
}

/* From the widest cell around x on which the transform is smooth. Cells widen away from 0. */
static double recall(const transform *of, double x)
{
    const int levels = polya_intensity_is_gamma(of->intensity) || !isfinite(x) ? 0 : LEVELS;
    double width = fabs(x) < 8 || levels == 0 ? 1 : ldexp(1, ilogb(x) - 2);
    for (int level = 0; level < levels; level++) {
        const double centre = (floor(x / width) + 0.5) * width;
        const memory *slot = look_up(of, centre, width / 2);
        if (slot->smooth)
            return levy_series_at(&slot->series, 2 * (x - centre) / width);
        width /= 4;
    }
    return evaluate(of, x);
}

double levy_log_cumulant(const polya_intensity *intensity, double m, double x)
{
    return recall(&(transform){intensity, m}, x);
}

static double hash_of(const polya_spectrum *blocks)
{
    uint64_t hash = 0;
    for (size_t j = 0; j < blocks->size; j++)
        hash = polya_hash_mix(polya_hash_mix(hash + (uint64_t)blocks->times[j]) +
                              (uint64_t)blocks->labels[j]);
    return (double)(hash >> 11) + 1;
}

double levy_log_cumulants(const polya_intensity *intensity, const polya_spectrum *blocks, double x)
{
    if (blocks->size > MOST_CLASSES)
        return recall(&(transform){intensity, -hash_of(blocks), blocks}, x);
    double sum = 0;
    for (size_t j = 0; j < blocks->size; j++)
        sum += blocks->labels[j] * levy_log_cumulant(intensity, blocks->times[j], x);
    return sum;
}

double levy_exponent(const polya_intensity *intensity, double x)
{
    return exp(recall(&(transform){intensity, EXPONENT}, x));
}

double levy_hazard(const polya_intensity *intensity, double m, double x)
{
    const double next = levy_log_cumulant(intensity, m + 1, x);
    return m == 0 ? exp(next) : m * exp(next - levy_log_cumulant(intensity, m, x));
}

/* By time U about psi(U) values have arrived. Newton's method, on the logarithm, sets that to k. */
double levy_time_of(const polya_intensity *intensity, double k)
{
    double x = 0, step = INFINITY;
    for (int i = 0; i < 100 && fabs(step) > 0.1; i++) {
        const double log_exponent = compute(intensity, EXPONENT, x), reach = 2 + fabs(x);
        step = (log(k) - log_exponent) * exp(log_exponent - compute(intensity, 1, x));
        x += fmin(fmax(step, -reach), reach);
    }
    return x;
}
