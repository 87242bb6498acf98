/* `distance`, over every registered metric. */
#include "core/contract/predictive.h"
#include "lua/builtin.h"

enum { METRIC, SCALE, AT, INNER };

static const polya_param options[] = {
    [METRIC] = {"metric", "its name; each kind of value has a default", POLYA_TEXT,
                .optional = true},
    [SCALE] = {"scale", "the unit of the ground distance, which \"bl\" and \"ad\" cap at 2",
               POLYA_NUMBER, .range = POLYA_BETWEEN(1e-150, 1e150), .fallback = POLYA_DEFAULT(1)},
    [AT] = {"at", "for supervised models, the inputs; by default those seen", POLYA_ANY,
            .optional = true},
    [INNER] = {"inner", "between lists of measures, the metric between two members", POLYA_TEXT,
               .optional = true},
    {},
};

static const polya_param params[] = {
    {"a", "a law, measure, model, allocation or list of measures", POLYA_ANY},
    {"b", "another of the same kind", POLYA_ANY},
    {"options", "the metric and its settings", .fields = options},
    {},
};

static polya_status measure(const polya_value *args, bool detail, polya_distance *found)
{
    const polya_value *given = polya_options(args[2]);
    const polya_distance_options chosen = {
        .metric = polya_string(given[METRIC]),
        .scale = given[SCALE].number,
        .at = given[AT],
        .inner = polya_string(given[INNER]),
        .detail = detail,
    };
    return polya_measure_distance(args[0], args[1], &chosen, found);
}

static polya_status distance(void *, const polya_value *args, polya_value *result)
{
    polya_distance found;
    POLYA_TRY(measure(args, false, &found));
    *result = polya_number(found.value);
    return POLYA_OK;
}

static polya_status put_part(polya_table *table, const char *key, double part)
{
    return isnan(part) ? POLYA_OK : polya_table_put(table, key, polya_number(part));
}

static polya_status detail(void *, const polya_value *args, polya_value *result)
{
    static const char *const kinds[] = {
        [POLYA_EXACT] = "exact",
        [POLYA_UPPER_BOUND] = "upper bound",
        [POLYA_MONTE_CARLO] = "monte carlo",
    };
    polya_distance found;
    POLYA_TRY(measure(args, true, &found));
    polya_table *table = polya_table_new(0);
    POLYA_TRY(polya_give(result, table));
    POLYA_TRY(polya_table_give(table, "metric", polya_text_from(found.metric)));
    POLYA_TRY(polya_table_give(table, "kind", polya_text_from(kinds[found.kind])));
    POLYA_TRY(put_part(table, "value", found.value));
    POLYA_TRY(put_part(table, "error", found.error));
    POLYA_TRY(put_part(table, "atoms", found.atoms));
    POLYA_TRY(put_part(table, "jumps", found.jumps));
    return put_part(table, "lower", found.lower);
}

static polya_status default_metric(void *, const polya_value *args, polya_value *result)
{
    const char *name = polya_default_metric(args[0], args[1]);
    return name ? polya_give(result, polya_text_from(name)) : POLYA_OK;
}

static const polya_function functions[] = {
    {"core.default_metric",
     {"The name of the pair's default metric."},
     params,
     "string?",
     default_metric},
    {"distance",
     {"How far apart two laws, measures, priors or posteriors are.",
      "`distance.detail` also says whether the number is exact, a bound or an estimate.",
      .example = "local words = {\"a\", \"b\", \"a\", \"c\", \"a\"}\n"
                 "print(distance(dp{alpha = 2}:update(words), ngg{alpha = 2, sigma = "
                 "0.5}:update(words)))\n"
                 "print(distance(law.normal(0, 1), law.normal(1, 2), {metric = \"w2\"}))"},
     params,
     "number",
     distance},
    {"distance.detail",
     {"A distance, with its metric, numerical error and kind.",
      "The table has `value`, `metric`, `error`, and `kind`, which is \"exact\", \"upper bound\" "
      "or "
      "\"monte carlo\". For \"ad\" it also splits the value into `atoms` and `jumps`, and gives "
      "`lower`, the distance between the mean measures. The Wasserstein distance between the laws "
      "of the two random measures lies between `lower` and `value`.",
      .example = "local d = distance.detail(dp{alpha = 2}, ngg{alpha = 2, sigma = 0.5})\n"
                 "print(d.value, d.lower, d.kind)"},
     params,
     "table",
     detail},
    {},
};

POLYA_BUILTIN(distance, .summary = "Distances by name.",
              .metrics = POLYA_METRICS(&polya_predictive_metric), .functions = functions);
