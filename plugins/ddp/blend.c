/* Carries a mixture of scores through the base, and adds the noise. */
#include "blend.h"

#include <string.h>

#include "polya/work.h"

/* Noise on a base that is not normal is convolved on this many cells of scores. */
enum { CELLS = 2048 };
constexpr double GRID_END = 8;

/* Normal laws on the line, of which those without spread are atoms. Starts as {}. */
typedef struct pieces {
    size_t count;
    double *means, *sds, *weights;
} pieces;

polya_status blend_add(blend *self, double weight, const bell *scores)
{
    const size_t size = self->outputs * sizeof(bell), count = self->count + 1;
    if (!(weight > 1e-290))
        return POLYA_OK;
    POLYA_TRY(polya_reserve(&self->weights, &self->weight_capacity, count, sizeof(double)));
    POLYA_TRY(polya_reserve(&self->bells, &self->bell_capacity, count, size));
    memcpy(self->bells + self->count * self->outputs, scores, size);
    self->weights[self->count++] = weight;
    return POLYA_OK;
}

void blend_free(blend *self)
{
    polya_free(self->weights);
    polya_free(self->bells);
}

static void pieces_free(pieces *self)
{
    polya_free(self->means);
}

#define OWNED_PIECES [[gnu::cleanup(pieces_free)]] pieces

static polya_status pieces_allocate(pieces *self, size_t most)
{
    POLYA_NEED(self->means = polya_alloc(3 * most, sizeof(double)));
    self->sds = self->means + most;
    self->weights = self->sds + most;
    return POLYA_OK;
}

static void add_piece(pieces *self, double mean, double sd, double weight)
{
    self->means[self->count] = mean;
    self->sds[self->count] = sd;
    self->weights[self->count] = weight;
    self->count += weight > 1e-290 && isfinite(mean) && isfinite(sd);
}

/* The law of the atoms, or of the rest, with its weight; nullptr if there are none. */
static polya_status gather(const pieces *all, bool atoms, polya_law **law, double *weight)
{
    OWNED_PIECES some = {};
    POLYA_TRY(pieces_allocate(&some, all->count));
    *weight = 0;
    for (size_t i = 0; i < all->count; i++)
        if ((all->sds[i] < 1e-300) == atoms) {
            add_piece(&some, all->means[i], all->sds[i], all->weights[i]);
            *weight += all->weights[i];
        }
    if (some.count == 0)
        return POLYA_OK;
    if (atoms)
        return polya_law_empirical((polya_points){some.count, 1, some.means}, some.weights, law);
    if (some.count == 1)
        return polya_law_normal(some.means[0], some.sds[0], law);
    return polya_law_bell_mixture(nullptr, some.means, some.sds, some.weights, some.count, law);
}

/* Of the pieces and one more law, which may be nullptr. */
static polya_status join(const pieces *all, polya_law *other, double other_weight, polya_law **law)
{
    POLYA_OWNED polya_law *atoms = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    double weights[] = {0, 0, other_weight};
    POLYA_TRY(gather(all, true, &atoms, &weights[0]));
    POLYA_TRY(gather(all, false, &diffuse, &weights[1]));
    polya_law *parts[] = {atoms, diffuse, other};
    size_t count = 0;
    for (size_t i = 0; i < POLYA_COUNT(parts); i++)
        if (parts[i]) {
            parts[count] = parts[i];
            weights[count++] = weights[i];
        }
    if (count != 1)
        return polya_law_mixture(parts, weights, count, law);
    *law = polya_retain(parts[0]);
    return POLYA_OK;
}

/* The weight that the scores give each atom of the base. */
static polya_status spread_on_atoms(const polya_law *scores, double weight, const polya_law *base,
                                    const polya_measure *atoms, double noise_sd, pieces *into)
{
    for (size_t i = 0; i < atoms->count; i++) {
        double low, high;
        POLYA_TRY(polya_poll(0, 0));
        scores_of_atom(base, atoms->atoms[i], &low, &high);
        const double mass = low > 0
                                ? polya_law_survival(scores, low) - polya_law_survival(scores, high)
                                : polya_law_cdf(scores, high) - polya_law_cdf(scores, low);
        add_piece(into, atoms->atoms[i], noise_sd, weight * mass);
    }
    return POLYA_OK;
}

/* A bell for each cell, with Sheppard's correction, but wide enough to meet its neighbours. */
static polya_status spread_on_cells(const polya_law *scores, double weight, const polya_law *base,
                                    double noise_sd, pieces *into)
{
    double edges[CELLS + 1], below[CELLS + 1];
    for (size_t i = 0; i <= CELLS; i++)
        edges[i] = GRID_END * (2 * (double)i / CELLS - 1);
    POLYA_TRY(polya_law_evaluate(scores, POLYA_LAW_CDF, edges, CELLS + 1, below));
    below[0] = 0, below[CELLS] = 1;
    for (size_t i = 0; i < CELLS; i++) {
        if (below[i + 1] <= below[i])
            continue;
        const double left = value_of_score(base, edges[i]);
        const double width = value_of_score(base, edges[i + 1]) - left;
        const double sd = sqrt(fmax(noise_sd * noise_sd - width * width / 12, width * width / 2));
        add_piece(into, left + width / 2, sd, weight * (below[i + 1] - below[i]));
    }
    return POLYA_OK;
}

/* Parts whose score is known go straight to `known`; the rest stay scores. */
static polya_status sort_parts(const blend *self, const place *at, double noise_sd, pieces *known,
                               polya_law **scores, double *weight)
{
    OWNED_PIECES open = {};
    POLYA_TRY(pieces_allocate(&open, self->count));
    for (size_t i = 0; i < self->count; i++) {
        const double sd = sqrt(self->bells[i].variance);
        double atom;
        if (sd > 0 && !at->margin.is_normal) {
            add_piece(&open, self->bells[i].mean, sd, self->weights[i]);
            continue;
        }
        margin_atom(&at->margin, &at->basis, &self->bells[i].mean, &atom);
        add_piece(known, atom, hypot(noise_sd, sd * at->margin.sd[0]), self->weights[i]);
    }
    return gather(&open, false, scores, weight);
}

static polya_status law_on_line(const blend *self, const place *at, double noise_sd,
                                polya_law **law)
{
    const polya_law *base = at->margin.base;
    POLYA_OWNED polya_measure *atoms = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    POLYA_OWNED polya_law *scores = nullptr;
    POLYA_OWNED polya_law *warped = nullptr;
    OWNED_PIECES all = {};
    double weight;
    POLYA_TRY(polya_law_split(base, &atoms, &diffuse));
    POLYA_TRY(pieces_allocate(&all, self->count + (diffuse ? CELLS : atoms->count)));
    POLYA_TRY(sort_parts(self, at, noise_sd, &all, &scores, &weight));
    if (scores && !diffuse)
        POLYA_TRY(spread_on_atoms(scores, weight, base, atoms, noise_sd, &all));
    else if (scores && (atoms || noise_sd > 0))
        POLYA_TRY(spread_on_cells(scores, weight, base, noise_sd, &all));
    else if (scores)
        POLYA_TRY(warped_law(scores, base, &warped));
    return join(&all, warped, weight, law);
}

static polya_status vector_part(const bell *scores, const place *at, double noise_sd,
                                polya_law **law)
{
    const size_t size = at->basis.outputs;
    double centre[DDP_MAX_OUTPUTS], mean[DDP_MAX_OUTPUTS];
    double covariance[DDP_MAX_OUTPUTS * DDP_MAX_OUTPUTS] = {};
    for (size_t a = 0; a < size; a++) {
        const double *axis = at->basis.axes + a * size, sd = at->margin.sd[a];
        centre[a] = scores[a].mean;
        for (size_t i = 0; i < size * size; i++)
            covariance[i] += axis[i / size] * axis[i % size] *
                             (sd * sd * scores[a].variance + noise_sd * noise_sd);
    }
    margin_atom(&at->margin, &at->basis, centre, mean);
    if (noise_sd == 0 && scores->variance == 0)
        return polya_law_empirical((polya_points){1, size, mean}, nullptr, law);
    return polya_law_mvnormal(mean, covariance, size, law);
}

static polya_status law_of_vectors(const blend *self, const place *at, double noise_sd,
                                   polya_law **law)
{
    POLYA_OWNED polya_table *owner = polya_table_new(self->count);
    POLYA_SCRATCH polya_law **parts = polya_alloc(self->count, sizeof(polya_law *));
    POLYA_NEED(owner && parts);
    for (size_t i = 0; i < self->count; i++) {
        POLYA_TRY(vector_part(self->bells + i * self->outputs, at, noise_sd, &parts[i]));
        owner->items[i] = polya_wrap(parts[i]);
    }
    return polya_law_mixture(parts, self->weights, self->count, law);
}

polya_status blend_law(const blend *self, const place *at, double noise_sd, polya_law **law)
{
    return (self->outputs > 1 ? law_of_vectors : law_on_line)(self, at, noise_sd, law);
}
