/* AD between opinions whose jumps are all of the gamma kind: Propositions 13 and 17, and beyond. */
#include "core/ad/rails.h"
#include "core/ad/routes.h"
#include "core/ad/w_star.h"

#define TOLERANCE 1e-7
/* Where the result is only a bound, or rests on a discretised law in R^d. */
#define COARSE_TOLERANCE 2e-4

enum { MAX_KINKS = 200 };
enum { DIFFUSE, ATOM };

typedef struct comparison {
    ad_ground *ground;
    const ad_opinion *first, *second;
    double shape_gap; /* between their atom_shapes */
    ad_crossings crossings[2][2];
    ad_rails *rails;
} comparison;

/* At large n the states nearly cancel, so their differences come from what differs. */
typedef struct states {
    ad_gamma_state a, b;
    double total_gap, log_rate_ratio;
    double diffuse[2], diffuse_gap;
    bool close;
} states;

static states compare_states(const comparison *work, ad_gamma_state a, ad_gamma_state b)
{
    states at = {a, b, a.mass - b.mass + work->shape_gap};
    at.close = fabs(at.total_gap) < fmin(a.total, b.total);
    at.log_rate_ratio =
        at.close && work->first->seen ? log1p(at.total_gap / b.total) : log(a.rate / b.rate);
    at.diffuse[0] = a.mass / a.total;
    at.diffuse[1] = b.mass / b.total;
    at.diffuse_gap = at.diffuse[0] - at.diffuse[1];
    if (at.close)
        at.diffuse_gap = ((a.mass - b.mass) * (work->second->atom_shape / b.total) -
                          at.diffuse[1] * work->shape_gap) /
                         a.total;
    return at;
}

static states states_at(const comparison *work, double x)
{
    return compare_states(work, ad_gamma_given(work->first, x),
                          ad_gamma_given(work->second, ad_matching_x(work->first, x, work->second)));
}

static double site_shape_gap(const comparison *work, const ad_site *site)
{
    if (work->first->seen && site->keys[0] > 0 && site->keys[1] > 0)
        return (site->keys[0] - site->keys[1]) + (work->second->sigma - work->first->sigma);
    return ad_atom_shape(work->first, site->keys[0]) - ad_atom_shape(work->second, site->keys[1]);
}

/* Puts the difference of the two base measures on the ground. */
static void weigh(const comparison *work, const states *at)
{
    ad_ground *ground = work->ground;
    const double per_first = 1 / at->a.total, per_second = 1 / at->b.total;
    for (size_t i = 0; i < ground->count; i++) {
        const ad_site *site = &ground->sites[i];
        const double second = ad_atom_shape(work->second, site->keys[1]) * per_second;
        ground->weights[i] = at->close
                                 ? (site_shape_gap(work, site) - second * at->total_gap) * per_first
                                 : ad_atom_shape(work->first, site->keys[0]) * per_first - second;
    }
    ad_ground_weigh_bases(ground, at->diffuse[0], at->diffuse[1], at->diffuse_gap);
}

static double mean_mass(const states *at)
{
    return (at->a.mean + at->b.mean) / 2;
}

static polya_status atom_term(const comparison *work, const states *at, double *term, double *error)
{
    weigh(work, at);
    POLYA_TRY(ad_ground_norm(work->ground, term, error));
    *term *= mean_mass(at);
    *error *= mean_mass(at);
    return POLYA_OK;
}

static bool has_two_kinds(const ad_opinion *opinion)
{
    return opinion->sigma > 0 && ad_has_atoms(opinion);
}

static double kind_cost(comparison *work, const states *at, int first_kind, int second_kind)
{
    const ad_opinion *a = work->first, *b = work->second;
    const ad_gamma first = {first_kind == ATOM && ad_has_atoms(a) ? 0 : a->sigma, at->a.mean};
    const ad_gamma second = {second_kind == ATOM && ad_has_atoms(b) ? 0 : b->sigma, at->b.mean};
    return ad_gamma_w_star(first, second, at->log_rate_ratio,
                           &work->crossings[first_kind][second_kind]);
}

/*
 * The table of costs between kinds is a row term, a column term, and a toll for differing in kind.
 * Returns the mean of the first two, which no coupling changes.
 */
static double jump_term(comparison *work, const states *at, double *toll)
{
    const bool rows = has_two_kinds(work->first), columns = has_two_kinds(work->second);
    const double atoms = kind_cost(work, at, ATOM, ATOM);
    const double row = rows ? kind_cost(work, at, DIFFUSE, ATOM) - atoms : 0;
    const double column = columns ? kind_cost(work, at, ATOM, DIFFUSE) - atoms : 0;
    *toll = rows && columns ? (row + column + atoms - kind_cost(work, at, DIFFUSE, DIFFUSE)) / 2 : 0;
    return atoms + (row - *toll) * at->diffuse[0] + (column - *toll) * at->diffuse[1];
}

static polya_status jumps_at(double x, void *context, double *values)
{
    const states at = states_at(context, x);
    double toll;
    values[0] = jump_term(context, &at, &toll);
    return POLYA_OK;
}

static polya_status atoms_at(double x, void *context, double *values)
{
    const states at = states_at(context, x);
    return atom_term(context, &at, &values[0], &values[1]);
}

enum { ATOMS, JUMPS, ERROR, FLOOR, TERMS };

static polya_status both_at(double x, void *context, double *values)
{
    comparison *work = context;
    const states at = states_at(work, x);
    ad_journey journey = {{at.diffuse[0], at.diffuse[1]}, at.diffuse_gap, at.b.total};
    POLYA_TRY(atom_term(work, &at, &values[ATOMS], &values[ERROR]));
    values[JUMPS] = jump_term(work, &at, &journey.toll);
    /* Between equal laws all else is rounding, which no relative tolerance would let pass. */
    values[FLOOR] = 1e-5 * at.diffuse[0];
    if (journey.toll == 0)
        return POLYA_OK;
    double cost, error;
    journey.toll /= mean_mass(&at);
    journey.untolled = values[ATOMS] / mean_mass(&at);
    POLYA_TRY(ad_toll_cost(work->ground, &journey, &work->rails, &cost, &error));
    values[JUMPS] += cost * mean_mass(&at);
    values[ERROR] += error * mean_mass(&at);
    return POLYA_OK;
}

static double log_total_at(double x, const void *opinion)
{
    const ad_opinion *first = opinion;
    const double mass = ad_gamma_given(first, x).mass;
    return first->atom_shape > 0 ? log1p(mass / first->atom_shape) : log(mass);
}

/* The values of x at which the first opinion's M takes given values. */
typedef struct kinks {
    const ad_opinion *opinion;
    double low, high, least, most, target;
    size_t count;
    double at[MAX_KINKS];
} kinks;

static double mass_beyond_target(double x, void *context)
{
    const kinks *found = context;
    return log(ad_gamma_given(found->opinion, x).mass / found->target);
}

static void add_kink(kinks *found, double mass)
{
    if (!(mass > found->least && mass < found->most) || found->count == MAX_KINKS)
        return;
    found->target = mass;
    if (polya_find_root(mass_beyond_target, found, found->low, found->high,
                        &found->at[found->count]) == POLYA_OK)
        found->count++;
}

/* The rates meet at the first kink, if it is in range. */
static void start_kinks(const comparison *work, ad_gamma_state second, kinks *found)
{
    found->opinion = work->first;
    found->low = polya_tabulated_quantile(work->first->latent, 1e-11);
    found->high = polya_tabulated_quantile(work->first->latent, 1 - 1e-11);
    found->least = ad_gamma_given(work->first, found->low).mass;
    found->most = ad_gamma_given(work->first, found->high).mass;
    found->count = 0;
    add_kink(found, second.mass - work->shape_gap);
}

/* Where the diffuse shares meet, and on labels each site's two weights, the largest first. */
static void find_atom_kinks(const comparison *work, ad_gamma_state second, kinks *found)
{
    found->count = 0;
    add_kink(found, second.mass * work->first->atom_shape / work->second->atom_shape);
    for (size_t i = work->first->base ? 0 : work->ground->count; i-- > 0;) {
        const ad_site *site = &work->ground->sites[i];
        const double share = ad_atom_shape(work->second, site->keys[1]) / second.total;
        add_kink(found, second.mass - work->shape_gap + site_shape_gap(work, site) / share);
    }
}

static polya_expectation job_for(comparison *work, double tolerance)
{
    return (polya_expectation){.context = work,
                               .tolerance = tolerance,
                               .variable = log_total_at,
                               .variable_context = work->first};
}

/* With one latent mass the two terms are apart, and each has kinks of its own at known places. */
static polya_status expect_apart(comparison *work, polya_distance *distance)
{
    const ad_gamma_state second = ad_gamma_given(work->second, work->second->only_x);
    kinks found;
    start_kinks(work, second, &found);
    polya_expectation job = job_for(work, TOLERANCE);
    job.integrand = jumps_at;
    job.count = 1;
    job.kinks = found.at;
    job.kink_count = found.count;
    POLYA_TRY(ad_expect(work->first, &job, &distance->jumps, &distance->error));

    double atoms[2], error;
    find_atom_kinks(work, second, &found);
    job.integrand = atoms_at;
    job.count = 2;
    job.kink_count = found.count;
    if (work->first->base && work->first->base->dimension > 1)
        job.tolerance = 10 * COARSE_TOLERANCE;
    POLYA_TRY(ad_expect(work->first, &job, atoms, &error));
    distance->atoms = atoms[0];
    distance->error += error + atoms[1];
    return POLYA_OK;
}

static polya_status expect_together(comparison *work, polya_distance *distance)
{
    const polya_law *base = work->first->base;
    const double factor = !base ? 0.25 : base->dimension == 1 ? 1 : 10;
    polya_expectation job = job_for(work, factor * COARSE_TOLERANCE);
    job.integrand = both_at;
    job.count = TERMS;
    double values[TERMS];
    const polya_status status = ad_expect(work->first, &job, values, &distance->error);
    polya_release(work->rails);
    POLYA_TRY(status);
    distance->atoms = values[ATOMS];
    distance->jumps = fmax(values[JUMPS], 0);
    distance->error = 2 * distance->error + values[ERROR];
    return POLYA_OK;
}

static double diffuse_share_at(double x, const void *opinion)
{
    const ad_gamma_state state = ad_gamma_given(opinion, x);
    return state.mass / state.total;
}

static double reciprocal_total_at(double x, const void *opinion)
{
    return 1 / ad_gamma_given(opinion, x).total;
}

/* The mean measure is the base measure at one particular M. */
static ad_gamma_state mean_state(const ad_opinion *opinion)
{
    if (!opinion->latent)
        return ad_gamma_given(opinion, opinion->only_x);
    double mass = 1;
    if (ad_has_atoms(opinion))
        mass = polya_tabulated_mean(opinion->latent, diffuse_share_at, opinion) /
               polya_tabulated_mean(opinion->latent, reciprocal_total_at, opinion);
    return (ad_gamma_state){mass, mass + opinion->atom_shape, mass + opinion->atom_shape, 1};
}

static polya_status measure_lower(const comparison *work, double *lower)
{
    ad_ground *ground = work->ground;
    const states at = compare_states(work, mean_state(work->first), mean_state(work->second));
    const double first = at.a.mean, second = at.b.mean, gap = first - second;
    weigh(work, &at);
    for (size_t i = 0; i < ground->count; i++) {
        const double shape = ad_atom_shape(work->second, ground->sites[i].keys[1]);
        ground->weights[i] = first * ground->weights[i] + gap * shape / at.b.total;
    }
    ad_ground_weigh_bases(ground, first * at.diffuse[0], second * at.diffuse[1],
                          first * at.diffuse_gap + gap * at.diffuse[1]);
    double error;
    return ad_ground_norm(ground, lower, &error);
}

static double total_shape_gap(const ad_opinion *a, const ad_opinion *b)
{
    if (!a->seen)
        return a->atom_shape - b->atom_shape;
    const polya_spectrum *first = &a->seen->spectrum, *second = &b->seen->spectrum;
    return (first->n - second->n) + (second->k * b->sigma - first->k * a->sigma);
}

polya_status ad_between_gammas(ad_ground *ground, bool lower, polya_distance *distance)
{
    const ad_opinion *first = ground->opinions[0], *second = ground->opinions[1];
    comparison work = {ground, first, second, total_shape_gap(first, second)};
    POLYA_TRY(first->latent && !second->latent ? expect_apart(&work, distance)
                                               : expect_together(&work, distance));
    distance->error += 1e-8 * distance->jumps + 1e-13 * distance->atoms;
    distance->kind = second->latent ? POLYA_UPPER_BOUND : POLYA_EXACT;
    return lower ? measure_lower(&work, &distance->lower) : POLYA_OK;
}
