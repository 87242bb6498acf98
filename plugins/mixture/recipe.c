/* Checks that a prior and a component fit together, and gathers what the engines need of them. */
#include "recipe.h"

#include <string.h>

#include "rule.h"

/* Neal's algorithm 8 with three auxiliary clusters. */
enum { AUXILIARIES = 3 };

double axis_to_line(const axis *along, double x)
{
    if (isinf(along->low) && isinf(along->high))
        return x;
    return (isinf(along->low) ? 0 : log(x - along->low)) -
           (isinf(along->high) ? 0 : log(along->high - x));
}

double axis_from_line(const axis *along, double t)
{
    if (isinf(along->low))
        return isinf(along->high) ? t : along->high - exp(-t);
    if (isinf(along->high))
        return along->low + exp(t);
    return along->low + (along->high - along->low) / (1 + exp(-t));
}

double axis_log_density(const axis *along, double x)
{
    if (!(x > along->low && x < along->high))
        return -INFINITY;
    return polya_law_log_pdf(along->law, &x) + (isinf(along->low) ? 0 : log(x - along->low)) +
           (isinf(along->high) ? 0 : log(along->high - x));
}

static polya_status axis_of(const polya_law *law, const char *name, size_t index, axis *along)
{
    if (law->dimension != 1 || polya_law_has_atoms(law))
        return POLYA_FAIL(POLYA_INVALID, "%s needs a continuous law on the line, but has %s", name,
                          polya_show(polya_wrap(law)).text);
    POLYA_TRY(polya_law_prepare(law));
    *along = (axis){.law = law, .index = index};
    polya_law_support(law, &along->low, &along->high);
    const double spread = axis_to_line(along, polya_law_quantile(law, 0.7)) -
                          axis_to_line(along, polya_law_quantile(law, 0.3));
    along->spread = isfinite(spread) && spread > 0 ? spread : 1;
    return POLYA_OK;
}

static void adopt(void *copy, size_t size, const void *table)
{
    const size_t declared = ((const polya_abi *)table)->size;
    memset(copy, 0, size);
    memcpy(copy, table, declared < size ? declared : size);
}

polya_status kernel_of(const polya_model *component, kernel *found)
{
    const char *name = component->family->name;
    found->model = component;
    adopt(&found->does, sizeof found->does, polya_ask(component, &polya_component_interface));
    const polya_component_layout layout = found->layout = found->does.layout(component);
    found->width = layout.inputs + layout.dimension + layout.marked;
    if (layout.dimension == 0 || layout.defining == 0 || layout.defining > layout.fields ||
        (found->width > layout.dimension && found->width > MAX_COMPOSED_WIDTH))
        return POLYA_FAIL(POLYA_INVALID, "the layout of %s is impossible", name);
    if (layout.dimension == 1 && !found->does.cdf && !found->does.law)
        return POLYA_FAIL(POLYA_INVALID, "%s is on the line, so it needs cdf or law", name);
    if (layout.discrete && !found->does.support)
        return POLYA_FAIL(POLYA_INVALID, "%s is discrete, so it needs support", name);
    return POLYA_OK;
}

static polya_status take_component(recipe *plan, const polya_model *component)
{
    POLYA_TRY(kernel_of(polya_retain(component), &plan->kernel));
    const kernel *of = &plan->kernel;
    plan->conjugate = !of->does.prior;
    plan->spares = plan->conjugate ? 1 : AUXILIARIES;
    POLYA_NEED(plan->blank = polya_alloc_zeroed(of->layout.fields, sizeof *plan->blank));
    const polya_clusters blank = {plan->blank, 1};
    if (plan->conjugate)
        of->does.clear(component, blank, 0);
    else
        POLYA_NEED(plan->parameters = polya_alloc(of->layout.defining, sizeof *plan->parameters));
    for (size_t f = 0; !plan->conjugate && f < of->layout.defining; f++) {
        const polya_law *law = of->does.prior(component, f);
        POLYA_TRY(axis_of(law, component->family->name, f, &plan->parameters[f]));
        plan->blank[f] = polya_law_quantile(law, 0.5);
    }
    of->does.derive(component, blank, 0);
    return POLYA_OK;
}

polya_status recipe_prior_at(const recipe *plan, const double *values, polya_model **prior)
{
    const polya_family *family = plan->declared->family;
    polya_value params[POLYA_MAX_PARAMS];
    memcpy(params, plan->declared->params, polya_param_count(family->params) * sizeof *params);
    for (size_t h = 0; h < plan->hyperparameter_count; h++)
        params[plan->hyperparameters[h].index] = polya_number(values[h]);
    return polya_model_new(family, params, prior);
}

void recipe_hyperparameters_of(const recipe *plan, const polya_model *prior, double *values)
{
    for (size_t h = 0; h < plan->hyperparameter_count; h++)
        values[h] = prior->params[plan->hyperparameters[h].index].number;
}

static polya_status find_hyperparameters(recipe *plan)
{
    const polya_model *prior = plan->declared;
    const polya_param *params = prior->family->params;
    for (size_t i = 0; polya_model_has_hyperprior(prior) && params[i].name; i++)
        if (params[i].accepts == POLYA_NUMBER && prior->params[i].object)
            POLYA_TRY(axis_of(prior->params[i].object, params[i].name, i,
                              &plan->hyperparameters[plan->hyperparameter_count++]));
    double medians[POLYA_MAX_PARAMS];
    polya_model *at_medians;
    recipe_hyperparameters_of(plan, prior, medians);
    POLYA_TRY(recipe_prior_at(plan, medians, &at_medians));
    plan->prior = at_medians;
    return POLYA_OK;
}

static polya_status take_prior(recipe *plan, const polya_model *prior)
{
    plan->declared = polya_retain(prior);
    plan->rule = polya_ask(prior, &polya_partition_interface);
    const void *seating = plan->rule ? &rule_seating : polya_ask(prior, &polya_seating_interface);
    if (!seating)
        return POLYA_FAIL(POLYA_INVALID, "prior must be a prior on partitions, but is %s",
                          polya_show(polya_wrap(prior)).text);
    if (prior->n > 0)
        return POLYA_FAIL(POLYA_INVALID, "prior has already seen data; give its :prior()");
    if (plan->rule && polya_partition_base(prior))
        return POLYA_FAIL(POLYA_INVALID, "prior has a base, but the component takes that place; "
                                         "leave the base out");
    adopt(&plan->seating, sizeof plan->seating, seating);
    return find_hyperparameters(plan);
}

static void destroy(void *object)
{
    recipe *plan = object;
    polya_release(plan->prior);
    polya_release(plan->declared);
    polya_release(plan->kernel.model);
    polya_free(plan->blank);
    polya_free(plan->parameters);
}

static const polya_type recipe_type = {
    .abi = POLYA_ABI(polya_type), .name = "mixture_recipe", .destroy = destroy};

polya_status recipe_new(const polya_model *prior, const polya_model *component, recipe **made)
{
    POLYA_OWNED recipe *plan = polya_object_new(&recipe_type, sizeof *plan);
    POLYA_NEED(plan);
    POLYA_TRY(take_prior(plan, prior));
    POLYA_TRY(take_component(plan, component));
    if (!plan->rule && plan->kernel.layout.inputs > 0)
        return POLYA_FAIL(POLYA_INVALID,
                          "%s is for grouped data, so its component cannot also "
                          "take inputs, as %s does",
                          prior->family->name, component->family->name);
    *made = POLYA_STEAL(plan);
    return POLYA_OK;
}
