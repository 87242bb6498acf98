/* Poisson processes of jumps by thinning. */
#include "core/levy/scatter.h"

#include "core/levy/curve.h"
#include "polya/variates.h"
#include "polya/work.h"

constexpr double MOST_EQUAL_JUMPS = 5e7;

static polya_status make_room(levy_sizes *sizes, double more)
{
    return polya_reserve(&sizes->logs, &sizes->capacity, sizes->count + (size_t)more,
                         sizeof *sizes->logs);
}

static polya_status append_equal(levy_sizes *sizes, double log_size, double copies)
{
    if (copies == 0)
        return POLYA_OK;
    POLYA_TRY(make_room(sizes, copies));
    for (size_t i = 0; i < (size_t)copies; i++)
        sizes->logs[sizes->count++] = log_size;
    sizes->log_total = levy_log_add(sizes->log_total, log_size + log(copies));
    return POLYA_OK;
}

polya_status levy_append_size(levy_sizes *sizes, double log_size)
{
    return append_equal(sizes, log_size, 1);
}

static double area_of(const levy_band *of)
{
    return exp(of->ceiling) * (of->right.t - of->left.t);
}

typedef struct descent {
    const polya_jumps *jumps;
    polya_jumps biased; /* times s */
    levy_truncation truncation;
    bool endless;
    double summit, biased_summit;
    size_t knots_below;
    const double *knots;
    levy_point at;
    double step;
    double count, log_sum;
} descent;

static levy_point find_start(const descent *down)
{
    const double log_fall = log(fmin(-levy_right_slope(down->jumps), 1));
    levy_point start = {fmax(down->summit, down->knots ? down->knots[down->knots_below - 1] : 0)};
    double step = 1;
    while ((start.height = levy_curve(down->jumps, start.t)) - log_fall > -LEVY_NEGLIGIBLE) {
        start.t += step;
        step *= 2;
    }
    return start;
}

/* Bands are either all but empty, or flat enough to thin and small beside what has been drawn. */
static levy_band next_band(descent *down)
{
    const double right = down->at.t;
    while (down->knots_below > 0 && down->knots[down->knots_below - 1] >= right)
        down->knots_below--;
    double limit = down->summit < right ? down->summit : -INFINITY;
    if (down->knots_below > 0)
        limit = fmax(limit, down->knots[down->knots_below - 1]);
    const double room = 8 + fmin(fmin(down->count / 4, down->truncation.most - down->count), 1e5);
    for (down->step *= 2;; down->step /= 2) {
        const double left = fmax(right - down->step, limit);
        const levy_band next = levy_bound_band(
            down->jumps, (levy_point){left, levy_curve(down->jumps, left)}, down->at);
        const double area = area_of(&next);
        down->step = fmin(down->step, 4 * (right - left) + 1);
        if (area < 0.1 || (area < room && next.ceiling - next.floor < 1.5) ||
            down->step < 1e-13 * (1 + fabs(right)))
            return next;
    }
}

static polya_status fill_band(descent *down, const levy_band *within, polya_rng *rng,
                              levy_sizes *sizes)
{
    const polya_jumps *jumps = down->jumps;
    const double area = area_of(within), width = within->right.t - within->left.t;
    if (!(area < MOST_EQUAL_JUMPS))
        return POLYA_FAIL(POLYA_LIMIT, "the jumps are too dense to draw");
    const size_t proposals = (size_t)polya_random_poisson(rng, area), first = sizes->count;
    POLYA_TRY(make_room(sizes, (double)proposals));
    const double sure = exp(within->floor - within->ceiling), log_scale = log(jumps->scale);
    double largest = -INFINITY, sum = 0;
    for (size_t i = 0; i < proposals; i++) {
        const double t = within->left.t + width * polya_random_uniform(rng);
        const double chance = polya_random_uniform(rng);
        if (chance < sure || chance < exp(levy_curve(jumps, t) - within->ceiling))
            sizes->logs[sizes->count++] = log_scale + levy_log_y(jumps, t);
    }
    for (size_t i = first; i < sizes->count; i++)
        largest = sizes->logs[i] > largest ? sizes->logs[i] : largest;
    for (size_t i = first; i < sizes->count; i++)
        sum += exp(sizes->logs[i] - largest);
    down->count += (double)(sizes->count - first);
    down->log_sum = levy_log_add(down->log_sum, largest + log(sum));
    down->at = within->left;
    return polya_poll(0, 0);
}

static double log_mean_below(const descent *down)
{
    return levy_log_mass(&down->biased, -INFINITY, down->at.t);
}

static bool is_within_tolerance(const descent *down)
{
    const double allowed =
        log(down->truncation.tolerance) + levy_log_add(down->log_sum, down->truncation.log_others);
    /* Below its summit the integral is seldom under its integrand, which costs far less. */
    return down->at.t < down->biased_summit && levy_curve(&down->biased, down->at.t) <= allowed &&
           log_mean_below(down) <= allowed;
}

static bool is_exhausted(const descent *down)
{
    return down->at.t < -LEVY_REACH &&
           levy_log_mass(down->jumps, -INFINITY, down->at.t) < -LEVY_NEGLIGIBLE;
}

/* Like the jumps left out, mean^2 / variance equal ones would be spread as unevenly. */
static polya_status add_dust(const descent *down, double most, polya_rng *rng, levy_sizes *sizes)
{
    const polya_jumps squared = polya_jumps_tilt(*down->jumps, 2, 0);
    const double log_mean = log_mean_below(down);
    if (log_mean == -INFINITY)
        return POLYA_OK;
    const double log_variance = levy_log_mass(&squared, -INFINITY, down->at.t);
    const double shape = fmin(fmax(exp(2 * log_mean - log_variance), 1e-100), 1e100);
    const double copies = ceil(fmin(shape, most));
    sizes->log_left_out = levy_log_add(sizes->log_left_out, log_mean);
    return append_equal(
        sizes, log_mean + polya_random_log_gamma(rng, shape) - log(shape) - log(copies), copies);
}

static polya_status scatter_equal(const polya_jumps *jumps, polya_rng *rng, levy_sizes *sizes)
{
    const double mean = polya_jumps_tail(jumps, 0);
    if (mean > MOST_EQUAL_JUMPS)
        return POLYA_FAIL(POLYA_LIMIT, "a draw would have about %g atoms, but may have at most %g",
                          mean, MOST_EQUAL_JUMPS);
    return append_equal(sizes, log(jumps->scale), polya_random_poisson(rng, mean));
}

polya_status levy_scatter(const polya_jumps *jumps, levy_truncation truncation, polya_rng *rng,
                          levy_sizes *sizes)
{
    if (jumps->log_weight == -INFINITY)
        return POLYA_OK;
    if (jumps->support == POLYA_JUMPS_POINT)
        return scatter_equal(jumps, rng, sizes);
    descent down = {jumps, polya_jumps_tilt(*jumps, 1, 0), truncation, .step = 1,
                    .log_sum = -INFINITY};
    down.endless = levy_left_slope(jumps) <= 0 && levy_curve(jumps, -LEVY_REACH) > -INFINITY;
    down.summit = levy_summit(jumps, -LEVY_REACH, LEVY_REACH).t;
    down.biased_summit = levy_summit(&down.biased, -LEVY_REACH, LEVY_REACH).t;
    down.knots = levy_table_knots(jumps->table, &down.knots_below);
    down.at = find_start(&down);
    while (down.count < truncation.most &&
           !(down.endless ? is_within_tolerance(&down) : is_exhausted(&down))) {
        if (!(fabs(down.at.t) < 1e300))
            return POLYA_FAIL(POLYA_LIMIT, "the jumps are beyond the range of numbers");
        const levy_band next = next_band(&down);
        POLYA_TRY(fill_band(&down, &next, rng, sizes));
    }
    sizes->log_total = levy_log_add(sizes->log_total, down.log_sum);
    if (!down.endless && down.count < truncation.most)
        return POLYA_OK;
    return add_dust(&down, 8 + down.count / 8, rng, sizes);
}
