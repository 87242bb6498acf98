/* What check-plugin needs of a model, and no verb shows. */
#include "core/contract/model.h"
#include "lua/builtin.h"
#include "polya/partition.h"

#define MODEL_PARAM {"model", .type = &polya_model_type}

static double polls, last_poll;

static void count_poll(double, double)
{
    if (++polls == last_poll)
        polya_set_interrupted(true);
}

static polya_status interrupt_after(void *, const polya_value *args, polya_value *result)
{
    const polya_callback *work = args[1].object;
    POLYA_OWNED_VALUE ignored = {};
    polls = 0;
    last_poll = args[0].number;
    polya_progress_hook *former = polya_set_progress_hook(count_poll);
    const polya_status status = work->call(work, nullptr, 0, &ignored);
    polya_set_progress_hook(former);
    const bool by_us = last_poll > 0 && polls >= last_poll;
    if (by_us)
        polya_set_interrupted(false);
    else
        POLYA_TRY(status);
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_table_put(result->object, "polls", polya_integer(polls)));
    return polya_table_put(result->object, "stopped", polya_flag(status != POLYA_OK));
}

static polya_status coordinates(void *, const polya_value *args, polya_value *result)
{
    const polya_model *model = args[0].object;
    POLYA_TRY(polya_give(result, polya_array_new(polya_model_coordinates(model, nullptr))));
    polya_model_coordinates(model, ((polya_array *)result->object)->values);
    return POLYA_OK;
}

static polya_status prior_at(void *, const polya_value *args, polya_value *result)
{
    const polya_array *values = args[1].object;
    if (values->count != polya_model_coordinates(args[0].object, nullptr))
        return POLYA_FAIL(POLYA_INVALID, "values must have one number for each that is fitted");
    polya_model *prior;
    POLYA_TRY(polya_model_at(args[0].object, values->values, &prior));
    return polya_give(result, prior);
}

static polya_status carried(void *, const polya_value *args, polya_value *result)
{
    const polya_model *prior = args[0].object;
    polya_model *fresh;
    POLYA_TRY(polya_model_new(prior->family, prior->params, &fresh));
    *result = polya_wrap(fresh);
    return polya_model_carry(fresh, args[1].object);
}

static polya_status gradient(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *model = args[0].object;
    POLYA_TRY(polya_model_require(model, model->family->gradient, "give a gradient"));
    POLYA_TRY(coordinates(self, args, result));
    const polya_array *slopes = result->object;
    for (size_t i = 0; i < slopes->count; i++)
        slopes->values[i] = 0;
    return model->family->gradient(model, slopes->values);
}

static polya_status put_gibbs_claims(const polya_model *model, const polya_partition_rule *rule,
                                     const polya_urn *urn, polya_table *facts)
{
    POLYA_TRY(polya_table_put(facts, "discount", polya_number(rule->discount(model))));
    if (!rule->mean_open)
        return POLYA_OK;
    double weight;
    POLYA_TRY(rule->mean_open(model, urn->n, urn->k, &weight));
    return polya_table_put(facts, "mean_open", polya_number(weight));
}

/* One pair of weights, or one for each draw of the latent state. */
static polya_status put_weights(const polya_model *model, const polya_spectrum *blocks,
                                polya_urn urn, double size, size_t draws, polya_table *facts)
{
    const polya_partition_rule *rule = polya_ask(model, &polya_partition_interface);
    POLYA_OWNED polya_array *open = polya_array_new(rule->refresh ? draws : 1);
    POLYA_OWNED polya_array *join = polya_array_new(rule->refresh ? draws : 1);
    POLYA_NEED(open && join);
    for (size_t i = 0; i < open->count; i++) {
        POLYA_TRY(polya_poll(0, 0));
        if (rule->refresh)
            POLYA_TRY(rule->refresh(model, blocks, polya_rng_default(), &urn.latent));
        open->values[i] = fmax(0, rule->open(model, &urn));
        join->values[i] = rule->join(model, &urn, size);
    }
    POLYA_TRY(polya_table_give(facts, "open", POLYA_STEAL(open)));
    return polya_table_give(facts, "join", POLYA_STEAL(join));
}

static polya_status rule_facts(void *, const polya_value *args, polya_value *result)
{
    enum { MODEL, PARTITION, K, SIZE, DRAWS };
    const polya_model *model = args[MODEL].object;
    const polya_partition_rule *rule = polya_ask(model, &polya_partition_interface);
    const polya_spectrum *blocks = &((const polya_tally *)args[PARTITION].object)->spectrum;
    const polya_urn urn = {blocks->n - 1, args[K].number};
    if (urn.k + args[SIZE].number - 1 > urn.n)
        return POLYA_FAIL(POLYA_INVALID, "the partition is too small for that k and size");
    double log_probability;
    POLYA_TRY(rule->log_probability(model, blocks, &log_probability));
    polya_table *facts = polya_table_new(0);
    POLYA_TRY(polya_give(result, facts));
    POLYA_TRY(polya_table_put(facts, "log_probability", polya_number(log_probability)));
    POLYA_TRY(polya_table_put(facts, "closed", polya_flag(rule->expected_new || rule->discovery)));
    POLYA_TRY(
        put_weights(model, blocks, urn, args[SIZE].number, (size_t)args[DRAWS].number, facts));
    return rule->discount ? put_gibbs_claims(model, rule, &urn, facts) : POLYA_OK;
}

static const polya_function functions[] = {
    {"core.interrupt_after",
     {"Calls `work`, as if Ctrl-C came after that many polls; gives `polls` and `stopped`."},
     POLYA_PARAMS({"polls", "0 for never", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
                  {"work", .accepts = POLYA_CALLBACK}),
     "table",
     interrupt_after},
    {"core.coordinates",
     {"A model's fitted numbers."},
     POLYA_PARAMS(MODEL_PARAM),
     "array",
     coordinates},
    {"core.prior_at",
     {"The prior that has these fitted numbers."},
     POLYA_PARAMS(MODEL_PARAM, {"values", .accepts = POLYA_ARRAY}),
     "model",
     prior_at},
    {"core.carried",
     {"A prior with a posterior's data, by the family's `carry`."},
     POLYA_PARAMS(MODEL_PARAM, {"posterior", .type = &polya_model_type}),
     "model",
     carried},
    {"core.gradient",
     {"The family's own gradient of the log evidence."},
     POLYA_PARAMS(MODEL_PARAM),
     "array",
     gradient},
    {"core.rule_facts",
     {"What a rule's own slots say of a partition, and of reseating one of its members."},
     POLYA_PARAMS({"model", .interface = &polya_partition_interface},
                  {"partition", .type = &polya_tally_type},
                  {"k", "the blocks of the others", POLYA_INTEGER, .range = POLYA_AT_LEAST(1)},
                  {"size", "of the block to weigh", POLYA_INTEGER, .range = POLYA_AT_LEAST(1)},
                  {"draws", "of the latent state", POLYA_INTEGER, .range = POLYA_BETWEEN(0, 1e6),
                   .fallback = POLYA_DEFAULT(0)}),
     "table",
     rule_facts},
    {},
};

POLYA_BUILTIN(model_conformance, .summary = "Probes of models.", .functions = functions);
