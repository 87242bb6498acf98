/* The further indices of a frequency model: predictions, draws and samples. */
#include "frequency.h"
#include "outlook.h"
#include "sample.h"

/* For one index: the chance of each regular trait, and the mean number of dust traits. */
static polya_status one_index(const frequency_law *law, double *chances, double *dust)
{
    const frequencies *rates = &law->rates;
    *dust = 0;
    if (!law->outcomes) {
        for (size_t k = 0; k < rates->regular; k++)
            chances[k] = -expm1(rates->log_theta[k * rates->width]);
        for (size_t j = 1; j < rates->width; j++)
            *dust += rates->dust[j];
        return POLYA_OK;
    }
    bool has_dust = false;
    for (size_t j = 1; j < rates->width; j++)
        has_dust |= rates->dust[j] > 0;
    for (size_t a = 0; a < law->outcomes->count; a++) {
        const matching *sums = law->outcomes->items[a].object;
        if (law->chances[a] > 0)
            POLYA_TRY(matching_add_chances(sums, law->chances[a], chances, nullptr, nullptr));
        *dust += law->chances[a] * (double)sums->observed;
    }
    for (size_t k = 0; k < rates->regular; k++)
        *dust -= chances[k];
    *dust = has_dust ? fmax(*dust, 0) : 0;
    return POLYA_OK;
}

/* Traits of one kind are equally likely to be any regular trait. */
static polya_status look_ahead(const polya_model *model, outlook *ahead)
{
    const frequency_law *law = record_law(model);
    POLYA_OWNED matching *sums = nullptr;
    double by_kind[MOST_KINDS] = {};
    POLYA_TRY(outlook_start(ahead, model, law->rates.regular));
    POLYA_TRY(one_index(law, ahead->chances, &ahead->dust));
    POLYA_TRY(frequency_posterior(model, &sums));
    POLYA_TRY(matching_add_chances(sums, 1, ahead->seen, ahead->chances, by_kind));
    for (size_t t = 0; t < sums->observed; t++)
        ahead->again[t] = by_kind[sums->kind_of[t]] / (double)sums->kinds[sums->kind_of[t]].copies;
    return POLYA_OK;
}

polya_status frequency_expected_new(void *self, const polya_value *args, polya_value *result)
{
    OWNED_OUTLOOK ahead = {};
    POLYA_TRY(look_ahead(self, &ahead));
    *result = polya_number(outlook_expected_new(&ahead, args[0].number));
    return POLYA_OK;
}

polya_status frequency_predict(const polya_model *model, const polya_request *, polya_value *result)
{
    OWNED_OUTLOOK ahead = {};
    POLYA_TRY(look_ahead(model, &ahead));
    return outlook_predict(&ahead, model, result);
}

polya_status frequency_match(const polya_model *model, polya_rng *rng, draft *sample)
{
    const frequency_law *law = record_law(model);
    POLYA_TRY(draft_start(sample, law->rates.regular));
    if (model->n == 0)
        return POLYA_OK;
    POLYA_OWNED matching *sums = nullptr;
    POLYA_TRY(frequency_posterior(model, &sums));
    return matching_draw(sums, rng, sample->owners);
}

polya_status frequency_draw(const polya_model *model, const polya_request *request,
                            polya_value *result)
{
    OWNED_OUTLOOK ahead = {};
    OWNED_DRAFT matched = {};
    POLYA_TRY(frequency_match(model, request->rng, &matched));
    POLYA_TRY(outlook_start(&ahead, model, matched.regular));
    POLYA_TRY(one_index(record_law(model), ahead.chances, &ahead.dust));
    return draft_measure(&matched, model, ahead.chances, ahead.dust, nullptr, result);
}

static polya_status add_regular(draft *sample, const frequencies *rates, size_t k, double n,
                                polya_rng *rng)
{
    const double *logs = rates->log_theta + k * rates->width;
    POLYA_SCRATCH double *theta = polya_alloc(rates->width, sizeof *theta);
    POLYA_NEED(theta);
    double total = 0;
    for (size_t j = 1; j < rates->width; j++)
        total += theta[j - 1] = exp(logs[j]);
    for (double i = total > 0 ? next_holder(rng, 0, -logs[0]) : n; i < n;) {
        const size_t count =
            1 + (rates->width > 2 ? polya_random_choice(rng, theta, rates->width - 1, total) : 0);
        POLYA_TRY(cells_add(&sample->cells, (size_t)i, k, (double)count));
        POLYA_TRY(polya_poll(0, 0));
        i = next_holder(rng, i + 1, -logs[0]);
    }
    return POLYA_OK;
}

static polya_status add_free(draft *sample, const frequencies *rates, size_t n, polya_rng *rng)
{
    for (size_t k = 0; k < rates->regular; k++)
        POLYA_TRY(add_regular(sample, rates, k, (double)n, rng));
    for (size_t j = 1; j < rates->width; j++)
        for (size_t left = (size_t)polya_random_poisson(rng, (double)n * rates->dust[j]); left > 0;
             left--) {
            POLYA_TRY(draft_add_dust(sample, polya_random_below(rng, n), (double)j));
            POLYA_TRY(polya_poll(0, 0));
        }
    return POLYA_OK;
}

/* Draws the multiplicities and then whose they are, so that nothing is ever rejected. */
static polya_status add_constrained(draft *sample, const frequency_law *law, size_t index,
                                    polya_rng *rng)
{
    const size_t outcome = law->outcomes->count > 1
                               ? polya_random_choice(rng, law->chances, law->outcomes->count, 1)
                               : 0;
    const matching *sums = law->outcomes->items[outcome].object;
    matching_walk walk = {};
    while (matching_step(sums, &walk, rng))
        POLYA_TRY(
            cells_add(&sample->cells, index, walk.regular, sums->kinds[walk.kind].dust_count));
    for (size_t c = 0; c < sums->kind_count; c++)
        for (size_t left = matching_left(sums, walk.state, c); left > 0; left--)
            POLYA_TRY(draft_add_dust(sample, index, sums->kinds[c].dust_count));
    return POLYA_OK;
}

/* Under a constraint the memberships are known sooner than whose they are. */
static polya_status check_size(const polya_model *model, double n)
{
    const frequency_law *law = record_law(model);
    if (law->outcomes) {
        double per_index = 0;
        for (size_t a = 0; a < law->outcomes->count; a++)
            per_index += law->chances[a] *
                         (double)((const matching *)law->outcomes->items[a].object)->observed;
        return check_sample_size(n, n * per_index,
                                 n * fmax(per_index - (double)law->rates.regular, 0));
    }
    OWNED_OUTLOOK ahead = {};
    POLYA_TRY(outlook_start(&ahead, model, law->rates.regular));
    POLYA_TRY(one_index(law, ahead.chances, &ahead.dust));
    return outlook_check_sample(&ahead, n);
}

polya_status frequency_sample(const polya_model *model, const polya_request *request,
                              polya_value *result)
{
    const frequency_law *law = record_law(model);
    const double n = (double)request->count;
    OWNED_DRAFT sample = {};
    POLYA_TRY(check_size(model, n));
    POLYA_TRY(frequency_match(model, request->rng, &sample));
    if (!law->outcomes)
        POLYA_TRY(add_free(&sample, &law->rates, request->count, request->rng));
    for (size_t i = 0; law->outcomes && i < request->count; i++) {
        POLYA_TRY(add_constrained(&sample, law, i, request->rng));
        POLYA_TRY(polya_poll((double)i, n));
    }
    return draft_finish(&sample, model, request->count, nullptr, result);
}
