/* The kernel families, and the parameters that they share. */
#ifndef KERNEL_KERNELS_H
#define KERNEL_KERNELS_H

#include "polya/kernel.h"
#include "polya/plugin.h"
#include "tile.h"

extern const polya_family kernel_rbf, kernel_matern, kernel_rational_quadratic, kernel_periodic;
extern const polya_family kernel_linear, kernel_constant, kernel_custom;
extern const polya_family kernel_sum, kernel_product;

#define KERNEL_VARIANCE                                                                            \
    {"variance",                                                                                   \
     "the factor in front: the variance of f",                                                     \
     POLYA_NUMBER,                                                                                 \
     .range = POLYA_ABOVE(0),                                                                      \
     .fallback = POLYA_DEFAULT(1),                                                                 \
     .fitted = true}

/* The other fields say whether it has a default or is optional. */
#define KERNEL_LENGTHSCALE(...)                                                                    \
    {"lengthscale",                                                                                \
     "the unit of the inputs: one number, or one for each dimension",                              \
     POLYA_NUMBER | POLYA_ARRAY,                                                                   \
     .range = POLYA_ABOVE(0),                                                                      \
     .fitted = true,                                                                               \
     __VA_ARGS__}

#define KERNEL_INTERFACE(table) POLYA_INTERFACES({&polya_kernel_interface, &(table)})

/* A scale is a parameter that is nil (and so 1), one number, or an array with one a dimension. */
size_t scale_count(polya_value scale);
double scale_at(polya_value scale, size_t axis);
/* The dimension that it demands, or 0. */
size_t scale_dimension(polya_value scale);
polya_status scale_check(const char *name, polya_value scale);
/* Sets its coordinates to `factor` times the spreads, or times their root mean square. */
void scale_to_spread(polya_value scale, const polya_kernel_scales *scales, double factor,
                     double *coordinates);

/* Which of its coordinates acts on this axis. */
static inline size_t scale_index(polya_value scale, size_t axis)
{
    return scale.object ? axis : 0;
}

#endif
