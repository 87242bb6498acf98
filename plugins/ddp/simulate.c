/* Joint draws at several inputs: of new responses, and of the random measures themselves. */
#include "polya/variates.h"
#include "polya/work.h"
#include "verbs.h"

constexpr double DEFAULT_TOLERANCE = 1e-8;
constexpr double MOST_ATOMS = 1e7;

/* One particle, carried to a design whose last rows are the inputs asked for. */
typedef struct world {
    design design;
    particle particle;
    const data_row *asked;
    size_t count;
    polya_rng *rng;
} world;

/* The weights of a draw: a row for each atom, with a column for each input. */
typedef struct weight_table {
    size_t count, capacity;
    double *values, *left;
} weight_table;

static void world_free(world *self)
{
    particle_free(&self->particle);
    design_free(&self->design);
}

static void weight_table_free(weight_table *self)
{
    polya_free(self->values);
    polya_free(self->left);
}

#define OWNED_WORLD [[gnu::cleanup(world_free)]] world

static polya_status choose_world(const posterior *known, const polya_request *request, world *self)
{
    POLYA_TRY(design_extend(&self->design, &known->design, request->at, (polya_value){}));
    self->asked = self->design.rows + known->design.row_count;
    self->count = request->count;
    self->rng = request->rng;
    const size_t chosen = polya_random_choice(self->rng, known->weights, known->swarm.count, 1);
    return particle_copy(&self->particle, &self->design, &known->swarm.items[chosen],
                         &known->design, self->rng);
}

static polya_status realise_atom(world *self, cluster *owner, size_t input, double *atom)
{
    const design *on = &self->design;
    double scores[DDP_MAX_OUTPUTS];
    for (size_t a = 0; a < on->basis.outputs; a++)
        POLYA_TRY(curve_realise(&owner->curves[a], &on->atoms, copula_site(&on->atoms, input),
                                self->rng, &scores[a]));
    margin_atom(&on->margins[input], &on->basis, scores, atom);
    return polya_poll(0, 0);
}

static polya_status sample_one(world *self, size_t input, offers *list, double *y)
{
    const double noise_sd = self->design.params[NOISE_SD].number;
    POLYA_TRY(offer_clusters(&self->particle, &self->design, input, UNSEATED, list));
    offers_weigh(list);
    size_t chosen = offers_choose(list, self->rng).cluster;
    POLYA_TRY(particle_enter(&self->particle, &self->design, input, self->rng, &chosen));
    POLYA_TRY(realise_atom(self, &self->particle.clusters[chosen], input, y));
    for (size_t a = 0; a < self->design.basis.outputs; a++)
        y[a] += noise_sd * polya_random_normal(self->rng);
    return POLYA_OK;
}

polya_status ddp_sample(const polya_model *model, const polya_request *request, polya_value *y)
{
    OWNED_WORLD drawn = {};
    OWNED_OFFERS list = {};
    POLYA_TRY(choose_world(model->state, request, &drawn));
    const size_t outputs = drawn.design.basis.outputs;
    POLYA_SCRATCH double *values = polya_alloc(drawn.count * outputs, sizeof *values);
    POLYA_NEED(values);
    for (size_t i = 0; i < drawn.count; i++)
        POLYA_TRY(sample_one(&drawn, drawn.asked[i].input, &list, values + i * outputs));
    return give_points((polya_points){drawn.count, outputs, values}, y);
}

polya_status check_atom_count(double alpha, double tolerance, double copies)
{
    const double atoms = copies * (1 - alpha * log(tolerance));
    if (atoms > MOST_ATOMS)
        return POLYA_FAIL(POLYA_LIMIT,
                          "with alpha = %g the draws need about %.2g atoms, but the limit is %g",
                          alpha, atoms, MOST_ATOMS);
    return POLYA_OK;
}

/* Breaks the next stick at every input, and gives the most that is left at any. */
static polya_status break_stick(world *self, weight_table *table, size_t *later, double *most)
{
    const design *on = &self->design;
    if (table->count == self->particle.count)
        POLYA_TRY(on->has_urn ? particle_grow(&self->particle, on)
                              : particle_add_stick(&self->particle, on, self->rng));
    POLYA_TRY(polya_reserve(&table->values, &table->capacity, table->count + 1,
                            self->count * sizeof(double)));
    const cluster *owner = &self->particle.clusters[table->count];
    double *row = table->values + table->count++ * self->count, common = 0;
    *later -= owner->size;
    if (on->has_urn && (owner->size > 0 || *later == 0))
        common = polya_random_beta(self->rng, fmax((double)owner->size, 1),
                                   on->params[ALPHA].number + (double)*later);
    *most = 0;
    for (size_t i = 0; i < self->count; i++) {
        row[i] =
            table->left[i] * (on->has_urn ? common : exp(owner->log_stop[self->asked[i].input]));
        table->left[i] -= row[i];
        *most = fmax(*most, table->left[i]);
    }
    return polya_poll(0, 0);
}

static polya_status draw_weights(world *self, double tolerance, weight_table *table)
{
    POLYA_NEED(table->left = polya_alloc(self->count, sizeof(double)));
    for (size_t i = 0; i < self->count; i++) {
        table->left[i] = 1;
        POLYA_TRY(check_atom_count(self->design.margins[self->asked[i].input].alpha, tolerance,
                                   (double)self->count));
    }
    size_t later = self->particle.seated;
    for (double most = 1; most > tolerance || later > 0;)
        POLYA_TRY(break_stick(self, table, &later, &most));
    return POLYA_OK;
}

/* The last atom also takes the mass that the truncation left, so each measure has mass 1. */
static polya_status fill_measures(world *self, const weight_table *table, polya_value *measures)
{
    const size_t outputs = self->design.basis.outputs;
    for (size_t i = 0; i < self->count; i++)
        POLYA_TRY(polya_give(&measures[i], polya_measure_new(table->count, outputs)));
    for (size_t k = 0; k < table->count; k++) {
        cluster *owner = &self->particle.clusters[k];
        for (size_t i = 0; i < self->count; i++) {
            polya_measure *measure = measures[i].object;
            measure->left_out = table->left[i];
            measure->weights[k] =
                table->values[k * self->count + i] + (k + 1 == table->count ? table->left[i] : 0);
            POLYA_TRY(
                realise_atom(self, owner, self->asked[i].input, measure->atoms + k * outputs));
        }
        for (size_t a = 0; a < outputs; a++)
            curve_free(&owner->curves[a]);
    }
    return POLYA_OK;
}

polya_status ddp_draw(const polya_model *model, const polya_request *request, polya_value *measures)
{
    OWNED_WORLD drawn = {};
    [[gnu::cleanup(weight_table_free)]] weight_table table = {};
    if (!request->single) {
        POLYA_TRY(polya_give(measures, polya_table_new(request->count)));
        measures = ((polya_table *)measures->object)->items;
    }
    if (request->count == 0)
        return POLYA_OK;
    POLYA_TRY(choose_world(model->state, request, &drawn));
    POLYA_TRY(draw_weights(&drawn, request->tolerance > 0 ? request->tolerance : DEFAULT_TOLERANCE,
                           &table));
    return fill_measures(&drawn, &table, measures);
}
