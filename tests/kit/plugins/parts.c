/* A rule, a kernel, a component and a law. Each fault breaks one promise. */
#include "fault.h"
#include "polya/component.h"
#include "polya/kernel.h"
#include "polya/partition.h"
#include "polya/plugin.h"
#include "polya/special.h"
#include "polya/variates.h"

/* The Chinese restaurant with alpha = 1. */
static polya_status log_probability(const polya_model *, const polya_spectrum *blocks,
                                    double *result)
{
    *result = polya_gibbs_log_blocks(blocks, 0) - polya_log_gamma(blocks->n + 1);
    return POLYA_OK;
}

/* Under a discount, the host asks only about size 1: samplers alone would meet this fault. */
static double join_weight(const polya_model *, const polya_urn *, double size)
{
    return has_fault("wrong join") ? size * size : size;
}

static double open_weight(const polya_model *, const polya_urn *)
{
    return 1;
}

static double discount(const polya_model *)
{
    return has_fault("wrong discount") ? 1e-3 : 0;
}

static double discovery(const polya_model *, const polya_urn *urn, double more)
{
    return 1 / (urn->n + more + !has_fault("wrong closed form"));
}

static const polya_partition_rule rule = {POLYA_ABI(polya_partition_rule),
                                          log_probability,
                                          join_weight,
                                          open_weight,
                                          .discount = discount,
                                          .discovery = discovery};

static const polya_family restaurant = {POLYA_ABI(polya_family),
                                        "restaurant",
                                        {"A rule.", .example = "restaurant{}"},
                                        POLYA_PARAMS(POLYA_BASE_PARAM),
                                        .interfaces =
                                            POLYA_INTERFACES({&polya_partition_interface, &rule})};

static polya_status covariance(const polya_model *, polya_tile tile, double *values)
{
    for (size_t i = 0; i < tile.rows.count; i++)
        for (size_t j = 0; j < tile.columns.count; j++) {
            const double gap = fabs(tile.rows.values[i] - tile.columns.values[j]);
            *values++ = has_fault("indefinite") ? gap < 1 : exp(-gap);
        }
    return POLYA_OK;
}

static void traits(const polya_model *, polya_kernel_traits *found)
{
    found->dimension = 1;
    found->term_count = !has_fault("indefinite");
    found->terms[0] = (polya_markov_term){has_fault("wrong markov") ? 2 : 1, 1, 1};
}

static const polya_kernel_table kernel_table = {POLYA_ABI(polya_kernel_table), covariance, traits};

static const polya_family decay = {POLYA_ABI(polya_family),
                                   "decay",
                                   {"A kernel.", .example = "decay{}"},
                                   .interfaces =
                                       POLYA_INTERFACES({&polya_kernel_interface, &kernel_table})};

/* Exponential data, whose rate is exponential too. */
enum { COUNT, SUM, FIELDS };

static polya_component_layout layout(const polya_model *)
{
    return (polya_component_layout){.dimension = 1, .fields = FIELDS, .defining = FIELDS};
}

static double shape_of(polya_clusters clusters, size_t k)
{
    return 1 + polya_field_of(clusters, COUNT)[k];
}

static double rate_of(polya_clusters clusters, size_t k)
{
    return 1 + polya_field_of(clusters, SUM)[k];
}

static void derive(const polya_model *, polya_clusters, size_t)
{
}

static void score(const polya_model *, polya_clusters clusters, size_t count, const double *row,
                  double *scores)
{
    for (size_t k = 0; k < count; k++) {
        const double shape = shape_of(clusters, k), rate = rate_of(clusters, k);
        scores[k] = log(shape / rate) - (shape + 1) * log1p(*row / rate);
    }
}

static void sample(const polya_model *, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    const double shape = shape_of(clusters, k) * (has_fault("wrong draws") ? 2 : 1);
    *row = rate_of(clusters, k) * expm1(polya_random_exponential(rng) / shape);
}

static void clear(const polya_model *, polya_clusters clusters, size_t k)
{
    polya_field_of(clusters, COUNT)[k] = polya_field_of(clusters, SUM)[k] = 0;
}

static void tally(const polya_model *, polya_clusters clusters, size_t k, const double *row,
                  double sign)
{
    polya_field_of(clusters, COUNT)[k] += sign;
    polya_field_of(clusters, SUM)[k] += has_fault("never leaves") ? *row : sign * *row;
}

static double log_marginal(const polya_model *, polya_clusters clusters, size_t k)
{
    const double shape = shape_of(clusters, k);
    return polya_log_gamma(shape + has_fault("wrong marginal")) - shape * log(rate_of(clusters, k));
}

static double component_cdf(const polya_model *, polya_clusters clusters, size_t k,
                            const double *row)
{
    return *row > 0 ? -expm1(-shape_of(clusters, k) * log1p(*row / rate_of(clusters, k))) : 0;
}

static const polya_component component = {
    POLYA_ABI(polya_component), layout,         .derive = derive, .score = score,
    .sample = sample,           .clear = clear, .tally = tally,   .log_marginal = log_marginal,
    .cdf = component_cdf};

static const polya_family waits = {POLYA_ABI(polya_family),
                                   "waits",
                                   {"A component.", .example = "waits{}"},
                                   .interfaces =
                                       POLYA_INTERFACES({&polya_component_interface, &component})};

/* The standard logistic law. */
static double logistic_log_pdf(const polya_law *, const double *x)
{
    return -fabs(*x) - 2 * log1p(exp(-fabs(*x))) + (has_fault("heavy density") ? 0.01 : 0);
}

static double logistic_cdf(const polya_law *, double x)
{
    return 1 / (1 + exp(-x));
}

static const polya_law_table logistic_table = {POLYA_ABI(polya_law_table), logistic_log_pdf,
                                               logistic_cdf};

static const polya_type logistic = {POLYA_ABI(polya_type), "logistic_law",
                                    .interfaces =
                                        POLYA_INTERFACES({&polya_law_interface, &logistic_table})};

static polya_status make_logistic(void *, const polya_value *, polya_value *result)
{
    polya_law *law = polya_object_new(&logistic, sizeof *law);
    POLYA_NEED(law);
    law->dimension = 1;
    return polya_give(result, law);
}

static const polya_function functions[] = {
    {"logistic", {"A law.", .example = "logistic()"}, nullptr, "law", make_logistic}, {}};

POLYA_PLUGIN(parts, .summary = "Parts of models.",
             .families = POLYA_FAMILIES(&restaurant, &decay, &waits),
             .types = POLYA_TYPES(&logistic), .functions = functions);
