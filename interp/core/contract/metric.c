/* Chooses the metric for a pair of values. */
#include <string.h>

#include "core/contract/registry.h"

enum { MOST_NAMES = 32 };

static const polya_metric *choose(polya_value a, polya_value b, const char *name)
{
    const polya_metric *best = nullptr;
    for (const polya_registered *entry = polya_first_registered(); entry; entry = entry->next)
        for (size_t i = 0; i < entry->metric_count; i++) {
            const polya_metric *metric = &entry->metrics[i];
            const bool wanted =
                name ? strcmp(metric->name, name) == 0 : metric->rank > POLYA_ON_REQUEST;
            if (wanted && (!best || metric->rank > best->rank) && metric->applies(a, b))
                best = metric;
        }
    return best;
}

const char *polya_default_metric(polya_value a, polya_value b)
{
    const polya_metric *metric = choose(a, b, nullptr);
    return metric ? metric->name : nullptr;
}

static size_t applicable_names(polya_value a, polya_value b, const char **names)
{
    size_t count = 0;
    for (const polya_registered *entry = polya_first_registered(); entry; entry = entry->next)
        for (size_t i = 0; i < entry->metric_count && count < MOST_NAMES; i++)
            if (choose(a, b, entry->metrics[i].name) == &entry->metrics[i])
                names[count++] = entry->metrics[i].name;
    return count;
}

static polya_status refuse(polya_value a, polya_value b, const char *name)
{
    const char *names[MOST_NAMES];
    const size_t count = applicable_names(a, b, names);
    if (count == 0)
        return POLYA_FAIL(POLYA_INVALID, "no metric compares %s with %s", polya_show(a).text,
                          polya_show(b).text);
    if (name)
        polya_set_message("the metric \"%.40s\" does not compare", name);
    else
        polya_set_message("no metric is the default to compare");
    polya_set_message("%s %s with %s; choose from", polya_message(), polya_show(a).text,
                      polya_show(b).text);
    for (size_t i = 0; i < count; i++)
        polya_set_message("%s%s \"%s\"", polya_message(), i > 0 ? "," : "", names[i]);
    return POLYA_INVALID;
}

static polya_status refuse_hyperprior(polya_value value)
{
    const polya_model *model = polya_as(value, &polya_model_type);
    return model ? polya_model_refuse_hyperprior(model) : POLYA_OK;
}

polya_status polya_measure_distance(polya_value a, polya_value b,
                                    const polya_distance_options *options, polya_distance *distance)
{
    POLYA_TRY(refuse_hyperprior(a));
    POLYA_TRY(refuse_hyperprior(b));
    const polya_metric *metric = choose(a, b, options->metric);
    if (!metric)
        return refuse(a, b, options->metric);
    *distance = (polya_distance){.metric = metric->name, .atoms = NAN, .jumps = NAN, .lower = NAN};
    POLYA_TRY(metric->measure(a, b, options, distance));
    if (isnan(distance->value))
        return POLYA_FAIL(POLYA_NUMERICAL, "\"%s\" could not be computed between %s and %s",
                          metric->name, polya_show(a).text, polya_show(b).text);
    return POLYA_OK;
}
