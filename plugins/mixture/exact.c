/* The exact posterior of a few observations, as the list of all their partitions. */
#include "moves.h"
#include "polya/work.h"
#include "posterior.h"

/* Bell's numbers. */
static const size_t partitions_of[] = {1, 1, 2, 5, 15, 52, 203, 877, 4140, 21147};

constexpr double MOST_BYTES = 64e6;

bool can_enumerate(const recipe *plan, size_t count)
{
    return count == 0 ||
           (plan->conjugate && plan->rule && count < POLYA_COUNT(partitions_of) &&
            (double)partitions_of[count] * clustering_bytes(plan, count, 0) < MOST_BYTES);
}

typedef struct listing {
    const dataset *data;
    draws *all;
    size_t listed;
    rule_memo memo;
} listing;

/* Lists every way to extend a clustering, which it takes over if it is complete. */
static polya_status extend(listing *list, clustering *state)
{
    const kernel *of = &state->plan->kernel;
    const size_t i = member_count(state), n = list->data->count;
    if (i == n) {
        POLYA_TRY(n > 0 ? rule_log_probability(state, &list->memo, &state->log_prior) : POLYA_OK);
        state->log_weight += state->log_prior;
        list->all->items[list->listed++] = *state;
        *state = (clustering){};
        return polya_poll((double)list->listed, (double)list->all->count);
    }
    const double *row = row_of(list->data, i);
    of->does.score(of->model, state->clusters, polya_whole_lanes(option_count(state)), row,
                   state->scores);
    for (size_t k = 0; k <= state->seats.count; k++) {
        OWNED_CLUSTERING child = {};
        POLYA_TRY(clustering_copy(&child, state, n));
        POLYA_TRY(admit(&child, &k, row, 0, nullptr));
        child.labels[i] = (uint32_t)k;
        child.log_weight += state->scores[k];
        POLYA_TRY(extend(list, &child));
    }
    return POLYA_OK;
}

polya_status enumerate(posterior *known)
{
    POLYA_OWNED draws *made = draws_new(partitions_of[known->data.count]);
    OWNED_CLUSTERING empty = {};
    POLYA_NEED(made);
    POLYA_TRY(clustering_start(&empty, known->plan, 0));
    POLYA_TRY(extend(&(listing){.data = &known->data, .all = made}, &empty));
    known->evidence = (polya_estimate){normalize_draws(made), 0};
    polya_release(known->draws);
    known->draws = POLYA_STEAL(made);
    return POLYA_OK;
}
