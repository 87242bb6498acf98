/* The memory of a clustering, and opening and dropping its clusters. */
#include "clustering.h"

#include <string.h>

#include "polya/montecarlo.h"
#include "polya/work.h"

enum { SCRATCH_FIELDS = 2 };

static size_t prior_fields(const recipe *plan, size_t groups)
{
    return 1 + groups + plan->seating.fields;
}

static size_t table_fields(const recipe *plan, size_t groups)
{
    return prior_fields(plan, groups) + plan->kernel.layout.fields;
}

static polya_clusters whole_table(const clustering *state)
{
    return (polya_clusters){state->seats.sizes, state->clusters.stride};
}

/* Points the views at a table, which `sizes` then owns. */
static void lay_out(clustering *state, double *table, size_t stride, size_t groups)
{
    state->seats.groups = groups;
    state->seats.sizes = table;
    state->seats.members = (polya_clusters){table + stride, stride};
    state->seats.own = (polya_clusters){table + (1 + groups) * stride, stride};
    state->clusters = (polya_clusters){table + prior_fields(state->plan, groups) * stride, stride};
    state->weights = table + table_fields(state->plan, groups) * stride;
    state->scores = state->weights + stride;
}

void copy_fields(polya_clusters to, size_t to_slot, polya_clusters from, size_t from_slot,
                 size_t fields)
{
    for (size_t f = 0; f < fields; f++)
        polya_field_of(to, f)[to_slot] = polya_field_of(from, f)[from_slot];
}

void copy_slot(clustering *to, size_t to_slot, const clustering *from, size_t from_slot)
{
    copy_fields(whole_table(to), to_slot, whole_table(from), from_slot,
                table_fields(to->plan, to->seats.groups));
}

void clear_slot(clustering *state, size_t slot)
{
    const recipe *plan = state->plan;
    for (size_t f = 0; f < prior_fields(plan, state->seats.groups); f++)
        polya_field_of(whole_table(state), f)[slot] = 0;
    copy_fields(state->clusters, slot, (polya_clusters){plan->blank, 1}, 0,
                plan->kernel.layout.fields);
}

static polya_status reshape(clustering *state, size_t stride, size_t groups)
{
    const clustering old = *state;
    const recipe *plan = state->plan;
    double *table =
        polya_alloc_zeroed(stride, (table_fields(plan, groups) + SCRATCH_FIELDS) * sizeof *table);
    POLYA_NEED(table);
    lay_out(state, table, stride, groups);
    for (size_t k = 0; k < old.clusters.stride; k++) {
        copy_fields(whole_table(state), k, whole_table(&old), k, 1 + old.seats.groups);
        copy_fields(state->seats.own, k, old.seats.own, k,
                    plan->seating.fields + plan->kernel.layout.fields);
    }
    for (size_t k = old.clusters.stride; k < stride; k++)
        clear_slot(state, k);
    polya_free(old.seats.sizes);
    return POLYA_OK;
}

polya_status reserve_table(clustering *state, size_t clusters, size_t groups)
{
    const size_t needed = clusters + state->plan->spares, stride = state->clusters.stride;
    if (needed <= stride && groups <= state->seats.groups)
        return POLYA_OK;
    return reshape(state, needed <= stride ? stride : polya_whole_lanes(needed + needed / 4),
                   groups > state->seats.groups ? groups : state->seats.groups);
}

polya_status reserve_labels(clustering *state, size_t count)
{
    return polya_reserve(&state->labels, &state->label_capacity, count, sizeof *state->labels);
}

void set_prior(clustering *state, const polya_model *prior)
{
    const polya_partition_rule *rule = state->plan->rule;
    const polya_model *old = state->seats.prior;
    state->seats.prior = polya_retain(prior);
    polya_release(old);
    state->discount = rule && rule->discount ? rule->discount(prior) : NAN;
    memset(state->notes, 0, sizeof state->notes);
}

polya_status clustering_start(clustering *state, const recipe *plan, size_t groups)
{
    *state = (clustering){.plan = plan};
    set_prior(state, plan->prior);
    return reshape(state, POLYA_LANES, groups);
}

polya_status clustering_copy(clustering *copy, const clustering *state, size_t labels)
{
    const size_t stride = state->clusters.stride, groups = state->seats.groups;
    *copy = (clustering){};
    double *table =
        polya_duplicate(state->seats.sizes, stride,
                        (table_fields(state->plan, groups) + SCRATCH_FIELDS) * sizeof *table);
    POLYA_NEED(table);
    *copy = *state;
    polya_retain(copy->seats.prior);
    lay_out(copy, table, stride, groups);
    copy->label_capacity = labels;
    if (labels == 0)
        return POLYA_OK;
    POLYA_NEED(copy->labels = polya_alloc(labels, sizeof *copy->labels));
    if (member_count(state) > 0)
        memcpy(copy->labels, state->labels, member_count(state) * sizeof *copy->labels);
    return POLYA_OK;
}

void clustering_free(clustering *state)
{
    polya_release(state->seats.prior);
    polya_free(state->seats.sizes);
    if (state->label_capacity > 0)
        polya_free(state->labels);
    *state = (clustering){};
}

void draw_parameters(const recipe *plan, polya_clusters clusters, size_t slot, polya_rng *rng)
{
    for (size_t f = 0; f < plan->kernel.layout.defining; f++)
        polya_law_sample(plan->parameters[f].law, rng, polya_field_of(clusters, f) + slot, 1);
    plan->kernel.does.derive(plan->kernel.model, clusters, slot);
}

void draw_spares(clustering *state, polya_rng *rng)
{
    for (size_t k = state->seats.count; !state->plan->conjugate && k < option_count(state); k++)
        draw_parameters(state->plan, state->clusters, k, rng);
}

polya_status open_cluster(clustering *state, size_t spare, polya_rng *rng)
{
    const size_t k = state->seats.count, fields = state->plan->kernel.layout.fields;
    POLYA_TRY(reserve_table(state, k + 1, 0));
    if (!state->plan->conjugate) {
        const size_t last = option_count(state);
        copy_fields(state->clusters, last, state->clusters, k, fields);
        copy_fields(state->clusters, k, state->clusters, spare, fields);
        draw_parameters(state->plan, state->clusters, spare > k ? spare : last, rng);
    }
    state->seats.count++;
    return POLYA_OK;
}

POLYA_VECTORIZED
void relabel(uint32_t *labels, size_t count, size_t from, size_t to)
{
    const uint32_t old = (uint32_t)from, change = (uint32_t)to - old;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        labels[i] += labels[i] == old ? change : 0;
}

void drop_cluster(clustering *state, size_t k)
{
    const size_t last = --state->seats.count;
    if (k < last) {
        copy_slot(state, k, state, last);
        relabel(state->labels, member_count(state), last, k);
    }
    copy_slot(state, last, state, option_count(state));
}

void recount(clustering *state, const dataset *data)
{
    const recipe *plan = state->plan;
    memset(state->seats.sizes, 0,
           (1 + state->seats.groups) * state->clusters.stride * sizeof(double));
    for (size_t k = 0; plan->conjugate && k < state->seats.count; k++)
        copy_fields(state->clusters, k, (polya_clusters){plan->blank, 1}, 0,
                    plan->kernel.layout.defining);
    for (size_t i = 0; i < member_count(state); i++)
        count_member(state, state->labels[i], row_of(data, i), group_of(data, i), 1);
    for (size_t k = 0; k < state->seats.count; k++)
        derive_cluster(state, k);
}

static void destroy_draws(void *object)
{
    draws *all = object;
    for (size_t d = 0; d < all->count; d++)
        clustering_free(&all->items[d]);
    polya_free(all->weights);
}

static const polya_type draws_type = {
    .abi = POLYA_ABI(polya_type), .name = "mixture_draws", .destroy = destroy_draws};

draws *draws_new(size_t count)
{
    POLYA_OWNED draws *all =
        polya_object_new(&draws_type, sizeof *all + count * sizeof *all->items);
    if (!all)
        return nullptr;
    all->count = count;
    all->weights = polya_alloc(count, sizeof *all->weights);
    for (size_t d = 0; all->weights && d < count; d++)
        all->weights[d] = 1 / (double)count;
    return all->weights ? POLYA_STEAL(all) : nullptr;
}

double normalize_draws(draws *all)
{
    for (size_t d = 0; d < all->count; d++)
        all->weights[d] = all->items[d].log_weight;
    return polya_normalize_logs(all->weights, all->count, all->weights);
}

double clustering_bytes(const recipe *plan, size_t count, size_t groups)
{
    const size_t typical_slots = (size_t)2 * POLYA_LANES;
    return (double)(sizeof(clustering) + count * sizeof(uint32_t) +
                    (table_fields(plan, groups) + SCRATCH_FIELDS) * typical_slots * sizeof(double));
}
