/* Student's predictive densities, to which all normal components lead. */
#ifndef STUDENT_H
#define STUDENT_H

#include "components.h"
#include "polya/vecmath.h"

/*
 * At squared distance q the log density is HEIGHT - POWER log(1 + SHARPNESS q). Leaving a member
 * out of its cluster gives the same form, with the constants that start at AS_MEMBER.
 */
enum { HEIGHT, SHARPNESS, POWER, AS_MEMBER, STUDENT_FIELDS = 2 * AS_MEMBER };

/* Where rounding has cancelled what remains of a cluster without one member. */
constexpr double LEAST_REMAINDER = 1e-17;

typedef union bits {
    double real;
    uint64_t whole;
} bits;

/* One constant of cluster k. Given a choice by `?:`, gcc would branch and not vectorise. */
static inline double student_constant(polya_clusters student, size_t field, size_t k, size_t own)
{
    const bits stranger = {polya_field_of(student, field)[k]};
    const bits member = {polya_field_of(student, AS_MEMBER + field)[k]};
    const uint64_t is_own = -(uint64_t)(k == own);
    return (bits){.whole = (member.whole & is_own) | (stranger.whole & ~is_own)}.real;
}

static inline double log_of_remainder(double remainder)
{
    return log(remainder > LEAST_REMAINDER ? remainder : LEAST_REMAINDER);
}

static inline double student_score(polya_clusters student, size_t k, size_t own, double q)
{
    return student_constant(student, HEIGHT, k, own) -
           student_constant(student, POWER, k, own) *
               log_of_remainder(1 + student_constant(student, SHARPNESS, k, own) * q);
}

static inline void set_student(polya_clusters clusters, size_t first, size_t k, double height,
                               double sharpness, double power)
{
    FIELD(first + HEIGHT, k) = height;
    FIELD(first + SHARPNESS, k) = sharpness;
    FIELD(first + POWER, k) = power;
}

/* The same clusters, with their fields counted from `first`. */
static inline polya_clusters fields_from(polya_clusters clusters, size_t first)
{
    return (polya_clusters){polya_field_of(clusters, first), clusters.stride};
}

typedef struct bell {
    double df, location, scale;
} bell;

typedef bell bell_finder(const polya_model *model, polya_clusters clusters, size_t k,
                         const double *inputs);

polya_status mix_bells(bell_finder *find, const polya_model *model, polya_clusters clusters,
                       const double *weights, size_t count, const double *inputs, polya_law **law);

double sample_bell(bell shape, polya_rng *rng);

/* From the inverse gamma law. Tiny shapes give variances past any data, which are cut there. */
double draw_variance(polya_rng *rng, double shape, double scale);

#endif
