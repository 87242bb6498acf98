/* Choosing how to forecast new values. */
#include <math.h>

#include "core/species/count_law.h"
#include "core/species/outlook.h"

/* A long forecast takes this many exact steps first, so at least as many are left. */
static const double EXACT_START = POLYA_EXACT_FORECAST / 2.0;

static const double ONE = 1;
static const polya_spectrum FIRST_MEMBER = {1, &ONE, &ONE, 1, 1};

static polya_status outlook_of(const polya_model *model, bool laws, outlook *from)
{
    const polya_spectrum *seen = &polya_partition_tally(model)->spectrum;
    const polya_law *base = polya_partition_base(model);
    *from = (outlook){model, seen->n > 0 ? seen : &FIRST_MEMBER, seen->n == 0, laws};
    if (base && polya_law_has_atoms(base))
        return POLYA_FAIL(POLYA_INVALID,
                          "base is %s, which has atoms, so a new cluster need not bring a new "
                          "value; forecasts need a diffuse base, or labels",
                          polya_show(polya_wrap(base)).text);
    return POLYA_OK;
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
    polya_forecast start = {0};
    const outlook with_law = {from->model, from->blocks, from->first, true};
    POLYA_TRY(forecast_exactly(&with_law, &EXACT_START, 1, &start));
    POLYA_OWNED polya_law *law = start.law;
    return forecast_by_moments(from, EXACT_START, law, steps + exact, count - exact,
                               forecasts + exact);
}

static polya_status next_is_new(const polya_model *model, double *chance)
{
    const polya_spectrum *seen = &polya_partition_tally(model)->spectrum;
    POLYA_SCRATCH double *join = polya_alloc(seen->size, sizeof *join);
    POLYA_NEED(join);
    base_evidence atoms;
    POLYA_TRY(base_atom_evidence(model, &atoms));
    POLYA_TRY(polya_partition_predictive(model, seen, chance, join));
    *chance *= fmax(0, 1 - atoms.seen_mass);
    return POLYA_OK;
}

polya_status polya_species_forecast(const polya_model *model, const double *more, size_t count,
                                    bool laws, polya_forecast *forecasts)
{
    outlook from;
    POLYA_TRY(outlook_of(model, laws, &from));
    for (; count > 0 && *more == 0; count--, more++, forecasts++) {
        POLYA_TRY(next_is_new(model, &forecasts->discovery));
        if (laws)
            POLYA_TRY(count_law_new(NULL, &ONE, 1, 0, COUNT_EXACT, &forecasts->law));
    }
    if (count == 0)
        return POLYA_OK;
    POLYA_SCRATCH double *steps = polya_alloc(count, sizeof *steps);
    POLYA_NEED(steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = more[i] - from.first;
    return rule_of(model)->discount ? forecast_gibbs(&from, steps, count, forecasts)
                                    : forecast_by_simulation(&from, steps, count, forecasts);
}

polya_status polya_species_expected(const polya_model *model, double more, double *mean)
{
    const polya_partition_rule *rule = rule_of(model);
    polya_forecast forecast = {0};
    outlook from;
    POLYA_TRY(outlook_of(model, false, &from));
    const polya_urn urn = {from.blocks->n, from.blocks->k};
    if (rule->expected_new && more > 0)
        forecast.mean = from.first + rule->expected_new(model, &urn, more - from.first);
    else
        POLYA_TRY(polya_species_forecast(model, &more, 1, false, &forecast));
    *mean = fmin(more, forecast.mean);
    return POLYA_OK;
}

polya_status polya_species_discovery(const polya_model *model, double more, double *chance)
{
    if (more == 0)
        return next_is_new(model, chance);
    const polya_partition_rule *rule = rule_of(model);
    polya_forecast forecast = {0};
    outlook from;
    POLYA_TRY(outlook_of(model, false, &from));
    const polya_urn urn = {from.blocks->n, from.blocks->k};
    if (rule->discovery)
        forecast.discovery = rule->discovery(model, &urn, more - from.first);
    else
        POLYA_TRY(polya_species_forecast(model, &more, 1, false, &forecast));
    *chance = fmin(1, forecast.discovery);
    return POLYA_OK;
}
