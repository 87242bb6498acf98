/*
 * Maximum evidence. An estimate from particles jumps as the parameters change, so each round
 * maximises the smooth one that comes from reweighting a fixed set, and then runs a new set there.
 */
#include "families.h"
#include "polya/special.h"
#include "rule.h"

enum { CANDIDATE, REFERENCE, BARE_WEIGHTS };
enum { MOST_ROUNDS = 40 };

static polya_status log_prior_under(const clustering *draw, const polya_model *prior,
                                    rule_memo *memo, double *log_probability)
{
    const recipe *plan = draw->plan;
    if (!plan->rule)
        return plan->seating.log_probability(&draw->seats, prior, log_probability);
    clustering view = *draw;
    view.seats.prior = prior;
    view.discount = plan->rule->discount ? plan->rule->discount(prior) : NAN;
    return rule_log_probability(&view, memo, log_probability);
}

static polya_status reweighted_gain(const polya_model *model, polya_estimate *gain)
{
    const draws *all = posterior_of(model->params[REFERENCE].object)->draws;
    const double *bare = ((const polya_array *)model->params[BARE_WEIGHTS].object)->values;
    POLYA_SCRATCH double *logs = polya_alloc(all->count, sizeof *logs);
    rule_memo memo = {};
    POLYA_NEED(logs);
    for (size_t d = 0; d < all->count; d++) {
        POLYA_TRY(polya_poll(0, 0));
        POLYA_TRY(
            log_prior_under(&all->items[d], model->params[CANDIDATE].object, &memo, &logs[d]));
        logs[d] += bare[d];
    }
    gain->value = polya_log_sum_exp(logs, all->count);
    return POLYA_OK;
}

static polya_status keep_nothing(polya_model *, const polya_model *)
{
    return POLYA_OK;
}

static polya_status observe_nothing(polya_model *, const polya_value *)
{
    return POLYA_OK;
}

static const char *footing(const polya_model *)
{
    return "a ratio of evidences";
}

const polya_family reweighted_family = {
    .abi = POLYA_ABI(polya_family),
    .name = "reweighted_mixture",
    .doc = {.summary = "A step in fitting a mixture.", .example = "help(mixture)"},
    .params = POLYA_PARAMS(
        {"prior", "the prior to try", .type = &polya_model_type, .fitted = true},
        {"reference", "the posterior whose particles are used", .interface = &mixture_interface},
        {"weights", "their log weights, less their log prior probabilities",
         .accepts = POLYA_ARRAY | POLYA_UNCHECKED}),
    .hidden = true,
    .clone = keep_nothing,
    .data = POLYA_PARAMS({"data", "not used", .accepts = POLYA_ARRAY | POLYA_UNCHECKED}),
    .observe = observe_nothing,
    .log_evidence = reweighted_gain,
    .footing = footing,
};

static polya_status best_reweighting(const polya_model *reference, const polya_table *fixed,
                                     polya_model **best)
{
    const draws *all = posterior_of(reference)->draws;
    POLYA_OWNED polya_array *bare = polya_array_new(all->count);
    POLYA_OWNED polya_model *start = nullptr;
    rule_memo memo = {};
    POLYA_NEED(bare);
    for (size_t d = 0; d < all->count; d++) {
        POLYA_TRY(
            log_prior_under(&all->items[d], all->items[d].seats.prior, &memo, &bare->values[d]));
        bare->values[d] = log(all->weights[d]) - bare->values[d];
    }
    const polya_value params[] = {reference->params[PRIOR], polya_wrap(reference),
                                  polya_wrap(bare)};
    POLYA_TRY(polya_model_new(&reweighted_family, params, &start));
    return polya_model_fit(start, &params[BARE_WEIGHTS], fixed, best);
}

/* Moves `result` to the best prior that its own particles point to, and gives the gain expected. */
static polya_status take_round(const polya_table *fixed, polya_value *result, polya_estimate *gain)
{
    POLYA_OWNED polya_model *reference = result->object;
    POLYA_OWNED polya_model *best = nullptr;
    polya_model *next;
    *result = (polya_value){};
    POLYA_TRY(best_reweighting(reference, fixed, &best));
    POLYA_TRY(polya_model_log_evidence(best, gain));
    POLYA_TRY(polya_model_with(reference, "prior", best->params[CANDIDATE], &next));
    *result = polya_wrap(next);
    next->fitted = best->fitted;
    next->note = polya_retain(best->note);
    return polya_model_carry(next, reference);
}

polya_status fit_mixture(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *prior = self;
    const polya_table *fixed = polya_options(args[1 + prior->family->supervised])[0].object;
    if (prior->n > 0)
        return POLYA_FAIL(POLYA_INVALID, "this model has already seen data; fit its :prior()");
    POLYA_TRY(polya_model_type.clone(prior, result));
    POLYA_TRY(polya_model_observe(result->object, args));
    if (((const polya_model *)result->object)->n == 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "there are no data to fit");
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        polya_estimate gain;
        POLYA_TRY(take_round(fixed, result, &gain));
        if (gain.value < fmax(1e-6, fmin(posterior_of(result->object)->evidence.error, 0.5)))
            return POLYA_OK;
    }
    return POLYA_FAIL(POLYA_NUMERICAL,
                      "the search had not settled after %d rounds; more particles "
                      "may help",
                      MOST_ROUNDS);
}
