/* Maximum evidence: ranks the starting points, and searches from the best. */
#include "core/fit/search.h"
#include "core/fit/space.h"

enum { MOST_STARTS = 32 };

typedef struct ranking {
    polya_candidate candidates[MOST_STARTS + 1]; /* the best first */
    size_t count;
} ranking;

static void release_ranking(ranking *starts)
{
    for (size_t i = 0; i < starts->count; i++)
        polya_release(starts->candidates[i].posterior);
}

/* A posterior may be large, so only those that will be searched from are kept. */
static void keep_leaders(ranking *starts)
{
    const polya_model *leader = starts->candidates[0].posterior;
    const size_t wanted = leader->family->searches ? leader->family->searches(leader) : 1;
    while (starts->count > 1 && starts->count > wanted)
        polya_release(starts->candidates[--starts->count].posterior);
}

static polya_status rank(const polya_fit_problem *problem, const polya_model *shape,
                         const double *values, ranking *starts)
{
    POLYA_OWNED polya_model *model = nullptr;
    polya_estimate evidence;
    POLYA_TRY(polya_model_at(shape, values, &model));
    POLYA_TRY(polya_fit_inform(problem, starts->candidates[0].posterior, model, &evidence));
    size_t place = starts->count++;
    for (; place > 0 && starts->candidates[place - 1].evidence.value < evidence.value; place--)
        starts->candidates[place] = starts->candidates[place - 1];
    starts->candidates[place] = (polya_candidate){POLYA_STEAL(model), evidence};
    keep_leaders(starts);
    return POLYA_OK;
}

/* The family's suggestion, with the prior's values where the user has fixed them. */
static polya_status adopt_start(const polya_space *space, const polya_model *start, double *values)
{
    if (polya_model_coordinates(start, nullptr) != space->coordinate_count)
        return POLYA_FAIL(POLYA_INVALID, "%s suggested a start of another shape",
                          start->family->name);
    polya_model_coordinates(start, values);
    for (size_t i = 0; i < space->coordinate_count; i++)
        if (space->coordinates[i].fixed)
            values[i] = space->values[i];
    return POLYA_OK;
}

static bool ends_the_fit(polya_status status)
{
    return status == POLYA_INTERRUPTED || status == POLYA_NO_MEMORY;
}

/* Lets a family refuse a search that is too large before any of it is done. */
static bool is_refused(const polya_fit_problem *problem, const polya_model *prior)
{
    POLYA_OWNED polya_model *start = nullptr;
    return prior->family->start(prior, problem->data, 0, &start) == POLYA_LIMIT;
}

/* A start that fails is passed over; if all do, the failure of the prior itself is reported. */
static polya_status rank_starts(const polya_fit_problem *problem, const polya_model *prior,
                                const polya_space *space, ranking *starts)
{
    const bool suggests = prior->family->start && space->axis_count > 0;
    if (suggests && is_refused(problem, prior))
        return POLYA_LIMIT;
    char reason[POLYA_MESSAGE_SIZE];
    const polya_status own = rank(problem, prior, space->values, starts);
    snprintf(reason, sizeof reason, "%s", polya_message());
    polya_status status = own;
    for (size_t attempt = 0; suggests && attempt < MOST_STARTS && !ends_the_fit(status);
         attempt++) {
        POLYA_OWNED polya_model *start = nullptr;
        double values[POLYA_MAX_AXES];
        POLYA_TRY(prior->family->start(prior, problem->data, attempt, &start));
        if (!start)
            break;
        POLYA_TRY(adopt_start(space, start, values));
        status = rank(problem, prior, values, starts);
    }
    if (ends_the_fit(status))
        return status;
    return starts->count > 0 ? POLYA_OK : POLYA_FAIL(own, "%s", reason);
}

static polya_status check_data(const polya_model *informed, bool has_free_numbers)
{
    if (!has_free_numbers)
        return POLYA_OK;
    if (informed->n == 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "there are no data to fit");
    return informed->family->check_fit ? informed->family->check_fit(informed) : POLYA_OK;
}

static polya_status search_from_best(const polya_fit_problem *problem, ranking *starts,
                                     polya_model **posterior)
{
    const polya_candidate *best = nullptr;
    polya_status status = POLYA_OK;
    for (size_t i = 0; i < starts->count; i++) {
        polya_candidate *candidate = &starts->candidates[i];
        status = polya_fit_search(problem, candidate);
        if (status != POLYA_OK && status != POLYA_NUMERICAL)
            return status;
        if (status == POLYA_OK && (!best || candidate->evidence.value > best->evidence.value))
            best = candidate;
    }
    if (!best)
        return status;
    *posterior = polya_retain(best->posterior);
    return POLYA_OK;
}

polya_status polya_model_fit(const polya_model *prior, const polya_value *data,
                             const polya_table *fixed, polya_model **posterior)
{
    if (prior->n > 0)
        return POLYA_FAIL(POLYA_INVALID, "this model has already seen data; fit its :prior()");
    POLYA_SCRATCH polya_space *space = polya_alloc(1, sizeof *space);
    POLYA_NEED(space);
    POLYA_TRY(polya_space_around(prior, fixed, space));
    const polya_fit_problem problem = {data, fixed};
    [[gnu::cleanup(release_ranking)]] ranking starts = {};
    POLYA_TRY(rank_starts(&problem, prior, space, &starts));
    starts.candidates[0].posterior->fitted = space->axis_count;
    POLYA_TRY(check_data(starts.candidates[0].posterior, space->axis_count > 0));
    return search_from_best(&problem, &starts, posterior);
}
