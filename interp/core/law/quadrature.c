/* Upper tails and moments by quadrature, for laws that give only a density and a CDF. */
#include <math.h>

#include "core/law/laws.h"
#include "polya/calculus.h"

typedef struct tail_view {
    const polya_law *law;
    double start, scale, log_height;
} tail_view;

static double relative_density(double t, void *context)
{
    const tail_view *view = context;
    const double x = view->start + view->scale * t;
    return exp(polya_law_log_pdf(view->law, &x) - view->log_height);
}

double polya_law_survival_by_quadrature(const polya_law *law, double x)
{
    const double rough = 1 - polya_law_cdf(law, x);
    if (!(rough < 1e-5) || polya_law_has_atoms(law))
        return rough;
    double low, high, area;
    polya_law_support(law, &low, &high);
    /* Distance is measured in the length over which the density falls by a factor of e. */
    const double nearby = x + 1e-7 * (fabs(x) + 1e-7), log_height = polya_law_log_pdf(law, &x);
    const double scale = (nearby - x) / (log_height - polya_law_log_pdf(law, &nearby));
    if (!(scale > 0 && scale < INFINITY && x < high))
        return rough;
    const double reach = (high - x) / scale;
    if (polya_integrate(relative_density, &(tail_view){law, x, scale, log_height}, 0,
                        reach > 1e4 ? INFINITY : reach, 1e-10, &area, nullptr) != POLYA_OK)
        return rough;
    const double fine = exp(log_height + log(area * scale));
    return fabs(fine - rough) < 1e-9 ? fine : rough; /* or else a distant bump was missed */
}

typedef struct moment_view {
    const polya_law *law;
    double (*quantile)(const polya_law *law, double p);
    double centre;
    int power;
} moment_view;

static double deviation(double p, void *context)
{
    const moment_view *view = context;
    if (polya_interrupted())
        return NAN;
    const double gap = view->quantile(view->law, p) - view->centre;
    return view->power == 1 ? gap : gap * gap;
}

/* Over probabilities, where no peak can hide; a tail at a time, so that divergences cannot cancel.
 */
static polya_status diffuse_moment(const polya_law *law, double centre, int power, double *moment)
{
    moment_view lower = {law, polya_law_quantile, centre, power};
    moment_view upper = {law, polya_law_upper_quantile, centre, power};
    double below = 0, above = 0;
    polya_status status = polya_integrate(deviation, &lower, 0, 0.5, 1e-9, &below, nullptr);
    if (status == POLYA_OK)
        status = polya_integrate(deviation, &upper, 0, 0.5, 1e-9, &above, nullptr);
    POLYA_TRY(polya_poll(0, 0));
    *moment = below + above;
    if (status == POLYA_NUMERICAL)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "the %s of %s does not exist, or its tails are too heavy to integrate",
                          power == 1 ? "mean" : "sd", polya_show(polya_wrap(law)).text);
    return status;
}

static polya_status moment_about(const polya_measure *atoms, const polya_law *diffuse,
                                 double centre, int power, double *moment)
{
    *moment = 0;
    if (diffuse) {
        POLYA_TRY(diffuse_moment(diffuse, centre, power, moment));
        *moment *= atoms ? 1 - polya_measure_mass(atoms) : 1;
    }
    for (size_t i = 0; atoms && i < atoms->count; i++)
        *moment += atoms->weights[i] * pow(atoms->atoms[i] - centre, power);
    return POLYA_OK;
}

polya_status polya_law_moments_by_quadrature(const polya_law *law, double *mean, double *sd)
{
    if (law->dimension != 1)
        return POLYA_FAIL(POLYA_UNDEFINED, "%s does not give its moments",
                          polya_show(polya_wrap(law)).text);
    POLYA_OWNED polya_measure *atoms = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    POLYA_TRY(polya_law_split(law, &atoms, &diffuse));
    const double median = polya_law_quantile(law, 0.5);
    POLYA_TRY(moment_about(atoms, diffuse, median, 1, mean));
    *mean += median;
    if (sd) {
        POLYA_TRY(moment_about(atoms, diffuse, *mean, 2, sd));
        *sd = sqrt(*sd);
    }
    return POLYA_OK;
}
