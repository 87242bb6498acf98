/*
 * Covariance kernels. A kernel is a model whose family has polya_kernel_interface. It works on one
 * small tile at a time; the functions below cut a matrix into tiles and spread them over the cores.
 */
#ifndef POLYA_KERNEL_H
#define POLYA_KERNEL_H

#include "polya/model.h"

enum {
    POLYA_TILE_COLUMNS = 256,
    POLYA_TILE_CELLS = 4096, /* so a kernel can keep its scratch space on the stack */
    POLYA_MAX_MARKOV_TERMS = 8
};

/* Pairs of points of one dimension. A tile's numbers lie row after row, without gaps. */
typedef struct polya_tile {
    polya_points rows, columns;
} polya_tile;

/*
 * A Matérn kernel on the line with nu = order - 1/2 and rate = sqrt(2 nu) / lengthscale. The
 * process and its first order - 1 derivatives are Markov. A constant is a term of order 1 and rate
 * 0.
 */
typedef struct polya_markov_term {
    size_t order; /* 1, 2 or 3 */
    double rate, variance;
} polya_markov_term;

typedef struct polya_kernel_traits {
    size_t dimension; /* of the points that it takes; 0 for any */
    bool calls_lua;   /* and so must stay on the calling thread */
    bool has_period;  /* and so `fit` should look for one in the data */
    /* The state-space form: on the line, the kernel is the sum of these terms. None if it is not.
     */
    size_t term_count;
    polya_markov_term terms[POLYA_MAX_MARKOV_TERMS];
} polya_kernel_traits;

/* The size of some data, from which a search for a kernel's parameters can start. */
typedef struct polya_kernel_scales {
    size_t dimension;
    const double *spread; /* the sd, above 0, of each input */
    double reach;         /* the length scale wanted, in units of the spread */
    double variance;      /* that the kernel should have */
    double period;        /* at which the data repeat; 0 to keep the kernel's own */
} polya_kernel_scales;

typedef struct polya_kernel_table {
    polya_abi abi;
    polya_status (*covariance)(const polya_model *kernel, polya_tile tile, double *values);
    /* Optional from here on. Fills in traits that start as zeros. */
    void (*traits)(const polya_model *kernel, polya_kernel_traits *traits);
    /* k(x, x) at up to POLYA_TILE_CELLS points. */
    polya_status (*diagonal)(const polya_model *kernel, polya_points points, double *values);
    /*
     * Adds to `gradient` the weighted sum of the tile's derivatives by each number that
     * polya_model_coordinates lists. The default takes central differences.
     */
    polya_status (*gradient)(const polya_model *kernel, polya_tile tile, const double *weights,
                             double *gradient);
    /* Changes those numbers to suit the scales. The default leaves them. */
    void (*rescale)(const polya_model *kernel, const polya_kernel_scales *scales,
                    double *coordinates);
} polya_kernel_table;

extern const polya_interface polya_kernel_interface;

static inline polya_points polya_points_slice(polya_points points, size_t first, size_t count)
{
    return (polya_points){count, points.dimension, points.values + first * points.dimension};
}

polya_kernel_traits polya_kernel_traits_of(const polya_model *kernel);
/* Refuses points of a dimension that the kernel does not take. What follows calls it too. */
polya_status polya_kernel_check(const polya_model *kernel, size_t dimension);

/* k(rows[i], columns[j]) goes to values[i * stride + j]. */
polya_status polya_kernel_cross(const polya_model *kernel, polya_points rows, polya_points columns,
                                double *values, size_t stride);
/*
 * The rows of the Gram matrix from `first` on, up to the diagonal; `values` is where row `first`
 * starts. Entries just above the diagonal may be written too.
 */
polya_status polya_kernel_lower(const polya_model *kernel, polya_points points, size_t first,
                                double *values, size_t stride);
/* Fails unless every variance is finite and at least 0. */
polya_status polya_kernel_diagonal(const polya_model *kernel, polya_points points, double *values);

/* Adds the sum of weights[i * stride + j] times the gradient of k(rows[i], columns[j]). */
polya_status polya_kernel_cross_gradient(const polya_model *kernel, polya_points rows,
                                         polya_points columns, const double *weights, size_t stride,
                                         double *gradient);
/* The same over a whole Gram matrix, from the lower triangle of symmetric weights. */
polya_status polya_kernel_gram_gradient(const polya_model *kernel, polya_points points,
                                        const double *weights, size_t stride, double *gradient);

/* `coordinates` holds the kernel's own, and is changed to suit the scales. */
void polya_kernel_rescale(const polya_model *kernel, const polya_kernel_scales *scales,
                          double *coordinates);

/* One tile, for kernels that are made of others. */
polya_status polya_kernel_tile(const polya_model *kernel, polya_tile tile, double *values);
polya_status polya_kernel_tile_gradient(const polya_model *kernel, polya_tile tile,
                                        const double *weights, double *gradient);

/* A point as a user's function gets it: a number on the line, and else an array. */
polya_status polya_point_value(const double *point, size_t dimension, polya_value *value);

#endif
