/* Chebyshev series. GSL's leave out the ends of the range, where a steep edge shows itself. */
#include "core/density/chebyshev.h"

#include <math.h>

static double points[CHEBYSHEV_POINTS], weights[CHEBYSHEV_POINTS];
/* transform[i][j] is what value i gives to term j. */
static double transform[CHEBYSHEV_POINTS][CHEBYSHEV_POINTS];

static double halved_at_ends(int index)
{
    return index == 0 || index == CHEBYSHEV_DEGREE ? 0.5 : 1;
}

[[gnu::constructor]] static void prepare(void)
{
    double cosines[2 * CHEBYSHEV_DEGREE];
    for (int i = 0; i < 2 * CHEBYSHEV_DEGREE; i++)
        cosines[i] = cos(M_PI * i / CHEBYSHEV_DEGREE);
    for (int i = 0; i < CHEBYSHEV_POINTS; i++) {
        const int angle = CHEBYSHEV_DEGREE - i;
        points[i] = cosines[angle];
        for (int j = 0; j < CHEBYSHEV_POINTS; j++) {
            transform[i][j] = halved_at_ends(i) * halved_at_ends(j) * 2 / CHEBYSHEV_DEGREE *
                              cosines[angle * j % (2 * CHEBYSHEV_DEGREE)];
            if (j % 2 == 0)
                weights[i] += transform[i][j] * 2 / (1 - j * j);
        }
    }
}

double chebyshev_point(size_t index, double low, double high)
{
    return (low * (1 - points[index]) + high * (1 + points[index])) / 2;
}

double chebyshev_weight(size_t index, double low, double high)
{
    return weights[index] * (high - low) / 2;
}

double chebyshev_fit(const double values[CHEBYSHEV_POINTS], double series[CHEBYSHEV_POINTS])
{
    for (int j = 0; j < CHEBYSHEV_POINTS; j++)
        series[j] = 0;
    for (int i = 0; i < CHEBYSHEV_POINTS; i++) {
#pragma omp simd
        for (int j = 0; j < CHEBYSHEV_POINTS; j++)
            series[j] += transform[i][j] * values[i];
    }
    const double *last = series + CHEBYSHEV_DEGREE;
    return fabs(last[0]) + fabs(last[-1]) + fabs(last[-2]);
}

void chebyshev_integrate(const double series[CHEBYSHEV_POINTS],
                         double integral[CHEBYSHEV_POINTS + 1])
{
    integral[0] = 0;
    for (int j = 1; j <= CHEBYSHEV_POINTS; j++) {
        const double before = j == 1 ? 2 * series[0] : series[j - 1];
        const double after = j < CHEBYSHEV_DEGREE ? series[j + 1] : 0;
        integral[j] = (before - after) / (2 * j);
        integral[0] += j % 2 ? integral[j] : -integral[j];
    }
}

double chebyshev_value(const double *series, size_t terms, double x, double low, double high)
{
    return chebyshev_sum(series, terms, ((x - low) - (high - x)) / (high - low));
}
