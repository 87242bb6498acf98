/* The built-in laws, and what their files share. */
#ifndef POLYA_CORE_LAW_LAWS_H
#define POLYA_CORE_LAW_LAWS_H

#include "polya/law.h"
#include "polya/param.h"
#include "polya/plugin.h"

extern const polya_type polya_normal_type, polya_uniform_type, polya_gamma_type,
    polya_exponential_type, polya_beta_type, polya_lognormal_type, polya_student_type,
    polya_cauchy_type, polya_poisson_type, polya_empirical_type, polya_mixture_type,
    polya_bell_mixture_type, polya_mvnormal_type;

/* Each is both the arguments of a constructor and the saved state. */
extern const polya_param polya_normal_params[], polya_uniform_params[], polya_gamma_params[],
    polya_exponential_params[], polya_beta_params[], polya_lognormal_params[],
    polya_student_params[], polya_cauchy_params[], polya_poisson_params[], polya_empirical_params[],
    polya_mixture_params[];

const polya_law_table *polya_law_table_of(const polya_law *law);

/* A quantile from the tail probabilities, starting at a guess. `upper` inverts the survival. */
double polya_law_invert(const polya_law *law, double p, bool upper, double guess);

/* For laws that give no better. */
double polya_law_survival_by_quadrature(const polya_law *law, double x);
polya_status polya_law_moments_by_quadrature(const polya_law *law, double *mean, double *sd);

/* Whether all the mass is in atoms. */
bool polya_law_is_discrete(const polya_law *law);

/* Of a Student law; false for any other. */
bool polya_law_is_student(const polya_law *law, double *df, double *location, double *scale);

/* Fails unless Student's law has a mean (order 1) or an sd (order 2). */
polya_status polya_student_check_moment(double df, int order);

/* An array for points on the line, and else a matrix. nullptr if memory runs out. */
void *polya_points_copy(polya_points points);

/* Fails unless `weights` is nil, or an array with one number for each of `count` things. */
polya_status polya_weights_for(polya_value weights, size_t count, const char *things,
                               const double **values);

/* The `support` slot of a law on the positive half-line. */
void polya_support_from_zero(const polya_law *law, double *low, double *high);

/* Hands on the law that a constructor left in *law, which is nullptr if it failed. */
static inline polya_status polya_give_law(polya_status status, polya_law **law, polya_value *result)
{
    *result = polya_wrap(status == POLYA_OK ? *law : nullptr);
    return status;
}

/* Whether its density is smooth, and its cdf so much costlier that integrating the density pays. */
bool polya_law_has_cheap_density(const polya_law *law);

#endif
