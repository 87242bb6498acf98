/* Expectations of costly functions, by Gauss rules whose weight is a tabulated density. */
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/density/tabulated.h"
#include "polya/calculus.h"
#include "polya/sort.h"
#include "polya/work.h"

/*
 * The first and last rules are Lobatto's, with a node at each end of the piece. So every comparison
 * of two rules notices a kink that lies beyond all the Gauss nodes.
 */
enum { FIRST_ORDER = 5, GAUSS_ORDER = 6, LAST_ORDER = 12, MAX_REFINEMENTS = 400 };

/* A node of the fine rule that stands for the density, with two of its orthonormal polynomials. */
typedef struct fine_node {
    double x, variable, weight;
    double current, previous;
} fine_node;

/* A range of x, with the three-term recurrence of the polynomials that are orthogonal on it. */
typedef struct piece {
    double low, high, chance;
    size_t most; /* the highest order that its spread supports */
    double centre, diagonal[LAST_ORDER], beside[LAST_ORDER];
    size_t order;
    double values[POLYA_MAX_INTEGRANDS], error;
} piece;

typedef struct integration {
    const polya_tabulated *table;
    const polya_expectation *job;
    fine_node *fine;
    piece *pieces;
    size_t count, capacity;
} integration;

static double variable_at(const polya_expectation *job, double x)
{
    return job->variable ? job->variable(x, job->variable_context) : x;
}

static size_t discretise(const integration *work, double from, double to)
{
    size_t count = 0;
    for (size_t p = 0; p < work->table->count; p++) {
        const density_panel *panel = &work->table->panels[p];
        const double low = fmax(from, panel->low), high = fmin(to, panel->high);
        const bool whole = low == panel->low && high == panel->high;
        for (size_t i = 0; low < high && i < CHEBYSHEV_POINTS; i++) {
            const double x = chebyshev_point(i, low, high);
            const double density = whole ? panel->values[i] : fmax(0, panel_density(panel, x));
            const double weight = density * chebyshev_weight(i, low, high) / work->table->total;
            work->fine[count++] = (fine_node){x, variable_at(work->job, x), weight, 1, 0};
        }
    }
    return count;
}

/* Stieltjes's procedure. It stops early where the variable hardly varies. */
static void find_recurrence(piece *part, fine_node *fine, size_t count)
{
    const double resolution = 1e-13 * fabs(part->centre);
    double beside = 0;
    do {
        double diagonal = 0, norm = 0;
        for (const fine_node *at = fine; at < fine + count; at++)
            diagonal += at->weight * at->current * at->current * (at->variable - part->centre);
        diagonal /= part->chance;
        for (fine_node *at = fine; at < fine + count; at++) {
            const double next =
                (at->variable - part->centre - diagonal) * at->current - beside * at->previous;
            at->previous = at->current;
            at->current = next;
            norm += at->weight * next * next;
        }
        beside = sqrt(norm / part->chance);
        for (fine_node *at = fine; at < fine + count; at++)
            at->current /= beside;
        part->diagonal[part->most] = diagonal;
        part->beside[part->most++] = beside;
    } while (part->most < LAST_ORDER && beside > resolution + 1e-9 * part->beside[0]);
}

typedef struct level {
    const polya_expectation *job;
    double variable;
} level;

static double above_level(double x, void *context)
{
    const level *wanted = context;
    return variable_at(wanted->job, x) - wanted->variable;
}

static polya_status position_of(const polya_expectation *job, const piece *part, double variable,
                                double *x)
{
    level wanted = {job, variable};
    if (!job->variable)
        *x = fmin(part->high, fmax(part->low, variable));
    else if (above_level(part->low, &wanted) >= 0)
        *x = part->low;
    else if (above_level(part->high, &wanted) <= 0)
        *x = part->high;
    else
        return polya_find_root(above_level, &wanted, part->low, part->high, x);
    return POLYA_OK;
}

/* The ratio of the monic orthogonal polynomials of degrees `degree` - 1 and `degree`. */
static double polynomial_ratio(const piece *part, size_t degree, double z)
{
    double ratio = 1 / (z - part->diagonal[0]);
    for (size_t i = 1; i < degree; i++)
        ratio = 1 / (z - part->diagonal[i] - part->beside[i - 1] * part->beside[i - 1] * ratio);
    return ratio;
}

/* Changes the recurrence's last step so that the ends are nodes (Golub, 1973). */
static void pin_ends(const polya_expectation *job, const piece *part, size_t order,
                     double *diagonal, double *beside)
{
    const double low = variable_at(job, part->low) - part->centre;
    const double high = variable_at(job, part->high) - part->centre;
    const double at_low = polynomial_ratio(part, order - 1, low);
    const double at_high = polynomial_ratio(part, order - 1, high);
    if (!(at_low < 0 && at_high > 0 && isfinite(at_high - at_low)))
        return; /* rounding has put a Gauss node at an end already */
    const double square = (high - low) / (at_high - at_low);
    diagonal[order - 1] = low - square * at_low;
    beside[order - 2] = sqrt(square);
}

/* The nodes and weights come from the recurrence's eigenvectors (Golub and Welsch, 1969). */
static polya_status apply_rule(const polya_expectation *job, const piece *part, size_t order,
                               double *sums)
{
    double nodes[LAST_ORDER], beside[LAST_ORDER], vectors[LAST_ORDER][LAST_ORDER];
    double scratch[2 * LAST_ORDER];
    memcpy(nodes, part->diagonal, sizeof nodes);
    memcpy(beside, part->beside, sizeof beside);
    if (order == FIRST_ORDER || order == LAST_ORDER)
        pin_ends(job, part, order, nodes, beside);
    if (LAPACKE_dstev_work(LAPACK_COL_MAJOR, 'V', (lapack_int)order, nodes, beside, vectors[0],
                           LAST_ORDER, scratch) != 0)
        return POLYA_FAIL(POLYA_NUMERICAL, "found no Gauss rule for a latent density");
    for (size_t i = 0; i < order; i++) {
        double x, values[POLYA_MAX_INTEGRANDS] = {0};
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(position_of(job, part, part->centre + nodes[i], &x));
        POLYA_TRY(job->integrand(x, job->context, values));
        for (size_t j = 0; j < job->count; j++)
            sums[j] += part->chance * vectors[i][0] * vectors[i][0] * values[j];
    }
    return POLYA_OK;
}

/* Moves to the next rule; the change in the values is the new estimate of the error. */
static polya_status raise_order(const polya_expectation *job, piece *part)
{
    const size_t before = part->order;
    const double earlier_error = part->error;
    part->order = before == 0 ? FIRST_ORDER : before == FIRST_ORDER ? GAUSS_ORDER : LAST_ORDER;
    part->error = 0;
    if (before >= part->most)
        return POLYA_OK;
    double sums[POLYA_MAX_INTEGRANDS] = {0};
    POLYA_TRY(apply_rule(job, part, part->order < part->most ? part->order : part->most, sums));
    for (size_t j = 0; j < job->count; j++)
        part->error = fmax(part->error, fabs(sums[j] - part->values[j]));
    /* The last rule gives its ends so little weight that it alone would underrate a kink there. */
    if (part->order == LAST_ORDER)
        part->error = fmax(part->error, sqrt(part->error * earlier_error));
    memcpy(part->values, sums, sizeof sums);
    return POLYA_OK;
}

static polya_status add_piece(integration *work, double low, double high)
{
    piece part = {.low = low, .high = high};
    const size_t count = discretise(work, low, high);
    for (const fine_node *at = work->fine; at < work->fine + count; at++) {
        part.chance += at->weight;
        part.centre += at->weight * at->variable;
    }
    if (!(part.chance > 1e-20))
        return POLYA_OK;
    part.centre /= part.chance;
    find_recurrence(&part, work->fine, count);
    POLYA_TRY(raise_order(work->job, &part));
    POLYA_TRY(raise_order(work->job, &part));
    POLYA_TRY(polya_reserve(&work->pieces, &work->capacity, work->count + 1, sizeof part));
    work->pieces[work->count++] = part;
    return POLYA_OK;
}

static polya_status refine(integration *work, size_t worst)
{
    if (work->pieces[worst].order < LAST_ORDER)
        return raise_order(work->job, &work->pieces[worst]);
    const piece old = work->pieces[worst];
    const size_t first = --work->count;
    work->pieces[worst] = work->pieces[first];
    double middle;
    POLYA_TRY(position_of(work->job, &old, old.centre, &middle));
    POLYA_TRY(add_piece(work, old.low, middle));
    POLYA_TRY(add_piece(work, middle, old.high));
    if (work->count < first + 2)
        return POLYA_OK;
    /* Halving divides a kink's error by about 4, so a far greater fall may be two rules' luck. */
    piece *rougher =
        work->pieces + first + (work->pieces[first + 1].error > work->pieces[first].error);
    rougher->error = fmax(rougher->error, old.error / 16);
    return POLYA_OK;
}

static polya_status split_at_kinks(integration *work)
{
    const size_t count = work->job->kink_count;
    POLYA_SCRATCH double *kinks = polya_alloc(count, sizeof *kinks);
    POLYA_NEED(kinks);
    if (count > 0)
        POLYA_TRY(polya_sort_into(work->job->kinks, NULL, count, kinks, NULL));
    double low = polya_tabulated_quantile(work->table, 0);
    const double high = polya_tabulated_quantile(work->table, 1);
    for (size_t i = 0; i < count; i++) {
        if (low < kinks[i] && kinks[i] < high) {
            POLYA_TRY(add_piece(work, low, kinks[i]));
            low = kinks[i];
        }
    }
    return add_piece(work, low, high);
}

/* Returns the piece to refine, or the number of pieces if the tolerance is met. */
static size_t add_up(const integration *work, double *values, double *error)
{
    size_t worst = 0;
    double largest = 0;
    *error = 0;
    memset(values, 0, work->job->count * sizeof *values);
    for (size_t i = 0; i < work->count; i++) {
        const piece *part = &work->pieces[i];
        for (size_t j = 0; j < work->job->count; j++)
            values[j] += part->values[j];
        *error += part->error;
        if (part->error > work->pieces[worst].error)
            worst = i;
    }
    for (size_t j = 0; j < work->job->count; j++)
        largest = fmax(largest, fabs(values[j]));
    const bool met = *error <= work->job->tolerance * largest;
    *error += 1e-12 * largest; /* that of the table */
    return met ? work->count : worst;
}

static void integration_free(integration *work)
{
    polya_free(work->fine);
    polya_free(work->pieces);
}

polya_status polya_tabulated_expect(const polya_tabulated *table, const polya_expectation *job,
                                    double *values, double *error)
{
    __attribute__((cleanup(integration_free))) integration work = {table, job};
    work.fine = polya_alloc(table->count * CHEBYSHEV_POINTS, sizeof *work.fine);
    POLYA_NEED(work.fine);
    POLYA_TRY(split_at_kinks(&work));
    size_t worst = add_up(&work, values, error);
    for (int step = 0; worst < work.count && step < MAX_REFINEMENTS; step++) {
        POLYA_TRY(refine(&work, worst));
        worst = add_up(&work, values, error);
    }
    return POLYA_OK;
}
