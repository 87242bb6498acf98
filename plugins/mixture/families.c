/* Mixtures and chains as families of the host. */
#include "families.h"

const polya_interface clustered_interface = {.name = "clustered"};
const polya_interface mixture_interface = {.name = "mixture_model"};
const polya_interface chain_interface = {.name = "chain"};

static const polya_abi no_functions = POLYA_ABI(polya_abi);

const polya_param mixture_params[] = {
    [PRIOR] = {"prior",
               "the prior on partitions: dp, py, ngg, a normalised CRM, hdp, or a plugin's",
               .type = &polya_model_type, .fitted = true},
    [COMPONENT_PARAM] = {"component", "the kind of cluster, such as mixture.normal{like = data}",
                         .interface = &polya_component_interface},
    [PARTICLES] = {"particles", "how many `update` uses; by default 2048, and fewer for large data",
                   .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(2 * ISLANDS, MAX_PARTICLES),
                   .optional = true},
    {},
};

static size_t particles_of(const polya_model *model)
{
    return (size_t)model->params[PARTICLES].number;
}

static polya_status init(polya_model *model)
{
    posterior *known = model->state = polya_alloc_zeroed(1, sizeof *known);
    POLYA_NEED(known);
    POLYA_TRY(recipe_new(model->params[PRIOR].object, model->params[COMPONENT_PARAM].object,
                         &known->plan));
    if (model->family->data != mixture_families[kind_of(known->plan)].data)
        return POLYA_FAIL(POLYA_INVALID, "this prior and component take other data than %s does",
                          model->family->name);
    known->exact = true;
    return enumerate(known);
}

static polya_status clone(polya_model *copy, const polya_model *model)
{
    const posterior *original = model->state;
    posterior *known = copy->state = polya_duplicate(original, 1, sizeof *known);
    POLYA_NEED(known);
    polya_retain(known->plan);
    polya_retain(known->draws);
    polya_retain(known->current);
    polya_retain(known->traces);
    return dataset_copy(&known->data, &original->data);
}

static void destroy(polya_model *model)
{
    posterior *known = model->state;
    if (!known)
        return;
    polya_release(known->draws);
    polya_release(known->current);
    polya_release(known->traces);
    polya_release(known->plan);
    dataset_free(&known->data);
    polya_free(known);
}

static void title(const polya_model *model, FILE *out)
{
    fputs(polya_ask(model, &chain_interface) ? "MCMC for mixture{prior = " : "mixture{prior = ",
          out);
    polya_describe(model->params[PRIOR], out);
    fputs(", component = ", out);
    polya_describe(model->params[COMPONENT_PARAM], out);
    fputs("}", out);
}

static void describe(const polya_model *model, FILE *out)
{
    const posterior *known = model->state;
    if (model->n == 0)
        return;
    double clusters = 0;
    for (size_t d = 0; d < known->draws->count; d++)
        clusters += known->draws->weights[d] * (double)known->draws->items[d].seats.count;
    fprintf(out, ", %.1f clusters on average, log evidence %.2f", clusters, known->evidence.value);
    if (known->exact)
        fputs(" (exact)", out);
    else
        fprintf(out, " +- %.2g (%zu particles)", known->evidence.error, known->draws->count);
}

polya_status require_draws(const polya_model *model)
{
    const posterior *known = model->state;
    if (polya_ask(model, &chain_interface))
        return require_run(known);
    return polya_model_refuse_hyperprior(known->plan->declared);
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    POLYA_TRY(require_draws(model));
    return learn(model->state, data, particles_of(model));
}

static polya_status carry(polya_model *prior, const polya_model *informed)
{
    POLYA_TRY(require_draws(prior));
    return relearn(prior->state, informed->state, particles_of(prior));
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    *evidence = posterior_of(model)->evidence;
    return POLYA_OK;
}

static const char *footing(const polya_model *model)
{
    const bool discrete = posterior_of(model)->plan->kernel.layout.discrete;
    return discrete ? POLYA_FOOTING_MASS : POLYA_FOOTING_DENSITY;
}

#define NUMBERS(name, help)                                                                        \
    {name, help, .accepts = POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE,                             \
     .range = POLYA_BETWEEN(-POLYA_MAX_DATUM, POLYA_MAX_DATUM)}
#define PLAIN_DATA NUMBERS("data", "the observations: numbers, or rows of them")
#define SUPERVISED_DATA NUMBERS("x", "the inputs"), NUMBERS("y", "the responses")
#define GROUPED_DATA                                                                               \
    {"groups", "the group of each observation", .accepts = POLYA_LABELS | POLYA_OR_ONE},           \
        NUMBERS("y", "the observations")

static const polya_param plain_data[] = {PLAIN_DATA, {}};
static const polya_param supervised_data[] = {SUPERVISED_DATA, {}};
static const polya_param grouped_data[] = {GROUPED_DATA, {}};

// clang-format off
#define MCMC_DOC                                                                                   \
    {"Samples the posterior with Markov chains, in parallel, and returns them as one chain.",      \
     "An iteration is a Gibbs sweep with a split-merge move, or with an update of the clusters' "  \
     "parameters if the component is not conjugate. Any of the prior's numbers may be a law, "     \
     "which the chains then learn. Data that the model has already seen are included.",            \
     .example = EXAMPLE_MIXTURE "print(m:mcmc(x, {iterations = 500}))"}
#define FIT_DOC                                                                                    \
    {"The posterior under the prior's parameters that maximise the evidence.",                     \
     "The component's parameters stay as they are. The search reweights the particles and runs "   \
     "them again, until the gain is below the Monte Carlo error.",                                 \
     .example = EXAMPLE_MIXTURE "print(m:fit(x))"}
#define FIT_OPTIONS                                                                                \
    {"options", "how to fit", .fields = POLYA_PARAMS({"fixed", "the names of parameters to hold",  \
     .accepts = POLYA_TABLE | POLYA_OR_ONE, .optional = true})}
#define METHODS(...)                                                                               \
    (const polya_function[]){                                                                      \
        {"mcmc", MCMC_DOC, POLYA_PARAMS(__VA_ARGS__, {"options", "how to run", .fields = chain_options}), \
         "model", start_chains},                                                                   \
        {"fit", FIT_DOC, POLYA_PARAMS(__VA_ARGS__, FIT_OPTIONS), "model", fit_mixture},            \
        {}}

#define SHARED_SLOTS(family_name, summary_text, kind_data, paired, marker)                         \
    .abi = POLYA_ABI(polya_family), .name = (family_name), .hidden = true,                         \
    .doc = {summary_text, .example = EXAMPLE_MIXTURE "print(m)"}, .params = mixture_params,                  \
    .interfaces = POLYA_INTERFACES({&clustered_interface, &no_functions}, {(marker), &no_functions}), \
    .init = init, .clone = clone, .destroy = destroy, .title = title, .data = (kind_data),         \
    .supervised = (paired), .state_version = 1, .predict = predict_mixture,                        \
    .sample = sample_mixture, .draw = draw_mixture, .inputs = (paired) ? inputs_of_mixture : nullptr

#define MIXTURE(family_name, summary_text, kind_data, paired, ...)                                 \
    {SHARED_SLOTS(family_name, summary_text, kind_data, paired, &mixture_interface),               \
     .methods = METHODS(__VA_ARGS__), .describe = describe, .observe = observe,                    \
     .log_evidence = log_evidence, .footing = footing, .carry = carry, .state = mixture_state,     \
     .write = write_mixture, .read = read_mixture}

#define CHAIN(family_name, kind_data, paired)                                                      \
    {SHARED_SLOTS(family_name, "The Markov chains that `mcmc` returns.", kind_data, paired,        \
                  &chain_interface),                                                               \
     .describe = describe_chain, .state = chain_state, .write = write_chain, .read = read_chain}
// clang-format on

const polya_family mixture_families[KINDS] = {
    MIXTURE("mixture", "A mixture model.", plain_data, false, PLAIN_DATA),
    MIXTURE("supervised_mixture", "A mixture of regressions.", supervised_data, true,
            SUPERVISED_DATA),
    MIXTURE("grouped_mixture", "A mixture for grouped data.", grouped_data, true, GROUPED_DATA),
};

const polya_family chain_families[KINDS] = {
    CHAIN("mixture_chain", plain_data, false),
    CHAIN("supervised_mixture_chain", supervised_data, true),
    CHAIN("grouped_mixture_chain", grouped_data, true),
};
