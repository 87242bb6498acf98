/* The next observations: their law, draws of them, and draws of their random density. */
#include <string.h>

#include "answers.h"
#include "moves.h"
#include "polya/montecarlo.h"
#include "polya/variates.h"
#include "polya/work.h"

/* Without conjugacy, this many draws from the prior stand for a new cluster. */
enum { PRIOR_ATOMS = 2048 };

/* A draw of the density has this many clusters without members; the smaller ones are pooled. */
enum { UNSEEN = 23 };

void selection_free(selection *chosen)
{
    polya_free(chosen->indices);
    polya_free(chosen->weights);
}

static polya_status start_selection(selection *chosen, size_t count)
{
    chosen->count = count;
    POLYA_NEED(chosen->indices = polya_alloc(count, sizeof *chosen->indices));
    POLYA_NEED(chosen->weights = polya_alloc(count, sizeof *chosen->weights));
    return POLYA_OK;
}

/* Chains are interleaved, so even steps through their draws could meet only one of them. */
polya_status resample_draws(const posterior *known, size_t count, selection *chosen)
{
    const draws *all = known->draws;
    POLYA_SCRATCH size_t *order = polya_alloc(all->count, sizeof *order);
    POLYA_SCRATCH double *weights = polya_alloc(all->count, sizeof *weights);
    POLYA_NEED(order && weights);
    POLYA_TRY(start_selection(chosen, count));
    polya_rng rng = posterior_stream(known, FOR_SELECTION, 0, 0);
    polya_random_order(&rng, order, all->count);
    for (size_t d = 0; d < all->count; d++)
        weights[d] = all->weights[order[d]];
    polya_resample(&rng, weights, all->count, count, chosen->indices);
    for (size_t s = 0; s < count; s++) {
        chosen->indices[s] = order[chosen->indices[s]];
        chosen->weights[s] = 1 / (double)count;
    }
    return POLYA_OK;
}

polya_status select_draws(const posterior *known, double most, selection *chosen)
{
    if ((double)known->draws->count > most)
        return resample_draws(known, (size_t)most, chosen);
    POLYA_TRY(start_selection(chosen, known->draws->count));
    for (size_t d = 0; d < chosen->count; d++) {
        chosen->indices[d] = d;
        chosen->weights[d] = known->draws->weights[d];
    }
    return POLYA_OK;
}

/* Every cluster of every draw, in order. */
typedef struct census {
    size_t count;
    double *weights;
    uint64_t *hashes;
    size_t *kinds;
    double opening; /* the chance of a new cluster */
} census;

static void census_free(census *all)
{
    polya_free(all->weights);
    polya_free(all->hashes);
    polya_free(all->kinds);
}

static polya_status count_in(const clustering *draw, double weight, size_t group, rule_memo *memo,
                             census *all)
{
    OWNED_CLUSTERING state = {};
    POLYA_TRY(clustering_copy(&state, draw, 0));
    POLYA_TRY(reserve_table(&state, 0, state.plan->rule ? 0 : group + 1));
    POLYA_TRY(predict_seat(&state, group, memo));
    for (size_t k = 0; k < state.seats.count; k++, all->count++) {
        uint64_t hash = 0;
        for (size_t f = 0; f < state.plan->kernel.layout.defining; f++)
            hash = polya_hash_next(hash, polya_field_of(state.clusters, f)[k]);
        all->hashes[all->count] = hash;
        all->weights[all->count] = weight * state.weights[k];
    }
    all->opening += weight * state.weights[state.seats.count];
    return POLYA_OK;
}

static polya_status take_census(const draws *known, const double *weights, size_t group,
                                census *all)
{
    rule_memo memo = {};
    size_t total = 0;
    for (size_t d = 0; d < known->count; d++)
        total += known->items[d].seats.count;
    POLYA_NEED(all->weights = polya_alloc(total, sizeof *all->weights));
    POLYA_NEED(all->hashes = polya_alloc(total, sizeof *all->hashes));
    POLYA_NEED(all->kinds = polya_alloc(total, sizeof *all->kinds));
    for (size_t d = 0; d < known->count; d++) {
        POLYA_TRY(polya_poll((double)d, (double)known->count));
        POLYA_TRY(count_in(&known->items[d], weights[d], group, &memo, all));
    }
    return POLYA_OK;
}

static void fill_from_prior(const recipe *plan, blend *mix, size_t slot, polya_rng *rng)
{
    if (plan->conjugate)
        copy_fields(mix->clusters, slot, (polya_clusters){plan->blank, 1}, 0,
                    plan->kernel.layout.fields);
    else
        draw_parameters(plan, mix->clusters, slot, rng);
}

/* Batches are cut from the draws chain after chain, whereas those are stored interleaved. */
static polya_status weights_without(const posterior *known, size_t omitted, double *weights)
{
    const size_t count = known->draws->count, chains = known->traces ? known->settings.chains : 1;
    POLYA_SCRATCH double *by_chain = polya_alloc(count, sizeof *by_chain);
    POLYA_NEED(by_chain);
    memcpy(by_chain, known->draws->weights, count * sizeof *by_chain); /* a chain's are all equal */
    POLYA_TRY(polya_omit_batch(by_chain, count, omitted));
    for (size_t d = 0; d < count; d++)
        weights[d] = by_chain[d % chains * (count / chains) + d / chains];
    return POLYA_OK;
}

/* The last `fresh` parts of a blend stand for a new cluster. */
static polya_status add_new_cluster(const posterior *known, size_t fresh, double chance,
                                    size_t omitted, blend *mix)
{
    const size_t first = mix->count - fresh;
    polya_rng rng = posterior_stream(known, FOR_PRIOR_ATOMS, 0, 0);
    for (size_t k = first; k < mix->count; k++) {
        mix->weights[k] = 1 / (double)fresh;
        fill_from_prior(known->plan, mix, k, &rng);
    }
    POLYA_TRY(polya_omit_batch(mix->weights + first, fresh, fresh > 1 ? omitted : 0));
    for (size_t k = first; k < mix->count; k++)
        mix->weights[k] *= chance;
    return POLYA_OK;
}

polya_status predictive_blend(const posterior *known, size_t group, size_t omitted, blend **mix)
{
    const recipe *plan = known->plan;
    const size_t fresh = plan->conjugate ? 1 : PRIOR_ATOMS;
    [[gnu::cleanup(census_free)]] census all = {};
    size_t distinct;
    POLYA_SCRATCH double *weights = polya_alloc(known->draws->count, sizeof *weights);
    POLYA_NEED(weights);
    POLYA_TRY(weights_without(known, omitted, weights));
    POLYA_TRY(take_census(known->draws, weights, group, &all));
    POLYA_TRY(polya_group_identical(all.hashes, all.count, all.kinds, &distinct));
    POLYA_NEED(*mix = blend_new(&plan->kernel, distinct + fresh));
    for (size_t d = 0, c = 0, filled = 0; d < known->draws->count; d++) {
        const clustering *state = &known->draws->items[d];
        for (size_t k = 0; k < state->seats.count; k++, c++) {
            (*mix)->weights[all.kinds[c]] += all.weights[c];
            if (all.kinds[c] == filled)
                copy_fields((*mix)->clusters, filled++, state->clusters, k,
                            plan->kernel.layout.fields);
        }
    }
    POLYA_TRY(add_new_cluster(known, fresh, all.opening, omitted, *mix));
    blend_seal(*mix);
    return POLYA_OK;
}

/* A prior's weights are those given one member, of which nothing else is known. */
static polya_status seat_phantom(clustering *state, polya_rng *rng)
{
    draw_spares(state, rng);
    if (state->plan->seating.welcome)
        state->plan->seating.welcome(&state->seats, 0, 0, rng);
    POLYA_TRY(open_cluster(state, 0, rng));
    state->seats.n = state->seats.sizes[0] = 1;
    if (state->seats.groups > 0)
        state->seats.members.fields[0] = 1;
    return POLYA_OK;
}

static void realise_clusters(const clustering *state, blend *mix, polya_rng *rng)
{
    const recipe *plan = state->plan;
    const kernel *of = &plan->kernel;
    for (size_t k = 0; k < mix->count; k++) {
        if (k < state->seats.count)
            copy_fields(mix->clusters, k, state->clusters, k, of->layout.fields);
        else
            fill_from_prior(plan, mix, k, rng);
        if (plan->conjugate && k + 1 < mix->count) {
            of->does.realise(of->model, mix->clusters, k, rng);
            of->does.derive(of->model, mix->clusters, k);
        }
    }
}

static size_t groups_needed(const recipe *plan, const size_t *groups, size_t count)
{
    size_t needed = !plan->rule;
    for (size_t i = 0; !plan->rule && i < count; i++)
        needed = groups[i] < needed ? needed : groups[i] + 1;
    return needed;
}

polya_status realise_blends(const clustering *state, const size_t *groups, size_t count,
                            polya_rng *rng, blend **mixes)
{
    const recipe *plan = state->plan;
    if (plan->conjugate && !plan->kernel.does.realise)
        return POLYA_FAIL(POLYA_UNDEFINED, "%s cannot draw a cluster's parameters",
                          plan->kernel.model->family->name);
    OWNED_CLUSTERING copy = {};
    POLYA_TRY(clustering_copy(&copy, state, 0));
    POLYA_TRY(reserve_table(&copy, 0, groups_needed(plan, groups, count)));
    POLYA_TRY(copy.seats.n == 0 ? seat_phantom(&copy, rng) : POLYA_OK);
    POLYA_TRY(plan->seating.begin(&copy.seats, rng));
    const polya_rng shared = polya_rng_stream(polya_random_bits(rng), 0);
    for (size_t g = 0; g < count; g++) {
        polya_rng common = shared;
        POLYA_NEED(mixes[g] = blend_new(&plan->kernel, copy.seats.count + UNSEEN + 1));
        realise_clusters(&copy, mixes[g], &common);
        plan->seating.draw_weights(&copy.seats, groups[g], UNSEEN, &common, rng, mixes[g]->weights);
        blend_seal(mixes[g]);
    }
    return POLYA_OK;
}

static polya_status sample_one(clustering *state, size_t group, double *row, rule_memo *memo,
                               polya_rng *rng)
{
    const kernel *of = &state->plan->kernel;
    double room[MAX_COMPOSED_WIDTH];
    POLYA_TRY(advance_seat(state, group, memo, rng));
    size_t slot = polya_random_choice(rng, state->weights, state->seats.count + 1, 1);
    if (slot == state->seats.count)
        draw_spares(state, rng);
    row[of->width - 1] = 1;
    of->does.sample(of->model, state->clusters, slot, rng, row);
    if (state->plan->conjugate && !whole_row(of, row, row + of->layout.inputs, room))
        return POLYA_FAIL(POLYA_LIMIT, "the prior is so vague that it drew %g, past what %s takes",
                          row[of->layout.inputs], of->model->family->name);
    POLYA_TRY(admit(state, &slot, row, group, rng));
    return state->seats.n == 1 && state->plan->rule ? state->plan->seating.begin(&state->seats, rng)
                                                    : POLYA_OK;
}

polya_status sample_outcomes(const posterior *known, size_t count, const size_t *groups,
                             polya_points inputs, polya_rng *rng, double *outcomes)
{
    const recipe *plan = known->plan;
    const polya_component_layout layout = plan->kernel.layout;
    const size_t chosen = polya_random_choice(rng, known->draws->weights, known->draws->count, 1);
    POLYA_SCRATCH double *row = polya_alloc(plan->kernel.width, sizeof *row);
    OWNED_CLUSTERING state = {};
    rule_memo memo = {};
    POLYA_NEED(row);
    POLYA_TRY(clustering_copy(&state, &known->draws->items[chosen], 0));
    POLYA_TRY(reserve_table(&state, 0, groups_needed(plan, groups, count)));
    POLYA_TRY(plan->rule ? plan->seating.begin(&state.seats, rng) : POLYA_OK);
    for (size_t i = 0; i < count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)count));
        for (size_t j = 0; j < layout.inputs; j++)
            row[j] = inputs.values[i * layout.inputs + j];
        POLYA_TRY(sample_one(&state, groups ? groups[i] : 0, row, &memo, rng));
        memcpy(outcomes + i * layout.dimension, row + layout.inputs,
               layout.dimension * sizeof *row);
    }
    return POLYA_OK;
}
