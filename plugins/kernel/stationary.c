/* Kernels that are a profile of the squared distance, measured on a line or round a circle. */
#include <string.h>

#include "bessel.h"
#include "kernels.h"
#include "polya/vecmath.h"
#include "profile.h"

enum { LENGTHSCALE, VARIANCE, SHAPE, PERIOD = SHAPE };

/* A family's context. */
typedef struct stationary_form {
    kernel_profile *profile;
    bool has_shape, periodic;
} stationary_form;

static const stationary_form *form_of(const polya_model *kernel)
{
    return kernel->family->context;
}

static void apply_profile(const polya_model *kernel, double factor, size_t count, double *values,
                          double *slopes)
{
    const stationary_form *form = form_of(kernel);
    if (kernel->state)
        bessel_profile(kernel->state, factor, count, values, slopes);
    else
        form->profile(form->has_shape ? kernel->params[SHAPE].number : 0, factor, count, values,
                      slopes);
}

/* The phase of a difference, in [-pi/2, pi/2]: reducing it first keeps distant points exact. */
static inline double half_turn(double difference, double period)
{
    static const double rounder = 0x1.8p52, most = 0x1p50;
    const double turns = fabs(difference / period) < most ? difference / period : 0;
    return M_PI * (turns - ((turns + rounder) - rounder));
}

/* Adds one axis's share of the squared distances. On a circle that is the squared chord. */
POLYA_VECTORIZED static void add_axis(const polya_model *kernel, polya_tile tile, size_t axis,
                                      double *squares)
{
    double line[POLYA_TILE_COLUMNS];
    const size_t width = tile.columns.count;
    const double unit = 1 / scale_at(kernel->params[LENGTHSCALE], axis);
    const double period = form_of(kernel)->periodic ? scale_at(kernel->params[PERIOD], axis) : 0;
    gather_axis(tile.columns, axis, line);
    for (size_t i = 0; i < tile.rows.count; i++, squares += width) {
        const double x = tile.rows.values[i * tile.rows.dimension + axis];
        if (period > 0) {
#pragma omp simd
            for (size_t j = 0; j < width; j++) {
                const double chord = 2 * sin(half_turn(x - line[j], period)) * unit;
                squares[j] += chord * chord;
            }
        } else {
#pragma omp simd
            for (size_t j = 0; j < width; j++) {
                const double gap = (x - line[j]) * unit;
                squares[j] += gap * gap;
            }
        }
    }
}

static void squared_distances(const polya_model *kernel, polya_tile tile, double *squares)
{
    memset(squares, 0, tile_cells(tile) * sizeof *squares);
    for (size_t axis = 0; axis < tile.rows.dimension; axis++)
        add_axis(kernel, tile, axis, squares);
}

static polya_status covariance(const polya_model *kernel, polya_tile tile, double *values)
{
    squared_distances(kernel, tile, values);
    apply_profile(kernel, kernel->params[VARIANCE].number, tile_cells(tile), values, nullptr);
    return POLYA_OK;
}

static polya_status diagonal(const polya_model *kernel, polya_points points, double *values)
{
    for (size_t i = 0; i < points.count; i++)
        values[i] = kernel->params[VARIANCE].number;
    return POLYA_OK;
}

/* The weighted sum of the derivatives of one axis's squared chords by its period. */
POLYA_VECTORIZED static double by_period(const polya_model *kernel, polya_tile tile, size_t axis,
                                         const double *weights)
{
    double line[POLYA_TILE_COLUMNS], sum = 0;
    const size_t width = tile.columns.count;
    const double period = scale_at(kernel->params[PERIOD], axis);
    const double unit = period * scale_at(kernel->params[LENGTHSCALE], axis);
    gather_axis(tile.columns, axis, line);
    for (size_t i = 0; i < tile.rows.count; i++, weights += width) {
        const double x = tile.rows.values[i * tile.rows.dimension + axis];
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < width; j++)
            sum += weights[j] * (x - line[j]) * sin(2 * half_turn(x - line[j], period));
    }
    return -4 * M_PI * sum / (unit * unit);
}

/* `by_square` weighs the derivatives of the squared distances. */
static void add_scale_gradients(const polya_model *kernel, polya_tile tile, const double *by_square,
                                double *gradient)
{
    double shares[POLYA_TILE_CELLS];
    const polya_value lengthscale = kernel->params[LENGTHSCALE];
    double *by_periods = gradient + scale_count(lengthscale) + 1;
    for (size_t axis = 0; axis < tile.rows.dimension; axis++) {
        memset(shares, 0, tile_cells(tile) * sizeof *shares);
        add_axis(kernel, tile, axis, shares);
        gradient[scale_index(lengthscale, axis)] -=
            2 * tile_dot(tile, by_square, shares) / scale_at(lengthscale, axis);
        if (form_of(kernel)->periodic)
            by_periods[scale_index(kernel->params[PERIOD], axis)] +=
                by_period(kernel, tile, axis, by_square);
    }
}

static polya_status add_gradient(const polya_model *kernel, polya_tile tile, const double *weights,
                                 double *gradient)
{
    double values[POLYA_TILE_CELLS], slopes[POLYA_TILE_CELLS];
    const size_t cells = tile_cells(tile), scales = scale_count(kernel->params[LENGTHSCALE]);
    const double variance = kernel->params[VARIANCE].number;
    squared_distances(kernel, tile, values);
    if (form_of(kernel)->profile == profile_rational)
        gradient[scales + 1] += variance * profile_rational_by_alpha(kernel->params[SHAPE].number,
                                                                     cells, values, weights);
    apply_profile(kernel, variance, cells, values, slopes);
    gradient[scales] += tile_dot(tile, weights, values) / variance;
    multiply_each(cells, slopes, weights);
    add_scale_gradients(kernel, tile, slopes, gradient);
    return POLYA_OK;
}

static bool has_closed_form(double nu)
{
    return nu == 0.5 || nu == 1.5 || nu == 2.5;
}

static void fill_traits(const polya_model *kernel, polya_kernel_traits *traits)
{
    const polya_value *params = kernel->params;
    traits->has_period = form_of(kernel)->periodic;
    traits->dimension = scale_dimension(params[LENGTHSCALE]);
    if (form_of(kernel)->periodic && traits->dimension == 0)
        traits->dimension = scale_dimension(params[PERIOD]);
    const double nu = form_of(kernel)->profile == profile_matern ? params[SHAPE].number : 0;
    if (traits->dimension <= 1 && has_closed_form(nu))
        traits->terms[traits->term_count++] =
            (polya_markov_term){(size_t)(nu + 0.5), sqrt(2 * nu) / scale_at(params[LENGTHSCALE], 0),
                                params[VARIANCE].number};
}

/* A periodic kernel's length scale has no unit. */
static void rescale(const polya_model *kernel, const polya_kernel_scales *scales,
                    double *coordinates)
{
    const polya_value lengthscale = kernel->params[LENGTHSCALE];
    if (!form_of(kernel)->periodic)
        scale_to_spread(lengthscale, scales, scales->reach, coordinates);
    else if (scales->period > 0)
        coordinates[scale_count(lengthscale) + 1] = scales->period;
    coordinates[scale_count(lengthscale)] = scales->variance;
}

static polya_status check_scales(polya_model *kernel)
{
    const polya_value lengthscale = kernel->params[LENGTHSCALE];
    POLYA_TRY(scale_check("lengthscale", lengthscale));
    if (!form_of(kernel)->periodic)
        return POLYA_OK;
    const polya_value period = kernel->params[PERIOD];
    if (lengthscale.object && period.object && scale_count(lengthscale) != scale_count(period))
        return POLYA_FAIL(POLYA_INVALID, "lengthscale has %zu numbers, but period has %zu",
                          scale_count(lengthscale), scale_count(period));
    return scale_check("period", period);
}

/* A Matérn kernel with no closed form keeps a table as its state. */
static polya_status init_matern(polya_model *kernel)
{
    const double nu = kernel->params[SHAPE].number;
    if (!has_closed_form(nu))
        POLYA_NEED(kernel->state = bessel_table_new(nu));
    return check_scales(kernel);
}

static void destroy_matern(polya_model *kernel)
{
    polya_free(kernel->state);
}

static const polya_kernel_table table = {
    .abi = POLYA_ABI(polya_kernel_table),
    .covariance = covariance,
    .traits = fill_traits,
    .diagonal = diagonal,
    .gradient = add_gradient,
    .rescale = rescale,
};

#define STATIONARY_PARAMS KERNEL_LENGTHSCALE(.fallback = POLYA_DEFAULT(1)), KERNEL_VARIANCE

const polya_family kernel_rbf = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.rbf",
    .doc = {.summary = "The squared exponential kernel, for very smooth functions.",
            .formula = "k = variance exp(-r^2 / 2), where r = |(a - b) / lengthscale|",
            .example = "print(kernel.rbf{lengthscale = 2}:gram{0, 1, 3})"},
    .params = POLYA_PARAMS(STATIONARY_PARAMS),
    .interfaces = KERNEL_INTERFACE(table),
    .context = &(const stationary_form){profile_gaussian},
    .init = check_scales,
};

const polya_family kernel_matern = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.matern",
    .doc = {.summary = "The Matérn kernel, for functions of a chosen roughness.",
            .details = "With nu = 0.5, 1.5 or 2.5 it has a closed form, and on the line a Gaussian "
                       "process then takes time linear in n. `fit` leaves nu alone.",
            .formula = "k = variance 2^(1 - nu) / Gamma(nu) z^nu K_nu(z), where z = sqrt(2 nu) "
                       "|(a - b) / lengthscale|",
            .example = "print(kernel.matern{nu = 2.5, lengthscale = 2}:gram{0, 1, 3})"},
    .params = POLYA_PARAMS(STATIONARY_PARAMS,
                           {"nu", "the smoothness: f has every derivative of order below nu",
                            POLYA_NUMBER, .range = POLYA_BETWEEN(0.1, 50),
                            .fallback = POLYA_DEFAULT(1.5)}),
    .interfaces = KERNEL_INTERFACE(table),
    .context = &(const stationary_form){profile_matern, .has_shape = true},
    .init = init_matern,
    .destroy = destroy_matern,
};

const polya_family kernel_rational_quadratic = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.rational_quadratic",
    .doc = {.summary = "A mixture of squared exponential kernels of many length scales.",
            .formula =
                "k = variance (1 + r^2 / (2 alpha))^-alpha, where r = |(a - b) / lengthscale|",
            .example = "print(kernel.rational_quadratic{alpha = 0.5}:gram{0, 1, 3})"},
    .params = POLYA_PARAMS(STATIONARY_PARAMS,
                           {"alpha", "the larger, the more alike the length scales", POLYA_NUMBER,
                            .range = POLYA_ABOVE(0), .fallback = POLYA_DEFAULT(1), .fitted = true}),
    .interfaces = KERNEL_INTERFACE(table),
    .context = &(const stationary_form){profile_rational, .has_shape = true},
    .init = check_scales,
};

const polya_family kernel_periodic = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.periodic",
    .doc = {.summary = "A kernel for functions that repeat.",
            .details = "In several dimensions it is a product over the axes, which keeps it "
                       "positive definite. `fit` starts from the given period and, on the line, "
                       "from the strongest one in the data.",
            .formula = "k = variance exp(-2 sum of sin^2(pi (a - b) / period) / lengthscale^2)",
            .example = "print(kernel.periodic{period = 12}:gram{0, 6, 12})"},
    .params = POLYA_PARAMS(STATIONARY_PARAMS, {"period", "one number, or one for each dimension",
                                               POLYA_NUMBER | POLYA_ARRAY, .range = POLYA_ABOVE(0),
                                               .fallback = POLYA_DEFAULT(1), .fitted = true}),
    .interfaces = KERNEL_INTERFACE(table),
    .context = &(const stationary_form){profile_gaussian, .periodic = true},
    .init = check_scales,
};
