/* Fixed quadrature rules. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "polya/calculus.h"

static const double nodes_15[] = {
    -0.9914553711208126, -0.9491079123427585, -0.8648644233597691,  -0.7415311855993945,
    -0.5860872354676911, -0.4058451513773972, -0.20778495500789848, 0,
    0.20778495500789848, 0.4058451513773972,  0.5860872354676911,   0.7415311855993945,
    0.8648644233597691,  0.9491079123427585,  0.9914553711208126};
static const double weights_15[] = {
    0.022935322010529224, 0.06309209262997856, 0.10479001032225019, 0.14065325971552592,
    0.1690047266392679,   0.19035057806478542, 0.20443294007529889, 0.20948214108472782,
    0.20443294007529889,  0.19035057806478542, 0.1690047266392679,  0.14065325971552592,
    0.10479001032225019,  0.06309209262997856, 0.022935322010529224};
static const double gauss_weights_15[] = {
    0, 0.1294849661688697, 0, 0.27970539148927664, 0, 0.3818300505051189, 0, 0.4179591836734694,
    0, 0.3818300505051189, 0, 0.27970539148927664, 0, 0.1294849661688697, 0};
const polya_rule polya_kronrod_15 = {15, nodes_15, weights_15, gauss_weights_15};

static const double nodes_21[] = {-0.9956571630258081,
                                  -0.9739065285171717,
                                  -0.9301574913557082,
                                  -0.8650633666889845,
                                  -0.7808177265864169,
                                  -0.6794095682990244,
                                  -0.5627571346686047,
                                  -0.4333953941292472,
                                  -0.2943928627014602,
                                  -0.14887433898163122,
                                  0,
                                  0.14887433898163122,
                                  0.2943928627014602,
                                  0.4333953941292472,
                                  0.5627571346686047,
                                  0.6794095682990244,
                                  0.7808177265864169,
                                  0.8650633666889845,
                                  0.9301574913557082,
                                  0.9739065285171717,
                                  0.9956571630258081};
static const double weights_21[] = {
    0.011694638867371874, 0.032558162307964725, 0.054755896574351995, 0.07503967481091996,
    0.0931254545836976,   0.10938715880229764,  0.12349197626206584,  0.13470921731147334,
    0.14277593857706009,  0.14773910490133849,  0.1494455540029169,   0.14773910490133849,
    0.14277593857706009,  0.13470921731147334,  0.12349197626206584,  0.10938715880229764,
    0.0931254545836976,   0.07503967481091996,  0.054755896574351995, 0.032558162307964725,
    0.011694638867371874};
static const double gauss_weights_21[] = {
    0, 0.06667134430868814, 0, 0.1494513491505806,  0, 0.21908636251598204, 0, 0.26926671930999635,
    0, 0.29552422471475287, 0, 0.29552422471475287, 0, 0.26926671930999635, 0, 0.21908636251598204,
    0, 0.1494513491505806,  0, 0.06667134430868814, 0};
const polya_rule polya_kronrod_21 = {21, nodes_21, weights_21, gauss_weights_21};

typedef struct legendre_rule {
    atomic_bool ready;
    polya_rule rule;
    double nodes[POLYA_MAX_NODES], weights[POLYA_MAX_NODES];
} legendre_rule;

static double legendre(size_t degree, double x, double *slope)
{
    double value = 1, previous = 0;
    for (size_t i = 0; i < degree; i++) {
        const double k = (double)i, next = ((2 * k + 1) * x * value - k * previous) / (k + 1);
        previous = value;
        value = next;
    }
    *slope = (double)degree * (previous - x * value) / ((1 - x) * (1 + x));
    return value;
}

/* By Newton's method, since GSL's rules have only ten digits at the sizes it does not tabulate. */
static void find_nodes(legendre_rule *found, size_t count)
{
    for (size_t i = 0; 2 * i < count; i++) {
        double x = cos(M_PI * ((double)i + 0.75) / ((double)count + 0.5)), slope = 0;
        for (int step = 0; step < 6; step++) {
            const double value = legendre(count, x, &slope);
            x -= value / slope;
        }
        found->nodes[i] = -x;
        found->nodes[count - 1 - i] = x;
        found->weights[i] = found->weights[count - 1 - i] = 2 / ((1 - x) * (1 + x) * slope * slope);
    }
    found->rule = (polya_rule){count, found->nodes, found->weights, nullptr};
}

const polya_rule *polya_gauss_legendre(size_t count)
{
    static legendre_rule rules[POLYA_MAX_NODES];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (count < 1 || count > POLYA_MAX_NODES)
        return nullptr;
    legendre_rule *found = &rules[count - 1];
    if (!found->ready) {
        pthread_mutex_lock(&lock);
        if (!found->ready)
            find_nodes(found, count);
        found->ready = true;
        pthread_mutex_unlock(&lock);
    }
    return &found->rule;
}

double polya_rule_apply(const polya_rule *rule, polya_curve *f, void *context, double low,
                        double high, double *error)
{
    const double half = (high - low) / 2, middle = low + half;
    double sum = 0, gauss_sum = 0;
    for (size_t i = 0; i < rule->count; i++) {
        const double value = f(middle + half * rule->nodes[i], context);
        sum += rule->weights[i] * value;
        if (rule->gauss_weights)
            gauss_sum += rule->gauss_weights[i] * value;
    }
    if (error)
        *error = rule->gauss_weights ? fabs(half * (sum - gauss_sum)) : NAN;
    return half * sum;
}
