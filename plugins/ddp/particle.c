/* A particle's bookkeeping: its clusters, and rows that come and go. */
#include "particle.h"

#include <string.h>

#include "features.h"
#include "polya/work.h"

polya_status particle_grow(particle *self, const design *on)
{
    POLYA_TRY(polya_reserve(&self->clusters, &self->capacity, self->count + 1, sizeof(cluster)));
    const size_t numbers = on->has_urn ? 0 : on->weights.size + 2 * on->input_count;
    cluster added = {
        .curves = polya_alloc_zeroed(1, self->outputs * sizeof(curve) + numbers * sizeof(double))};
    POLYA_NEED(added.curves);
    if (!on->has_urn) {
        added.stick = (double *)(added.curves + self->outputs);
        added.log_stop = added.stick + on->weights.size;
        added.log_pass = added.log_stop + on->input_count;
    }
    self->clusters[self->count++] = added;
    return POLYA_OK;
}

static void drop_last(particle *self)
{
    curve *curves = self->clusters[--self->count].curves;
    for (size_t a = 0; a < self->outputs; a++)
        curve_free(&curves[a]);
    polya_free(curves);
}

void particle_trim(particle *self)
{
    while (self->count > 0 && self->clusters[self->count - 1].size == 0)
        drop_last(self);
}

void particle_free(particle *self)
{
    while (self->count > 0)
        drop_last(self);
    polya_free(self->clusters);
    polya_free(self->labels);
    polya_free(self->scores);
    *self = (particle){};
}

static polya_status copy_cluster(cluster *copy, const design *to, const cluster *self,
                                 const design *from, polya_rng *rng)
{
    copy->size = self->size;
    for (size_t a = 0; self->size > 0 && a < to->basis.outputs; a++)
        POLYA_TRY(curve_copy(&copy->curves[a], &self->curves[a]));
    if (to->has_urn)
        return POLYA_OK;
    const bool same_inputs = to->input_count == from->input_count;
    const size_t known = from->weights.size;
    memcpy(copy->stick, self->stick,
           (known + (same_inputs ? 2 * to->input_count : 0)) * sizeof(double));
    if (!same_inputs) {
        copula_draw(&to->weights, known, rng, copy->stick);
        stick_refresh(copy, to);
    }
    return POLYA_OK;
}

polya_status particle_copy(particle *copy, const design *to, const particle *self,
                           const design *from, polya_rng *rng)
{
    *copy = (particle){.outputs = to->basis.outputs, .seated = self->seated};
    POLYA_NEED(copy->labels = polya_alloc(to->row_count, sizeof(uint32_t)));
    for (size_t i = 0; i < to->row_count; i++)
        copy->labels[i] = self->labels && i < from->row_count ? self->labels[i] : UNSEATED;
    if (to->has_latent_scores)
        POLYA_NEED(copy->scores = polya_alloc_zeroed(to->row_count, sizeof(double)));
    if (copy->scores && self->scores)
        memcpy(copy->scores, self->scores, from->row_count * sizeof(double));
    for (size_t k = 0; k < self->count; k++) {
        POLYA_TRY(particle_grow(copy, to));
        POLYA_TRY(copy_cluster(&copy->clusters[k], to, &self->clusters[k], from, rng));
    }
    return polya_poll(0, 0);
}

/* What a seated row tells its cluster's curve. */
static bell sighting_of(const particle *self, const design *on, size_t row, size_t output)
{
    return on->rows[row].reading.kind == LINEAR ? on->likelihoods[row * self->outputs + output]
                                                : (bell){self->scores[row], 0};
}

static size_t site_of(const design *on, size_t row)
{
    return copula_site(&on->atoms, on->rows[row].input);
}

polya_status particle_rebuild(particle *self, const design *on)
{
    for (size_t k = 0; k < self->count; k++) {
        self->clusters[k].size = 0;
        for (size_t a = 0; a < self->outputs; a++)
            self->clusters[k].curves[a].count = 0;
    }
    for (size_t row = 0; row < on->row_count; row++) {
        if (self->labels[row] == UNSEATED)
            continue;
        cluster *home = &self->clusters[self->labels[row]];
        home->size++;
        for (size_t a = 0; a < self->outputs; a++) {
            const bell seen = sighting_of(self, on, row, a);
            POLYA_TRY(on->atoms.rank
                          ? features_add(&home->curves[a], &on->atoms, site_of(on, row), seen)
                          : curve_note(&home->curves[a], site_of(on, row), seen));
        }
    }
    for (size_t k = 0; k < self->count && on->atoms.rank == 0; k++)
        for (size_t a = 0; a < self->outputs; a++)
            POLYA_TRY(curve_refactor(&self->clusters[k].curves[a], &on->atoms));
    return polya_poll(0, 0);
}

/* A row that has passed every stick in use meets fresh ones until it stops. */
static polya_status open_cluster(particle *self, const design *on, size_t input, polya_rng *rng)
{
    if (on->has_urn)
        return particle_grow(self, on);
    do
        POLYA_TRY(particle_add_stick(self, on, rng));
    while (log(polya_random_uniform(rng)) < self->clusters[self->count - 1].log_pass[input]);
    return POLYA_OK;
}

polya_status particle_enter(particle *self, const design *on, size_t input, polya_rng *rng,
                            size_t *index)
{
    if (*index >= self->count) {
        POLYA_TRY(open_cluster(self, on, input, rng));
        *index = self->count - 1;
    }
    self->clusters[*index].size++;
    self->seated++;
    return POLYA_OK;
}

polya_status particle_seat(particle *self, const design *on, size_t row, struct offer chosen,
                           polya_rng *rng)
{
    POLYA_TRY(particle_enter(self, on, on->rows[row].input, rng, &chosen.cluster));
    self->labels[row] = (uint32_t)chosen.cluster;
    if (on->rows[row].reading.kind != LINEAR)
        self->scores[row] = chosen.score;
    for (size_t a = 0; a < self->outputs; a++)
        POLYA_TRY((on->atoms.rank ? features_add : curve_add)(
            &self->clusters[chosen.cluster].curves[a], &on->atoms, site_of(on, row),
            sighting_of(self, on, row, a)));
    return POLYA_OK;
}

void particle_unseat(particle *self, const design *on, size_t row)
{
    cluster *home = &self->clusters[self->labels[row]];
    for (size_t a = 0; a < self->outputs; a++)
        (on->atoms.rank ? features_remove : curve_remove)(
            &home->curves[a], &on->atoms, site_of(on, row), sighting_of(self, on, row, a));
    home->size--;
    self->seated--;
    self->labels[row] = UNSEATED;
    particle_trim(self);
}
