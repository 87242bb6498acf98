/*
 * Definition 4 when the jumps depend on the place: the line is cut into cells, each cell's jumps
 * become the integrals of their tail between fixed sizes, and the cells are coupled optimally.
 */
#include "core/ad/routes.h"
#include "core/ad/w_star.h"
#include "core/levy/intensity.h"
#include "polya/sort.h"
#include "polya/special.h"
#include "polya/work.h"

constexpr double LAST_SCORE = 5.0;

enum { CELLS = 400, SIZES = 512, MAX_BASES = 33 };

typedef struct grid {
    size_t count;
    double *points;
} grid;

/* An intensity in its canonical form: each cell's share of the mean, and its jumps. */
typedef struct canonical {
    double mean;
    size_t count; /* of cells that have mass */
    double *places, *shares;
    double *profiles; /* a row of SIZES + 1 for each, which sums to the mean */
} canonical;

static void free_canonical(canonical *form)
{
    polya_free(form->places);
    polya_free(form->shares);
    polya_free(form->profiles);
}

static void free_grid(grid *points)
{
    polya_free(points->points);
}

#define OWNED_CANONICAL [[gnu::cleanup(free_canonical)]] canonical
#define OWNED_GRID [[gnu::cleanup(free_grid)]] grid

static double part_mean(const polya_levy_part *part)
{
    return exp(polya_jumps_log_cumulant(&part->jumps, 1, 0));
}

/* Each atom of a base gets a cell of its own. */
static void add_edge(grid *edges, const polya_law *base, double p)
{
    const double x = polya_law_quantile(base, p);
    edges->points[edges->count++] = x;
    if (polya_law_has_atoms(base))
        edges->points[edges->count++] = x - 1e-12 * fmax(fabs(x), 1);
}

static bool is_listed(const polya_law *base, const polya_law *const *bases, size_t count)
{
    while (count > 0 && !levy_same_base(base, bases[count - 1]))
        count--;
    return count > 0;
}

static size_t list_bases(const polya_intensity *const *both, const polya_law **bases)
{
    size_t count = 1;
    bases[0] = both[0]->parts[0].base;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < both[side]->part_count && count < MAX_BASES; i++) {
            if (!is_listed(both[side]->parts[i].base, bases, count))
                bases[count++] = both[side]->parts[i].base;
        }
    }
    return count;
}

static polya_status lay_edges(const polya_intensity *const *both, size_t cells, grid *edges)
{
    const polya_law *bases[MAX_BASES];
    const size_t count = list_bases(both, bases), each = cells / count;
    if (count == MAX_BASES)
        return POLYA_FAIL(POLYA_LIMIT, "the two CRMs may have at most %d different bases",
                          MAX_BASES - 1);
    POLYA_NEED(edges->points = polya_alloc(2 * count * (each + 1), sizeof(double)));
    for (size_t b = 0; b < count; b++) {
        for (size_t i = 0; i <= each; i++) {
            /* A normal law twice as wide, so that cells are narrow where there is mass. */
            const double reach = polya_normal_cdf(LAST_SCORE / 2) - 0.5;
            const double p = 0.5 + reach * (2 * (double)i / (double)each - 1);
            add_edge(edges, bases[b], polya_normal_cdf(2 * polya_normal_quantile(p)));
        }
    }
    return polya_sort(edges->points, edges->count);
}

static polya_status pool_tails(const polya_intensity *const *both, ad_tail **pooled, double *mean)
{
    POLYA_SCRATCH polya_jumps *terms =
        polya_alloc(both[0]->part_count + both[1]->part_count, sizeof *terms);
    POLYA_NEED(terms);
    size_t count = 0;
    *mean = 0;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < both[side]->part_count; i++) {
            terms[count++] = both[side]->parts[i].jumps;
            *mean += part_mean(&both[side]->parts[i]);
        }
    }
    return ad_tail_new(terms, count, pooled);
}

/* Sizes that cut the pooled tail's integral into nearly equal shares, finer at both ends. */
static polya_status lay_sizes(const polya_intensity *const *both, double *sizes)
{
    enum { PROBES = 700 };
    POLYA_OWNED ad_tail *pooled = nullptr;
    double mean, before = 0, log_before = -PROBES;
    POLYA_TRY(pool_tails(both, &pooled, &mean));
    size_t count = 0;
    for (double log_s = -PROBES + 1; count < SIZES;) {
        double rest;
        (void)ad_tail_at(pooled, exp(log_s), &rest);
        const double share = log_s < PROBES ? 1 - rest / mean : 1;
        const double done = SIZES * acos(fmin(fmax(1 - 2 * share, -1), 1)) / M_PI;
        for (; count < SIZES && (double)count + 0.5 < done; count++)
            sizes[count] = exp(log_before + (log_s - log_before) * ((double)count + 0.5 - before) /
                                                (done - before));
        const double step = log_s - log_before;
        log_before = log_s;
        log_s += done - before > 8 ? fmax(step / 2, 0.05) : fmin(2 * step, 1);
        before = done;
    }
    return POLYA_OK;
}

static polya_status find_profile(const polya_levy_part *part, const double *sizes, double *profile)
{
    POLYA_OWNED ad_tail *tail = nullptr;
    POLYA_TRY(ad_tail_new(&part->jumps, 1, &tail));
    double before = part_mean(part);
    for (size_t j = 0; j <= SIZES; j++) {
        double after = 0;
        if (j < SIZES)
            (void)ad_tail_at(tail, sizes[j], &after);
        profile[j] = before - after;
        before = after;
    }
    return polya_poll(0, 0);
}

static polya_status find_profiles(const polya_intensity *intensity, const double *sizes,
                                  double **profiles)
{
    POLYA_NEED(*profiles = polya_alloc(intensity->part_count, (SIZES + 1) * sizeof(double)));
    for (size_t i = 0; i < intensity->part_count; i++)
        POLYA_TRY(find_profile(&intensity->parts[i], sizes, *profiles + i * (SIZES + 1)));
    return POLYA_OK;
}

/* Sums the parts' profiles over a cell, and returns its mean mass. */
static double fill_cell(const polya_intensity *intensity, const double *profiles, double left,
                        double right, double *row)
{
    const polya_law *base = nullptr;
    double from = 0, to = 0, mass = 0;
    for (size_t i = 0; i < intensity->part_count; i++) {
        const polya_levy_part *part = &intensity->parts[i];
        if (part->base != base) {
            base = part->base;
            from = polya_law_cdf(base, left);
            to = polya_law_cdf(base, right);
        }
        const double share =
            (fmin(to, part->to) - fmax(from, part->from)) / (part->to - part->from);
        for (size_t j = 0; j <= SIZES && share > 0; j++) {
            row[j] += share * profiles[i * (SIZES + 1) + j];
            mass += share * profiles[i * (SIZES + 1) + j];
        }
    }
    return mass;
}

static polya_status decompose(const polya_intensity *intensity, const double *profiles,
                              const grid *edges, canonical *form)
{
    const size_t cells = edges->count - 1;
    POLYA_NEED(form->places = polya_alloc(cells, sizeof(double)));
    POLYA_NEED(form->shares = polya_alloc(cells, sizeof(double)));
    POLYA_NEED(form->profiles = polya_alloc_zeroed(cells, (SIZES + 1) * sizeof(double)));
    for (size_t c = 0; c < cells; c++) {
        const double *edge = &edges->points[c];
        const double mass = fill_cell(intensity, profiles, c > 0 ? edge[0] : -INFINITY,
                                      c + 1 < cells ? edge[1] : INFINITY,
                                      form->profiles + form->count * (SIZES + 1));
        if (mass > 0) {
            form->places[form->count] = (edge[0] + edge[1]) / 2;
            form->shares[form->count++] = mass;
            form->mean += mass;
        }
    }
    for (size_t c = 0; c < form->count; c++) {
        form->shares[c] /= form->mean;
        for (size_t j = 0; j <= SIZES; j++)
            form->profiles[c * (SIZES + 1) + j] /= form->shares[c];
    }
    return POLYA_OK;
}

POLYA_VECTORIZED static double profile_distance(const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j <= SIZES; j++)
        sum += fabs(a[j] - b[j]);
    return sum;
}

/* BL between the cells' shares, each side's times a mass. */
static polya_status between_places(const canonical *forms, const double *masses, double scale,
                                   double *distance)
{
    const size_t count = forms[0].count + forms[1].count;
    POLYA_SCRATCH double *places = polya_alloc(2 * count, sizeof *places);
    POLYA_NEED(places);
    double *weights = places + count, error;
    for (size_t side = 0, i = 0; side < 2; side++) {
        for (size_t c = 0; c < forms[side].count; c++, i++) {
            places[i] = forms[side].places[c];
            weights[i] = (side ? -1 : 1) * masses[side] * forms[side].shares[c];
        }
    }
    POLYA_OWNED polya_support *support = nullptr;
    POLYA_TRY(polya_support_new((polya_points){count, 1, places}, nullptr, 0, scale, &support));
    return polya_support_bl(support, weights, nullptr, distance, &error);
}

static polya_status couple(const canonical *forms, double scale, polya_distance *distance)
{
    const canonical *a = &forms[0], *b = &forms[1];
    const double mean = (a->mean + b->mean) / 2;
    POLYA_SCRATCH double *cost = polya_alloc(a->count * b->count, sizeof *cost);
    POLYA_NEED(cost);
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++)
            cost[i * b->count + j] =
                mean * fmin(fabs(a->places[i] - b->places[j]) / scale, 2) +
                profile_distance(a->profiles + i * (SIZES + 1), b->profiles + j * (SIZES + 1));
        POLYA_TRY(polya_poll(0, 0));
    }
    POLYA_TRY(polya_transport(a->shares, a->count, b->shares, b->count, cost, &distance->value));
    POLYA_TRY(between_places(forms, (const double[]){mean, mean}, scale, &distance->atoms));
    distance->jumps = fmax(distance->value - distance->atoms, 0);
    return between_places(forms, (const double[]){a->mean, b->mean}, scale, &distance->lower);
}

static polya_status on_cells(const polya_intensity *const *both, double *const *profiles,
                             size_t cells, double scale, polya_distance *distance)
{
    OWNED_GRID edges = {};
    OWNED_CANONICAL first = {};
    OWNED_CANONICAL second = {};
    POLYA_TRY(lay_edges(both, cells, &edges));
    POLYA_TRY(decompose(both[0], profiles[0], &edges, &first));
    POLYA_TRY(decompose(both[1], profiles[1], &edges, &second));
    return couple((const canonical[]){first, second}, scale, distance);
}

polya_status ad_between_inhomogeneous(const polya_intensity *first, const polya_intensity *second,
                                      double scale, polya_distance *distance)
{
    if (first->parts[0].base->dimension > 1)
        return POLYA_FAIL(POLYA_LIMIT, "jumps that depend on the place are compared only on the "
                                       "line, but these bases have several dimensions");
    const polya_intensity *const both[] = {first, second};
    double sizes[SIZES];
    POLYA_SCRATCH double *a = nullptr;
    POLYA_SCRATCH double *b = nullptr;
    POLYA_TRY(lay_sizes(both, sizes));
    POLYA_TRY(find_profiles(first, sizes, &a));
    POLYA_TRY(find_profiles(second, sizes, &b));
    polya_distance coarse;
    POLYA_TRY(on_cells(both, (double *const[]){a, b}, CELLS / 3, scale, &coarse));
    POLYA_TRY(on_cells(both, (double *const[]){a, b}, CELLS, scale, distance));
    distance->error = fabs(distance->value - coarse.value) + 3e-4 * distance->value;
    distance->kind = POLYA_EXACT;
    return POLYA_OK;
}
