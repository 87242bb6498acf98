/* The law of one row's cluster given all else, which serves both the filter and Gibbs sampling. */
#include "features.h"
#include "particle.h"
#include "polya/variates.h"

static size_t others_in(const particle *self, size_t index, size_t own)
{
    return index < self->count ? self->clusters[index].size - (index == own) : 0;
}

static polya_status clear_offers(offers *list, size_t most)
{
    list->count = 0;
    if (most <= list->capacity)
        return POLYA_OK;
    offers_free(list);
    POLYA_NEED(list->items = polya_alloc(2 * most, sizeof *list->items));
    POLYA_NEED(list->weights = polya_alloc(2 * most, sizeof *list->weights));
    list->capacity = 2 * most;
    return POLYA_OK;
}

void offers_free(offers *list)
{
    polya_free(list->items);
    polya_free(list->weights);
    *list = (offers){};
}

static void add_offer(offers *list, size_t index, double log_weight)
{
    list->items[list->count].cluster = index;
    list->weights[list->count++] = log_weight;
}

static void offer_from_urn(const particle *self, double alpha, size_t own, offers *list)
{
    const double share = 1 / (alpha + (double)(self->seated - (own != UNSEATED)));
    size_t vacant = self->count;
    for (size_t k = 0; k < self->count; k++) {
        const size_t others = others_in(self, k, own);
        if (others > 0)
            add_offer(list, k, log((double)others * share));
        else if (vacant == self->count || k == own)
            vacant = k;
    }
    add_offer(list, vacant, log(alpha * share));
}

/* The sticks beyond the other rows are integrated out. A row that is out there may stay put. */
static void offer_from_sticks(const particle *self, size_t input, size_t own, offers *list)
{
    size_t used = self->count;
    while (used > 0 && others_in(self, used - 1, own) == 0)
        used--;
    double log_left = 0;
    for (size_t k = 0; k < used; k++) {
        add_offer(list, k, log_left + self->clusters[k].log_stop[input]);
        log_left += self->clusters[k].log_pass[input];
    }
    add_offer(list, used < self->count ? own : used, log_left);
}

polya_status offer_clusters(const particle *self, const design *on, size_t input, size_t own,
                            offers *list)
{
    POLYA_TRY(clear_offers(list, self->count + 1));
    if (on->has_urn)
        offer_from_urn(self, on->margins[input].alpha, own, list);
    else
        offer_from_sticks(self, input, own, list);
    return POLYA_OK;
}

static bell forecast(const curve *home, const copula *atoms, size_t site, const bell *without)
{
    if (atoms->rank > 0)
        return without ? features_forecast_without(home, atoms, site, *without)
                       : features_forecast(home, atoms, site);
    return without ? curve_forecast_without(home, site, *without)
                   : curve_forecast(home, site, copula_row(atoms, site));
}

/* Of the row in a cluster with other rows, or if that is nullptr in one of its own. */
static double log_likelihood(const particle *self, const design *on, size_t row,
                             const cluster *home, bool is_inside, polya_rng *rng, double *score)
{
    const bool is_linear = on->rows[row].reading.kind == LINEAR;
    const size_t site = copula_site(&on->atoms, on->rows[row].input);
    *score = is_inside && !is_linear ? self->scores[row] : NAN;
    double sum = 0;
    for (size_t a = 0; a < self->outputs; a++) {
        const bell seen = is_linear ? on->likelihoods[row * self->outputs + a] : (bell){*score, 0};
        bell law = {0, 1};
        if (home)
            law = forecast(&home->curves[a], &on->atoms, site, is_inside ? &seen : nullptr);
        if (!is_linear)
            return weigh_score(on, row, law, rng, score);
        law.variance += seen.variance;
        sum += law.variance > 0 ? log_bell(law, seen.mean) : -INFINITY;
    }
    return sum + on->rows[row].reading.log_jacobian;
}

void offers_weigh(offers *list)
{
    double top = -INFINITY;
    for (size_t i = 0; i < list->count; i++)
        top = list->weights[i] > top ? list->weights[i] : top;
    list->total = 0;
    for (size_t i = 0; i < list->count; i++) {
        const double gap = list->weights[i] - top;
        list->total += list->weights[i] = gap > -700 ? exp(gap) : 0;
    }
    list->log_total = top + log(list->total);
}

/* Latent scores enter as in algorithm 8 of Neal (2000): one draw for each cluster but the row's. */
polya_status offer_seats(const particle *self, const design *on, size_t row, polya_rng *rng,
                         offers *list)
{
    const size_t own = self->labels[row], leader = on->rows[row].leader;
    const bool is_alone = own != UNSEATED && others_in(self, own, own) == 0;
    POLYA_TRY(offer_clusters(self, on, on->rows[row].input, own, list));
    double fresh_score;
    const double fresh = log_likelihood(self, on, row, nullptr, is_alone, rng, &fresh_score);
    for (size_t i = 0; i < list->count; i++) {
        const size_t k = list->items[i].cluster;
        list->items[i].score = fresh_score;
        if (leader != row)
            list->weights[i] += k == self->labels[leader] ? 0 : -INFINITY;
        else if (others_in(self, k, own) == 0)
            list->weights[i] += fresh;
        else
            list->weights[i] += log_likelihood(self, on, row, &self->clusters[k], k == own, rng,
                                               &list->items[i].score);
    }
    offers_weigh(list);
    return POLYA_OK;
}

struct offer offers_choose(const offers *list, polya_rng *rng)
{
    if (!(list->total > 0)) /* the particle has lost all its weight, and any seat will do */
        return list->items[list->count - 1];
    return list->items[polya_random_choice(rng, list->weights, list->count, list->total)];
}
