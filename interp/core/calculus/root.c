/* Bracketed roots, by GSL's version of Brent's method. */
#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_roots.h>
#include <math.h>

#include "polya/calculus.h"

/* Enough to bisect from the largest double to the smallest, twice over. */
enum { MAX_STEPS = 5000 };

typedef struct equation {
    polya_curve *f;
    void *context;
} equation;

/* GSL refuses an infinite value, though its sign is all that a bracket needs. */
static double evaluate(double x, void *context)
{
    const equation *solved = context;
    const double value = solved->f(x, solved->context);
    return isinf(value) ? copysign(1e150, value) : value;
}

static polya_status narrow(gsl_root_fsolver *solver, gsl_function *f, double low, double high)
{
    if (gsl_root_fsolver_set(solver, f, low, high) != GSL_SUCCESS)
        return POLYA_FAIL(POLYA_NUMERICAL, "no change of sign between %g and %g", low, high);
    for (int step = 0; step < MAX_STEPS; step++) {
        if (gsl_root_fsolver_iterate(solver) != GSL_SUCCESS)
            break;
        if (solver->x_upper - solver->x_lower <= 2 * DBL_EPSILON * fabs(solver->root) + DBL_MIN)
            return POLYA_OK;
    }
    return POLYA_FAIL(POLYA_NUMERICAL, "found no root between %g and %g", low, high);
}

polya_status polya_find_root(polya_curve *f, void *context, double low, double high, double *root)
{
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    if (!solver)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory to find a root");
    gsl_function function = {evaluate, &(equation){f, context}};
    const polya_status status = narrow(solver, &function, fmin(low, high), fmax(low, high));
    *root = status == POLYA_OK ? solver->root : NAN;
    gsl_root_fsolver_free(solver);
    return status;
}
