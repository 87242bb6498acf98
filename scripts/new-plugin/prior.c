/*
 * A prior on partitions. It starts as the Chinese restaurant process: change the parameters and
 * the rule, and `make test` says whether they still agree. polya/partition.h has the other slots.
 */
#include <polya/partition.h>
#include <polya/plugin.h>
#include <polya/special.h>

enum { ALPHA };

/* From these, polya checks what users pass, and derives help, completion and `fit`. */
static const polya_param params[] = {
    [ALPHA] = {"alpha", "the concentration", POLYA_NUMBER, .range = POLYA_ABOVE(0),
               .fallback = POLYA_DEFAULT(1), .fitted = true},
    POLYA_BASE_PARAM,
    {},
};

/* A newcomer finds urn->n others in urn->k blocks. This is the weight of one block of this size. */
static double join_weight(const polya_model *, const polya_urn *, double size)
{
    return size;
}

/* And this is the weight of a new block. */
static double open_weight(const polya_model *model, const polya_urn *)
{
    return model->params[ALPHA].number;
}

/* Of one partition, in which blocks->labels[j] blocks have blocks->times[j] members each. */
static polya_status log_probability(const polya_model *model, const polya_spectrum *blocks,
                                    double *result)
{
    const double alpha = model->params[ALPHA].number;
    *result = blocks->k * log(alpha) - polya_log_rising(alpha, blocks->n);
    for (size_t j = 0; j < blocks->size; j++)
        *result += blocks->labels[j] * polya_log_gamma(blocks->times[j]);
    return POLYA_OK;
}

/* Optional: it makes forecasts exact. Keep it only if join_weight is a multiple of size - this. */
static double discount(const polya_model *)
{
    return 0;
}

static const polya_partition_rule rule = {
    .abi = POLYA_ABI(polya_partition_rule),
    .log_probability = log_probability,
    .join = join_weight,
    .open = open_weight,
    .discount = discount,
};

static const polya_family family = {
    .abi = POLYA_ABI(polya_family),
    .name = "my_prior",
    .doc = {.summary = "A prior on partitions.",
            .formula = "P(new) = alpha / (alpha + n)",
            .example = "local seen = my_prior{alpha = 2}:update{'oak', 'ash', 'oak'}\n"
                       "print(seen:log_evidence(), seen:expected_new(100))"},
    .params = params,
    .interfaces = POLYA_INTERFACES({&polya_partition_interface, &rule}),
};

POLYA_PLUGIN(my_prior, .summary = "A prior on partitions.", .families = POLYA_FAMILIES(&family));
