/* Cuts the base of a density that depends on the place into cells, each with its mean density. */
#include "crm.h"
#include "polya/special.h"

/* Cells are ranges of normal scores; the two outermost also take what lies beyond. */
constexpr double LAST_SCORE = 6.0;

enum { FIRST_CELLS = 48, CELLS = 256, PROBES = 14, NODES = 2 };

/* A cell's left edge, with s^2 times the density there at a few sizes. */
typedef struct edge {
    double score, p;
    double probes[PROBES];
} edge;

typedef struct cutting {
    const polya_callback *density;
    const polya_law *base;
    size_t count;
    edge edges[CELLS + 1];
} cutting;

static polya_value place_at(const polya_law *base, double score)
{
    return polya_number(polya_law_quantile(base, polya_normal_cdf(score)));
}

static polya_status insert_edge(cutting *cuts, size_t index, double score)
{
    for (size_t i = cuts->count++; i > index; i--)
        cuts->edges[i] = cuts->edges[i - 1];
    edge *at = &cuts->edges[index];
    *at = (edge){score, fabs(score) < LAST_SCORE ? polya_normal_cdf(score) : score > 0};
    const polya_value place = place_at(cuts->base, score);
    for (int j = 0; j < PROBES; j++) {
        const double s = exp(5.377 - j * (1 + j / 20.0));
        POLYA_TRY(crm_call_density(cuts->density, s, place, &at->probes[j]));
        at->probes[j] *= s * s;
    }
    return POLYA_OK;
}

/* Roughly the mean mass that a cell misplaces by taking its density as constant. */
static double unevenness(const edge *left)
{
    double change = 0;
    for (int j = 0; j < PROBES; j++)
        change += fabs(left[1].probes[j] - left->probes[j]);
    return left[1].score - left->score > 1e-6 ? change * (left[1].p - left->p) : 0;
}

/* `count` if every cell is even. */
static size_t most_uneven(const cutting *cuts)
{
    size_t worst = cuts->count;
    double largest = 0;
    for (size_t i = 0; i + 1 < cuts->count; i++) {
        const double change = unevenness(&cuts->edges[i]);
        if (change > largest) {
            largest = change;
            worst = i;
        }
    }
    return worst;
}

static polya_status refine(cutting *cuts)
{
    while (cuts->count <= CELLS) {
        const size_t worst = most_uneven(cuts);
        if (worst == cuts->count)
            break;
        const edge *left = &cuts->edges[worst];
        POLYA_TRY(insert_edge(cuts, worst + 1, (left->score + left[1].score) / 2));
    }
    return POLYA_OK;
}

typedef struct cell {
    const polya_callback *density;
    polya_value places[NODES];
    double weights[NODES];
} cell;

static polya_status cell_density(void *context, double s, double *value)
{
    const cell *within = context;
    *value = 0;
    for (size_t i = 0; i < NODES; i++) {
        double term;
        POLYA_TRY(crm_call_density(within->density, s, within->places[i], &term));
        *value += within->weights[i] * term;
    }
    return POLYA_OK;
}

static cell make_cell(const cutting *cuts, const edge *left)
{
    const polya_rule *rule = polya_gauss_legendre(NODES);
    cell made = {cuts->density};
    double total = 0;
    for (size_t i = 0; i < NODES; i++) {
        const double score = left->score + (left[1].score - left->score) * (1 + rule->nodes[i]) / 2;
        made.places[i] = place_at(cuts->base, score);
        made.weights[i] = rule->weights[i] * exp(-score * score / 2);
        total += made.weights[i];
    }
    for (size_t i = 0; i < NODES; i++)
        made.weights[i] /= total;
    return made;
}

static polya_status add_cell(polya_intensity *intensity, const cutting *cuts, const edge *left)
{
    if (!(left[1].p > left->p))
        return POLYA_OK;
    cell within = make_cell(cuts, left);
    polya_levy_part part = {.base = cuts->base, .from = left->p, .to = left[1].p};
    const polya_status status = polya_jumps_tabulate(cell_density, &within, &part.jumps);
    if (status == POLYA_UNDEFINED) /* there are no jumps here */
        return POLYA_OK;
    if (status == POLYA_INVALID)
        return POLYA_FAIL(status, "near x = %g, %s", within.places[0].number, polya_message());
    POLYA_TRY(status);
    POLYA_OWNED const polya_jump_table *table = part.jumps.table;
    part.jumps.log_weight += log(part.to - part.from);
    return polya_intensity_add_part(intensity, part);
}

polya_status crm_add_cells(polya_intensity *intensity, const polya_callback *density,
                           const polya_law *base, bool *added)
{
    POLYA_SCRATCH cutting *cuts = polya_alloc_zeroed(1, sizeof *cuts);
    POLYA_NEED(cuts);
    cuts->density = density;
    cuts->base = base;
    for (size_t i = 0; i <= FIRST_CELLS; i++)
        POLYA_TRY(insert_edge(cuts, i, LAST_SCORE * (2 * (double)i / FIRST_CELLS - 1)));
    *added = most_uneven(cuts) < cuts->count;
    if (!*added)
        return POLYA_OK;
    POLYA_TRY(refine(cuts));
    for (size_t i = 0; i + 1 < cuts->count; i++)
        POLYA_TRY(add_cell(intensity, cuts, &cuts->edges[i]));
    if (intensity->part_count == 0)
        return POLYA_FAIL(POLYA_INVALID, "the density is 0 at every size and place that was tried");
    return POLYA_OK;
}
