/* Reads a model's fitted numbers, and builds the prior that has others. */
#include "core/fit/coordinates.h"

#include <string.h>

static bool is_fitted(const polya_model *model, size_t index)
{
    const polya_param *param = &model->family->params[index];
    return param->fitted && !(param->accepts & POLYA_KNOWN_IF_LIST && model->params[index].object);
}

static size_t numbers_in(polya_value value, double *numbers)
{
    const polya_model *model = polya_as(value, &polya_model_type);
    const polya_array *array = polya_as(value, &polya_array_type);
    if (model)
        return polya_model_coordinates(model, numbers);
    const size_t count = array ? array->count : polya_is_number(value);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = array ? array->values[i] : value.number;
    return count;
}

size_t polya_model_coordinates(const polya_model *model, double *values)
{
    const polya_param *params = model->family->params;
    size_t count = 0;
    for (size_t i = 0; params && params[i].name; i++)
        if (is_fitted(model, i))
            count += numbers_in(model->params[i], values ? values + count : nullptr);
    return count;
}

static polya_status rebuild_model(const polya_model *model, const double **numbers,
                                  polya_model **prior);

/* Takes as many numbers as the old value had. */
static polya_status rebuild_value(polya_value old, const double **numbers, polya_value *value)
{
    const polya_array *array = polya_as(old, &polya_array_type);
    if (polya_as(old, &polya_model_type)) {
        polya_model *nested;
        POLYA_TRY(rebuild_model(old.object, numbers, &nested));
        *value = polya_wrap(nested);
    } else if (array) {
        POLYA_TRY(polya_give(value, polya_array_from(*numbers, array->count)));
        *numbers += array->count;
    } else {
        *value = polya_is_number(old) ? polya_number(*(*numbers)++) : polya_value_retain(old);
    }
    return POLYA_OK;
}

static polya_status rebuild_model(const polya_model *model, const double **numbers,
                                  polya_model **prior)
{
    const polya_param *declared = model->family->params;
    const size_t count = polya_param_count(declared);
    POLYA_OWNED polya_table *params = polya_table_new(count);
    POLYA_NEED(params);
    for (size_t i = 0; i < count; i++) {
        if (is_fitted(model, i))
            POLYA_TRY(rebuild_value(model->params[i], numbers, &params->items[i]));
        else
            params->items[i] = polya_value_retain(model->params[i]);
    }
    return polya_model_new(model->family, params->items, prior);
}

polya_status polya_model_at(const polya_model *model, const double *values, polya_model **prior)
{
    return rebuild_model(model, &values, prior);
}

static bool is_among(const char *name, const polya_table *names)
{
    for (size_t i = 0; names && i < names->count; i++)
        if (strcmp(name, polya_string(names->items[i])) == 0)
            return true;
    return false;
}

/* The first free coordinate with this name, or nullptr. */
static polya_coordinate *find_free(polya_coordinate *from, const polya_coordinate *end,
                                   const char *name)
{
    for (; from < end; from++)
        if (!from->fixed && strcmp(from->owner->family->params[from->param].name, name) == 0)
            return from;
    return nullptr;
}

/* Fixes what the family says that the evidence cannot tell; `last` is its last parameter's. */
static void fix_redundant(const polya_family *family, polya_coordinate *first,
                          polya_coordinate *last, const polya_coordinate *end)
{
    polya_coordinate *found;
    for (const char *const *name = family->unfitted; name && *name; name++)
        while ((found = find_free(first, end, *name)))
            found->fixed = true;
    if (family->common_factor && find_free(first, last, family->common_factor) &&
        (found = find_free(last, end, family->common_factor)))
        found->fixed = true;
}

static polya_coordinate *locate(const polya_model *model, const polya_table *fixed, bool all_fixed,
                                polya_coordinate *first)
{
    const polya_param *params = model->family->params;
    polya_coordinate *next = first, *last = first;
    for (size_t i = 0; params && params[i].name; i++) {
        const bool is_fixed = all_fixed || is_among(params[i].name, fixed);
        if (!is_fitted(model, i))
            continue;
        last = next;
        if (polya_as(model->params[i], &polya_model_type))
            next = locate(model->params[i].object, fixed, is_fixed, next);
        else
            for (size_t left = numbers_in(model->params[i], nullptr); left > 0; left--)
                *next++ = (polya_coordinate){model, i, is_fixed};
    }
    fix_redundant(model->family, first, last, next);
    return next;
}

typedef struct name_list {
    const char *names[4 * POLYA_MAX_PARAMS];
    size_t count;
} name_list;

static bool is_listed(const char *name, const name_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(name, list->names[i]) == 0)
            return true;
    return false;
}

static void list_names(const polya_model *model, name_list *list)
{
    const polya_param *params = model->family->params;
    for (size_t i = 0; params && params[i].name; i++) {
        if (list->count < POLYA_COUNT(list->names) && !is_listed(params[i].name, list))
            list->names[list->count++] = params[i].name;
        if (polya_as(model->params[i], &polya_model_type))
            list_names(model->params[i].object, list);
    }
}

polya_status polya_locate_coordinates(const polya_model *model, const polya_table *fixed,
                                      polya_coordinate *coordinates)
{
    name_list list = {};
    list_names(model, &list);
    if (fixed && fixed->field_count > 0)
        return POLYA_FAIL(POLYA_INVALID, "fixed must be a list of names, as in {\"sigma\"}");
    for (size_t i = 0; fixed && i < fixed->count; i++) {
        const char *name = polya_string(fixed->items[i]);
        if (!name || !is_listed(name, &list))
            return polya_refuse_name("parameter", name ? name : polya_show(fixed->items[i]).text,
                                     list.names, list.count);
    }
    locate(model, fixed, false, coordinates);
    return POLYA_OK;
}
