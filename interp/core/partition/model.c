/* The state and the common verbs of every family that has a partition rule. */
#include <math.h>

#include "core/partition/host.h"
#include "core/tally/listing.h"
#include "polya/latent.h"
#include "polya/levy.h"

/* Models share a tally until one of them observes more. */
typedef struct partition_state {
    polya_tally *seen;
    double log_density; /* of the base law, summed over the distinct values */
} partition_state;

static partition_state *state_of(const polya_model *model)
{
    return model->state;
}

const polya_tally *polya_partition_tally(const polya_model *model)
{
    return state_of(model)->seen;
}

const polya_law *polya_partition_base(const polya_model *model)
{
    return polya_model_param(model, "base").object;
}

bool polya_partition_same_data(const polya_model *a, const polya_model *b)
{
    const polya_tally *first = polya_partition_tally(a), *second = polya_partition_tally(b);
    return first == second ||
           (first->spectrum.n == second->spectrum.n && first->spectrum.k == second->spectrum.k &&
            a->fingerprint == b->fingerprint);
}

static polya_status check_base(const polya_model *model)
{
    const polya_law *base = polya_partition_base(model);
    if (!base)
        return POLYA_OK;
    if (polya_law_has_atoms(base) && !rule_of(model)->log_atom)
        return POLYA_FAIL(
            POLYA_INVALID,
            "base is %s, which has atoms, but must be diffuse: equal values could "
            "otherwise belong to different clusters, which this prior must tell apart",
            polya_show(polya_wrap(base)).text);
    return polya_law_prepare(base);
}

static polya_status init(polya_model *model)
{
    const polya_partition_rule *rule = rule_of(model);
    if (rule->check)
        POLYA_TRY(rule->check(model));
    POLYA_TRY(check_base(model));
    POLYA_NEED(model->state = polya_alloc_zeroed(1, sizeof(partition_state)));
    POLYA_NEED(state_of(model)->seen = polya_tally_new());
    return POLYA_OK;
}

static polya_status clone(polya_model *copy, const polya_model *model)
{
    POLYA_NEED(copy->state = polya_duplicate(model->state, 1, sizeof(partition_state)));
    polya_retain(state_of(copy)->seen);
    return POLYA_OK;
}

static void destroy(polya_model *model)
{
    if (model->state)
        polya_release(state_of(model)->seen);
    polya_free(model->state);
}

static void describe(const polya_model *model, FILE *out)
{
    const polya_spectrum *seen = &polya_partition_tally(model)->spectrum;
    if (seen->n > 0)
        fprintf(out, ", k = %.0f", seen->k);
}

typedef struct arrival {
    const polya_law *base;
    double log_density;
} arrival;

static polya_status vet(const polya_tally *seen, size_t first, void *context)
{
    arrival *arrived = context;
    if (arrived->base)
        return base_log_density(arrived->base, seen, first, &arrived->log_density);
    if (seen->dimension > 1)
        return POLYA_FAIL(POLYA_INVALID, "the data are points in R^%zu, which need a base law",
                          seen->dimension);
    return POLYA_OK;
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    arrival arrived = {polya_partition_base(model)};
    const polya_tally *tally = polya_as(data[0], &polya_tally_type);
    if (tally && !tally->listed && arrived.base)
        return POLYA_FAIL(POLYA_INVALID, "the data are a spectrum, which has no values, but a "
                                         "model with a base law needs them");
    POLYA_TRY(polya_tally_add(&state_of(model)->seen, data[0], vet, &arrived));
    state_of(model)->log_density += arrived.log_density;
    return POLYA_OK;
}

static polya_status carry(polya_model *prior, const polya_model *posterior)
{
    const partition_state *state = state_of(posterior);
    if (polya_partition_base(prior) != polya_partition_base(posterior))
        return observe(prior, (polya_value[]){polya_wrap(state->seen)});
    polya_release(state_of(prior)->seen);
    *state_of(prior) = (partition_state){polya_retain(state->seen), state->log_density};
    return POLYA_OK;
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    const partition_state *state = state_of(model);
    *evidence = (polya_estimate){};
    if (state->seen->spectrum.n == 0)
        return POLYA_OK;
    double at_atoms;
    POLYA_TRY(base_atom_evidence(model, &at_atoms));
    POLYA_TRY(rule_of(model)->log_probability(model, &state->seen->spectrum, &evidence->value));
    evidence->value += state->log_density + at_atoms;
    return POLYA_OK;
}

static const char *footing(const polya_model *model)
{
    const polya_law *base = polya_partition_base(model);
    if (!base)
        return POLYA_FOOTING_PARTITION;
    if (!polya_law_has_atoms(base))
        return POLYA_FOOTING_TIES;
    POLYA_OWNED polya_measure *atoms = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    const bool mixed = polya_law_split(base, &atoms, &diffuse) == POLYA_OK && diffuse;
    return mixed ? "a density with ties and atoms" : POLYA_FOOTING_MASS;
}

static polya_status check_fit(const polya_model *posterior)
{
    const polya_spectrum *seen = &polya_partition_tally(posterior)->spectrum;
    if (seen->n < 2)
        return POLYA_FAIL(POLYA_UNDEFINED, "there is no best fit to %s",
                          seen->n == 0 ? "no data" : "a single observation");
    if (seen->k == seen->n || seen->k == 1)
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "there is no best fit, since all %.0f observations are %s: the evidence "
                          "keeps rising toward a prior under which they always are",
                          seen->n, seen->k == 1 ? "the same" : "distinct");
    return POLYA_OK;
}

static polya_status write_state(const polya_model *model, polya_value *fields)
{
    return tally_write(polya_partition_tally(model), fields);
}

static polya_status read_state(polya_model *model, const polya_value *fields, uint32_t version)
{
    POLYA_OWNED_VALUE seen = {};
    POLYA_TRY(tally_read(fields, version, &seen));
    const double n = ((const polya_tally *)seen.object)->spectrum.n;
    if (n != model->n)
        return POLYA_FAIL(POLYA_INVALID, "the counts add up to %.0f, but n is %.0f", n, model->n);
    return observe(model, &seen);
}

static const polya_param data_params[] = {
    {"data", "labels, numbers, points as rows, or a tally of them",
     POLYA_ARRAY | POLYA_MATRIX | POLYA_LABELS | POLYA_OR_ONE, .type = &polya_tally_type},
    {}};

static polya_status draw(const polya_model *model, const polya_request *request,
                         polya_value *realisation)
{
    if (polya_ask(model, &polya_latent_interface))
        return polya_draw_random_measure(model, request, realisation);
    return partition_draw(model, request, realisation);
}

static polya_status check_rule(const polya_family *family, const polya_partition_rule *rule)
{
    if (rule->abi.size < sizeof *rule || !rule->log_probability || !rule->join || !rule->open)
        return POLYA_FAIL(POLYA_INVALID,
                          "the partition rule of %s needs abi, log_probability, join and open",
                          family->name);
    if (family->init || family->clone || family->destroy || family->observe || family->state)
        return POLYA_FAIL(POLYA_INVALID,
                          "%s has a partition rule, so the host keeps its state: leave out init, "
                          "clone, destroy, observe and state",
                          family->name);
    return POLYA_OK;
}

#define DERIVE(slot, derived) (family->slot = family->slot ? family->slot : (derived))

static polya_status derive(polya_family *family, const void *table)
{
    POLYA_TRY(check_rule(family, table));
    family->init = init;
    family->clone = clone;
    family->destroy = destroy;
    family->data = data_params;
    family->observe = observe;
    family->carry = carry;
    family->state = tally_state;
    family->state_version = 1;
    family->write = write_state;
    family->read = read_state;
    DERIVE(describe, describe);
    DERIVE(log_evidence, log_evidence);
    DERIVE(footing, footing);
    DERIVE(check_fit, check_fit);
    DERIVE(predict, partition_predict);
    DERIVE(sample, partition_sample);
    DERIVE(draw, draw);
    return family->functions || family->hidden ? POLYA_OK : derive_calibrate(family);
}

const polya_interface polya_partition_interface = {"partition", derive};
