/* Choosing how to forecast new values. */
#include <math.h>

#include "core/species/count_law.h"
#include "core/species/outlook.h"
#include "polya/special.h"
#include "polya/work.h"

/* A long forecast takes this many exact steps first, so at least as many are left. */
constexpr double EXACT_START = POLYA_EXACT_FORECAST / 2.0;
/* Past this many steps, a rule's own integral is cheaper than the recurrences. */
constexpr double LONGEST_QUICK_RECURRENCE = 2000;

static outlook outlook_of(const polya_model *model, bool laws)
{
    const polya_spectrum *seen = &polya_partition_tally(model)->spectrum;
    return (outlook){model, seen->n > 0 ? seen : &first_member, seen->n == 0, laws};
}

static bool base_has_atoms(const polya_model *model)
{
    const polya_law *base = polya_partition_base(model);
    return base && polya_law_has_atoms(base);
}

static polya_status forecast_gibbs(const outlook *from, const double *steps, size_t count,
                                   polya_forecast *forecasts)
{
    size_t exact = 0;
    while (exact < count && steps[exact] + from->first <= POLYA_EXACT_FORECAST)
        exact++;
    if (exact > 0)
        POLYA_TRY(forecast_exactly(from, steps, exact, forecasts));
    if (exact == count)
        return POLYA_OK;
    polya_forecast start = {};
    const outlook with_law = {from->model, from->blocks, from->first, true};
    POLYA_TRY(forecast_exactly(&with_law, &EXACT_START, 1, &start));
    POLYA_OWNED polya_law *law = start.law;
    return forecast_by_moments(from, EXACT_START, law, steps + exact, count - exact,
                               forecasts + exact);
}

static polya_status forecast_nothing(const outlook *from, polya_forecast *forecast)
{
    const polya_spectrum *seen = &polya_partition_tally(from->model)->spectrum;
    POLYA_SCRATCH double *join = polya_alloc(seen->size, sizeof *join);
    POLYA_NEED(join);
    POLYA_TRY(polya_partition_predictive(from->model, seen, &forecast->discovery, join));
    return from->laws ? count_law_new(nullptr, &(double){1}, 1, 0, COUNT_EXACT, &forecast->law)
                      : POLYA_OK;
}

static polya_status forecast_blocks(const polya_model *model, const double *more, size_t count,
                                    bool laws, polya_forecast *forecasts)
{
    const outlook from = outlook_of(model, laws);
    for (; count > 0 && *more == 0; count--, more++, forecasts++)
        POLYA_TRY(forecast_nothing(&from, forecasts));
    if (count == 0)
        return POLYA_OK;
    POLYA_SCRATCH double *steps = polya_alloc(count, sizeof *steps);
    POLYA_NEED(steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = more[i] - from.first;
    return rule_of(model)->discount ? forecast_gibbs(&from, steps, count, forecasts)
                                    : forecast_by_simulation(&from, steps, count, forecasts);
}

/* Each of j new blocks draws from the base, and an atom not yet seen is new the first time. */
static polya_status blocks_to_values(const polya_model *model, bool laws, polya_forecast *forecast)
{
    const polya_law *base = polya_partition_base(model);
    POLYA_OWNED polya_law *law = POLYA_STEAL(forecast->law);
    POLYA_OWNED polya_measure *blocks = nullptr;
    POLYA_OWNED polya_tally *places = nullptr;
    double unseen;
    POLYA_TRY(polya_law_split(law, &blocks, &(polya_law *){nullptr}));
    POLYA_TRY(base_atoms(base, &places, &unseen));
    forecast->mean *= unseen;
    for (size_t i = 0; i < places->values.count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)places->values.count));
        if (polya_tally_count(polya_partition_tally(model), places->values.keys[i]) > 0)
            continue;
        const double mass = exp(polya_law_log_pdf(base, polya_tally_point(places, i)));
        const double log_miss = mass < 1 ? log1p(-mass) : -1000;
        for (size_t j = 0; j < blocks->count; j++) {
            forecast->mean -= blocks->weights[j] * expm1(blocks->atoms[j] * log_miss);
            unseen += blocks->weights[j] * mass * exp(blocks->atoms[j] * log_miss);
        }
    }
    forecast->discovery *= unseen;
    return laws ? simulate_new_values(model, law, &forecast->law) : POLYA_OK;
}

polya_status polya_species_forecast(const polya_model *model, const double *more, size_t count,
                                    bool laws, polya_forecast *forecasts)
{
    if (!base_has_atoms(model))
        return forecast_blocks(model, more, count, laws, forecasts);
    POLYA_TRY(forecast_blocks(model, more, count, true, forecasts));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(blocks_to_values(model, laws, &forecasts[i]));
    return POLYA_OK;
}

/* No law, by the best route that the rule has. `closed`: whether what is wanted has a closed form.
 */
static polya_status forecast_means(const polya_model *model, double more, bool closed,
                                   polya_forecast *forecast)
{
    const polya_partition_rule *rule = rule_of(model);
    const outlook from = outlook_of(model, false);
    const polya_urn urn = {from.blocks->n, from.blocks->k};
    if (more == 0 || base_has_atoms(model) ||
        !(closed || (rule->expect && more > LONGEST_QUICK_RECURRENCE)))
        return polya_species_forecast(model, &more, 1, false, forecast);
    more -= from.first;
    if (closed) {
        forecast->mean = rule->expected_new ? rule->expected_new(model, &urn, more) : NAN;
        forecast->discovery = rule->discovery ? rule->discovery(model, &urn, more) : NAN;
    } else {
        POLYA_TRY(rule->expect(model, from.blocks, more, &forecast->mean, &forecast->discovery));
    }
    forecast->mean += from.first;
    return POLYA_OK;
}

polya_status polya_species_estimate_new(const polya_model *model, double more, polya_estimate *mean)
{
    polya_forecast forecast = {};
    POLYA_TRY(forecast_means(model, more, rule_of(model)->expected_new, &forecast));
    *mean = (polya_estimate){fmin(more, forecast.mean), forecast.mean_error};
    return POLYA_OK;
}

polya_status polya_species_expected(const polya_model *model, double more, double *mean)
{
    polya_estimate estimate;
    POLYA_TRY(polya_species_estimate_new(model, more, &estimate));
    *mean = estimate.value;
    return POLYA_OK;
}

polya_status polya_species_discovery(const polya_model *model, double more, double *chance)
{
    polya_forecast forecast = {};
    POLYA_TRY(forecast_means(model, more, rule_of(model)->discovery, &forecast));
    *chance = fmin(1, forecast.discovery);
    return POLYA_OK;
}

/* A value seen t times is missed with the chance C(n - t, size) / C(n, size). */
double polya_species_rarefied(const polya_spectrum *seen, double size)
{
    double distinct = 0;
    for (size_t j = 0; j < seen->size; j++) {
        const double others = seen->n - seen->times[j];
        const double log_missed = size > others
                                      ? -INFINITY
                                      : polya_log_rising(others - size + 1, seen->times[j]) -
                                            polya_log_rising(others + 1, seen->times[j]);
        distinct -= seen->labels[j] * expm1(log_missed);
    }
    return distinct;
}
