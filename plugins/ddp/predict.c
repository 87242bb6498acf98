/* What happens at one input: the predictive law, and draws of the random law that it averages. */
#include "blend.h"
#include "polya/montecarlo.h"
#include "polya/variates.h"
#include "polya/work.h"
#include "verbs.h"

/* The trapezoid rule for a normal mean, whose error falls exponentially with the step. */
enum { HALF_NODES = 9 };
constexpr double NODE_STEP = 0.6;
/* A random law's last atom takes this much mass or less. */
constexpr double LEFT_OVER = 1e-3;

static bell stick_score(const cluster *owner, const design *on, const place *at)
{
    bell score = {0, at->stick_variance};
    for (size_t i = 0; i < on->weights.size; i++)
        score.mean += at->coefficients[i] * owner->stick[i];
    return score;
}

static double mean_stop(bell score, double alpha)
{
    if (score.variance == 1)
        return 1 / (1 + alpha);
    const int half = score.variance > 0 ? HALF_NODES : 0;
    double sum = 0, total = 0;
    for (int i = -half; i <= half; i++) {
        const double node = NODE_STEP * i, weight = exp(-node * node / 2);
        sum -= weight * expm1(stick_log_pass(score.mean + sqrt(score.variance) * node, alpha));
        total += weight;
    }
    return sum / total;
}

/*
 * The share that cluster k takes of what those before it left: a draw, or without `rng` its mean.
 * `later` counts the rows in the clusters after it.
 */
static double stop_at(const cluster *owner, size_t later, const design *on, const place *at,
                      polya_rng *rng)
{
    const double alpha = at->margin.alpha, size = (double)owner->size, rest = alpha + (double)later;
    if (on->has_urn)
        return rng && size > 0 ? polya_random_beta(rng, size, rest) : size / (size + rest);
    bell score = stick_score(owner, on, at);
    if (rng)
        score = (bell){score.mean + sqrt(score.variance) * polya_random_normal(rng), 0};
    return mean_stop(score, alpha);
}

/* Adds a part for the cluster's atom, or for a new one; with `rng`, a draw of it. */
static polya_status add_atom(blend *mix, double weight, const cluster *owner, const place *at,
                             polya_rng *rng)
{
    bell scores[DDP_MAX_OUTPUTS];
    for (size_t a = 0; a < mix->outputs; a++) {
        const bell law =
            owner ? curve_forecast(&owner->curves[a], at->site, at->correlations) : (bell){0, 1};
        scores[a] = rng ? (bell){law.mean + sqrt(law.variance) * polya_random_normal(rng), 0} : law;
    }
    return blend_add(mix, weight, scores);
}

/* Adds the particle's clusters, and to `unseen` what they leave of the weight. */
static polya_status add_particle(blend *mix, const particle *self, double weight, const design *on,
                                 const place *at, polya_rng *rng, double *unseen)
{
    size_t later = self->seated;
    for (size_t k = 0; k < self->count; k++) {
        const cluster *owner = &self->clusters[k];
        later -= owner->size;
        const double taken = weight * stop_at(owner, later, on, at, rng);
        if (owner->size > 0 || rng)
            POLYA_TRY(add_atom(mix, taken, owner, at, rng));
        else
            *unseen += taken;
        weight -= taken;
    }
    *unseen += weight;
    return polya_poll(0, 0);
}

static polya_status give_law(const blend *mix, const design *on, const place *at, polya_value *law)
{
    polya_law *made = nullptr;
    POLYA_TRY(blend_law(mix, at, on->params[NOISE_SD].number, &made));
    return polya_give(law, made);
}

static polya_status predict_at(const posterior *known, const double *weights, polya_value inputs,
                               size_t index, polya_value *law)
{
    const design *on = &known->design;
    OWNED_PLACE at = {};
    POLYA_TRY(place_at(on, inputs, index, &at));
    if (on->row_count == 0 && on->params[NOISE_SD].number == 0)
        return polya_give(law, polya_retain(at.margin.base));
    OWNED_BLEND mix = {at.basis.outputs};
    double unseen = 0;
    for (size_t p = 0; p < known->swarm.count; p++)
        if (weights[p] > 0)
            POLYA_TRY(
                add_particle(&mix, &known->swarm.items[p], weights[p], on, &at, nullptr, &unseen));
    POLYA_TRY(add_atom(&mix, unseen, nullptr, &at, nullptr));
    return give_law(&mix, on, &at, law);
}

polya_status ddp_predict(const polya_model *model, const polya_request *request, polya_value *law)
{
    const posterior *known = model->state;
    POLYA_OWNED polya_array *weights = polya_array_from(known->weights, known->swarm.count);
    POLYA_NEED(weights);
    POLYA_TRY(polya_omit_batch(weights->values, weights->count, request->omitted));
    if (request->count == 1)
        return predict_at(known, weights->values, request->at, 0, law);
    polya_table *laws = polya_table_new(request->count);
    POLYA_TRY(polya_give(law, laws));
    for (size_t i = 0; i < request->count; i++) {
        POLYA_TRY(polya_poll((double)i, (double)request->count));
        POLYA_TRY(predict_at(known, weights->values, request->at, i, &laws->items[i]));
    }
    return POLYA_OK;
}

static polya_status random_law(const posterior *known, const place *at, polya_rng *rng,
                               polya_value *law)
{
    const size_t chosen = polya_random_choice(rng, known->weights, known->swarm.count, 1);
    OWNED_BLEND mix = {at->basis.outputs};
    double left = 0;
    POLYA_TRY(add_particle(&mix, &known->swarm.items[chosen], 1, &known->design, at, rng, &left));
    while (left > LEFT_OVER) {
        const double taken = -left * expm1(-polya_random_exponential(rng) / at->margin.alpha);
        POLYA_TRY(add_atom(&mix, taken, nullptr, at, rng));
        left -= taken;
    }
    POLYA_TRY(add_atom(&mix, left, nullptr, at, rng));
    return give_law(&mix, &known->design, at, law);
}

polya_status ddp_random_laws(void *, const polya_value *args, polya_value *laws)
{
    const polya_model *model = args[0].object;
    if (model->family->predict != ddp_predict ||
        polya_sequence_of(args[1])->count(args[1].object) != 1)
        return POLYA_FAIL(POLYA_INVALID, "this needs a ddp and one input");
    OWNED_PLACE at = {};
    POLYA_TRY(place_at(&posterior_of(model)->design, args[1], 0, &at));
    POLYA_TRY(check_atom_count(at.margin.alpha, LEFT_OVER, args[2].number));
    polya_table *list = polya_table_new((size_t)args[2].number);
    POLYA_TRY(polya_give(laws, list));
    for (size_t i = 0; i < list->count; i++)
        POLYA_TRY(random_law(model->state, &at, polya_rng_default(), &list->items[i]));
    return POLYA_OK;
}
