/* The next labels of some groups: their laws, draws of them, and draws of the groups' measures. */
#include "hdp.h"
#include "polya/montecarlo.h"
#include "polya/variates.h"

constexpr double DEFAULT_TOLERANCE = 1e-6;
constexpr double MOST_ATOMS = 1e7;

/* Gives a list of results for several groups, and just the result for one. */
static polya_status slots_for(const polya_request *request, polya_value *result,
                              polya_value **slots)
{
    *slots = result;
    if (request->count != 1) {
        POLYA_TRY(polya_give(result, polya_table_new(request->count)));
        *slots = ((polya_table *)result->object)->items;
    }
    return POLYA_OK;
}

/* The parameters of a group's Dirichlet law, given the weights in G. Returns their sum. */
static double group_shapes(const polya_model *model, polya_value name, const double *weights,
                           size_t count, double *shapes)
{
    const crosstab *seen = model->state;
    const uint32_t group = polya_dictionary_find(&seen->groups, name);
    double total = alpha_of(model);
    for (size_t k = 0; k < count; k++)
        shapes[k] = alpha_of(model) * weights[k];
    for (size_t c = 0; c < seen->places.count; c++) {
        if (seen->cells[c].group == group) {
            shapes[seen->cells[c].label] += seen->cells[c].count;
            total += seen->cells[c].count;
        }
    }
    return total;
}

polya_status predict_labels(const polya_model *model, const polya_request *request,
                            polya_value *law)
{
    const crosstab *seen = model->state;
    const size_t count = seen->labels.count + 1;
    POLYA_SCRATCH double *weights = polya_alloc(count, sizeof *weights);
    polya_value *laws;
    POLYA_NEED(weights);
    POLYA_TRY(franchise_mean_weights(model, weights));
    POLYA_TRY(slots_for(request, law, &laws));
    for (size_t i = 0; i < request->count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)request->count));
        polya_array *chances = polya_array_new(count);
        POLYA_NEED(chances);
        const double total =
            group_shapes(model, item_of(request->at.object, i), weights, count, chances->values);
        for (size_t k = 0; k < count; k++)
            chances->values[k] /= total;
        POLYA_TRY(chances_new(&seen->labels, chances, &laws[i]));
    }
    return POLYA_OK;
}

/* A draw of G: the weights of the labels seen, then of new ones. */
typedef struct shared_measure {
    size_t count, capacity;
    double *weights;
    double rest;
} shared_measure;

static void shared_free(shared_measure *shared)
{
    polya_free(shared->weights);
}

static polya_status draw_shared(const polya_model *model, double tolerance, polya_rng *rng,
                                shared_measure *shared)
{
    const size_t seen = shared->count = ((const crosstab *)model->state)->labels.count;
    if (gamma_of(model) * -log(tolerance) > MOST_ATOMS)
        return POLYA_FAIL(POLYA_LIMIT, "a draw would have over %g atoms; raise the tolerance",
                          MOST_ATOMS);
    POLYA_TRY(polya_reserve(&shared->weights, &shared->capacity, seen + 1, sizeof(double)));
    POLYA_TRY(franchise_draw_tables(model, rng, shared->weights));
    shared->weights[seen] = gamma_of(model);
    for (size_t k = 0; k <= seen; k++)
        shared->weights[k] = polya_random_log_gamma(rng, shared->weights[k]);
    polya_normalize_logs(shared->weights, seen + 1, shared->weights);
    for (shared->rest = shared->weights[seen]; shared->rest > tolerance; shared->count++) {
        const double left = -polya_random_exponential(rng) / gamma_of(model);
        POLYA_TRY(
            polya_reserve(&shared->weights, &shared->capacity, shared->count + 1, sizeof(double)));
        shared->weights[shared->count] = -shared->rest * expm1(left);
        shared->rest *= exp(left);
    }
    return POLYA_OK;
}

static polya_status draw_group(const polya_model *model, polya_value name,
                               const shared_measure *shared, polya_rng *rng, polya_value *drawn)
{
    polya_measure *measure = polya_measure_new(shared->count, 1);
    POLYA_TRY(polya_give(drawn, measure));
    POLYA_NEED(measure->names = polya_dictionary_keys(&((const crosstab *)model->state)->labels));
    const double total =
        group_shapes(model, name, shared->weights, shared->count, measure->weights);
    measure->left_out = alpha_of(model) * shared->rest / total;
    for (size_t k = 0; k < shared->count; k++) {
        measure->atoms[k] = (double)k + 1;
        measure->weights[k] = polya_random_log_gamma(rng, fmax(measure->weights[k], 1e-200));
    }
    polya_normalize_logs(measure->weights, shared->count, measure->weights);
    return POLYA_OK;
}

polya_status draw_labels(const polya_model *model, const polya_request *request, polya_value *drawn)
{
    const polya_labels *groups = request->at.object;
    [[gnu::cleanup(shared_free)]] shared_measure shared = {};
    POLYA_OWNED_DICTIONARY distinct = {};
    POLYA_SCRATCH size_t *firsts = polya_alloc(request->count, sizeof *firsts);
    polya_value *measures;
    POLYA_NEED(firsts);
    POLYA_TRY(draw_shared(model, request->tolerance > 0 ? request->tolerance : DEFAULT_TOLERANCE,
                          request->rng, &shared));
    POLYA_TRY(slots_for(request, drawn, &measures));
    for (size_t i = 0; i < request->count; i++) {
        const size_t known = distinct.count;
        uint32_t group;
        POLYA_TRY(polya_poll((double)i, (double)request->count));
        POLYA_TRY(polya_dictionary_add(&distinct, item_of(groups, i), &group));
        if (group < known) {
            measures[i] = polya_value_retain(measures[firsts[group]]);
        } else {
            firsts[group] = i;
            POLYA_TRY(draw_group(model, item_of(groups, i), &shared, request->rng, &measures[i]));
        }
    }
    return POLYA_OK;
}

/* A ball for each member of a group, or for each table, showing its label. */
typedef struct urn {
    size_t count, capacity;
    uint32_t *balls;
} urn;

/* The first urn has the tables, and the others the groups. */
typedef struct restaurants {
    polya_dictionary groups, labels;
    bool named; /* whether any label is a string */
    size_t serial, urn_count;
    urn *urns;
} restaurants;

static void restaurants_free(restaurants *all)
{
    for (size_t j = 0; all->urns && j < all->urn_count; j++)
        polya_free(all->urns[j].balls);
    polya_free(all->urns);
    polya_dictionary_free(&all->groups);
    polya_dictionary_free(&all->labels);
}

static polya_status add_balls(urn *to, uint32_t label, double count)
{
    POLYA_TRY(
        polya_reserve(&to->balls, &to->capacity, to->count + (size_t)count, sizeof *to->balls));
    for (size_t i = 0; i < (size_t)count; i++)
        to->balls[to->count++] = label;
    return POLYA_OK;
}

static polya_status fill_urns(const polya_model *model, const polya_request *request,
                              restaurants *all)
{
    const crosstab *seen = model->state;
    POLYA_SCRATCH double *tables = polya_alloc(seen->labels.count, sizeof *tables);
    POLYA_NEED(tables);
    POLYA_TRY(franchise_draw_tables(model, request->rng, tables));
    POLYA_TRY(polya_dictionary_copy(&all->groups, &seen->groups));
    POLYA_TRY(polya_dictionary_copy(&all->labels, &seen->labels));
    all->urn_count =
        1 + seen->groups.count + ((const polya_labels *)request->at.object)->levels->count;
    POLYA_NEED(all->urns = polya_alloc_zeroed(all->urn_count, sizeof *all->urns));
    for (uint32_t k = 0; k < seen->labels.count; k++) {
        all->named |= seen->labels.keys[k].object != nullptr;
        POLYA_TRY(add_balls(all->urns, k, tables[k]));
    }
    all->serial = all->named ? 0 : seen->labels.count;
    for (const cell *each = seen->cells; each < seen->cells + seen->places.count; each++)
        POLYA_TRY(add_balls(&all->urns[1 + each->group], each->label, each->count));
    return POLYA_OK;
}

/* New labels are "new 1", "new 2", ... among strings, and otherwise count on; none was seen. */
static polya_status invent_label(restaurants *all, uint32_t *label)
{
    const size_t known = all->labels.count;
    while (all->labels.count == known) {
        char name[32];
        const int length = snprintf(name, sizeof name, "new %zu", ++all->serial);
        POLYA_TRY(all->named ? polya_dictionary_add_text(&all->labels, name, (size_t)length, label)
                             : polya_dictionary_add(&all->labels,
                                                    polya_integer((double)all->serial), label));
    }
    return POLYA_OK;
}

/* Whether a draw takes one of the balls, and not the extra weight. */
static bool take_ball(const urn *from, double extra, polya_rng *rng, uint32_t *label)
{
    if (polya_random_uniform(rng) * ((double)from->count + extra) <= extra)
        return false;
    *label = from->balls[polya_random_below(rng, from->count)];
    return true;
}

polya_status sample_labels(const polya_model *model, const polya_request *request,
                           polya_value *next)
{
    [[gnu::cleanup(restaurants_free)]] restaurants all = {};
    POLYA_OWNED polya_labels *drawn = polya_labels_new(request->count, nullptr);
    POLYA_NEED(drawn);
    POLYA_TRY(fill_urns(model, request, &all));
    for (size_t i = 0; i < request->count; i++) {
        uint32_t group, *label = &drawn->codes[i];
        POLYA_TRY(polya_poll((double)i, (double)request->count));
        POLYA_TRY(polya_dictionary_add(&all.groups, item_of(request->at.object, i), &group));
        if (!take_ball(&all.urns[1 + group], alpha_of(model), request->rng, label)) {
            if (!take_ball(all.urns, gamma_of(model), request->rng, label))
                POLYA_TRY(invent_label(&all, label));
            POLYA_TRY(add_balls(all.urns, *label, 1));
        }
        POLYA_TRY(add_balls(&all.urns[1 + group], *label, 1));
    }
    POLYA_NEED(drawn->levels = polya_dictionary_keys(&all.labels));
    return polya_give(next, POLYA_STEAL(drawn));
}
