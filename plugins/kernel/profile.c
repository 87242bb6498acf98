/* The profiles of the stationary kernels (Rasmussen and Williams, 2006, section 4.2). */
#include "profile.h"

#include "polya/vecmath.h"

/* Smaller correlations are 0, so that their products in BLAS are not slow subnormals. */
constexpr double NEGLIGIBLE = 1e-130;
/* Just past that. Were it a constant, gcc would move the cap after exp, whose underflow is slow. */
const volatile double profile_far = 300;

static inline double capped(double x, double far)
{
    return x < far ? x : far;
}

static inline double decay(double x, double far)
{
    const double value = exp(-capped(x, far));
    return value > NEGLIGIBLE ? value : 0;
}

POLYA_VECTORIZED void profile_gaussian(double, double factor, size_t count, double *values,
                                       double *slopes)
{
    const double far = profile_far;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = factor * decay(values[i] / 2, far);
    if (!slopes)
        return;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        slopes[i] = -values[i] / 2;
}

/* With r = sqrt(2 nu s): e^-r times 1, 1 + r, or 1 + r + r^2 / 3. */
POLYA_VECTORIZED void profile_matern(double nu, double factor, size_t count, double *values,
                                     double *slopes)
{
    const double far = profile_far, linear = nu > 1 ? 1 : 0, quadratic = nu > 2 ? 1.0 / 3 : 0;
    if (slopes) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            const double r = capped(sqrt(2 * nu * values[i]), far);
            const double rough = (1 - linear) / (r > 0 ? r : 1);
            const double smooth = linear + quadratic * (r - 2);
            slopes[i] = -factor * nu * (rough + smooth) * decay(r, far);
        }
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const double r = capped(sqrt(2 * nu * values[i]), far);
        values[i] = factor * (1 + r * (linear + r * quadratic)) * decay(r, far);
    }
}

POLYA_VECTORIZED void profile_rational(double alpha, double factor, size_t count, double *values,
                                       double *slopes)
{
    const double far = profile_far;
    if (slopes) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            slopes[i] = -factor / 2 * decay((alpha + 1) * log1p(values[i] / (2 * alpha)), far);
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = factor * decay(alpha * log1p(values[i] / (2 * alpha)), far);
}

POLYA_VECTORIZED double profile_rational_by_alpha(double alpha, size_t count, const double *squares,
                                                  const double *weights)
{
    const double far = profile_far;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        const double u = squares[i] / (2 * alpha), log_base = log1p(u);
        sum += weights[i] * decay(alpha * log_base, far) * (u / (1 + u) - log_base);
    }
    return sum;
}
