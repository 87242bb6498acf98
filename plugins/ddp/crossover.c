/*
 * A Metropolis move in which two clusters trade all their rows in a region of the inputs. Moving
 * one row at a time, curves that come close could never cross, nor groups be matched anew.
 */
#include "features.h"
#include "particle.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/work.h"

typedef struct trade {
    const design *on;
    uint32_t sides[2]; /* the clusters */
    size_t pivot;      /* an input */
    size_t axis;     /* the region lies beyond the pivot along it; if there is none, at the pivot */
    size_t sizes[2]; /* after the trade */
    curve curves[2][DDP_MAX_OUTPUTS];
} trade;

static void trade_free(trade *self)
{
    for (size_t a = 0; a < self->on->basis.outputs; a++) {
        curve_free(&self->curves[0][a]);
        curve_free(&self->curves[1][a]);
    }
}

static bool is_traded(const trade *self, size_t input)
{
    const size_t dimension = self->on->dimension;
    if (self->axis >= dimension)
        return input == self->pivot;
    const double *along = self->on->points + self->axis;
    return along[input * dimension] > along[self->pivot * dimension];
}

/* 0 or 1 for a row that changes sides, by the side that it leaves; else -1. */
static int side_left(const trade *self, const particle *state, size_t row)
{
    const uint32_t label = state->labels[row];
    if (label != self->sides[0] && label != self->sides[1])
        return -1;
    return is_traded(self, self->on->rows[row].input) ? label == self->sides[1] : -1;
}

static double log_share(const particle *state, size_t index, size_t input)
{
    double sum = state->clusters[index].log_stop[input];
    for (size_t k = 0; k < index; k++)
        sum += state->clusters[k].log_pass[input];
    return sum;
}

/* Sets the sizes. Minus infinity refuses a trade that is void, or that no trade could undo. */
static double log_prior_ratio(trade *self, const particle *state)
{
    const design *on = self->on;
    size_t leaving[2] = {};
    double sum = 0;
    for (size_t row = 0; row < on->row_count; row++) {
        const int side = side_left(self, state, row);
        if (side < 0)
            continue;
        leaving[side]++;
        if (!on->has_urn)
            sum += log_share(state, self->sides[!side], on->rows[row].input) -
                   log_share(state, self->sides[side], on->rows[row].input);
    }
    for (size_t side = 0; side < 2; side++) {
        const size_t size = state->clusters[self->sides[side]].size;
        self->sizes[side] = size - leaving[side] + leaving[!side];
        if (self->sizes[side] == 0 || leaving[0] + leaving[1] == 0)
            return -INFINITY;
        if (on->has_urn)
            sum += polya_log_gamma((double)self->sizes[side]) - polya_log_gamma((double)size);
    }
    return sum;
}

static polya_status splice(const trade *self, const curve *own, const curve *other, curve *spliced)
{
    POLYA_TRY(curve_reserve(spliced, own->count + other->count));
    for (size_t j = 0; j < own->count; j++)
        if (!is_traded(self, own->knots[j].site))
            spliced->knots[spliced->count++] = own->knots[j];
    for (size_t j = 0; j < other->count; j++)
        if (is_traded(self, other->knots[j].site))
            spliced->knots[spliced->count++] = other->knots[j];
    return curve_refactor(spliced, &self->on->atoms);
}

/* The same for a curve of features, which has no knots to splice. */
static polya_status regress(const trade *self, const particle *state, size_t side, size_t output,
                            curve *fresh)
{
    const design *on = self->on;
    for (size_t row = 0; row < on->row_count; row++) {
        const size_t input = on->rows[row].input;
        if (state->labels[row] == self->sides[side ^ is_traded(self, input)])
            POLYA_TRY(features_add(fresh, &on->atoms, input,
                                   on->likelihoods[row * state->outputs + output]));
    }
    return polya_poll(0, 0);
}

static void accept(trade *self, particle *state)
{
    for (size_t row = 0; row < self->on->row_count; row++) {
        const int side = side_left(self, state, row);
        if (side >= 0)
            state->labels[row] = self->sides[!side];
    }
    for (size_t side = 0; side < 2; side++) {
        cluster *changed = &state->clusters[self->sides[side]];
        changed->size = self->sizes[side];
        for (size_t a = 0; a < state->outputs; a++) {
            const curve former = changed->curves[a];
            changed->curves[a] = self->curves[side][a];
            self->curves[side][a] = former;
        }
    }
}

static polya_status try_trade(trade *self, particle *state, polya_rng *rng)
{
    const bool has_features = self->on->atoms.rank > 0;
    double log_ratio = log_prior_ratio(self, state);
    for (size_t side = 0; side < 2 && log_ratio > -INFINITY; side++)
        for (size_t a = 0; a < state->outputs; a++) {
            const curve *own = &state->clusters[self->sides[side]].curves[a];
            const curve *other = &state->clusters[self->sides[!side]].curves[a];
            curve *fresh = &self->curves[side][a];
            POLYA_TRY(has_features ? regress(self, state, side, a, fresh)
                                   : splice(self, own, other, fresh));
            log_ratio += has_features ? features_log_density(fresh) - features_log_density(own)
                                      : curve_log_density(fresh) - curve_log_density(own);
        }
    if (log_ratio > -polya_random_exponential(rng))
        accept(self, state);
    return POLYA_OK;
}

polya_status move_regions(particle *self, const design *on, polya_rng *rng)
{
    POLYA_SCRATCH uint32_t *occupied = polya_alloc(self->count, sizeof *occupied);
    POLYA_NEED(occupied);
    size_t count = 0;
    for (uint32_t k = 0; k < self->count; k++)
        if (self->clusters[k].size > 0)
            occupied[count++] = k;
    const bool has_kernel = polya_as(on->atoms.rule, &polya_model_type);
    for (size_t i = 0; i < count && count > 1 && on->atoms.kind != SHARED; i++) {
        const size_t partner = (i + 1 + polya_random_below(rng, count - 1)) % count;
        [[gnu::cleanup(trade_free)]] trade offer = {on, {occupied[i], occupied[partner]}};
        offer.pivot = polya_random_below(rng, on->input_count);
        offer.axis = has_kernel ? polya_random_below(rng, on->dimension) : on->dimension;
        POLYA_TRY(try_trade(&offer, self, rng));
    }
    return POLYA_OK;
}
