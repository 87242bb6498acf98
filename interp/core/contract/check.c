/* Holds what the user gave against what a parameter declares. */
#include <float.h>
#include <string.h>

#include "core/contract/convert.h"
#include "polya/work.h"

constexpr double LARGEST_WHOLE = 0x1p53;

typedef struct phrase {
    char text[400];
} phrase;

static phrase allowed_by(const polya_param *param)
{
    phrase allowed = {};
    FILE *out = fmemopen(allowed.text, sizeof allowed.text - 1, "w");
    if (out) {
        polya_describe_allowed(param, out);
        fclose(out);
    }
    return allowed;
}

static polya_status refuse(const polya_param *param, polya_value given)
{
    if (polya_is_nil(given) && param->accepts & POLYA_ANY)
        return POLYA_FAIL(POLYA_INVALID, "%s is missing", param->name);
    if (polya_is_nil(given))
        return POLYA_FAIL(POLYA_INVALID, "%s is missing; it must be %s", param->name,
                          allowed_by(param).text);
    return POLYA_FAIL(POLYA_INVALID, "%s must be %s, but is %s", param->name,
                      allowed_by(param).text, polya_show(given).text);
}

static bool is_whole(double x)
{
    return x == trunc(x) && fabs(x) <= LARGEST_WHOLE;
}

static bool number_fits(const polya_param *param, double x, bool whole)
{
    if (!isfinite(x) && param->accepts & POLYA_UNCHECKED)
        return true;
    return polya_range_holds(param->range, x) && (!whole || is_whole(x));
}

static polya_status refuse_element(const polya_param *param, polya_points points, size_t index)
{
    const double x = points.values[index];
    char place[64];
    snprintf(place, sizeof place, points.dimension > 1 ? "[%zu][%zu]" : "[%zu]",
             index / points.dimension + 1, index % points.dimension + 1);
    if (isnan(x))
        return POLYA_FAIL(POLYA_INVALID, "%s%s is missing or NaN", param->name, place);
    const polya_param element = {
        .accepts = param->accepts & POLYA_WHOLE ? POLYA_INTEGER : POLYA_NUMBER,
        .range = param->range,
    };
    return POLYA_FAIL(POLYA_INVALID, "%s%s must be %s, but is %.15g", param->name, place,
                      allowed_by(&element).text, x);
}

/* The common case, at the speed of memory. */
POLYA_VECTORIZED static bool all_within(const double *values, size_t count, polya_range range)
{
    const double low = !range.left         ? -DBL_MAX
                       : range.left == '[' ? range.low
                                           : nextafter(range.low, INFINITY);
    const double high = !range.left          ? DBL_MAX
                        : range.right == ']' ? range.high
                                             : nextafter(range.high, -INFINITY);
    size_t within = 0;
#pragma omp simd reduction(+ : within)
    for (size_t i = 0; i < count; i++)
        within += (size_t)((values[i] >= low) & (values[i] <= high));
    return within == count;
}

static polya_status check_points(const polya_param *param, polya_points points)
{
    const size_t count = points.count * points.dimension;
    const bool whole = param->accepts & POLYA_WHOLE;
    const bool takes_all = param->accepts & POLYA_UNCHECKED && !param->range.left;
    if (!whole && (takes_all || all_within(points.values, count, param->range)))
        return POLYA_OK;
    for (size_t i = 0; i < count; i++)
        if (!number_fits(param, points.values[i], whole))
            return refuse_element(param, points, i);
    return POLYA_OK;
}

static bool is_label(polya_value level)
{
    return level.object || (polya_is_number(level) && isfinite(level.number));
}

static bool all_levels_are_labels(const polya_table *levels)
{
    for (size_t i = 0; i < levels->count; i++)
        if (!is_label(levels->items[i]))
            return false;
    return true;
}

static polya_status check_labels(const polya_param *param, const polya_labels *labels)
{
    if (param->accepts & POLYA_UNCHECKED ||
        (labels->levels->count < labels->count && all_levels_are_labels(labels->levels)))
        return POLYA_OK;
    for (size_t i = 0; i < labels->count; i++) {
        const polya_value level = labels->levels->items[labels->codes[i]];
        if (!is_label(level))
            return POLYA_FAIL(POLYA_INVALID, "%s[%zu] is %s", param->name, i + 1,
                              isinf(level.number) ? "infinite" : "missing");
    }
    return POLYA_OK;
}

static polya_status check_list(const polya_param *param, polya_value given, polya_value *checked)
{
    const polya_status status = polya_convert_list(param, given, checked);
    if (status != POLYA_OK)
        return status == POLYA_UNDEFINED ? refuse(param, given) : status;
    if (polya_as(*checked, &polya_labels_type))
        return check_labels(param, checked->object);
    return check_points(param, polya_points_of(*checked));
}

static polya_status check_number(const polya_param *param, polya_value given, polya_value *checked)
{
    const bool whole = !(param->accepts & POLYA_NUMBER);
    if (!number_fits(param, given.number, whole))
        return refuse(param, given);
    *checked = whole ? polya_integer(given.number) : given;
    return POLYA_OK;
}

static polya_status check_choice(const polya_param *param, polya_value given, polya_value *checked)
{
    for (size_t i = 0; param->choices[i]; i++)
        if (strcmp(param->choices[i], polya_string(given)) == 0) {
            *checked = polya_value_retain(given);
            checked->number = (double)i;
            return POLYA_OK;
        }
    return refuse(param, given);
}

static polya_status check_options(const polya_param *param, polya_value given, polya_value *checked)
{
    polya_table *options = polya_table_new(polya_param_count(param->fields));
    POLYA_TRY(polya_give(checked, options));
    options->layout = param->fields;
    return polya_check_fields(param->fields, given, options->items);
}

static polya_status take_default(const polya_param *param, polya_value *checked)
{
    if (param->choices && polya_is_number(param->fallback)) {
        POLYA_TRY(
            polya_give(checked, polya_text_from(param->choices[(int)param->fallback.number])));
        checked->number = param->fallback.number;
        return POLYA_OK;
    }
    if (param->fields) {
        const polya_status status = check_options(param, (polya_value){}, checked);
        if (status != POLYA_INVALID || !param->optional)
            return status;
        polya_value_clear(checked);
    }
    if (polya_is_nil(param->fallback) && !param->optional)
        return refuse(param, param->fallback);
    *checked = param->fallback;
    return POLYA_OK;
}

static bool passes_as_it_is(const polya_param *param, polya_value given)
{
    return param->accepts & POLYA_ANY ||
           (param->accepts & POLYA_FLAG && given.tag == POLYA_TAG_FLAG) ||
           (param->accepts & POLYA_TEXT && polya_string(given)) ||
           (param->accepts & POLYA_CALLBACK && polya_as(given, &polya_callback_type)) ||
           (param->type && polya_as(given, param->type)) ||
           (param->interface && polya_ask(given.object, param->interface));
}

static polya_status check(const polya_param *param, polya_value given, polya_value *checked)
{
    if (polya_is_nil(given))
        return take_default(param, checked);
    if (polya_is_number(given) && param->accepts & (POLYA_NUMBER | POLYA_INTEGER))
        return check_number(param, given, checked);
    if (param->choices && polya_string(given))
        return check_choice(param, given, checked);
    if (param->fields && polya_as(given, &polya_table_type))
        return check_options(param, given, checked);
    if (!passes_as_it_is(param, given))
        return check_list(param, given, checked);
    *checked = polya_value_retain(given);
    return POLYA_OK;
}

polya_status polya_check(const polya_param *param, polya_value given, polya_value *checked)
{
    *checked = (polya_value){};
    const polya_status status = check(param, given, checked);
    if (status != POLYA_OK)
        polya_value_clear(checked);
    return status;
}

polya_status polya_refuse_name(const char *what, const char *name, const char *const *names,
                               size_t count)
{
    const char *nearest = polya_nearest_name(name, names, count);
    if (nearest)
        return POLYA_FAIL(POLYA_INVALID, "unknown %s '%.80s'; did you mean '%s'?", what, name,
                          nearest);
    polya_set_message("unknown %s '%.80s'; %s", what, name,
                      count ? "choose from" : "there are none");
    for (size_t i = 0; i < count; i++)
        polya_set_message("%s%s %s", polya_message(), i > 0 ? "," : "", names[i]);
    return POLYA_INVALID;
}

static polya_status check_key(const polya_param *params, polya_value key)
{
    const char *name = polya_string(key);
    if (name && polya_param_index(params, name) >= 0)
        return POLYA_OK;
    const char *names[POLYA_MAX_PARAMS];
    const size_t count = polya_param_count(params);
    for (size_t i = 0; i < count; i++)
        names[i] = params[i].name;
    return polya_refuse_name("field", name ? name : polya_show(key).text, names, count);
}

polya_status polya_check_names(const polya_param *params, polya_value table)
{
    const polya_table *given = polya_as(table, &polya_table_type);
    if (polya_is_nil(table) || (given && given->layout == params))
        return POLYA_OK;
    if (!given || given->count > 0)
        return POLYA_FAIL(POLYA_INVALID, "expected named fields, as in {%s = ...}, but got %s",
                          params && params->name ? params->name : "name", polya_show(table).text);
    for (size_t i = 0; i < given->field_count; i++)
        POLYA_TRY(check_key(params, given->fields[i].key));
    return POLYA_OK;
}

polya_status polya_check_fields(const polya_param *params, polya_value table, polya_value *checked)
{
    POLYA_TRY(polya_check_names(params, table));
    for (size_t i = 0; params && params[i].name; i++) {
        const polya_value given =
            table.object ? polya_table_get(table.object, params[i].name) : (polya_value){};
        POLYA_TRY(polya_check(&params[i], given, &checked[i]));
    }
    return POLYA_OK;
}
