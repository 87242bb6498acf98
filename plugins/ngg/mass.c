/*
 * U has a density in proportion to u^(n-1) (1 + u)^(k sigma - n) exp(-alpha (1 + u)^sigma / sigma),
 * and log U a log-concave one. The variable x is log U less its mode, and the density is built from
 * changes since the mode, because at large n the terms themselves are too large to subtract.
 */
#include "mass.h"

#include <float.h>

#include "polya/calculus.h"
#include "polya/special.h"

/* The constants of the form. All but the first two are taken at the mode. */
enum { N, K_SIGMA, LOG_U, MASS, LESSER_SHARE, LESSER_LOG };

/* Below this, sigma changes nothing that a double can show. */
constexpr double LEAST_SIGMA = 1e-100;

static double softplus(double x)
{
    return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
}

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

static double log_density(double x, const void *context)
{
    const polya_latent_form *form = context;
    const double *at = form->constants;
    /* log(1 + u) and log(1 + 1/u) differ by log u: find the change in the smaller, and add. */
    const bool large = at[LOG_U] > 0;
    const double step = large ? -x : x;
    const double lesser = fabs(x) < 1 ? log1p(at[LESSER_SHARE] * expm1(step))
                                      : softplus(step - fabs(at[LOG_U])) - at[LESSER_LOG];
    const double rise = large ? lesser + x : lesser, fall = large ? lesser : lesser - x;
    return at[K_SIGMA] * rise - at[N] * fall - at[MASS] * (expm1(form->sigma * rise) / form->sigma);
}

static polya_mass mass(const polya_latent_form *form, double x)
{
    const double log_u = form->constants[LOG_U] + x, log_share = -log1p(exp(-fabs(log_u)));
    const double excess = form->alpha * expm1(form->sigma * (fmax(log_u, 0) - log_share));
    const double value = form->alpha + excess;
    return (polya_mass){value, excess, x, value * form->sigma * exp(fmin(log_u, 0) + log_share)};
}

/* At the mode, n / u + k sigma = M. */
static double mode_equation(double log_u, void *context)
{
    const polya_latent_form *form = context;
    const double log_discounts = log(form->constants[K_SIGMA]);
    const double log_pull = log(form->constants[N]) - log_u;
    return fmax(log_pull, log_discounts) + softplus(-fabs(log_pull - log_discounts)) -
           log(form->alpha) - form->sigma * softplus(log_u);
}

static polya_status find_mode(polya_latent_form *form)
{
    double *at = form->constants;
    const double log_alpha = log(form->alpha), balance = log(at[N]) - log_alpha;
    const double discounted = (log(at[K_SIGMA]) - log_alpha + 1) / form->sigma;
    return polya_find_root(mode_equation, form, fmin(0, balance) - 1, fmax(balance + 1, discounted),
                           &at[LOG_U]);
}

polya_status ngg_mass_form(double alpha, double sigma, double n, double k, polya_latent_form *form)
{
    form->alpha = alpha;
    form->sigma = sigma;
    if (n == 0 || sigma < LEAST_SIGMA)
        return POLYA_OK;
    double *at = form->constants;
    at[N] = n;
    at[K_SIGMA] = k * sigma;
    POLYA_TRY(find_mode(form));
    const double share = logistic(at[LOG_U]), rest = logistic(-at[LOG_U]);
    at[MASS] = mass(form, 0).value;
    at[LESSER_SHARE] = fmin(share, rest);
    at[LESSER_LOG] = softplus(-fabs(at[LOG_U]));
    form->log_density = log_density;
    form->mass = mass;
    form->width = 1 / sqrt(share * ((n - k * sigma) * rest + at[MASS] * (rest + sigma * share)));
    form->noise = 8 * DBL_EPSILON * form->width * share * at[MASS];
    return POLYA_OK;
}

polya_status ngg_log_weight(double alpha, double sigma, double n, double k, double *log_weight)
{
    polya_latent_form form = {};
    POLYA_TRY(ngg_mass_form(alpha, sigma, n, k, &form));
    if (!form.log_density) {
        *log_weight = k * log(alpha) - polya_log_rising(alpha, n);
        return POLYA_OK;
    }
    POLYA_OWNED polya_latent *latent = nullptr;
    POLYA_TRY(polya_latent_new(&form, &latent));
    const polya_mass mode = mass(&form, 0);
    *log_weight = k * log(mode.value) - n * softplus(-form.constants[LOG_U]) - mode.excess / sigma -
                  polya_log_gamma(n) + polya_tabulated_log_integral(latent->table);
    return POLYA_OK;
}
