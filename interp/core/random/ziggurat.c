/*
 * Normal and exponential draws by the ziggurat of Marsaglia and Tsang (2000). The layer and the
 * position take separate bits of one word, so every draw has a double's full resolution.
 */
#include <math.h>

#include "polya/variates.h"

enum { LAYERS = 256 };

/* Where each tail starts, so that 256 layers of equal area cover the density. */
constexpr double NORMAL_TAIL = 3.6541528853610088;
constexpr double EXPONENTIAL_TAIL = 7.69711747013104972;

/* Layer i is edge[i] wide, from height[i] to height[i + 1]. Layer 0 includes the tail. */
typedef struct ziggurat {
    double edge[LAYERS + 1], height[LAYERS + 1];
} ziggurat;

static ziggurat normal, exponential;

static double normal_edge(double height)
{
    return sqrt(-2 * log(height));
}

static double exponential_edge(double height)
{
    return -log(height);
}

static void stack_layers(ziggurat *stack, double (*edge_at)(double), double base_height,
                         double tail_area)
{
    const double area = edge_at(base_height) * base_height + tail_area;
    stack->edge[0] = area / base_height;
    stack->height[1] = base_height;
    for (int i = 1; i < LAYERS; i++) {
        stack->edge[i] = edge_at(stack->height[i]);
        stack->height[i + 1] = stack->height[i] + area / stack->edge[i];
    }
}

[[gnu::constructor]] static void build_ziggurats(void)
{
    stack_layers(&normal, normal_edge, exp(-0.5 * NORMAL_TAIL * NORMAL_TAIL),
                 sqrt(M_PI_2) * erfc(NORMAL_TAIL * M_SQRT1_2));
    stack_layers(&exponential, exponential_edge, exp(-EXPONENTIAL_TAIL), exp(-EXPONENTIAL_TAIL));
}

static double height_within(const ziggurat *stack, size_t layer, polya_rng *rng)
{
    const double low = stack->height[layer];
    return low + polya_random_uniform(rng) * (stack->height[layer + 1] - low);
}

/* Settles the one point in a hundred that is not under the layer above. */
[[gnu::noinline]] static double normal_overhang(polya_rng *rng, size_t layer, double x)
{
    if (layer > 0)
        return height_within(&normal, layer, rng) < exp(-0.5 * x * x) ? x
                                                                      : polya_random_normal(rng);
    for (;;) {
        const double beyond = polya_random_exponential(rng) / NORMAL_TAIL;
        if (2 * polya_random_exponential(rng) > beyond * beyond)
            return copysign(NORMAL_TAIL + beyond, x);
    }
}

double polya_random_normal(polya_rng *rng)
{
    const uint64_t bits = polya_random_bits(rng);
    const size_t layer = bits % LAYERS;
    const double x = (double)(int64_t)(bits | (LAYERS - 1)) * 0x1p-63 * normal.edge[layer];
    return fabs(x) < normal.edge[layer + 1] ? x : normal_overhang(rng, layer, x);
}

[[gnu::noinline]] static double exponential_overhang(polya_rng *rng, size_t layer, double x)
{
    if (layer == 0)
        return EXPONENTIAL_TAIL + polya_random_exponential(rng);
    return height_within(&exponential, layer, rng) < exp(-x) ? x : polya_random_exponential(rng);
}

double polya_random_exponential(polya_rng *rng)
{
    const uint64_t bits = polya_random_bits(rng);
    const size_t layer = bits % LAYERS;
    const double x = ((double)(int64_t)(bits >> 8) + 0.5) * 0x1p-56 * exponential.edge[layer];
    return x < exponential.edge[layer + 1] ? x : exponential_overhang(rng, layer, x);
}
