/* The cost of a toll between kinds of mass: in closed form on labels, by a flow on the line. */
#include "core/ad/rails.h"

#include "polya/sort.h"
#include "polya/special.h"

/* Each base gives grid points at its quantiles, evenly spaced in normal scores. */
constexpr double LAST_SCORE = 4.5;

/* As far as the cap at 2 from an atom there are 8 to 32 steps: more, if the budget allows. */
enum { FEWEST_STEPS = 8, MOST_STEPS = 32, STEP_BUDGET = 300 };
enum { QUANTILES = 97, MAX_SITES = 2000, MAX_NODES = 4000 };

/* Nodes 0 to count - 1 are the diffuse rail and then comes its hub; the atoms' rail follows. */
struct ad_rails {
    polya_object object;
    size_t count;
    double *grid;
    double *shares[2]; /* of each base, spread by hat functions */
    size_t *site_nodes;
};

static void destroy(void *object)
{
    ad_rails *rails = object;
    polya_free(rails->grid);
    polya_free(rails->shares[0]);
    polya_free(rails->shares[1]);
    polya_free(rails->site_nodes);
}

static const polya_type rails_type = {
    .abi = POLYA_ABI(polya_type), .name = "rails", .destroy = destroy};

static size_t locate(const double *grid, size_t count, double x)
{
    size_t low = 0, high = count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (grid[middle] < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static polya_status tidy_grid(ad_rails *rails)
{
    POLYA_TRY(polya_sort(rails->grid, rails->count));
    size_t kept = 0;
    for (size_t i = 0; i < rails->count; i++) {
        if (isfinite(rails->grid[i]) && (kept == 0 || rails->grid[i] > rails->grid[kept - 1]))
            rails->grid[kept++] = rails->grid[i];
    }
    rails->count = kept;
    return POLYA_OK;
}

static int steps_near_atoms(const ad_ground *ground)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < ground->count; i++) {
        low = fmin(low, *ground->sites[i].point);
        high = fmax(high, *ground->sites[i].point);
    }
    const double stretches =
        fmin(2 * (double)ground->count, 2 + (high - low) / (2 * ground->scale));
    return (int)fmin(fmax(STEP_BUDGET / stretches, FEWEST_STEPS), MOST_STEPS);
}

/* The added points lie on one lattice, so that neighbouring atoms share them. */
static void surround_sites(ad_rails *rails, const ad_ground *ground)
{
    const size_t coarse = rails->count;
    const int steps = steps_near_atoms(ground);
    const double step = 2 * ground->scale / steps;
    for (size_t i = 0; i < ground->count; i++) {
        for (int j = -steps - 1; j <= steps + 1; j++) {
            const double x = step * (round(*ground->sites[i].point / step) + j);
            const size_t above = locate(rails->grid, coarse, x);
            if (above > 0 && rails->grid[above] - rails->grid[above - 1] > 1.5 * step)
                rails->grid[rails->count++] = x;
        }
    }
}

static polya_status lay_grid(ad_rails *rails, const ad_ground *ground)
{
    const size_t most = 2 * (size_t)QUANTILES + (2 * MOST_STEPS + 4) * ground->count;
    POLYA_NEED(rails->grid = polya_alloc(most, sizeof *rails->grid));
    for (size_t side = 0; side < (ground->same_base ? 1 : 2); side++) {
        for (int i = 0; i < QUANTILES; i++) {
            const double p = polya_normal_cdf(LAST_SCORE * (2.0 * i / (QUANTILES - 1) - 1));
            rails->grid[rails->count++] = polya_law_quantile(ground->opinions[side]->base, p);
        }
    }
    for (size_t i = 0; i < ground->count; i++)
        rails->grid[rails->count++] = *ground->sites[i].point;
    POLYA_TRY(tidy_grid(rails));
    surround_sites(rails, ground);
    return tidy_grid(rails);
}

static double cdf_of(double x, void *law)
{
    return polya_law_cdf(law, x);
}

/* A hat's integral is the rise in the mean of the CDF from the cell before it to the one after. */
static void spread(const ad_rails *rails, const polya_law *base, double *shares)
{
    double before = 0;
    for (size_t i = 0; i < rails->count; i++) {
        const double *cell = &rails->grid[i];
        double after = 1;
        if (i + 1 < rails->count)
            after = polya_rule_apply(polya_gauss_legendre(3), cdf_of, (void *)base, cell[0],
                                     cell[1], nullptr) /
                    (cell[1] - cell[0]);
        shares[i] = after - before;
        before = after;
    }
}

static polya_status build(const ad_ground *ground, ad_rails **built)
{
    POLYA_OWNED ad_rails *rails = polya_object_new(&rails_type, sizeof *rails);
    POLYA_NEED(rails);
    POLYA_TRY(lay_grid(rails, ground));
    for (size_t side = 0; side < 2; side++) {
        POLYA_NEED(rails->shares[side] = polya_alloc(rails->count, sizeof(double)));
        spread(rails, ground->opinions[side]->base, rails->shares[side]);
    }
    POLYA_NEED(rails->site_nodes = polya_alloc(ground->count, sizeof *rails->site_nodes));
    for (size_t i = 0; i < ground->count; i++)
        rails->site_nodes[i] = locate(rails->grid, rails->count, *ground->sites[i].point);
    *built = POLYA_STEAL(rails);
    return POLYA_OK;
}

static polya_arc *join(polya_arc *arcs, size_t a, size_t b, double cost)
{
    arcs[0] = (polya_arc){(uint32_t)a, (uint32_t)b, cost};
    arcs[1] = (polya_arc){(uint32_t)b, (uint32_t)a, cost};
    return arcs + 2;
}

/* Any two places are also joined through their rail's hub, at the capped distance of 2. */
static size_t lay_arcs(const ad_rails *rails, double scale, double rung, polya_arc *arcs)
{
    const size_t hub = rails->count, other = hub + 1;
    polya_arc *next = join(arcs, hub, other + hub, rung);
    for (size_t i = 0; i < rails->count; i++) {
        next = join(next, i, other + i, rung);
        const double gap = i > 0 ? (rails->grid[i] - rails->grid[i - 1]) / scale : INFINITY;
        for (size_t rail = 0; rail <= other; rail += other) {
            next = join(next, rail + i, rail + hub, 1);
            if (gap < 2)
                next = join(next, rail + i - 1, rail + i, gap);
        }
    }
    return (size_t)(next - arcs);
}

/* A negative toll is a positive one for staying in kind, so the second opinion changes rails. */
static void load(const ad_rails *rails, const ad_ground *ground, const ad_journey *journey,
                 double *diffuse_rail, double *atom_rail)
{
    const double swapped = journey->toll < 0;
    for (size_t i = 0; i < rails->count; i++) {
        const double moved = swapped * journey->diffuse[1] * rails->shares[1][i];
        diffuse_rail[i] = ground->base_weights[0] * rails->shares[0][i] +
                          ground->base_weights[1] * rails->shares[1][i] + moved;
        atom_rail[i] = -moved;
    }
    for (size_t i = 0; i < ground->count; i++) {
        const double shape = ad_atom_shape(ground->opinions[1], ground->sites[i].keys[1]);
        const double moved = swapped * shape / journey->second_total;
        atom_rail[rails->site_nodes[i]] += ground->weights[i] + moved;
        diffuse_rail[rails->site_nodes[i]] -= moved;
    }
}

static polya_status least_cost(const ad_rails *rails, const ad_ground *ground,
                               const ad_journey *journey, double *cost)
{
    const size_t nodes = 2 * (rails->count + 1);
    POLYA_SCRATCH double *excess = polya_alloc_zeroed(nodes, sizeof *excess);
    POLYA_SCRATCH polya_arc *arcs = polya_alloc(5 * nodes, sizeof *arcs);
    POLYA_NEED(excess && arcs);
    load(rails, ground, journey, excess, excess + nodes / 2);
    double rounding = 0;
    for (size_t i = 0; i < nodes; i++)
        rounding += excess[i];
    excess[nodes - 1] -= rounding;
    const size_t arc_count = lay_arcs(rails, ground->scale, fabs(journey->toll), arcs);
    POLYA_TRY(polya_min_cost_flow(excess, nodes, arcs, arc_count, cost));
    *cost += fmin(journey->toll, 0);
    return POLYA_OK;
}

/* The grid errs alike with and without the toll, so their difference is far more accurate. */
static polya_status toll_by_flow(const ad_ground *ground, const ad_journey *journey,
                                 const ad_rails *rails, double *cost, double *error)
{
    ad_journey free_journey = *journey;
    free_journey.toll = 0;
    double untolled;
    POLYA_TRY(least_cost(rails, ground, &free_journey, &untolled));
    POLYA_TRY(least_cost(rails, ground, journey, cost));
    *cost -= untolled;
    /* A negative toll also moves the mass that the two share, which the comparison cannot see. */
    const double doubt = journey->toll < 0 ? 4 : 0.5;
    *error = 1e-4 * journey->untolled + doubt * fabs(untolled - journey->untolled);
    return POLYA_OK;
}

static double atom_variation(const ad_ground *ground)
{
    double sum = 0;
    for (size_t i = 0; i < ground->count; i++)
        sum += ground->sites[i].copies * fabs(ground->weights[i]);
    return sum;
}

/*
 * At least the gap between the diffuse shares changes kind. To trade one unit more of diffuse mass
 * for atoms each way earns twice a negative toll. It costs one move between labels while atoms are
 * left that had to move anyway, and two after that.
 */
static double toll_on_labels(const ad_ground *ground, const ad_journey *journey, double most)
{
    const double move = ad_label_distance(ground), gap = fabs(journey->diffuse_gap);
    const double room = (most - gap) / 2, cheap = fmin((atom_variation(ground) - gap) / 2, room);
    return journey->toll * gap + cheap * fmin(move + 2 * journey->toll, 0) +
           (room - cheap) * fmin(2 * move + 2 * journey->toll, 0);
}

polya_status ad_toll_cost(const ad_ground *ground, const ad_journey *journey, ad_rails **rails,
                          double *cost, double *error)
{
    const polya_law *base = ground->opinions[0]->base;
    const double both = journey->diffuse[0] + journey->diffuse[1], most = fmin(both, 2 - both);
    *error = 0;
    if (!base) {
        *cost = toll_on_labels(ground, journey, most);
        return POLYA_OK;
    }
    /* An untolled optimum leaves shared mass in place, so only the rest can change kind. */
    const double toll = journey->toll, least = fabs(journey->diffuse_gap);
    const double moved = fmin(most, (atom_variation(ground) + least) / (ground->same_base ? 2 : 1));
    const double upper = toll * (toll < 0 ? least : moved),
                 lower = toll * (toll < 0 ? most : least);
    *cost = upper;
    if (upper - lower <= 1e-6 * journey->untolled || journey->untolled == 0 ||
        base->dimension > 1 || ground->count > MAX_SITES)
        return POLYA_OK;
    if (!*rails)
        POLYA_TRY(build(ground, rails));
    if ((*rails)->count > MAX_NODES)
        return POLYA_OK;
    POLYA_TRY(toll_by_flow(ground, journey, *rails, cost, error));
    *cost = fmin(fmax(*cost, lower), upper);
    *error = fmin(*error, upper - lower);
    return POLYA_OK;
}
