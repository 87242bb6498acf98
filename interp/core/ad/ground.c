/* Matches the fixed atoms of two opinions, and measures signed weights on them and the bases. */
#include "core/ad/ground.h"

#include <stdlib.h>
#include <string.h>

#include "core/levy/intensity.h"
#include "polya/work.h"

static polya_status reserve_sites(ad_ground *ground, size_t count)
{
    POLYA_NEED(ground->sites = polya_alloc(count, sizeof *ground->sites));
    return POLYA_OK;
}

static void add_site(ad_ground *ground, double first, double second, double copies,
                     const double *point)
{
    ground->sites[ground->count++] = (ad_site){{first, second}, copies, point};
}

static polya_status match_shared_labels(ad_ground *ground, const polya_spectrum *blocks)
{
    POLYA_TRY(reserve_sites(ground, blocks->size));
    for (size_t j = 0; j < blocks->size; j++)
        add_site(ground, blocks->times[j], blocks->times[j], blocks->labels[j], nullptr);
    return POLYA_OK;
}

static polya_status match_labels(ad_ground *ground, const polya_tally *a, const polya_tally *b)
{
    POLYA_SCRATCH polya_joint_class *classes = nullptr;
    size_t count;
    POLYA_TRY(polya_tally_joint(a, b, &classes, &count));
    POLYA_TRY(reserve_sites(ground, count));
    for (size_t j = 0; j < count; j++)
        add_site(ground, classes[j].first, classes[j].second, classes[j].labels, nullptr);
    return POLYA_OK;
}

static polya_status match_points(ad_ground *ground, const polya_tally *a, const polya_tally *b,
                                 bool same)
{
    POLYA_TRY(reserve_sites(ground, a->values.count + (same ? 0 : b->values.count)));
    for (size_t i = 0; i < a->values.count; i++)
        add_site(ground, a->counts[i],
                 same ? a->counts[i] : polya_tally_count(b, a->values.keys[i]), 1,
                 polya_tally_point(a, i));
    for (size_t i = 0; i < b->values.count && !same; i++) {
        if (polya_tally_count(a, b->values.keys[i]) == 0)
            add_site(ground, 0, b->counts[i], 1, polya_tally_point(b, i));
    }
    return POLYA_OK;
}

static polya_status match_names(ad_ground *ground, const polya_intensity *a,
                                const polya_intensity *b)
{
    POLYA_OWNED_DICTIONARY names = {};
    POLYA_TRY(reserve_sites(ground, a->fixed_count + b->fixed_count));
    for (size_t side = 0; side < 2; side++) {
        const polya_intensity *intensity = side ? b : a;
        for (size_t i = 0; i < intensity->fixed_count; i++) {
            uint32_t index;
            POLYA_TRY(polya_dictionary_add(&names, intensity->fixed[i].name, &index));
            if (index == ground->count)
                add_site(ground, 0, 0, 1, nullptr);
            ground->sites[index].keys[side] = (double)(i + 1);
        }
    }
    return POLYA_OK;
}

static polya_status match_atoms(ad_ground *ground, const ad_opinion *a, const ad_opinion *b)
{
    if (!a->seen)
        return match_names(ground, a->intensity, b->intensity);
    const bool same = polya_partition_same_data(a->model, b->model);
    if (a->base)
        return match_points(ground, a->seen, b->seen, same);
    return same ? match_shared_labels(ground, &a->seen->spectrum)
                : match_labels(ground, a->seen, b->seen);
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_keys(const ad_opinion *opinion, double a, double b)
{
    if (opinion->seen || a == 0 || b == 0)
        return compare_numbers(a, b);
    const polya_jumps *p = &opinion->intensity->fixed[(size_t)a - 1].jumps;
    const polya_jumps *q = &opinion->intensity->fixed[(size_t)b - 1].jumps;
    const double fields[][2] = {{p->shape, q->shape},     {p->end_shape, q->end_shape},
                                {p->rate, q->rate},       {p->hits, q->hits},
                                {p->scale, q->scale},     {p->hit_rate, q->hit_rate},
                                {p->support, q->support}, {p->table != q->table ? a : b, b}};
    int order = 0;
    for (size_t i = 0; i < POLYA_COUNT(fields) && order == 0; i++)
        order = compare_numbers(fields[i][0], fields[i][1]);
    return order;
}

static int compare_sites(const void *a, const void *b, void *context)
{
    const ad_ground *ground = context;
    const ad_site *first = a, *second = b;
    const int order = compare_keys(ground->opinions[0], first->keys[0], second->keys[0]);
    return order ? order : compare_keys(ground->opinions[1], first->keys[1], second->keys[1]);
}

/* Labels with like jumps become one site; points stay apart, but next to each other. */
static void group_sites(ad_ground *ground)
{
    qsort_r(ground->sites, ground->count, sizeof *ground->sites, compare_sites, ground);
    if (ground->opinions[0]->base)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < ground->count; i++) {
        if (kept > 0 && compare_sites(&ground->sites[kept - 1], &ground->sites[i], ground) == 0)
            ground->sites[kept - 1].copies += ground->sites[i].copies;
        else
            ground->sites[kept++] = ground->sites[i];
    }
    ground->count = kept;
}

static size_t base_atom_count(const ad_ground *ground, size_t side)
{
    return ground->base_atoms[side] ? ground->base_atoms[side]->count : 0;
}

size_t ad_ground_atom_count(const ad_ground *ground)
{
    return ground->count + base_atom_count(ground, 0) + base_atom_count(ground, 1);
}

/* The support's atoms are the sites, and then the atoms of each base. */
static polya_status make_support(ad_ground *ground, polya_law *const *diffuse, size_t diffuse_count)
{
    const size_t dimension = ground->opinions[0]->base->dimension, row = dimension * sizeof(double);
    POLYA_SCRATCH double *points = polya_alloc(ad_ground_atom_count(ground), row);
    POLYA_NEED(points);
    double *next = points;
    for (size_t i = 0; i < ground->count; i++)
        next = mempcpy(next, ground->sites[i].point, row);
    for (size_t side = 0; side < 2; side++) {
        if (ground->base_atoms[side])
            next =
                mempcpy(next, ground->base_atoms[side]->atoms, base_atom_count(ground, side) * row);
    }
    return polya_support_new((polya_points){ad_ground_atom_count(ground), dimension, points},
                             diffuse, diffuse_count, ground->scale, &ground->support);
}

static polya_status split_base(ad_ground *ground, size_t side, polya_law **diffuse)
{
    POLYA_TRY(polya_law_split(ground->opinions[side]->base, &ground->base_atoms[side], diffuse));
    const polya_measure *atoms = ground->base_atoms[side];
    ground->diffuse_shares[side] = !*diffuse ? NAN : atoms ? 1 - polya_measure_mass(atoms) : 1;
    return POLYA_OK;
}

static polya_status prepare_bases(ad_ground *ground)
{
    POLYA_OWNED polya_law *first = nullptr;
    POLYA_OWNED polya_law *second = nullptr;
    ground->diffuse_shares[1] = NAN;
    POLYA_TRY(split_base(ground, 0, &first));
    if (!ground->same_base)
        POLYA_TRY(split_base(ground, 1, &second));
    polya_law *const diffuse[] = {first ? first : second, second};
    return make_support(ground, diffuse, (size_t)(first != nullptr) + (size_t)(second != nullptr));
}

polya_status ad_ground_init(ad_ground *ground, const ad_opinion *first, const ad_opinion *second,
                            double scale)
{
    *ground = (ad_ground){{first, second}, scale, levy_same_base(first->base, second->base)};
    POLYA_TRY(match_atoms(ground, first, second));
    if (!first->gamma || !second->gamma)
        group_sites(ground);
    if (first->base && (ground->count > 0 || !ground->same_base))
        POLYA_TRY(prepare_bases(ground));
    POLYA_NEED(ground->weights =
                   polya_alloc_zeroed(ad_ground_atom_count(ground), sizeof *ground->weights));
    return POLYA_OK;
}

void ad_ground_free(ad_ground *ground)
{
    polya_free(ground->sites);
    polya_free(ground->weights);
    polya_release(ground->support);
    polya_release(ground->base_atoms[0]);
    polya_release(ground->base_atoms[1]);
}

void ad_ground_weigh_bases(ad_ground *ground, double first, double second, double net)
{
    ground->base_weights[0] = ground->same_base ? net : first;
    ground->base_weights[1] = ground->same_base ? 0 : -second;
}

/* What the two signs have in common must move between labels; the rest appears or vanishes. */
POLYA_VECTORIZED static double norm_on_labels(const ad_ground *ground)
{
    double net = ground->base_weights[0], variation = fabs(net);
#pragma omp simd reduction(+ : net, variation)
    for (size_t i = 0; i < ground->count; i++) {
        const double weight = ground->sites[i].copies * ground->weights[i];
        net += weight;
        variation += fabs(weight);
    }
    const double half = ad_label_distance(ground) / 2;
    return half * variation + (fabs(net) > 1e-13 * variation ? (1 - half) * fabs(net) : 0);
}

polya_status ad_ground_norm(ad_ground *ground, double *norm, double *error)
{
    *error = 0;
    if (!ground->support) {
        *norm = norm_on_labels(ground);
        return POLYA_OK;
    }
    double diffuse[2] = {}, *next_diffuse = diffuse, *next_atom = ground->weights + ground->count;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < base_atom_count(ground, side); i++)
            *next_atom++ = ground->base_weights[side] * ground->base_atoms[side]->weights[i];
        if (!isnan(ground->diffuse_shares[side]))
            *next_diffuse++ = ground->base_weights[side] * ground->diffuse_shares[side];
    }
    return polya_support_bl(ground->support, ground->weights, diffuse, norm, error);
}
