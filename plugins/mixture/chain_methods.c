/* Starting, continuing and judging chains. */
#include "families.h"
#include "polya/montecarlo.h"

/* By default chains keep this many draws together, and at most this many labels. */
constexpr double KEPT_DRAWS = 2048.0;
constexpr double KEPT_LABELS = 2.5e7;

/* Chains count as mixed within these bounds. */
constexpr double LARGEST_RHAT = 1.05;
constexpr double LEAST_EFFECTIVE_SIZE = 100.0;

enum { ITERATIONS, BURN, CHAINS, KEEP };

const polya_param chain_options[] = {
    [ITERATIONS] = {"iterations", "how many each chain records, after the burn-in",
                    .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(1, MAX_ITERATIONS),
                    .fallback = POLYA_DEFAULT(4000)},
    [BURN] = {"burn", "how many come first and are discarded; by default a quarter as many",
              .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(0, MAX_ITERATIONS),
              .optional = true},
    [CHAINS] = {"chains", "how many independent chains", .accepts = POLYA_INTEGER,
                .range = POLYA_BETWEEN(1, MAX_CHAINS), .fallback = POLYA_DEFAULT(4)},
    [KEEP] = {"keep",
              "the most partitions that each chain keeps, evenly spaced; by default 2048 "
              "in all, and fewer for large data",
              .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(1, MAX_ITERATIONS),
              .optional = true},
    {},
};

static chain_settings settings_from(const polya_value *options, size_t n)
{
    const double chains = options[CHAINS].number;
    const double keep = ceil(fmin(KEPT_DRAWS, KEPT_LABELS / (double)n) / chains);
    return (chain_settings){
        .chains = (size_t)chains,
        .burn = (size_t)(polya_is_nil(options[BURN]) ? options[ITERATIONS].number / 4
                                                     : options[BURN].number),
        .keep = (size_t)(polya_is_nil(options[KEEP]) ? keep : options[KEEP].number)};
}

polya_status start_chains(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *model = self;
    const polya_value *options = polya_options(args[1 + model->family->supervised]);
    polya_model *chain;
    POLYA_TRY(polya_model_new(&chain_families[kind_of(posterior_of(model)->plan)], model->params,
                              &chain));
    *result = polya_wrap(chain);
    posterior *known = chain->state;
    POLYA_TRY(dataset_copy(&known->data, &posterior_of(model)->data));
    POLYA_TRY(dataset_append(&known->data, known->plan, args));
    if (known->data.count == 0)
        return POLYA_FAIL(POLYA_INVALID, "there are no data");
    chain->n = (double)known->data.count;
    known->exact = false;
    known->key = draw_key();
    known->settings = settings_from(options, known->data.count);
    polya_rng rng = posterior_stream(known, FOR_ORDER, 0, 0);
    dataset_shuffle(&known->data, 0, &rng);
    return run_chains(known, (size_t)options[ITERATIONS].number);
}

static polya_status continue_chains(void *self, const polya_value *args, polya_value *result)
{
    POLYA_TRY(require_draws(self));
    POLYA_TRY(polya_model_type.clone(self, result));
    return run_chains(((polya_model *)result->object)->state, (size_t)args[0].number);
}

static size_t quantity_count(const posterior *known)
{
    return known->traces->rows / known->settings.chains;
}

static const char *quantity_name(const posterior *known, size_t quantity)
{
    static const char *const fixed[] = {"clusters", "largest", "log_likelihood"};
    if (quantity < FIXED_TRACES)
        return fixed[quantity];
    const recipe *plan = known->plan;
    return plan->declared->family->params[plan->hyperparameters[quantity - FIXED_TRACES].index]
        .name;
}

static polya_points trace_of(const posterior *known, size_t quantity)
{
    const size_t count = known->settings.chains * known->traces->columns;
    return (polya_points){count, 1, known->traces->values + quantity * count};
}

/* A quantity that never changed, in chains long enough to tell, raises no doubt. */
static polya_status assess(const posterior *known, size_t quantity, polya_mixing *mixing,
                           bool *mixed)
{
    const polya_points trace = trace_of(known, quantity);
    POLYA_TRY(
        polya_assess_mixing(trace.values, known->settings.chains, known->traces->columns, mixing));
    const bool steady = mixing->sd <= 1e-9 * fabs(mixing->mean);
    *mixed = steady ? (double)trace.count >= LEAST_EFFECTIVE_SIZE
                    : mixing->split_rhat <= LARGEST_RHAT &&
                          mixing->effective_size >= LEAST_EFFECTIVE_SIZE;
    if (steady)
        mixing->effective_size = mixing->split_rhat = NAN;
    return POLYA_OK;
}

void describe_chain(const polya_model *model, FILE *out)
{
    const posterior *known = model->state;
    if (!known->traces)
        return;
    const size_t chains = known->settings.chains;
    fprintf(out, ", %zu chain%s of %zu iterations", chains, chains == 1 ? "" : "s",
            known->traces->columns);
    bool mixed = true;
    for (size_t q = 0; mixed && q < quantity_count(known); q++) {
        polya_mixing mixing;
        if (assess(known, q, &mixing, &mixed) == POLYA_OK && q == TRACE_CLUSTERS)
            fprintf(out, ", %.1f clusters on average", mixing.mean);
    }
    if (!mixed)
        fputs(" (NOT MIXED: see :diagnostics())", out);
}

static polya_status put_mixing(polya_table *entry, const posterior *known, size_t quantity)
{
    polya_mixing mixing;
    bool mixed;
    POLYA_TRY(assess(known, quantity, &mixing, &mixed));
    POLYA_TRY(polya_table_put(entry, "mean", polya_number(mixing.mean)));
    POLYA_TRY(polya_table_put(entry, "sd", polya_number(mixing.sd)));
    POLYA_TRY(polya_table_put(entry, "ess", polya_number(mixing.effective_size)));
    POLYA_TRY(polya_table_put(entry, "rhat", polya_number(mixing.split_rhat)));
    return polya_table_put(entry, "mixed", polya_flag(mixed));
}

polya_status list_quantities(void *, const polya_value *args, polya_value *result)
{
    const posterior *known = posterior_of(args[0].object);
    POLYA_TRY(require_run(known));
    polya_table *list = polya_table_new(quantity_count(known));
    POLYA_TRY(polya_give(result, list));
    for (size_t q = 0; q < list->count; q++) {
        const polya_points trace = trace_of(known, q);
        polya_table *entry = polya_table_new(0);
        POLYA_TRY(polya_give(&list->items[q], entry));
        POLYA_TRY(polya_table_give(entry, "quantity", polya_text_from(quantity_name(known, q))));
        POLYA_TRY(args[1].flag ? put_mixing(entry, known, q)
                               : polya_table_give(entry, "trace",
                                                  polya_array_from(trace.values, trace.count)));
    }
    return POLYA_OK;
}

static polya_status clusters(void *self, const polya_value *, polya_value *result)
{
    POLYA_TRY(require_draws(self));
    const polya_points trace = trace_of(posterior_of(self), TRACE_CLUSTERS);
    return polya_give(result, polya_array_from(trace.values, trace.count));
}

static polya_status chains(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)posterior_of(self)->settings.chains);
    return POLYA_OK;
}

static polya_status iterations(void *self, const polya_value *, polya_value *result)
{
    const polya_matrix *traces = posterior_of(self)->traces;
    *result = polya_integer(traces ? (double)traces->columns : 0);
    return POLYA_OK;
}

#define CHAIN EXAMPLE_MIXTURE "local chain = m:mcmc(x, {iterations = 500})\n"

const polya_function chain_methods[] = {
    {"continue",
     {"The same chains run for longer, as a new value.",
      .example = CHAIN "print(chain:continue(500))"},
     POLYA_PARAMS({"iterations", "how many more for each chain", .accepts = POLYA_INTEGER,
                   .range = POLYA_BETWEEN(1, MAX_ITERATIONS)}),
     "model",
     continue_chains},
    {"clusters",
     {"The number of clusters at each iteration, chain after chain.",
      .example = CHAIN "print(chain:clusters():mean())"},
     nullptr,
     "array",
     clusters},
    {"chains",
     {"How many independent chains there are.", .example = CHAIN "print(chain.chains)"},
     nullptr,
     "integer",
     chains,
     POLYA_PROPERTY},
    {"iterations",
     {"How many iterations each chain has recorded.", .example = CHAIN "print(chain.iterations)"},
     nullptr,
     "integer",
     iterations,
     POLYA_PROPERTY},
    {},
};
