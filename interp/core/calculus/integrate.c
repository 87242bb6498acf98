/* Adaptive quadrature, by GSL's QUADPACK. */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>
#include <math.h>

#include "polya/calculus.h"

enum { MAX_PIECES = 1000 };

typedef struct integrand {
    polya_curve *f;
    void *context;
    double peak;
} integrand;

static double evaluate(double x, void *context)
{
    integrand *watched = context;
    const double value = watched->f(x, watched->context);
    if (fabs(value) > watched->peak)
        watched->peak = fabs(value);
    return value;
}

static int run_quadpack(gsl_function *f, double low, double high, double tolerance,
                        gsl_integration_workspace *pieces, double *value, double *error)
{
    if (isinf(low) && isinf(high))
        return gsl_integration_qagi(f, 0, tolerance, MAX_PIECES, pieces, value, error);
    if (isinf(high))
        return gsl_integration_qagiu(f, low, 0, tolerance, MAX_PIECES, pieces, value, error);
    if (isinf(low))
        return gsl_integration_qagil(f, high, 0, tolerance, MAX_PIECES, pieces, value, error);
    return gsl_integration_qags(f, low, high, 0, tolerance, MAX_PIECES, pieces, value, error);
}

/* Rounding may stop QUADPACK just short of the tolerance, and always does at an integral of 0. */
static bool is_settled_by_rounding(double value, double error, double tolerance, double bulk)
{
    return error <= 100 * tolerance * fabs(value) ||
           (fabs(value) <= error && error <= 1e-13 * bulk);
}

polya_status polya_integrate(polya_curve *f, void *context, double low, double high,
                             double tolerance, double *value, double *error)
{
    double unused;
    error = error ? error : &unused;
    *value = *error = 0;
    if (low == high)
        return POLYA_OK;
    gsl_integration_workspace *pieces = gsl_integration_workspace_alloc(MAX_PIECES);
    if (!pieces)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory for an integral");
    integrand watched = {f, context, 0};
    tolerance = fmax(tolerance, 2e-14); /* the least that QUADPACK accepts */
    const int code = run_quadpack(&(gsl_function){evaluate, &watched}, fmin(low, high),
                                  fmax(low, high), tolerance, pieces, value, error);
    gsl_integration_workspace_free(pieces);
    *value = low < high ? *value : -*value;
    if (!isfinite(*value))
        return POLYA_FAIL(POLYA_NUMERICAL, "the integral from %g to %g is not finite", low, high);
    const double bulk = watched.peak * (isinf(high - low) ? 1 : fabs(high - low));
    if (code == GSL_SUCCESS ||
        (code != GSL_EDIVERGE && is_settled_by_rounding(*value, *error, tolerance, bulk)))
        return POLYA_OK;
    return POLYA_FAIL(POLYA_NUMERICAL, "the integral from %g to %g did not converge: %s", low, high,
                      gsl_strerror(code));
}
