/* The dynamic programme over matchings. */
#include "matching.h"

#include "polya/montecarlo.h"

constexpr double MOST_CELLS = 2e7;

static void destroy(void *object)
{
    matching *sums = object;
    polya_free(sums->kind_of);
    polya_free(sums->kinds);
    polya_free(sums->log_absent);
    polya_free(sums->log_match);
    polya_free(sums->table);
    polya_free(sums->skipped);
    polya_free(sums->next_sure);
    polya_free(sums->guide);
    polya_free(sums->reaches);
}

static const polya_type matching_type = {POLYA_ABI(polya_type), "matching", .destroy = destroy};

static double log_power(double times, double log_base)
{
    return times > 0 ? times * log_base : 0;
}

static polya_status sort_into_kinds(matching *sums, const frequencies *model,
                                    const sparse_lines *columns)
{
    POLYA_SCRATCH uint64_t *profiles = polya_alloc_zeroed(sums->observed, sizeof *profiles);
    POLYA_NEED(profiles && (sums->kind_of = polya_alloc(sums->observed, sizeof *sums->kind_of)));
    for (size_t t = 0; t < sums->observed; t++)
        for (size_t j = columns->starts[t]; j < columns->starts[t + 1]; j++)
            profiles[t] += membership_hash(0, columns->items[j].count);
    POLYA_TRY(polya_group_identical(profiles, sums->observed, sums->kind_of, &sums->kind_count));
    POLYA_NEED(sums->kinds = polya_alloc_zeroed(sums->kind_count, sizeof *sums->kinds));
    for (size_t t = 0; t < sums->observed; t++) {
        trait_kind *kind = &sums->kinds[sums->kind_of[t]];
        const line trait = line_of(columns, t);
        kind->copies++;
        kind->example = t;
        kind->dust_count = trait.length == 1 ? trait.items->count : 0;
        kind->log_dust = trait.length == 1 ? log(model->dust[kind->dust_count]) : -INFINITY;
    }
    return POLYA_OK;
}

static bool has_enough_traits(const matching *sums)
{
    size_t needed = 0;
    for (size_t c = 0; c < sums->kind_count; c++)
        needed += isinf(sums->kinds[c].log_dust) ? sums->kinds[c].copies : 0;
    return needed <= sums->regular;
}

static polya_status lay_out_states(matching *sums)
{
    double states = 1;
    for (trait_kind *kind = sums->kinds; kind < sums->kinds + sums->kind_count; kind++) {
        kind->radix = 1 + (kind->copies < sums->regular ? kind->copies : sums->regular);
        kind->stride = (size_t)fmin(states, MOST_CELLS);
        states *= (double)kind->radix;
    }
    if (states * (double)(sums->regular + 1) > MOST_CELLS)
        return POLYA_FAIL(POLYA_LIMIT,
                          "the exact sum over matchings of %zu observed traits with %zu given ones "
                          "has %.3g terms, but the limit is %g",
                          sums->observed, sums->regular, states * (double)(sums->regular + 1),
                          MOST_CELLS);
    sums->states = (size_t)states;
    return POLYA_OK;
}

static polya_status weigh_kind(matching *sums, const frequencies *model, line trait, size_t n,
                               size_t kind)
{
    POLYA_SCRATCH double *times = polya_alloc_zeroed(model->width, sizeof *times);
    POLYA_NEED(times);
    times[0] = (double)(n - trait.length);
    for (size_t j = 0; j < trait.length; j++)
        times[trait.items[j].count]++;
    for (size_t k = 0; k < sums->regular; k++)
        for (size_t j = 0; j < model->width; j++)
            sums->log_match[k * sums->kind_count + kind] +=
                log_power(times[j], model->log_theta[k * model->width + j]);
    return polya_poll(0, 0);
}

static polya_status weigh_absences(matching *sums, const frequencies *model, size_t n)
{
    const size_t regular = sums->regular;
    POLYA_NEED(sums->log_absent = polya_alloc(regular, sizeof *sums->log_absent));
    POLYA_NEED(sums->skipped = polya_alloc_zeroed(regular + 1, sizeof *sums->skipped));
    POLYA_NEED(sums->next_sure = polya_alloc(regular + 1, sizeof *sums->next_sure));
    for (size_t k = 0; k < regular; k++) {
        const double absent = sums->log_absent[k] =
            log_power((double)n, model->log_theta[k * model->width]);
        sums->skipped[k + 1] = sums->skipped[k] + (isinf(absent) ? 0 : absent);
    }
    sums->next_sure[regular] = regular;
    for (size_t k = regular; k-- > 0;)
        sums->next_sure[k] = isinf(sums->log_absent[k]) ? k : sums->next_sure[k + 1];
    return POLYA_OK;
}

size_t matching_left(const matching *sums, size_t state, size_t kind)
{
    const trait_kind *each = &sums->kinds[kind];
    return each->copies - (uint32_t)state / (uint32_t)each->stride % (uint32_t)each->radix;
}

double matching_choices(const matching *sums, size_t k, size_t state, double *weights,
                        double *shift)
{
    const size_t count = sums->kind_count;
    double ways[MOST_KINDS + 1], total = 0;
    ways[count] = 1;
    *shift = weights[count] = sums->log_absent[k] + matching_entry(sums, k + 1, state);
    for (size_t c = 0; c < count; c++) {
        const trait_kind *kind = &sums->kinds[c];
        const size_t left = matching_left(sums, state, c);
        const bool open = kind->copies - left + 1 < kind->radix;
        ways[c] = (double)left;
        weights[c] = open ? sums->log_match[k * count + c] +
                                matching_entry(sums, k + 1, state + kind->stride)
                          : -INFINITY;
        *shift = weights[c] > *shift ? weights[c] : *shift;
    }
    for (size_t c = 0; c <= count; c++)
        total += weights[c] = isinf(weights[c]) ? 0 : ways[c] * exp(weights[c] - *shift);
    return total;
}

static polya_status fill_table(matching *sums)
{
    POLYA_NEED(sums->table =
                   polya_alloc_zeroed((sums->regular + 1) * sums->states, sizeof(double)));
    double *last = sums->table + sums->regular * sums->states, weights[MOST_KINDS + 1], shift;
    for (size_t state = 0; state < sums->states; state++) {
        for (size_t c = 0; c < sums->kind_count; c++)
            last[state] +=
                log_power((double)matching_left(sums, state, c), sums->kinds[c].log_dust);
        POLYA_TRY(polya_poll(0, 0));
    }
    for (size_t k = sums->regular; k-- > 0;)
        for (size_t state = 0; state < sums->states; state++) {
            const double total = matching_choices(sums, k, state, weights, &shift);
            sums->table[k * sums->states + state] = shift + log(total);
            POLYA_TRY(polya_poll((double)(sums->regular - k), (double)sums->regular));
        }
    return POLYA_OK;
}

static bool fits_width(const allocation *seen, size_t width)
{
    for (size_t j = 0; j < allocation_memberships(seen); j++)
        if (seen->rows.items[j].count >= width)
            return false;
    return true;
}

polya_status matching_new(const frequencies *model, const allocation *seen, matching **made)
{
    matching *sums = *made = polya_object_new(&matching_type, sizeof *sums);
    POLYA_NEED(sums);
    sums->log_probability = -INFINITY;
    sums->regular = model->regular;
    sums->observed = seen->k;
    if (!fits_width(seen, model->width))
        return POLYA_OK;
    OWNED_LINES columns = {};
    POLYA_TRY(allocation_columns(seen, &columns));
    POLYA_TRY(sort_into_kinds(sums, model, &columns));
    if (!has_enough_traits(sums))
        return POLYA_OK;
    POLYA_TRY(lay_out_states(sums));
    POLYA_NEED(sums->log_match =
                   polya_alloc_zeroed(sums->regular * sums->kind_count, sizeof(double)));
    for (size_t c = 0; c < sums->kind_count; c++)
        POLYA_TRY(weigh_kind(sums, model, line_of(&columns, sums->kinds[c].example), seen->n, c));
    POLYA_TRY(weigh_absences(sums, model, seen->n));
    POLYA_TRY(fill_table(sums));
    double log_copies;
    POLYA_TRY(allocation_log_copies(seen, &log_copies));
    sums->log_probability = matching_entry(sums, 0, 0) - log_copies;
    for (size_t j = 1; j < model->width; j++)
        sums->log_probability -= (double)seen->n * model->dust[j];
    return POLYA_OK;
}
