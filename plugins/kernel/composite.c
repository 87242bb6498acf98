/* Sums and products of two kernels. */
#include "kernels.h"

enum { LEFT, RIGHT };

/* Each level of nesting keeps a tile on the stack. */
enum { MAX_PARTS = 64 };

static const polya_model *part(const polya_model *kernel, size_t side)
{
    return kernel->params[side].object;
}

static bool is_product(const polya_model *kernel)
{
    return polya_model_is(polya_wrap(kernel), &kernel_product);
}

static size_t count_parts(const polya_model *kernel)
{
    if (!is_product(kernel) && !polya_model_is(polya_wrap(kernel), &kernel_sum))
        return 1;
    return count_parts(part(kernel, LEFT)) + count_parts(part(kernel, RIGHT));
}

static polya_status check_parts(polya_model *kernel)
{
    const size_t left = polya_kernel_traits_of(part(kernel, LEFT)).dimension;
    const size_t right = polya_kernel_traits_of(part(kernel, RIGHT)).dimension;
    const size_t parts = count_parts(part(kernel, LEFT)) + count_parts(part(kernel, RIGHT));
    if (left && right && left != right)
        return POLYA_FAIL(POLYA_INVALID,
                          "one kernel has scales for dimension %zu, and the other for %zu", left,
                          right);
    if (parts > MAX_PARTS)
        return POLYA_FAIL(POLYA_LIMIT, "the kernel would have %zu parts, but may have at most %d",
                          parts, MAX_PARTS);
    return POLYA_OK;
}

static void combine(const polya_model *kernel, size_t count, double *values, const double *others)
{
    if (is_product(kernel))
        multiply_each(count, values, others);
    else
        cblas_daxpy((int)count, 1, others, 1, values, 1);
}

static polya_status covariance(const polya_model *kernel, polya_tile tile, double *values)
{
    double others[POLYA_TILE_CELLS];
    POLYA_TRY(polya_kernel_tile(part(kernel, LEFT), tile, values));
    POLYA_TRY(polya_kernel_tile(part(kernel, RIGHT), tile, others));
    combine(kernel, tile_cells(tile), values, others);
    return POLYA_OK;
}

static polya_status diagonal(const polya_model *kernel, polya_points points, double *values)
{
    double others[POLYA_TILE_CELLS];
    POLYA_TRY(polya_kernel_diagonal(part(kernel, LEFT), points, values));
    POLYA_TRY(polya_kernel_diagonal(part(kernel, RIGHT), points, others));
    combine(kernel, points.count, values, others);
    return POLYA_OK;
}

static polya_status add_gradient(const polya_model *kernel, polya_tile tile, const double *weights,
                                 double *gradient)
{
    double scaled[POLYA_TILE_CELLS];
    const bool product = is_product(kernel);
    for (size_t side = LEFT; side <= RIGHT; side++) {
        if (product) {
            POLYA_TRY(polya_kernel_tile(part(kernel, RIGHT - side), tile, scaled));
            multiply_each(tile_cells(tile), scaled, weights);
        }
        POLYA_TRY(polya_kernel_tile_gradient(part(kernel, side), tile, product ? scaled : weights,
                                             gradient));
        gradient += polya_model_coordinates(part(kernel, side), nullptr);
    }
    return POLYA_OK;
}

static void add_terms(polya_kernel_traits *sum, const polya_kernel_traits *more)
{
    if (!sum->term_count || !more->term_count ||
        sum->term_count + more->term_count > POLYA_MAX_MARKOV_TERMS) {
        sum->term_count = 0;
        return;
    }
    for (size_t i = 0; i < more->term_count; i++)
        sum->terms[sum->term_count++] = more->terms[i];
}

static bool is_constant(const polya_kernel_traits *traits)
{
    return traits->term_count == 1 && traits->terms[0].rate == 0;
}

static void scale_terms(polya_kernel_traits *product, const polya_kernel_traits *factor)
{
    if (!is_constant(factor))
        product->term_count = 0;
    for (size_t i = 0; i < product->term_count; i++)
        product->terms[i].variance *= factor->terms[0].variance;
}

static void fill_traits(const polya_model *kernel, polya_kernel_traits *traits)
{
    const polya_kernel_traits left = polya_kernel_traits_of(part(kernel, LEFT));
    const polya_kernel_traits right = polya_kernel_traits_of(part(kernel, RIGHT));
    const polya_kernel_traits *other = is_constant(&left) ? &left : &right;
    *traits = is_constant(&left) ? right : left;
    traits->dimension = left.dimension ? left.dimension : right.dimension;
    traits->calls_lua = left.calls_lua || right.calls_lua;
    traits->has_period = left.has_period || right.has_period;
    if (is_product(kernel))
        scale_terms(traits, other);
    else
        add_terms(traits, other);
}

/* The parts of a sum start at different lengths, or like parts would never separate. */
static void rescale(const polya_model *kernel, const polya_kernel_scales *scales,
                    double *coordinates)
{
    polya_kernel_scales left = *scales, right = *scales;
    if (is_product(kernel)) {
        right.variance = 1;
    } else {
        left.variance = right.variance = scales->variance / 2;
        left.reach *= 2;
        right.reach /= 2;
    }
    polya_kernel_rescale(part(kernel, LEFT), &left, coordinates);
    coordinates += polya_model_coordinates(part(kernel, LEFT), nullptr);
    polya_kernel_rescale(part(kernel, RIGHT), &right, coordinates);
}

static void title(const polya_model *kernel, FILE *out)
{
    for (size_t side = LEFT; side <= RIGHT; side++) {
        const bool bracketed =
            is_product(kernel) && polya_model_is(kernel->params[side], &kernel_sum);
        if (side == RIGHT)
            fputs(is_product(kernel) ? " * " : " + ", out);
        fputs(bracketed ? "(" : "", out);
        polya_describe(kernel->params[side], out);
        fputs(bracketed ? ")" : "", out);
    }
}

static const polya_kernel_table table = {
    .abi = POLYA_ABI(polya_kernel_table),
    .covariance = covariance,
    .traits = fill_traits,
    .diagonal = diagonal,
    .gradient = add_gradient,
    .rescale = rescale,
};

static const polya_param parts[] = {
    {"left", "the first kernel", .interface = &polya_kernel_interface, .fitted = true},
    {"right", "the second kernel", .interface = &polya_kernel_interface, .fitted = true},
    {},
};

const polya_family kernel_sum = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.sum",
    .doc = {.summary = "The kernel of a sum of two independent functions, made with +.",
            .example = "local k = kernel.linear{} + kernel.periodic{period = 12}\n"
                       "print(k.right.period)"},
    .params = parts,
    .hidden = true,
    .interfaces = KERNEL_INTERFACE(table),
    .init = check_parts,
    .title = title,
};

const polya_family kernel_product = {
    .abi = POLYA_ABI(polya_family),
    .name = "kernel.product",
    .doc = {.summary = "The product of two kernels, made with *.",
            .example = "local k = kernel.rbf{lengthscale = 50} * kernel.periodic{period = 12}\n"
                       "print(k.left.lengthscale)"},
    .params = parts,
    .hidden = true,
    .interfaces = KERNEL_INTERFACE(table),
    .init = check_parts,
    .common_factor = "variance",
    .title = title,
};
