/* The Matérn profile for any nu, from a table of its Bessel function. */
#ifndef KERNEL_BESSEL_H
#define KERNEL_BESSEL_H

#include <stddef.h>

typedef struct bessel_table bessel_table;

/* nullptr if there is no memory. Freed by polya_free. */
bessel_table *bessel_table_new(double nu);

/* As a kernel_profile. */
void bessel_profile(const bessel_table *table, double factor, size_t count, double *values,
                    double *slopes);

#endif
