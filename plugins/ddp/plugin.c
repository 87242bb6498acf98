/* Declares the dependent Dirichlet process, and registers it. */
#include "polya/plugin.h"
#include "blend.h"
#include "polya/montecarlo.h"
#include "verbs.h"

enum { X, Y };

static polya_status init(polya_model *model)
{
    const polya_value *params = model->params;
    posterior *prior = nullptr;
    if (!polya_as(params[BASE], &polya_callback_type) && polya_is_number(params[ALPHA])) {
        OWNED_PLACE anywhere = {};
        POLYA_TRY(margin_at(params, (polya_value){}, &anywhere.basis, &anywhere.margin));
    }
    const polya_status status = posterior_prior(model, &prior);
    model->state = prior;
    return status;
}

static polya_status clone_state(polya_model *copy, const polya_model *model)
{
    copy->state = polya_retain(model->state);
    return POLYA_OK;
}

static void destroy(polya_model *model)
{
    polya_release(model->state);
}

static void describe(const polya_model *model, FILE *out)
{
    const posterior *self = model->state;
    if (self->islands > 0)
        fprintf(out, ", %zu particles", self->swarm.count);
    else if (model->n > 0)
        fputs(", exact", out);
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    POLYA_OWNED posterior *next = nullptr;
    if (polya_points_of(data[Y]).count == 0)
        return POLYA_OK;
    POLYA_TRY(posterior_observe(model->state, data[X], data[Y], &next));
    polya_release(model->state);
    model->state = POLYA_STEAL(next);
    return POLYA_OK;
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    *evidence = posterior_of(model)->evidence;
    return POLYA_OK;
}

static const char *footing(const polya_model *model)
{
    const design *on = &posterior_of(model)->design;
    if (model->params[NOISE_SD].number > 0)
        return POLYA_FOOTING_DENSITY;
    const polya_law *base = on->input_count > 0 ? on->margins->base : model->params[BASE].object;
    const bool has_atoms = polya_ask(base, &polya_law_interface) && polya_law_has_atoms(base);
    return has_atoms ? POLYA_FOOTING_MASS : POLYA_FOOTING_TIES;
}

static polya_status inputs(const polya_model *model, polya_value *x)
{
    return design_inputs(&posterior_of(model)->design, x);
}

static polya_status give_data(void *self, const polya_value *, polya_value *result)
{
    const design *on = &posterior_of(self)->design;
    POLYA_OWNED_VALUE x = {};
    POLYA_OWNED_VALUE y = {};
    POLYA_TRY(design_inputs(on, &x));
    POLYA_TRY(give_points((polya_points){on->row_count, on->basis.outputs, on->y}, &y));
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_table_put(result->object, "x", polya_value_retain(x)));
    return polya_table_put(result->object, "y", polya_value_retain(y));
}

static double mean_clusters(const posterior *self)
{
    double sum = 0;
    for (size_t p = 0; p < self->swarm.count; p++)
        for (size_t k = 0; k < self->swarm.items[p].count; k++)
            sum += self->swarm.items[p].clusters[k].size > 0 ? self->weights[p] : 0;
    return sum;
}

static polya_status give_diagnostics(void *model, const polya_value *, polya_value *result)
{
    const posterior *self = posterior_of(model);
    const polya_field fields[] = {
        {.value = polya_flag(self->islands == 0)},
        {.value = polya_number(self->evidence.value)},
        {.value = polya_number(self->evidence.error)},
        {.value = polya_integer((double)self->swarm.count)},
        {.value = polya_number(polya_effective_particles(self->weights, self->swarm.count))},
        {.value = polya_number(self->sweeps / fmax((double)self->islands, 1))},
        {.value = polya_number(mean_clusters(self))},
    };
    static const char *const names[] = {"exact", "log_evidence", "error",   "particles",
                                        "ess",   "sweeps",       "clusters"};
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    for (size_t i = 0; i < POLYA_COUNT(names); i++)
        POLYA_TRY(polya_table_put(result->object, names[i], fields[i].value));
    return POLYA_OK;
}

#define EXAMPLE                                                                                    \
    "local x, y = {0, 0.4, 1, 1.5, 2, 2.2}, {0.1, -1.2, 0.6, -1.5, 1.1, -1.4}\n"                   \
    "local prior = ddp{alpha = 1, base = law.normal(0, 1), atoms = kernel.rbf{lengthscale = 2},\n" \
    "  noise_sd = 0.2}\n"
#define INPUTS "numbers, labels, or a row for each point", DDP_POINTS | POLYA_LABELS, DDP_RANGE
#define DATA                                                                                       \
    {"x", "the inputs: " INPUTS},                                                                  \
    {                                                                                              \
        "y", "the responses: numbers, or a row for each", DDP_POINTS, DDP_RANGE                    \
    }
#define COPULA                                                                                     \
    POLYA_NUMBER | POLYA_TEXT, .interface = &polya_kernel_interface,                               \
        .range = POLYA_BETWEEN(0, 0.999), .choices = POLYA_CHOICES("shared", "independent"),       \
        .fitted = true

static const polya_function methods[] = {
    {"fit",
     {"The posterior under the alpha, length scales and noise_sd that maximise the evidence.",
      "Kernels' variances stay as they are, and so does a noise_sd of 0 under a discrete base. "
      "The optimum is approximate: the search uses few particles and, under a "
      "kernel, at most 150 random rows unless `particles` is set.",
      .example = EXAMPLE "print(prior:fit(x, y, {fixed = {\"alpha\"}}))"},
     POLYA_PARAMS(DATA, {"options", "for the search",
                         .fields = POLYA_PARAMS({"fixed", "the names of parameters to leave alone",
                                                 POLYA_TABLE | POLYA_OR_ONE, .optional = true})}),
     "model",
     ddp_fit},
    {"data",
     {"The `x` and `y` that the model has seen.",
      .example = EXAMPLE "print(prior:update(x, y):data().y)"},
     .returns = "table",
     .call = give_data},
    {"diagnostics",
     {"How far to trust the particles.",
      "`error` is the Monte Carlo standard error of `log_evidence`, from independent islands of "
      "particles; it is 0 if `exact`. `ess` is the effective number of the `particles`, `sweeps` "
      "how often each was rejuvenated, and `clusters` the mean number of atoms in use.",
      .example = EXAMPLE "print(prior:update(x, y):diagnostics().error)"},
     .returns = "table",
     .call = give_diagnostics},
    {},
};

static const polya_family family = {
    .abi = POLYA_ABI(polya_family),
    .name = "ddp",
    .doc = {.summary = "A dependent Dirichlet process, for regression of the whole law of y.",
            .details =
                "At each x the random measure is a Dirichlet process with that x's alpha and "
                "base. Gaussian copulas tie the atoms, and the weights, across inputs. The "
                "posterior comes from sequential Monte Carlo. It is exact for up to 8 rows "
                "if the weights are shared, alpha is a number, and the base is normal or, "
                "without noise, continuous. `fit` chooses alpha, length scales, "
                "correlations and noise_sd.",
            .formula = "y = theta_k(x) + noise, with chance V_k(x) prod_{j < k} (1 - V_j(x))",
            .example = EXAMPLE "local m = prior:update(x, y)\nprint(m:predict(1.2):quantile(0.9))"},
    .params = POLYA_PARAMS(
        {"alpha", "the concentration: a number, or a function of x", POLYA_NUMBER | POLYA_CALLBACK,
         .range = DDP_ALPHAS, .fitted = true},
        {"base", "the law of an atom, or a function from x to it", POLYA_CALLBACK,
         .interface = &polya_law_interface},
        {"atoms", "how an atom varies with x: a kernel, or one correlation for all pairs", COPULA},
        {"weights", "the same for the weights", COPULA, .fallback = POLYA_DEFAULT(SHARED)},
        {"noise_sd", "the sd of the normal noise around an atom", POLYA_NUMBER,
         .range = POLYA_BETWEEN(0, DDP_LARGEST), .fallback = POLYA_DEFAULT(0), .fitted = true},
        {"particles", "how many; by default 1536, and down to 64 for a large first batch",
         POLYA_INTEGER, .range = POLYA_BETWEEN(DDP_LEAST_PARTICLES, DDP_MAX_PARTICLES),
         .optional = true}),
    .methods = methods,
    .init = init,
    .clone = clone_state,
    .destroy = destroy,
    .describe = describe,
    .data = POLYA_PARAMS(DATA),
    .supervised = true,
    .observe = observe,
    .log_evidence = log_evidence,
    .footing = footing,
    .start = ddp_start,
    .state = ddp_state,
    .state_version = 1,
    .write = ddp_write,
    .read = ddp_read,
    .predict = ddp_predict,
    .sample = ddp_sample,
    .draw = ddp_draw,
    .inputs = inputs,
};

static polya_status give_checked(void *, const polya_value *args, polya_value *result)
{
    *result = polya_value_retain(args[0]);
    return POLYA_OK;
}

static const polya_function private_functions[] = {
    {"core.ddp_inputs",
     {"Inputs as an array, a matrix or labels."},
     POLYA_PARAMS({"at", INPUTS}),
     "any",
     give_checked},
    {"core.ddp_random_laws",
     {"Independent draws of the random law of y at one input."},
     POLYA_PARAMS({"model", "a ddp", .type = &polya_model_type}, {"at", "one of: " INPUTS},
                  {"draws", "how many", POLYA_INTEGER, .range = POLYA_BETWEEN(2, 1e5)}),
     "table",
     ddp_random_laws},
    {},
};

POLYA_PLUGIN(ddp, .summary = "Dependent Dirichlet processes, for density regression.",
             .families = POLYA_FAMILIES(&family), .types = POLYA_TYPES(&warped_type),
             .functions = private_functions);
