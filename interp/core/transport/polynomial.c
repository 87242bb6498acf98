/* Chebyshev interpolation, and the roots and extrema of the result. */
#include "core/transport/polynomial.h"

#include <float.h>
#include <math.h>

/* cos(15°), cos(30°), cos(45°) and cos(75°). */
constexpr double COS_15 = 0.96592582628906828675;
constexpr double COS_30 = 0.86602540378443864676;
constexpr double COS_75 = 0.25881904510252076235;

const double polynomial_nodes[TERMS] = {-1,     -COS_15, -COS_30,   -M_SQRT1_2, -0.5,   -COS_75, 0,
                                        COS_75, 0.5,     M_SQRT1_2, COS_30,     COS_15, 1};

/* The k-th Chebyshev polynomial at node j is cos(k (DEGREE - j) 15°), another node. */
static inline double chebyshev_at_node(int k, int j)
{
    const int angle = k * (DEGREE - j) % (2 * DEGREE);
    return polynomial_nodes[angle <= DEGREE ? DEGREE - angle : angle - DEGREE];
}

/* A discrete cosine transform. Taking out the middle value keeps rounding relative to the rise. */
static void chebyshev_series(const double values[TERMS], double series[TERMS])
{
    const double middle = values[DEGREE / 2];
#pragma GCC unroll 13
    for (int k = 0; k < TERMS; k++) {
        double sum = 0;
#pragma GCC unroll 13
        for (int j = 0; j < TERMS; j++)
            sum += (values[j] - middle) * (j % DEGREE ? 2 : 1) * chebyshev_at_node(k, j);
        series[k] = sum * (k % DEGREE ? 1.0 / DEGREE : 0.5 / DEGREE);
    }
    series[0] += middle;
}

double polynomial_through(const double values[TERMS], polynomial *p)
{
    double series[TERMS];
    chebyshev_series(values, series);
    /* Clenshaw's recurrence, with polynomials for its terms. */
    polynomial next = {};
    *p = next;
    for (int k = DEGREE; k >= 0; k--) {
        const polynomial after_next = next;
        next = *p;
        p->coefficients[0] = series[k] - after_next.coefficients[0];
        for (int i = 1; i < TERMS; i++)
            p->coefficients[i] =
                (k ? 2 : 1) * next.coefficients[i - 1] - after_next.coefficients[i];
    }
    return 2 * (fabs(series[DEGREE]) + fabs(series[DEGREE - 1]));
}

/* Newton's method, with bisection whenever it leaves the bracket. The last step squares the error.
 */
static inline double newton(const polynomial *p, double level, bool rising, double low, double high,
                            double u, double tolerance)
{
    const polynomial slope = polynomial_derivative(p);
    const double close_enough = tolerance * (high - low) + 4 * DBL_EPSILON;
    for (int steps = 0; steps < 60; steps++) {
        const double excess = polynomial_at(p, u) - level, step = excess / polynomial_at(&slope, u);
        if (fabs(step) <= close_enough)
            return clamp(u - step, low, high);
        if (fabs(excess) <= DBL_EPSILON * fabs(level) || high - low <= close_enough)
            return u;
        *((excess < 0) == rising ? &low : &high) = u;
        u = u - step > low && u - step < high ? u - step : (low + high) / 2;
    }
    return u;
}

double polynomial_solve(const polynomial *p, double level, double low, double high)
{
    const double at_low = polynomial_at(p, low) - level, at_high = polynomial_at(p, high) - level;
    if ((at_low < 0) == (at_high < 0))
        return fabs(at_low) <= fabs(at_high) ? low : high;
    const double secant = low + (high - low) * (at_low / (at_low - at_high));
    return newton(p, level, at_low < 0, low, high, secant, 1e-9);
}

double polynomial_cross(const polynomial *p, double level, bool rising, double low, double high,
                        double guess)
{
    return newton(p, level, rising, low, high, guess, 3e-4);
}

static bool constant_term_dominates(const polynomial *p)
{
    double rest = 0;
    for (int k = 1; k < TERMS; k++)
        rest += fabs(p->coefficients[k]);
    return fabs(p->coefficients[0]) >= rest;
}

/* The slope is monotone between its own extrema, so it has at most one root between each two. */
size_t polynomial_extrema(const polynomial *p, double extrema[DEGREE])
{
    const polynomial slope = polynomial_derivative(p);
    if (constant_term_dominates(&slope))
        return 0;
    double bends[DEGREE + 2] = {-1};
    const size_t bend_count = polynomial_extrema(&slope, bends + 1);
    bends[bend_count + 1] = 1;
    size_t count = 0;
    for (size_t i = 0; i <= bend_count; i++)
        if ((polynomial_at(&slope, bends[i]) < 0) != (polynomial_at(&slope, bends[i + 1]) < 0))
            extrema[count++] = polynomial_solve(&slope, 0, bends[i], bends[i + 1]);
    return count;
}
