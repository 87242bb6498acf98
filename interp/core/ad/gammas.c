/* AD between opinions whose jumps are all of the gamma kind: Propositions 13 and 17, and beyond. */
#include "core/ad/rails.h"
#include "core/ad/routes.h"
#include "core/ad/w_star.h"
#include "polya/work.h"

constexpr double TOLERANCE = 1e-6;
/* Where the result is only a bound. */
constexpr double COARSE_TOLERANCE = 1e-4;
/* Of M, relative, as quantiles and parameters leave it. */
constexpr double ROUNDING = 1e-12;

/* With fewer on the line, a BL distance costs no more than waking a thread. */
enum { SITES_FOR_THREADS = 150 };
enum { DIFFUSE, ATOM };

typedef struct comparison {
    ad_ground *ground;
    const ad_opinion *first, *second;
    double shape_gap;  /* between their atom_shapes */
    double *shapes[2]; /* of each site's jumps */
    double *site_gaps; /* between those */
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

static states states_at(const comparison *work, const double *x)
{
    return compare_states(work, ad_gamma_given(work->first, x[0]),
                          ad_gamma_given(work->second, x[1]));
}

static double site_shape_gap(const comparison *work, const ad_site *site)
{
    if (work->first->seen && site->keys[0] > 0 && site->keys[1] > 0)
        return (site->keys[0] - site->keys[1]) + (work->second->sigma - work->first->sigma);
    return ad_atom_shape(work->first, site->keys[0]) - ad_atom_shape(work->second, site->keys[1]);
}

POLYA_VECTORIZED static void combine(double a, const double *x, double b, const double *y,
                                     size_t count, double *sums)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        sums[i] = a * x[i] + b * y[i];
}

/* Puts the difference of the two base measures on the ground. */
static void weigh(const comparison *work, const states *at)
{
    ad_ground *ground = work->ground;
    const double second = at->close ? at->total_gap / at->a.total : 1;
    combine(1 / at->a.total, at->close ? work->site_gaps : work->shapes[0], -second / at->b.total,
            work->shapes[1], ground->count, ground->weights);
    ad_ground_weigh_bases(ground, at->diffuse[0], at->diffuse[1], at->diffuse_gap);
}

static double mean_mass(const states *at)
{
    return (at->a.mean + at->b.mean) / 2;
}

static polya_status atom_term(const comparison *work, const states *at, ad_terms *terms)
{
    weigh(work, at);
    POLYA_TRY(ad_ground_norm(work->ground, &terms->atoms, &terms->error));
    terms->atoms *= mean_mass(at);
    terms->error *= mean_mass(at);
    return POLYA_OK;
}

/* Between equal laws all is rounding, which no relative tolerance would let pass. */
static double rounding_of(const states *at)
{
    return ROUNDING * mean_mass(at) * fmax(at->diffuse[0], at->diffuse[1]);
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
    *toll =
        rows && columns ? (row + column + atoms - kind_cost(work, at, DIFFUSE, DIFFUSE)) / 2 : 0;
    return atoms + (row - *toll) * at->diffuse[0] + (column - *toll) * at->diffuse[1];
}

static polya_status jumps_at(const double *x, void *context, ad_terms *terms)
{
    const states at = states_at(context, x);
    double toll;
    terms->jumps = jump_term(context, &at, &toll);
    terms->error = 1e-8 * terms->jumps + rounding_of(&at);
    return POLYA_OK;
}

/* Threads share all but the weights. */
static polya_status atoms_at(const double *x, void *context, ad_terms *terms)
{
    comparison work = *(const comparison *)context;
    ad_ground ground = *work.ground;
    POLYA_SCRATCH double *weights = polya_alloc(ad_ground_atom_count(&ground), sizeof *weights);
    POLYA_NEED(ground.weights = weights);
    work.ground = &ground;
    const states at = states_at(&work, x);
    POLYA_TRY(atom_term(&work, &at, terms));
    terms->error += rounding_of(&at);
    return POLYA_OK;
}

static polya_status both_at(const double *x, void *context, ad_terms *terms)
{
    comparison *work = context;
    const states at = states_at(work, x);
    ad_journey journey = {{at.diffuse[0], at.diffuse[1]}, at.diffuse_gap, at.b.total};
    POLYA_TRY(atom_term(work, &at, terms));
    terms->jumps = jump_term(work, &at, &journey.toll);
    double cost, error;
    journey.toll /= mean_mass(&at);
    journey.untolled = terms->atoms / mean_mass(&at);
    POLYA_TRY(ad_toll_cost(work->ground, &journey, &work->rails, &cost, &error));
    terms->jumps = fmax(terms->jumps + cost * mean_mass(&at), 0);
    terms->error += error * mean_mass(&at) + 1e-8 * terms->jumps + rounding_of(&at);
    return POLYA_OK;
}

/* Without a toll the terms are taken apart, so that the kinks of one cost the other nothing. */
static polya_status expect(comparison *work, ad_terms *terms)
{
    const bool bound = work->first->latent && work->second->latent;
    ad_integral job = {work->ground->opinions, both_at, work, bound ? COARSE_TOLERANCE : TOLERANCE};
    if (has_two_kinds(work->first) && has_two_kinds(work->second))
        return ad_expect(&job, terms);
    job.integrand = jumps_at;
    job.tolerance /= 8;
    POLYA_TRY(ad_expect(&job, terms));
    job.integrand = atoms_at;
    job.tolerance *= work->first->base ? 6 : 2;
    job.parallel = work->first->base && work->ground->support &&
                   (work->ground->count >= SITES_FOR_THREADS || work->first->base->dimension > 1);
    job.others = work->first->base ? terms->jumps : 0;
    return ad_expect(&job, terms);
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
    combine(first, ground->weights, gap / at.b.total, work->shapes[1], ground->count,
            ground->weights);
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
    const size_t count = ground->count;
    POLYA_SCRATCH double *shapes = polya_alloc(3 * count, sizeof *shapes);
    POLYA_NEED(shapes);
    comparison work = {ground,
                       first,
                       second,
                       total_shape_gap(first, second),
                       {shapes, shapes + count},
                       shapes + 2 * count};
    for (size_t i = 0; i < count; i++) {
        work.shapes[0][i] = ad_atom_shape(first, ground->sites[i].keys[0]);
        work.shapes[1][i] = ad_atom_shape(second, ground->sites[i].keys[1]);
        work.site_gaps[i] = site_shape_gap(&work, &ground->sites[i]);
    }
    ad_terms terms = {};
    const polya_status status = expect(&work, &terms);
    polya_release(work.rails);
    POLYA_TRY(status);
    ad_report(terms, first->latent && second->latent, distance);
    return lower ? measure_lower(&work, &distance->lower) : POLYA_OK;
}
