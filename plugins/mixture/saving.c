/*
 * The saved state of mixtures and chains. It holds labels and whatever cannot be recounted from
 * them, so it does not depend on how a conjugate component keeps its statistics.
 */
#include <string.h>

#include "polya/work.h"
#include "posterior.h"
#include "rule.h"

enum { LABELS, CLUSTERS, STATES };
/* A row of STATES, which goes on with the hyperparameters. */
enum { LOG_WEIGHT, LATENT, FIXED_COLUMNS };

static const polya_param saved_draws[] = {
    [LABELS] = {"labels", .accepts = POLYA_MATRIX | POLYA_WHOLE, .range = POLYA_AT_LEAST(0)},
    [CLUSTERS] = {"clusters", .accepts = POLYA_ARRAY},
    [STATES] = {"states", .accepts = POLYA_MATRIX},
    {},
};

enum { ROWS, ORIGINS, GROUPS, KEY, DRAWS, SHARED_FIELDS };
enum { FRESH_COUNT = SHARED_FIELDS, FRESH_ERROR };
enum { CURRENT = SHARED_FIELDS, TRACES, BURN, KEEP };

// clang-format off
#define SHARED_STATE                                                                               \
    {"rows", .accepts = POLYA_MATRIX, .range = POLYA_BETWEEN(-POLYA_MAX_DATUM, POLYA_MAX_DATUM)},  \
    {"origins", .accepts = POLYA_ARRAY | POLYA_WHOLE, .range = POLYA_AT_LEAST(0)},                 \
    {"groups", .accepts = POLYA_LABELS, .optional = true},                                         \
    {"key", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},                                 \
    {"draws", .fields = saved_draws, .optional = true}
// clang-format on

const polya_param mixture_state[] = {
    SHARED_STATE,
    {"fresh_count", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
    {"fresh_error", .accepts = POLYA_NUMBER, .range = POLYA_AT_LEAST(0)},
    {},
};

const polya_param chain_state[] = {
    SHARED_STATE,
    {"current", .fields = saved_draws},
    {"traces", .accepts = POLYA_MATRIX},
    {"burn", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(0, MAX_ITERATIONS)},
    {"keep", .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(1, MAX_ITERATIONS)},
    {},
};

static size_t saved_parameters(const recipe *plan)
{
    return plan->conjugate ? 0 : plan->kernel.layout.defining;
}

static double *write_clusters(const clustering *state, double *out)
{
    const size_t own = state->plan->seating.saved, parameters = saved_parameters(state->plan);
    for (size_t k = 0; k < state->seats.count; k++, out += own + parameters) {
        copy_fields((polya_clusters){out, 1}, 0, state->seats.own, k, own);
        copy_fields((polya_clusters){out + own, 1}, 0, state->clusters, k, parameters);
    }
    return out;
}

static polya_status write_draws(const posterior *known, const draws *all, polya_value *saved)
{
    const recipe *plan = known->plan;
    size_t total = 0;
    for (size_t d = 0; d < all->count; d++)
        total += all->items[d].seats.count * (plan->seating.saved + saved_parameters(plan));
    POLYA_OWNED polya_matrix *labels = polya_matrix_new(all->count, known->data.count);
    POLYA_OWNED polya_array *clusters = polya_array_new(total);
    POLYA_OWNED polya_matrix *states =
        polya_matrix_new(all->count, FIXED_COLUMNS + plan->hyperparameter_count);
    POLYA_NEED(labels && clusters && states);
    double *next = clusters->values;
    for (size_t d = 0; d < all->count; d++) {
        const clustering *state = &all->items[d];
        double *row = states->values + d * states->columns;
        for (size_t i = 0; i < labels->columns; i++)
            labels->values[d * labels->columns + i] = state->labels[i];
        next = write_clusters(state, next);
        row[LOG_WEIGHT] = state->log_weight;
        row[LATENT] = state->seats.latent;
        recipe_hyperparameters_of(plan, state->seats.prior, row + FIXED_COLUMNS);
    }
    POLYA_TRY(polya_give(saved, polya_table_new(0)));
    POLYA_TRY(polya_table_give(saved->object, "labels", POLYA_STEAL(labels)));
    POLYA_TRY(polya_table_give(saved->object, "clusters", POLYA_STEAL(clusters)));
    return polya_table_give(saved->object, "states", POLYA_STEAL(states));
}

static polya_status write_shared(const posterior *known, polya_value *fields)
{
    const dataset *data = &known->data;
    polya_array *origins = polya_array_new(data->count);
    POLYA_TRY(polya_give(&fields[ORIGINS], origins));
    for (size_t i = 0; i < data->count; i++)
        origins->values[i] = data->origins[i];
    POLYA_TRY(polya_give(&fields[ROWS],
                         polya_matrix_from(data->rows, data->count, known->plan->kernel.width)));
    if (data->count > 0 && data->groups)
        POLYA_TRY(dataset_groups(data, &fields[GROUPS]));
    fields[KEY] = polya_integer((double)known->key);
    return known->exact ? POLYA_OK : write_draws(known, known->draws, &fields[DRAWS]);
}

polya_status write_mixture(const polya_model *model, polya_value *fields)
{
    const posterior *known = model->state;
    fields[FRESH_COUNT] = polya_integer(known->fresh_count);
    fields[FRESH_ERROR] = polya_number(known->fresh_error);
    return write_shared(known, fields);
}

polya_status write_chain(const polya_model *model, polya_value *fields)
{
    const posterior *known = model->state;
    POLYA_TRY(require_run(known));
    fields[TRACES] = polya_wrap(polya_retain(known->traces));
    fields[BURN] = polya_integer((double)known->settings.burn);
    fields[KEEP] = polya_integer((double)known->settings.keep);
    POLYA_TRY(write_draws(known, known->current, &fields[CURRENT]));
    return write_shared(known, fields);
}

static polya_status damaged(const char *what)
{
    return POLYA_FAIL(POLYA_INVALID, "the mixture's %s do not fit the rest of its state", what);
}

/* Puts the rows back in their order of arrival, to pass through the checks that they first did. */
static polya_status read_in_order(posterior *known, const polya_value *fields, const size_t *places)
{
    const polya_matrix *rows = fields[ROWS].object;
    const size_t inputs = known->plan->kernel.layout.inputs, rest = rows->columns - inputs;
    POLYA_OWNED polya_matrix *x = polya_matrix_new(rows->rows, inputs ? inputs : 1);
    POLYA_OWNED polya_matrix *y = polya_matrix_new(rows->rows, rest);
    POLYA_NEED(x && y);
    for (size_t i = 0; i < rows->rows; i++) {
        const double *row = rows->values + places[i] * rows->columns;
        memcpy(x->values + i * inputs, row, inputs * sizeof *row);
        memcpy(y->values + i * rest, row + inputs, rest * sizeof *row);
    }
    const polya_value first = !known->plan->rule ? fields[GROUPS] : polya_wrap(inputs ? x : y);
    return dataset_append(&known->data, known->plan, (polya_value[]){first, polya_wrap(y)});
}

static polya_status read_data(polya_model *model, const polya_value *fields)
{
    posterior *known = model->state;
    const polya_matrix *rows = fields[ROWS].object;
    const polya_array *origins = fields[ORIGINS].object;
    const size_t n = origins->count;
    known->key = (uint64_t)fields[KEY].number;
    if (n == 0 && model->n == 0)
        return POLYA_OK;
    if ((double)n != model->n || rows->rows != n || rows->columns != known->plan->kernel.width ||
        !fields[GROUPS].object == !known->plan->rule)
        return damaged("data");
    POLYA_SCRATCH size_t *places = polya_alloc_zeroed(n, sizeof *places);
    POLYA_NEED(places);
    for (size_t i = 0; i < n; i++)
        places[(size_t)fmin(origins->values[i], (double)n - 1)] = i;
    for (size_t i = 0; i < n; i++)
        if (origins->values[places[i]] != (double)i)
            return damaged("origins");
    POLYA_TRY(read_in_order(known, fields, places));
    dataset *data = &known->data;
    POLYA_SCRATCH uint32_t *groups =
        polya_duplicate(data->groups, data->groups ? n : 0, sizeof *groups);
    POLYA_NEED(groups);
    memcpy(data->rows, rows->values, n * data->width * sizeof *data->rows);
    for (size_t i = 0; i < n; i++) {
        data->origins[i] = (uint32_t)origins->values[i];
        if (data->groups)
            data->groups[i] = groups[data->origins[i]];
    }
    return POLYA_OK;
}

static polya_status read_labels(const dataset *data, const double *labels, clustering *state)
{
    POLYA_TRY(reserve_labels(state, data->count));
    size_t count = 0;
    for (size_t i = 0; i < data->count; i++) {
        if (labels[i] >= (double)data->count)
            return damaged("labels");
        state->labels[i] = (uint32_t)labels[i];
        count = state->labels[i] < count ? count : state->labels[i] + 1;
    }
    POLYA_TRY(reserve_table(state, count, 0));
    state->seats.count = count;
    state->seats.n = (double)data->count;
    return POLYA_OK;
}

/* Takes the numbers of each cluster from the front of `left`. */
static polya_status read_clusters(const dataset *data, polya_points *left, clustering *state)
{
    const recipe *plan = state->plan;
    const size_t own = plan->seating.saved, width = own + saved_parameters(plan);
    if (state->seats.count * width > left->count)
        return damaged("clusters");
    for (size_t k = 0; k < state->seats.count; k++, left->values += width, left->count -= width) {
        for (size_t f = 0; f < width; f++) {
            const double x = left->values[f];
            if (f < own ? !(x > 0 && x <= state->seats.n)
                        : x < plan->parameters[f - own].low || x > plan->parameters[f - own].high)
                return damaged("clusters");
            polya_field_of(f < own ? state->seats.own : state->clusters, f < own ? f : f - own)[k] =
                x;
        }
    }
    recount(state, data);
    for (size_t k = 0; k < state->seats.count; k++)
        if (state->seats.sizes[k] == 0)
            return damaged("labels");
    return POLYA_OK;
}

static polya_status read_state(const double *row, clustering *state)
{
    state->log_weight = row[LOG_WEIGHT];
    state->seats.latent = row[LATENT];
    if (state->plan->hyperparameter_count == 0)
        return POLYA_OK;
    POLYA_OWNED polya_model *prior = nullptr;
    POLYA_TRY(recipe_prior_at(state->plan, row + FIXED_COLUMNS, &prior));
    set_prior(state, prior);
    return POLYA_OK;
}

static polya_status read_draws(const posterior *known, polya_value saved, draws **all)
{
    if (!saved.object)
        return damaged("draws");
    const polya_matrix *labels = polya_options(saved)[LABELS].object;
    const polya_matrix *states = polya_options(saved)[STATES].object;
    polya_points clusters = polya_points_of(polya_options(saved)[CLUSTERS]);
    const dataset *data = &known->data;
    if (data->count == 0 || labels->rows == 0 || labels->columns != data->count ||
        states->rows != labels->rows ||
        states->columns != FIXED_COLUMNS + known->plan->hyperparameter_count)
        return damaged("draws");
    polya_release(*all);
    POLYA_NEED(*all = draws_new(labels->rows));
    for (size_t d = 0; d < labels->rows; d++) {
        clustering *state = &(*all)->items[d];
        POLYA_TRY(polya_poll((double)d, (double)labels->rows));
        POLYA_TRY(clustering_start(state, known->plan, data->group_names.count));
        POLYA_TRY(read_labels(data, labels->values + d * data->count, state));
        POLYA_TRY(read_clusters(data, &clusters, state));
        POLYA_TRY(read_state(states->values + d * states->columns, state));
    }
    return POLYA_OK;
}

polya_status read_mixture(polya_model *model, const polya_value *fields, uint32_t)
{
    posterior *known = model->state;
    POLYA_TRY(read_data(model, fields));
    known->fresh_count = fields[FRESH_COUNT].number;
    known->fresh_error = fields[FRESH_ERROR].number;
    if (!fields[DRAWS].object && can_enumerate(known->plan, known->data.count))
        return enumerate(known);
    known->exact = false;
    POLYA_TRY(read_draws(known, fields[DRAWS], &known->draws));
    if (known->draws->count % ISLANDS != 0 || known->plan->hyperparameter_count > 0)
        return damaged("particles");
    rule_memo memo = {};
    for (size_t p = 0; has_latent_rule(known->plan) && p < known->draws->count; p++) {
        clustering *state = &known->draws->items[p];
        POLYA_TRY(rule_log_probability(state, &memo, &state->log_prior));
    }
    return weigh_particles(known->draws, &known->evidence);
}

polya_status read_chain(polya_model *model, const polya_value *fields, uint32_t)
{
    posterior *known = model->state;
    const polya_matrix *traces = fields[TRACES].object;
    POLYA_TRY(read_data(model, fields));
    known->exact = false;
    POLYA_TRY(read_draws(known, fields[DRAWS], &known->draws));
    POLYA_TRY(read_draws(known, fields[CURRENT], &known->current));
    const size_t chains = known->current->count, keep = (size_t)fields[KEEP].number;
    if (traces->rows != (FIXED_TRACES + known->plan->hyperparameter_count) * chains ||
        known->draws->count != traces->columns / thinning(traces->columns, keep) * chains)
        return damaged("traces");
    known->settings = (chain_settings){chains, (size_t)fields[BURN].number, keep};
    known->traces = polya_retain(traces);
    return POLYA_OK;
}
