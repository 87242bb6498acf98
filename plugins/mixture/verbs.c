/* The common verbs that look ahead: predict, sample and draw. */
#include "families.h"
#include "polya/variates.h"

/* The inputs of a request, whichever kind they are. */
typedef struct places {
    size_t count;
    polya_points inputs;
    size_t *groups; /* names not seen yet are numbered on from those seen */
    size_t group_count;
} places;

static void places_free(places *at)
{
    polya_free(at->groups);
}

#define OWNED_PLACES [[gnu::cleanup(places_free)]] places

size_t group_number(const posterior *known, polya_value name)
{
    const uint32_t found = polya_dictionary_find(&known->data.group_names, name);
    return found == POLYA_ABSENT ? known->data.group_names.count : found;
}

static polya_status number_groups(const posterior *known, const polya_labels *labels, places *at)
{
    POLYA_OWNED_DICTIONARY names = {};
    POLYA_TRY(polya_dictionary_copy(&names, &known->data.group_names));
    POLYA_NEED(at->groups = polya_alloc(labels->count, sizeof *at->groups));
    for (size_t i = 0; i < labels->count; i++) {
        uint32_t number;
        POLYA_TRY(polya_dictionary_add(&names, labels->levels->items[labels->codes[i]], &number));
        at->groups[i] = number;
    }
    at->group_count = names.count;
    return POLYA_OK;
}

static polya_status find_places(const polya_model *model, const polya_request *request, places *at)
{
    const posterior *known = model->state;
    POLYA_TRY(require_draws(model));
    at->count = model->family->supervised ? request->count : 1;
    at->group_count = 1;
    if (kind_of(known->plan) == GROUPED)
        return number_groups(known, request->at.object, at);
    at->inputs = polya_points_of(request->at);
    return check_inputs(&known->plan->kernel, "at", at->inputs);
}

/* One law for one place, and a list for several. `mixes` has an entry for each group. */
static polya_status laws_at(const places *at, blend *const *mixes, polya_value *result)
{
    polya_value *laws = result;
    if (at->count != 1) {
        POLYA_TRY(polya_give(result, polya_table_new(at->count)));
        laws = ((polya_table *)result->object)->items;
    }
    for (size_t i = 0; i < at->count; i++) {
        const double *inputs =
            at->inputs.values ? at->inputs.values + i * at->inputs.dimension : nullptr;
        POLYA_TRY(polya_poll((double)i, (double)at->count));
        POLYA_TRY(blend_law(mixes[at->groups ? at->groups[i] : 0], inputs, &laws[i]));
    }
    return POLYA_OK;
}

typedef struct blends {
    size_t count;
    blend **items;
} blends;

static void blends_free(blends *all)
{
    for (size_t g = 0; all->items && g < all->count; g++)
        polya_release(all->items[g]);
    polya_free(all->items);
}

#define OWNED_BLENDS [[gnu::cleanup(blends_free)]] blends

polya_status predict_mixture(const polya_model *model, const polya_request *request,
                             polya_value *law)
{
    OWNED_PLACES at = {};
    POLYA_TRY(find_places(model, request, &at));
    OWNED_BLENDS mixes = {at.group_count, polya_alloc_zeroed(at.group_count, sizeof(blend *))};
    POLYA_NEED(mixes.items);
    for (size_t i = 0; i < at.count; i++) {
        const size_t group = at.groups ? at.groups[i] : 0;
        if (!mixes.items[group])
            POLYA_TRY(predictive_blend(model->state, group, request->omitted, &mixes.items[group]));
    }
    return laws_at(&at, mixes.items, law);
}

polya_status draw_mixture(const polya_model *model, const polya_request *request, polya_value *law)
{
    const draws *all = posterior_of(model)->draws;
    OWNED_PLACES at = {};
    POLYA_TRY(find_places(model, request, &at));
    OWNED_BLENDS mixes = {at.group_count, polya_alloc_zeroed(at.group_count, sizeof(blend *))};
    POLYA_SCRATCH size_t *groups = polya_alloc(at.group_count, sizeof *groups);
    POLYA_NEED(mixes.items && groups);
    for (size_t g = 0; g < at.group_count; g++)
        groups[g] = g;
    const size_t chosen = polya_random_choice(request->rng, all->weights, all->count, 1);
    POLYA_TRY(
        realise_blends(&all->items[chosen], groups, at.group_count, request->rng, mixes.items));
    return laws_at(&at, mixes.items, law);
}

polya_status sample_mixture(const polya_model *model, const polya_request *request,
                            polya_value *next)
{
    const posterior *known = model->state;
    const size_t count = request->count, dimension = known->plan->kernel.layout.dimension;
    OWNED_PLACES at = {};
    POLYA_TRY(find_places(model, request, &at));
    POLYA_TRY(dimension == 1 ? polya_give(next, polya_array_new(count))
                             : polya_give(next, polya_matrix_new(count, dimension)));
    return sample_outcomes(known, count, at.groups, at.inputs, request->rng,
                           (double *)polya_points_of(*next).values);
}

polya_status inputs_of_mixture(const polya_model *model, polya_value *inputs)
{
    const posterior *known = model->state;
    if (kind_of(known->plan) == GROUPED)
        return dataset_groups(&known->data, inputs);
    return dataset_columns(&known->data, 0, known->plan->kernel.layout.inputs, inputs);
}
