/* Measures on the sizes of jumps: how they are built, and their tails and transforms. */
#include "core/levy/curve.h"
#include "polya/special.h"

polya_jumps polya_jumps_gengamma(double alpha, double sigma, double rate)
{
    return (polya_jumps){.log_weight = log(alpha) - polya_log_gamma(1 - sigma),
                         .scale = 1,
                         .shape = -sigma,
                         .rate = rate};
}

polya_jumps polya_jumps_beta(double mass, double concentration, double sigma)
{
    return (polya_jumps){.support = POLYA_JUMPS_BOUNDED,
                         .log_weight = log(mass) - polya_log_beta(1 - sigma, concentration + sigma),
                         .scale = 1,
                         .shape = -sigma,
                         .end_shape = concentration + sigma};
}

polya_jumps polya_jumps_point(double count, double size)
{
    return (polya_jumps){.support = POLYA_JUMPS_POINT, .log_weight = log(count), .scale = size};
}

polya_jumps polya_jumps_tilt(polya_jumps jumps, double power, double u)
{
    jumps.log_weight += power * log(jumps.scale);
    jumps.shape += power;
    jumps.rate += u * jumps.scale;
    return jumps;
}

polya_jumps polya_jumps_thin(polya_jumps jumps, double successes, double failures)
{
    jumps.shape += successes;
    jumps.end_shape += failures;
    return jumps;
}

polya_jumps polya_jumps_hit(polya_jumps jumps, double hits, double u)
{
    jumps.hits = hits;
    jumps.hit_rate = u * jumps.scale;
    return jumps;
}

polya_jumps polya_jumps_stretch(polya_jumps jumps, double factor)
{
    jumps.scale *= factor;
    return jumps;
}

static bool is_plain(const polya_jumps *jumps)
{
    return !jumps->table && jumps->hits == 0;
}

bool polya_jumps_are_gamma(const polya_jumps *jumps)
{
    return jumps->support == POLYA_JUMPS_UNBOUNDED && is_plain(jumps);
}

static double log_total(const polya_jumps *jumps)
{
    if (jumps->support == POLYA_JUMPS_POINT)
        return levy_curve_at(jumps, 0, (levy_place){.y = 1});
    if (polya_jumps_are_gamma(jumps)) {
        if (jumps->shape <= 0 || jumps->rate == 0)
            return INFINITY;
        return jumps->log_weight + polya_log_gamma(jumps->shape) - jumps->shape * log(jumps->rate);
    }
    if (is_plain(jumps) && jumps->rate == 0 && jumps->shape > 0)
        return jumps->log_weight + polya_log_beta(jumps->shape, jumps->end_shape);
    return levy_log_mass(jumps, -INFINITY, INFINITY);
}

double polya_jumps_density(const polya_jumps *jumps, double s)
{
    if (jumps->support == POLYA_JUMPS_POINT)
        return s == jumps->scale ? INFINITY : 0;
    const double t = levy_coordinate(jumps, s);
    if (isinf(t))
        return 0;
    const levy_place place = levy_place_at(jumps->support, t);
    return exp(levy_curve_at(jumps, t, place) - place.log_rest - log(s));
}

static double gamma_tail(const polya_jumps *jumps, double y)
{
    const double shape = jumps->shape, x = jumps->rate * y;
    if (shape > 0)
        return jumps->rate > 0 ? exp(log_total(jumps)) * polya_gamma_q(shape, x) : INFINITY;
    const double scaled = x > 0 ? polya_gamma_tail_scaled(shape, x) : 1 / fabs(shape);
    return exp(jumps->log_weight + shape * log(y) - x) * scaled;
}

double polya_jumps_tail(const polya_jumps *jumps, double s)
{
    if (jumps->support == POLYA_JUMPS_POINT)
        return s < jumps->scale ? exp(log_total(jumps)) : 0;
    if (s == 0)
        return exp(log_total(jumps));
    if (polya_jumps_are_gamma(jumps))
        return gamma_tail(jumps, s / jumps->scale);
    return exp(levy_log_mass(jumps, levy_coordinate(jumps, s), INFINITY));
}

/* alpha ((rate + u)^sigma - rate^sigma) / sigma, arranged to hold as sigma or rate goes to 0. */
static double gamma_laplace_exponent(const polya_jumps *jumps, double u)
{
    const double sigma = -jumps->shape, rate = jumps->rate;
    const double growth = u > 1e17 * rate ? log(u) - log(rate) : log1p(u / rate);
    const double share = fabs(sigma) < 1e-200 ? growth : -expm1(-sigma * growth) / sigma;
    return exp(jumps->log_weight + polya_log_gamma(1 - sigma) + sigma * log(rate + u)) * share;
}

double polya_jumps_laplace_exponent(const polya_jumps *jumps, double u)
{
    if (u == 0)
        return 0;
    if (polya_jumps_are_gamma(jumps))
        return gamma_laplace_exponent(jumps, u * jumps->scale);
    const polya_jumps hit = polya_jumps_hit(*jumps, 1, u);
    return exp(log_total(&hit));
}

double polya_jumps_log_cumulant(const polya_jumps *jumps, double m, double u)
{
    const polya_jumps tilted = polya_jumps_tilt(*jumps, m, u);
    return log_total(&tilted);
}
