/*
 * W* between generalised gamma jumps, without quadrature: the tails cross at most twice, and their
 * integrals have a closed form. Sizes are e^t, in a unit that makes the two rates reciprocal.
 */
#include "core/ad/w_star.h"
#include "polya/special.h"

/* Below this log ratio like jumps cancel, and W* is linear in it to 1e-9. */
constexpr double NEARLY_EQUAL = 1e-4;
/* The last Newton step is applied to the integral, which leaves an error of its cube. */
constexpr double LAST_STEP = 2e-3;

typedef struct side {
    double sigma, mean, log_rate;
    double log_factor; /* of mean / Γ(1 - sigma) */
} side;

typedef struct pair {
    side first, second;
    double low, high; /* the range of t that matters */
} pair;

typedef struct reading {
    double x;         /* rate times s */
    double log_power; /* of s^2 times the density */
    double ratio;     /* of the tail to s times the density */
} reading;

static reading read_side(const side *jumps, double t)
{
    const double log_x = t + jumps->log_rate, x = exp(log_x);
    return (reading){x, jumps->log_factor + (1 - jumps->sigma) * log_x - x,
                     polya_gamma_tail_scaled(-jumps->sigma, x)};
}

/* The tail's integral from s e^step on, to second order at a crossing. */
static double integral_from(const side *jumps, reading at, double step)
{
    const double power = exp(at.log_power), tail = power * at.ratio;
    const double above = at.x > 1e-2 ? (power - jumps->sigma * tail) / at.x
                                     : jumps->mean * polya_gamma_q(1 - jumps->sigma, at.x);
    return above - tail * (1 + step / 2);
}

static double log_tail_ratio(reading first, reading second)
{
    return first.log_power - second.log_power + log(first.ratio / second.ratio);
}

/*
 * The difference of the tails' integrals from their one crossing in a bracket, left of which the
 * first tail is the larger if `sign` is 1. Newton's method, with steps that may only double.
 */
static double cross(const pair *tails, double low, double high, double sign, double *guess)
{
    double t = fmin(fmax(*guess, low), high), reach = 2;
    for (;;) {
        const reading first = read_side(&tails->first, t), second = read_side(&tails->second, t);
        const double gap = log_tail_ratio(first, second);
        double step = gap == 0 ? 0 : gap / (1 / first.ratio - 1 / second.ratio);
        const bool rightward = gap * sign > 0;
        *(rightward ? &low : &high) = t;
        const bool sound = rightward ? step >= 0 : step <= 0;
        if ((sound && fabs(step) < LAST_STEP) || high - low < 1e-6) {
            step = fabs(step) < LAST_STEP ? step : 0;
            *guess = t + step;
            return integral_from(&tails->first, first, step) -
                   integral_from(&tails->second, second, step);
        }
        if (!sound || fabs(step) > reach) {
            step = rightward ? reach : -reach;
            reach *= 2;
        }
        t = t + step > low && t + step < high ? t + step : (low + high) / 2;
    }
}

/* The first t at which the densities cross, where the tails differ most; NaN if there is none. */
static double first_density_crossing(const pair *tails)
{
    const side *a = &tails->first, *b = &tails->second;
    const double level =
        a->log_factor + (1 - a->sigma) * a->log_rate - b->log_factor - (1 - b->sigma) * b->log_rate;
    const double slope = a->sigma - b->sigma, bend = 2 * sinh(a->log_rate);
    if (!((level - slope * (log(-slope / bend) - 1)) * slope < 0))
        return NAN;
    double t = level / slope, step = 1;
    for (int i = 0; i < 60 && fabs(step) > 1e-6; i++) {
        const double curve = bend * exp(t);
        step = (level - slope * t - curve) / (slope + curve);
        t += step;
    }
    return fmin(fmax(t, tails->low), tails->high);
}

static side make_side(ad_gamma jumps, double log_rate)
{
    const double log_gamma = jumps.sigma == 0 ? 0 : polya_log_gamma(1 - jumps.sigma);
    return (side){jumps.sigma, jumps.mean, log_rate, log(jumps.mean) - log_gamma};
}

static double sign_of(double x)
{
    return (x > 0) - (x < 0);
}

static double separate(const pair *tails, ad_crossings *crossings)
{
    const side *a = &tails->first, *b = &tails->second;
    const double whole = a->mean - b->mean, discounts = a->sigma - b->sigma;
    const double amplitudes = a->log_factor - b->log_factor + (1 - a->sigma) * 2 * a->log_rate;
    const double at_zero = sign_of(discounts != 0 ? discounts : amplitudes);
    const double at_infinity = -sign_of(a->log_rate != 0 ? a->log_rate : discounts);
    if (at_zero * at_infinity < 0) {
        const double rest = cross(tails, tails->low, tails->high, at_zero, &crossings->at[0]);
        return fabs(whole - rest) + fabs(rest);
    }
    const double middle = discounts != 0 ? first_density_crossing(tails) : NAN;
    if (isnan(middle) || log_tail_ratio(read_side(a, middle), read_side(b, middle)) * at_zero >= 0)
        return fabs(whole);
    const double near = cross(tails, tails->low, middle, at_zero, &crossings->at[0]);
    const double far = cross(tails, middle, tails->high, -at_zero, &crossings->at[1]);
    return fabs(whole - near) + fabs(near - far) + fabs(far);
}

double ad_gamma_w_star(ad_gamma first, ad_gamma second, double log_ratio, ad_crossings *crossings)
{
    if (first.sigma == second.sigma && first.mean == second.mean && fabs(log_ratio) < NEARLY_EQUAL)
        return ad_gamma_w_star(first, second, NEARLY_EQUAL, crossings) * fabs(log_ratio) /
               NEARLY_EQUAL;
    const double half = fmin(fmax(log_ratio / 2, -150), 150);
    const pair tails = {make_side(first, half), make_side(second, -half), fabs(half) - 650,
                        fabs(half) + 5};
    return separate(&tails, crossings);
}
