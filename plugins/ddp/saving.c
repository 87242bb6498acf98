/* A posterior as plain values: the data, and each particle's labels and latent scores. */
#include <string.h>

#include "verbs.h"

enum { X, Y, KEY, ISLANDS, SWEEPS, LOG_WEIGHTS, LABELS, SCORES, STICKS };
/* Far more sticks than any alpha that is allowed gives. */
enum { MOST_CLUSTERS = 2 * DDP_MAX_ROWS };

const polya_param ddp_state[] = {
    {"x", "the inputs", DDP_POINTS | POLYA_LABELS, DDP_RANGE},
    {"y", "the responses", DDP_POINTS, DDP_RANGE},
    {"key", "the seed of the model's random streams", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
    {"islands", "how many; 0 if the particles are all the partitions", POLYA_INTEGER,
     .range = POLYA_BETWEEN(0, DDP_MAX_ISLANDS)},
    {"sweeps", "how often an island was rejuvenated", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
    {"log_weights", "one for each particle", POLYA_ARRAY | POLYA_UNCHECKED},
    {"labels", "each row's cluster, particle after particle", POLYA_ARRAY | POLYA_WHOLE,
     .range = POLYA_BETWEEN(0, MOST_CLUSTERS)},
    {"scores", "the same of their atoms' scores, if any are latent", POLYA_ARRAY, DDP_RANGE},
    {"sticks", "each stick's scores, if the weights vary", POLYA_ARRAY,
     .range = POLYA_BETWEEN(-1e3, 1e3)},
    {},
};

/* Where the next particle's numbers are. */
typedef struct cursor {
    double *labels, *scores, *sticks;
} cursor;

static cursor cursor_of(const polya_value *fields)
{
    return (cursor){((polya_array *)fields[LABELS].object)->values,
                    ((polya_array *)fields[SCORES].object)->values,
                    ((polya_array *)fields[STICKS].object)->values};
}

static size_t stick_length(const design *on)
{
    return on->has_urn ? 0 : on->weights.size;
}

static void write_particle(const particle *self, const design *on, cursor *to)
{
    for (size_t row = 0; row < on->row_count; row++) {
        *to->labels++ = self->labels[row];
        if (on->has_latent_scores)
            *to->scores++ = self->scores[row];
    }
    for (size_t k = 0; k < self->count; k++)
        for (size_t i = 0; i < stick_length(on); i++)
            *to->sticks++ = self->clusters[k].stick[i];
}

polya_status ddp_write(const polya_model *model, polya_value *fields)
{
    const posterior *self = model->state;
    const design *on = &self->design;
    const swarm *all = &self->swarm;
    size_t clusters = 0;
    for (size_t p = 0; p < all->count; p++)
        clusters += all->items[p].count;
    fields[KEY] = polya_integer(self->key);
    fields[ISLANDS] = polya_integer((double)self->islands);
    fields[SWEEPS] = polya_integer(self->sweeps);
    POLYA_TRY(design_inputs(on, &fields[X]));
    POLYA_TRY(give_points((polya_points){on->row_count, on->basis.outputs, on->y}, &fields[Y]));
    POLYA_TRY(polya_give(&fields[LOG_WEIGHTS], polya_array_from(all->log_weights, all->count)));
    POLYA_TRY(polya_give(&fields[LABELS], polya_array_new(all->count * on->row_count)));
    POLYA_TRY(polya_give(&fields[SCORES],
                         polya_array_new(all->count * on->row_count * on->has_latent_scores)));
    POLYA_TRY(polya_give(&fields[STICKS], polya_array_new(clusters * stick_length(on))));
    cursor to = cursor_of(fields);
    for (size_t p = 0; p < all->count; p++)
        write_particle(&all->items[p], on, &to);
    return POLYA_OK;
}

static polya_status refuse_misfit(void)
{
    return POLYA_FAIL(POLYA_INVALID, "the saved particles do not fit the saved data");
}

static polya_status read_particle(particle *self, const design *on, cursor *from,
                                  const double *end_of_sticks)
{
    size_t count = 0;
    POLYA_TRY(particle_copy(self, on, &(particle){.seated = on->row_count}, on, nullptr));
    for (size_t row = 0; row < on->row_count; row++) {
        self->labels[row] = (uint32_t)*from->labels++;
        count = self->labels[row] < count ? count : self->labels[row] + 1;
        if (on->has_latent_scores)
            self->scores[row] = *from->scores++;
    }
    if (count * stick_length(on) > (size_t)(end_of_sticks - from->sticks) ||
        (on->has_urn && count > on->row_count))
        return refuse_misfit();
    for (size_t k = 0; k < count; k++) {
        POLYA_TRY(particle_grow(self, on));
        if (on->has_urn)
            continue;
        memcpy(self->clusters[k].stick, from->sticks, stick_length(on) * sizeof(double));
        from->sticks += stick_length(on);
        stick_refresh(&self->clusters[k], on);
    }
    return POLYA_OK;
}

static bool sizes_agree(const posterior *self, const polya_value *fields)
{
    const design *on = &self->design;
    const size_t count = polya_points_of(fields[LOG_WEIGHTS]).count, cells = count * on->row_count;
    const bool splits = self->islands == 0 ? on->has_urn && !on->has_latent_scores
                                           : self->islands > 1 && count % self->islands == 0;
    return splits && count > 0 && polya_points_of(fields[LABELS]).count == cells &&
           polya_points_of(fields[SCORES]).count == cells * on->has_latent_scores;
}

static polya_status read_swarm(posterior *self, const polya_value *fields)
{
    const polya_points logs = polya_points_of(fields[LOG_WEIGHTS]);
    if (!sizes_agree(self, fields))
        return refuse_misfit();
    POLYA_TRY(swarm_allocate(&self->swarm, logs.count));
    cursor from = cursor_of(fields);
    const double *end_of_sticks = from.sticks + polya_points_of(fields[STICKS]).count;
    for (size_t p = 0; p < logs.count; p++) {
        if (!(logs.values[p] < INFINITY))
            return refuse_misfit();
        self->swarm.log_weights[p] = logs.values[p];
        POLYA_TRY(read_particle(&self->swarm.items[p], &self->design, &from, end_of_sticks));
    }
    return posterior_settle(self);
}

polya_status ddp_read(polya_model *model, const polya_value *fields, uint32_t)
{
    const size_t rows = polya_sequence_of(fields[X])->count(fields[X].object);
    if ((double)rows != model->n || polya_points_of(fields[Y]).count != rows)
        return POLYA_FAIL(POLYA_INVALID, "the saved x and y must each have n = %g rows", model->n);
    if (rows == 0)
        return POLYA_OK;
    POLYA_OWNED posterior *self = nullptr;
    POLYA_TRY(posterior_extend(model->state, fields[X], fields[Y], &self));
    self->key = fields[KEY].number;
    self->islands = (size_t)fields[ISLANDS].number;
    self->sweeps = fields[SWEEPS].number;
    POLYA_TRY(read_swarm(self, fields));
    polya_release(model->state);
    model->state = POLYA_STEAL(self);
    return POLYA_OK;
}
