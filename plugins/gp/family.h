/* The family `gp`, as its verbs and metrics see it. */
#ifndef GP_FAMILY_H
#define GP_FAMILY_H

#include "polya/plugin.h"
#include "posterior.h"

/* Squares of the data must be numbers too. */
constexpr double GP_LARGEST = 1e150;
#define GP_POINTS                                                                                  \
    POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE, .range = POLYA_BETWEEN(-GP_LARGEST, GP_LARGEST)

enum { GP_MAX_INDUCING = 10000 };

extern const polya_family gp_family;
extern const polya_function gp_methods[], gp_functions[], gp_private_functions[];
extern const polya_metric gp_w2, gp_kl, gp_hellinger;

/* About f at these inputs, without noise. */
static inline gp_query gp_query_of(const polya_model *model, polya_value at)
{
    return (gp_query){model, model->state, at};
}

/* An array for points on the line, and else a matrix. */
polya_status gp_give_points(polya_points points, polya_value *result);

#endif
