/* A Gaussian process with its data, and the methods that can condition it on them. */
#ifndef GP_PROCESS_H
#define GP_PROCESS_H

#include "data.h"
#include "polya/dictionary.h"

/* The least jitter. Each time that it is not enough, it grows a hundredfold. */
constexpr double GP_FIRST_JITTER = 1e-10;
constexpr double GP_LAST_JITTER = 1e-6;
constexpr double GP_LOG_TWO_PI = 1.8378770664093454836;

typedef struct gp_method gp_method;

typedef struct gp_process {
    /* Borrowed from the model's parameters. */
    const polya_model *kernel;
    double noise_sd;
    polya_value mean;
    polya_points inducing;
    polya_points listed_noise; /* an sd for each row; noise_sd is then their root mean square */

    gp_data data;
    /* The distinct inputs of the rows without noise, by hash, and the first row at each. */
    polya_dictionary exact_inputs;
    size_t *exact_rows, exact_capacity;

    /* No noise variance counts as less than this share of the kernel's variance at its input. */
    double jitter;
    const gp_method *method; /* nullptr, as the solver is, until there are data */
    void *solver;
} gp_process;

/* With S the covariance of all the observations, noise included. */
typedef struct gp_sensitivity {
    double *weights;     /* S^-1 times the residuals, laid out as y is */
    double *precision;   /* the diagonal of S^-1 */
    double *unexplained; /* the variance of f that S leaves out at each row; starts as zeros */
    double *by_kernel;   /* nullptr, or zeros that get the gradient of the evidence through S */
} gp_sensitivity;

/* All of these treat the prior mean as 0. Means have a row of outputs for each point. */
struct gp_method {
    const char *name;
    /*
     * Takes in the rows from `known` on, making the solver if it is nullptr. Atomic.
     * POLYA_NUMERICAL asks for more jitter.
     */
    polya_status (*extend)(gp_process *gp, size_t known);
    polya_status (*clone)(gp_process *copy, const gp_process *gp);
    void (*destroy)(void *solver);
    double (*log_evidence)(const gp_process *gp);
    /* Either result may be nullptr. */
    polya_status (*moments)(const gp_process *gp, polya_points at, double *mean, double *variance);
    /* The lower triangle, which all outputs share. */
    polya_status (*covariance)(const gp_process *gp, polya_points at, double *covariance);
    polya_status (*sensitivity)(const gp_process *gp, const gp_sensitivity *result);
    /* Optional, and works without data too: a joint draw that needs no covariance matrix. */
    polya_status (*draw)(const gp_process *gp, polya_points at, polya_rng *rng, double *values);
    /* Absent if the solver is as quick to make again from the data. */
    polya_status (*write)(const gp_process *gp, polya_value *numbers);
    polya_status (*read)(gp_process *gp, const polya_array *numbers);
};

extern const gp_method gp_cholesky, gp_kalman, gp_inducing;

/* The method that the process has, or would choose for inputs of this dimension. */
const gp_method *gp_method_for(const gp_process *gp, size_t dimension);
bool gp_kalman_applies(const polya_model *kernel);
/* Refuses a job that needs so many factors at once, and names the other methods. */
polya_status gp_cholesky_check_size(size_t count, size_t outputs, size_t copies);

/* Atomic. */
polya_status gp_observe(gp_process *gp, gp_batch batch);
/* Gives a process without data these rows, and what its method wrote of them, if anything. */
polya_status gp_restore(gp_process *gp, gp_batch batch, double jitter, const polya_array *numbers);
/* `copy` has the parameters, and no data. */
polya_status gp_copy(gp_process *copy, const gp_process *gp);
void gp_free(gp_process *gp);

size_t gp_outputs(const gp_process *gp);
/* The most variance that jitter adds to the noise of any row. */
polya_status gp_added_jitter(const gp_process *gp, double *variance);

static inline size_t gp_smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many of the fitted numbers, between the kernel's and the mean's, are for the noise. */
static inline size_t gp_noise_coordinates(const gp_process *gp)
{
    return gp->listed_noise.values ? 0 : 1;
}

/* The variance of a row's noise, as the user gave it. */
static inline double gp_given_noise(const gp_process *gp, size_t row)
{
    double sd = gp->listed_noise.values ? gp->listed_noise.values[row] : gp->noise_sd;
    if (gp_has_own_noise(&gp->data, row))
        sd = gp->data.noise_sd.values[row];
    return sd * sd;
}

/* The same with jitter, given the kernel's variance at that row. */
static inline double gp_noise(const gp_process *gp, size_t row, double variance)
{
    const double given = gp_given_noise(gp, row);
    const double least = gp->jitter * (variance > 0 ? variance : 1);
    return given > least ? given : least;
}

/*
 * The variance of a row given those before it is at least its noise; less is rounding error at
 * work. A row with next to no noise must also be far from determined by the others.
 */
static inline bool gp_pivot_is_sound(double pivot, double noise, double variance)
{
    if (noise < GP_FIRST_JITTER * variance)
        return pivot > 100 * GP_FIRST_JITTER * variance;
    return pivot > noise / 2;
}

#define GP_UNSOUND POLYA_FAIL(POLYA_NUMERICAL, "the covariance matrix is not positive definite")
#define GP_DAMAGED POLYA_FAIL(POLYA_INVALID, "the saved factor does not fit the saved data")

#endif
