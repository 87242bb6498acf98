/* What partition models say about new values. */
#include "polya/species.h"
#include "core/species/count_law.h"
#include "lua/builtin.h"
#include "polya/latent.h"

#define MORE_RANGE .range = POLYA_BETWEEN(0, POLYA_MAX_COUNT)
#define MORE_PARAMS                                                                                \
    POLYA_PARAMS({"more", "how many further observations", POLYA_INTEGER, MORE_RANGE})
#define EXAMPLE_MODEL "local seen = py{alpha = 2, sigma = 0.5}:update{'oak', 'ash', 'oak'}\n"
#define GIBBS_METHODS                                                                              \
    "Exact up to 20,000 more under a Gibbs-type prior, in time quadratic in that number. Beyond, " \
    "and without a closed form, it is an approximation that continues the exact law by its mean "  \
    "and variance. "
#define METHODS                                                                                    \
    GIBBS_METHODS "Under other normalised CRMs it is an integral, at any size. Under any other "   \
                  "rule it is an estimate from 4,000 simulated futures: see expected_new_error."

enum { MAX_SIZES = 1000 };

static polya_status get_k(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer(polya_partition_tally(self)->spectrum.k);
    return POLYA_OK;
}

static polya_status call_discovery(void *self, const polya_value *args, polya_value *result)
{
    *result = polya_number(0);
    return polya_species_discovery(self, args[0].number, &result->number);
}

static polya_status call_expected_new(void *self, const polya_value *args, polya_value *result)
{
    *result = polya_number(0);
    return polya_species_expected(self, args[0].number, &result->number);
}

static polya_status call_expected_new_error(void *self, const polya_value *args,
                                            polya_value *result)
{
    polya_estimate mean;
    POLYA_TRY(polya_species_estimate_new(self, args[0].number, &mean));
    *result = polya_number(mean.error);
    return POLYA_OK;
}

static polya_status call_new_law(void *self, const polya_value *args, polya_value *result)
{
    polya_forecast forecast = {};
    const polya_status status = polya_species_forecast(self, &args[0].number, 1, true, &forecast);
    *result = polya_wrap(forecast.law);
    return status;
}

static polya_status call_latent_mass(void *self, const polya_value *, polya_value *result)
{
    polya_law *law;
    POLYA_TRY(polya_latent_law(self, &law));
    return polya_give(result, law);
}

static polya_status get_method(void *self, const polya_value *, polya_value *result)
{
    return polya_give(result, polya_text_from(count_law_method(self)));
}

static polya_status check_sizes(const polya_array *more)
{
    if (more->count > MAX_SIZES)
        return POLYA_FAIL(POLYA_LIMIT, "more has %zu sizes, but at most %d are allowed",
                          more->count, MAX_SIZES);
    for (size_t i = 1; i < more->count; i++)
        if (more->values[i] < more->values[i - 1])
            return POLYA_FAIL(POLYA_INVALID, "more has %.0f after %.0f, but must be ascending",
                              more->values[i], more->values[i - 1]);
    return POLYA_OK;
}

static polya_status call_forecast(void *, const polya_value *args, polya_value *result)
{
    const polya_array *more = args[1].object;
    POLYA_TRY(check_sizes(more));
    POLYA_SCRATCH polya_forecast *forecasts = polya_alloc_zeroed(more->count, sizeof *forecasts);
    POLYA_OWNED polya_table *laws = polya_table_new(more->count);
    POLYA_OWNED polya_matrix *numbers = polya_matrix_new(more->count, 3);
    POLYA_NEED(forecasts && laws && numbers);
    const polya_status status =
        polya_species_forecast(args[0].object, more->values, more->count, true, forecasts);
    for (size_t i = 0; i < more->count; i++) {
        laws->items[i] = polya_wrap(forecasts[i].law);
        numbers->values[3 * i] = forecasts[i].mean;
        numbers->values[3 * i + 1] = forecasts[i].discovery;
        numbers->values[3 * i + 2] = forecasts[i].mean_error;
    }
    POLYA_TRY(status);
    POLYA_TRY(polya_table_give(laws, "numbers", POLYA_STEAL(numbers)));
    return polya_give(result, POLYA_STEAL(laws));
}

static polya_status call_rarefied(void *, const polya_value *args, polya_value *result)
{
    *result = polya_number(
        polya_species_rarefied(&polya_partition_tally(args[0].object)->spectrum, args[1].number));
    return POLYA_OK;
}

static const polya_function functions[] = {
    {"core.rarefied",
     {.summary = "The mean number of distinct values among some of a model's observations.",
      .example = "print(require('polya.core').rarefied(dp{alpha = 1}:update{1, 1, 2}, 2))"},
     POLYA_PARAMS({"model", "a partition model", .interface = &polya_partition_interface},
                  {"size", "how many, taken at random", POLYA_INTEGER, MORE_RANGE}),
     "number",
     call_rarefied},
    {"core.forecast",
     {.summary = "The law of the new values at each size; `numbers` has their mean, the chance "
                 "of discovery and the mean's standard error as columns. No closed form is used.",
      .example = "print(require('polya.core').forecast(dp{alpha = 1}, {10, 100})[2])"},
     POLYA_PARAMS({"model", "a partition model", .interface = &polya_partition_interface},
                  {"more", "ascending numbers of further observations", POLYA_ARRAY | POLYA_WHOLE,
                   MORE_RANGE}),
     "table",
     call_forecast},
    {}};

static const polya_function partition_methods[] = {
    {"k",
     {.summary = "The number of distinct values seen.", .example = EXAMPLE_MODEL "print(seen.k)"},
     .returns = "integer",
     get_k,
     POLYA_PROPERTY},
    {"discovery",
     {.summary = "The chance that the next observation, or the one after some more, is new.",
      .details = "For the very next it is always exact. " METHODS,
      .example = EXAMPLE_MODEL "print(seen:discovery(), seen:discovery(1000))"},
     POLYA_PARAMS({"more", "how many observations come first", POLYA_INTEGER, MORE_RANGE,
                   .fallback = POLYA_DEFAULT(0)}),
     "number",
     call_discovery},
    {"expected_new",
     {.summary = "The mean number of new values among further observations.",
      .details = METHODS,
      .example = EXAMPLE_MODEL "print(seen:expected_new(100))"},
     MORE_PARAMS,
     "number",
     call_expected_new},
    {"expected_new_error",
     {.summary = "The Monte Carlo standard error of expected_new; 0 where that is not simulated.",
      .example = EXAMPLE_MODEL "print(seen:expected_new_error(100))"},
     MORE_PARAMS,
     "number",
     call_expected_new_error},
    {"new_law",
     {.summary = "The law of the number of new values among further observations.",
      .details = GIBBS_METHODS "Under other priors, or a base with atoms, it comes from 4,000 "
                               "simulated futures. Its `method` says which.",
      .example = EXAMPLE_MODEL "print(seen:new_law(100):quantile{0.025, 0.975})"},
     MORE_PARAMS,
     "law",
     call_new_law},
    {}};

static const polya_function latent_methods[] = {
    {"latent_mass",
     {.summary = "The law of the latent mass M, given which the posterior has independent jumps.",
      .formula = "the scaled posterior's base is (M P0 + sum of (n_i - sigma) at value i) / "
                 "(M + n - k sigma)",
      .example = EXAMPLE_MODEL "print(seen:latent_mass():mean())"},
     .returns = "law",
     call_latent_mass},
    {}};

static const polya_function count_methods[] = {
    {"method",
     {.summary = "How the law was found: \"exact\", \"approximate\" or \"simulated\".",
      .example = EXAMPLE_MODEL "print(seen:new_law(100).method, seen:new_law(1e9).method)"},
     .returns = "string",
     get_method,
     POLYA_PROPERTY},
    {}};

POLYA_BUILTIN(species, .summary = "Forecasts of new values.",
              .types = POLYA_TYPES(&count_law_type, &polya_latent_type), .functions = functions,
              .extensions = POLYA_EXTENSIONS(
                  {.interface = &polya_partition_interface, .methods = partition_methods},
                  {.interface = &polya_latent_interface, .methods = latent_methods},
                  {.type = &count_law_type, .methods = count_methods}));
