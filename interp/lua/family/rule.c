/*
 * A partition rule in Lua. The host calls rules from tasks, so tasks stay on Lua's thread while a
 * model of such a family is alive. A weight cannot return a status, so its failure is deferred.
 */
#include "lua/family/family.h"
#include "polya/work.h"

/* After a failure, a harmless number carries the caller on to its next poll. */
static double number_or_defer(polya_status status, double number, double harmless)
{
    if (status == POLYA_OK)
        return number;
    polya_defer_failure(status);
    return harmless;
}

/* Counts go to Lua as floats, so that their products cannot wrap around. */
static double join_weight(const polya_model *model, const polya_urn *urn, double size)
{
    const polya_value args[] = {polya_number(size), polya_number(urn->n), polya_number(urn->k)};
    double weight = 1;
    polya_status status = call_for_number(model, SPEC_JOIN, args, 3, &weight);
    if (status == POLYA_OK && (weight < 0 || (weight == 0 && lua_family_of(model)->rule.discount)))
        status = POLYA_FAIL(POLYA_INVALID,
                            "join of %s must be positive, but is %g for size = %g, n = %g, k = %g",
                            model->family->name, weight, size, urn->n, urn->k);
    return number_or_defer(status, weight, 1);
}

static double open_weight(const polya_model *model, const polya_urn *urn)
{
    const polya_value args[] = {polya_number(urn->n), polya_number(urn->k)};
    double weight = 1;
    const polya_status status = call_for_number(model, SPEC_OPEN, args, 2, &weight);
    return number_or_defer(status, fmax(0, weight), 1);
}

static double discount(const polya_model *model)
{
    double sigma = 0;
    polya_status status = call_for_number(model, SPEC_DISCOUNT, nullptr, 0, &sigma);
    if (status == POLYA_OK && !(sigma < 1 && isfinite(sigma)))
        status = POLYA_FAIL(POLYA_INVALID, "discount of %s must be finite and below 1, but is %g",
                            model->family->name, sigma);
    return number_or_defer(status, sigma, 0);
}

static polya_status log_probability(const polya_model *model, const polya_spectrum *blocks,
                                    double *result)
{
    POLYA_OWNED polya_table *table = polya_table_new(0);
    POLYA_NEED(table);
    POLYA_TRY(polya_table_put(table, "n", polya_number(blocks->n)));
    POLYA_TRY(polya_table_put(table, "k", polya_number(blocks->k)));
    POLYA_TRY(polya_table_give(table, "times", polya_array_from(blocks->times, blocks->size)));
    POLYA_TRY(polya_table_give(table, "labels", polya_array_from(blocks->labels, blocks->size)));
    return call_for_number(model, SPEC_LOG_PROBABILITY, (polya_value[]){polya_wrap(table)}, 1,
                           result);
}

void declare_rule(lua_family *made)
{
    made->rule = (polya_partition_rule){
        .abi = POLYA_ABI(polya_partition_rule),
        .log_probability = log_probability,
        .join = join_weight,
        .open = open_weight,
        .discount = made->spec[SPEC_DISCOUNT].object ? discount : nullptr,
        .check = check_parameters,
    };
    made->params[polya_param_count(made->params)] = (polya_param)POLYA_BASE_PARAM;
    made->interfaces[0] = (polya_implementation){&polya_partition_interface, &made->rule};
    made->family.interfaces = made->interfaces;
}

/* A model that has a state holds one confinement. */
static polya_status confine(const polya_model *model, polya_status status)
{
    polya_confine_tasks(model->state != nullptr);
    return status;
}

static polya_status init(polya_model *model)
{
    return confine(model, lua_family_of(model)->derived.init(model));
}

static polya_status clone(polya_model *copy, const polya_model *model)
{
    return confine(copy, lua_family_of(model)->derived.clone(copy, model));
}

static void destroy(polya_model *model)
{
    polya_confine_tasks(-(model->state != nullptr));
    lua_family_of(model)->derived.destroy(model);
}

void confine_rule(lua_family *made, polya_family *completed)
{
    made->derived = *completed;
    completed->init = init;
    completed->clone = clone;
    completed->destroy = destroy;
}
