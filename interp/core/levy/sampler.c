/* Draws a gamma or beta jump directly, and any other by choosing a panel and then rejecting. */
#include "core/levy/sampler.h"

#include "core/levy/curve.h"
#include "polya/variates.h"

typedef enum piece_kind { WHOLE, PANEL, LEFT_END, RIGHT_END } piece_kind;

typedef struct piece {
    piece_kind kind;
    const polya_jumps *jumps;
    levy_band band;
    double log_cumulative; /* the mass of this piece and those before it */
} piece;

struct levy_sampler {
    polya_object object;
    size_t count, capacity;
    piece *pieces;
    polya_jumps terms[];
};

static void destroy(void *object)
{
    polya_free(((levy_sampler *)object)->pieces);
}

static const polya_type sampler_type = {
    .abi = POLYA_ABI(polya_type), .name = "jump_sampler", .destroy = destroy};

double levy_sampler_log_mass(const levy_sampler *sampler)
{
    return sampler->count > 0 ? sampler->pieces[sampler->count - 1].log_cumulative : -INFINITY;
}

static polya_status add_piece(levy_sampler *sampler, piece added, double log_mass)
{
    POLYA_TRY(
        polya_reserve(&sampler->pieces, &sampler->capacity, sampler->count + 1, sizeof added));
    added.log_cumulative = levy_log_add(levy_sampler_log_mass(sampler), log_mass);
    sampler->pieces[sampler->count++] = added;
    return POLYA_OK;
}

typedef struct walk {
    levy_mesh mesh;
    levy_sampler *sampler;
    polya_status status;
} walk;

static void visit(void *context, levy_point left, levy_point right)
{
    walk *along = context;
    const polya_jumps *jumps = along->mesh.jumps;
    const double shift = along->mesh.summit.height;
    if (along->status == POLYA_OK)
        along->status =
            add_piece(along->sampler, (piece){PANEL, jumps, levy_bound_band(jumps, left, right)},
                      shift + log(levy_panel_mass(jumps, left.t, right.t, shift, nullptr)));
}

static bool has_variate(const polya_jumps *jumps)
{
    return jumps->support == POLYA_JUMPS_POINT || polya_jumps_are_gamma(jumps) ||
           (!jumps->table && jumps->hits == 0 && jumps->rate == 0);
}

static polya_status add_term(levy_sampler *sampler, const polya_jumps *jumps)
{
    if (has_variate(jumps))
        return add_piece(sampler, (piece){WHOLE, jumps}, polya_jumps_log_cumulant(jumps, 0, 0));
    const levy_point summit = levy_summit(jumps, -LEVY_REACH, LEVY_REACH);
    walk along = {{jumps, -LEVY_REACH, LEVY_REACH, summit, INFINITY, visit, &along}, sampler};
    levy_walk(&along.mesh);
    POLYA_TRY(along.status);
    POLYA_TRY(
        add_piece(sampler, (piece){LEFT_END, jumps}, levy_log_mass(jumps, -INFINITY, -LEVY_REACH)));
    return add_piece(sampler, (piece){RIGHT_END, jumps},
                     levy_log_mass(jumps, LEVY_REACH, INFINITY));
}

polya_status levy_sampler_new(const polya_levy_part *parts, size_t count, double power, double u,
                              levy_sampler **sampler)
{
    POLYA_OWNED levy_sampler *made =
        polya_object_new(&sampler_type, sizeof *made + count * sizeof(polya_jumps));
    POLYA_NEED(made);
    for (size_t i = 0; i < count; i++) {
        made->terms[i] = polya_jumps_tilt(parts[i].jumps, power, u);
        POLYA_TRY(add_term(made, &made->terms[i]));
    }
    if (!(levy_sampler_log_mass(made) < INFINITY))
        return POLYA_FAIL(POLYA_UNDEFINED, "a fixed jump's density has no finite integral");
    *sampler = POLYA_STEAL(made);
    return POLYA_OK;
}

static const piece *choose_piece(const levy_sampler *sampler, polya_rng *rng)
{
    size_t low = 0, high = sampler->count - 1;
    const double level = high ? levy_sampler_log_mass(sampler) - polya_random_exponential(rng) : 0;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (sampler->pieces[middle].log_cumulative < level)
            low = middle + 1;
        else
            high = middle;
    }
    return &sampler->pieces[low];
}

static double draw_whole(const polya_jumps *jumps, polya_rng *rng)
{
    const double log_gamma = polya_random_log_gamma(rng, jumps->shape);
    return log_gamma - (jumps->support == POLYA_JUMPS_BOUNDED
                            ? polya_random_log_gamma(rng, jumps->end_shape)
                            : log(jumps->rate));
}

static double draw_coordinate(const piece *from, polya_rng *rng)
{
    if (from->kind == WHOLE)
        return draw_whole(from->jumps, rng);
    if (from->kind == LEFT_END)
        return -LEVY_REACH - polya_random_exponential(rng) / levy_left_slope(from->jumps);
    if (from->kind == RIGHT_END)
        return LEVY_REACH - polya_random_exponential(rng) / levy_right_slope(from->jumps);
    const levy_band *band = &from->band;
    for (;;) {
        const double t = band->left.t + (band->right.t - band->left.t) * polya_random_uniform(rng);
        if (!(polya_random_exponential(rng) < band->ceiling - levy_curve(from->jumps, t)))
            return t;
    }
}

double levy_sample(const levy_sampler *sampler, polya_rng *rng)
{
    const piece *from = choose_piece(sampler, rng);
    const double log_scale = log(from->jumps->scale);
    if (from->jumps->support == POLYA_JUMPS_POINT)
        return log_scale;
    return log_scale + levy_log_y(from->jumps, draw_coordinate(from, rng));
}
