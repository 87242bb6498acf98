/* The named distances between laws, measures and lists of them. */
#include <float.h>
#include <string.h>

#include "core/transport/operand.h"
#include "lua/builtin.h"
#include "polya/gaussian.h"

static bool are_operands(polya_value a, polya_value b)
{
    return is_operand(a) && is_operand(b);
}

static polya_status read_operands(polya_value a, polya_value b, operand *first, operand *second)
{
    POLYA_TRY(operand_from(a, first));
    POLYA_TRY(operand_from(b, second));
    if (first->dimension != second->dimension)
        return POLYA_FAIL(POLYA_INVALID, "the two sides have %zu and %zu dimensions",
                          first->dimension, second->dimension);
    return POLYA_OK;
}

static polya_status report(estimate found, bool sampled, polya_distance *distance)
{
    distance->value = found.value;
    distance->error = found.error;
    distance->kind = sampled ? POLYA_MONTE_CARLO : POLYA_EXACT;
    return POLYA_OK;
}

static polya_status transport(polya_value a, polya_value b, ground_cost ground, double scale,
                              polya_distance *distance)
{
    OWNED_OPERAND first = {}, second = {};
    POLYA_TRY(read_operands(a, b, &first, &second));
    POLYA_TRY(operand_arrange(&first));
    POLYA_TRY(operand_arrange(&second));
    estimate found;
    POLYA_TRY(transport_distance(&first, &second, ground, scale, &found));
    return report(found, first.is_sampled || second.is_sampled, distance);
}

static polya_status diverge(polya_value a, polya_value b, divergence kind, polya_distance *distance)
{
    OWNED_OPERAND first = {}, second = {};
    POLYA_TRY(read_operands(a, b, &first, &second));
    estimate found;
    bool sampled = false;
    POLYA_TRY(measure_divergence(&first, &second, kind, &found, &sampled));
    return report(found, sampled, distance);
}

static bool is_mvnormal(polya_value value)
{
    return polya_ask(value.object, &polya_law_interface) && polya_law_is_mvnormal(value.object);
}

static bool are_mvnormal(polya_value a, polya_value b)
{
    return is_mvnormal(a) && is_mvnormal(b);
}

typedef polya_status closed_form(polya_gaussian a, polya_gaussian b, polya_distance *distance);

static polya_status between_normals(closed_form *formula, const polya_law *a, const polya_law *b,
                                    polya_distance *distance)
{
    POLYA_SCRATCH double *means = polya_alloc(a->dimension + b->dimension, sizeof *means);
    POLYA_NEED(means);
    polya_gaussian first = {a->dimension, means}, second = {b->dimension, means + a->dimension};
    POLYA_TRY(polya_law_mean(a, means));
    POLYA_TRY(polya_law_mean(b, means + a->dimension));
    POLYA_TRY(polya_law_covariance(a, &first.covariance));
    POLYA_TRY(polya_law_covariance(b, &second.covariance));
    distance->kind = POLYA_EXACT;
    return formula(first, second, distance);
}

static polya_status measure_bl(polya_value a, polya_value b, const polya_distance_options *options,
                               polya_distance *distance)
{
    return transport(a, b, CAPPED_DISTANCE, options->scale, distance);
}

static polya_status measure_w1(polya_value a, polya_value b, const polya_distance_options *options,
                               polya_distance *distance)
{
    return transport(a, b, DISTANCE, options->scale, distance);
}

static bool is_normal(polya_value value, double *mean, double *sd)
{
    return polya_ask(value.object, &polya_law_interface) &&
           polya_law_is_normal(value.object, mean, sd);
}

static polya_status measure_w2(polya_value a, polya_value b, const polya_distance_options *options,
                               polya_distance *distance)
{
    double means[2], sds[2];
    if (is_normal(a, &means[0], &sds[0]) && is_normal(b, &means[1], &sds[1])) {
        const double value = hypot(means[0] - means[1], sds[0] - sds[1]) / options->scale;
        return report((estimate){value, 4 * DBL_EPSILON * value}, false, distance);
    }
    if (!are_mvnormal(a, b))
        return transport(a, b, SQUARED_DISTANCE, options->scale, distance);
    POLYA_TRY(between_normals(polya_gaussian_w2, a.object, b.object, distance));
    distance->value /= options->scale;
    distance->error /= options->scale;
    return POLYA_OK;
}

static polya_status measure_hellinger(polya_value a, polya_value b, const polya_distance_options *,
                                      polya_distance *distance)
{
    return are_mvnormal(a, b)
               ? between_normals(polya_gaussian_hellinger, a.object, b.object, distance)
               : diverge(a, b, HELLINGER, distance);
}

static polya_status measure_kl(polya_value a, polya_value b, const polya_distance_options *,
                               polya_distance *distance)
{
    return are_mvnormal(a, b) ? between_normals(polya_gaussian_kl, a.object, b.object, distance)
                              : diverge(a, b, KULLBACK_LEIBLER, distance);
}

/* Singular normal laws on different supports have no densities to compare, and are 1 apart. */
static polya_status measure_tv(polya_value a, polya_value b, const polya_distance_options *options,
                               polya_distance *distance)
{
    if (are_mvnormal(a, b)) {
        POLYA_TRY(measure_hellinger(a, b, options, distance));
        if (distance->value == 1)
            return POLYA_OK;
    }
    return diverge(a, b, TOTAL_VARIATION, distance);
}

/* A list of lists of numbers is not one: its items are the rows of points. */
static bool is_list_of_operands(polya_value value)
{
    const polya_table *list = polya_as(value, &polya_table_type);
    for (size_t i = 0; list && i < list->count; i++)
        if (!is_operand(list->items[i]))
            return false;
    return list && list->count > 0 && list->field_count == 0 && !is_operand(value);
}

static bool are_lists(polya_value a, polya_value b)
{
    return is_list_of_operands(a) && is_list_of_operands(b);
}

static polya_status measure_wbl(polya_value a, polya_value b, const polya_distance_options *options,
                                polya_distance *distance)
{
    const char *inner = options->inner ? options->inner : "bl";
    if (strcmp(inner, "bl") != 0 && strcmp(inner, "w1") != 0)
        return POLYA_FAIL(POLYA_INVALID, "inner is \"%s\", but must be \"bl\" or \"w1\"", inner);
    const ground_cost ground = strcmp(inner, "bl") == 0 ? CAPPED_DISTANCE : DISTANCE;
    estimate found;
    bool sampled = false;
    POLYA_TRY(nested_distance(a.object, b.object, ground, options->scale, &found, &sampled));
    return report(found, sampled, distance);
}

#define BETWEEN_LAWS                                                                               \
    .abi = POLYA_ABI(polya_metric), .between = "laws and measures", .applies = are_operands
#define IS_METRIC .axioms = (POLYA_SYMMETRIC | POLYA_TRIANGLE)

static const polya_metric bl = {
    BETWEEN_LAWS,
    IS_METRIC,
    .name = "bl",
    .rank = POLYA_PREFERRED,
    .measure = measure_bl,
    .doc = {.summary = "The bounded Lipschitz distance: how far mass must move, capped at 2.",
            .details = "Masses may differ, and no moment is needed. Exact on the line and between "
                       "points in R^d; a continuous law in R^d is replaced by 2,048 points.",
            .formula = "sup of the integral of f d(a - b), over |f| <= 1 with slope <= 1 / scale",
            .example = "print(distance(law.normal(0, 1), {-0.4, 0.3, 1.7}))"}};

static const polya_metric w1 = {
    BETWEEN_LAWS, IS_METRIC, .name = "w1", .measure = measure_w1,
    .doc = {.summary = "The Wasserstein distance of order 1: how far mass must move, on average.",
            .details = "Needs equal masses and finite means.",
            .formula = "min over couplings of E |X - Y| / scale",
            .example = "print(distance(law.gamma(2, 1), law.exponential(0.5), {metric = 'w1'}))"}};

static const polya_metric w2 = {
    BETWEEN_LAWS, IS_METRIC, .name = "w2", .measure = measure_w2,
    .doc = {.summary = "The Wasserstein distance of order 2.",
            .details =
                "Needs equal masses and finite variances. In closed form between normal laws.",
            .formula = "min over couplings of sqrt(E |X - Y|^2) / scale",
            .example = "print(distance({{0, 0}, {1, 2}}, {{1, 1}, {3, 0}}, {metric = 'w2'}))"}};

static const polya_metric tv = {
    BETWEEN_LAWS, IS_METRIC, .name = "tv", .measure = measure_tv,
    .doc = {.summary = "Total variation: the most by which two laws differ on any event.",
            .details =
                "It ignores how far apart points are, so data are 1 from any continuous law.",
            .formula = "the integral of |p - q| / 2",
            .example = "print(distance(law.poisson(3), law.poisson(4), {metric = 'tv'}))"}};

static const polya_metric hellinger = {
    BETWEEN_LAWS, IS_METRIC, .name = "hellinger", .measure = measure_hellinger,
    .doc = {.summary = "The Hellinger distance, which lies between 0 and 1 for laws.",
            .formula = "the square root of the integral of (sqrt(p) - sqrt(q))^2 / 2",
            .example =
                "print(distance(law.normal(0, 1), law.student(5), {metric = 'hellinger'}))"}};

static const polya_metric kl = {
    BETWEEN_LAWS, .name = "kl", .measure = measure_kl,
    .doc = {.summary = "The Kullback-Leibler divergence KL(a || b), in nats.",
            .details = "It is not symmetric, and is infinite if a has mass where b has none.",
            .formula = "the integral of p log(p / q) - p + q",
            .example = "print(distance(law.normal(0, 1), law.student(5), {metric = 'kl'}))"}};

static const polya_metric wbl = {
    .abi = POLYA_ABI(polya_metric),
    .between = "lists of measures",
    .applies = are_lists,
    IS_METRIC,
    .name = "wbl",
    .rank = POLYA_PREFERRED,
    .measure = measure_wbl,
    .doc = {.summary =
                "The mean BL distance between two lists of measures, at their best matching.",
            .details = "With inner = \"w1\" it is Wasserstein over Wasserstein. From independent "
                       "draws it overestimates the distance between the laws that they came from.",
            .formula = "min over couplings of E BL(A, B), with A and B uniform on the lists",
            .example = "local a = {measure({0, 1}, {1, 2}), measure({2}, {1})}\n"
                       "print(distance(a, {measure({0.5}, {3}), measure({2, 3}, {1, 1})}))"}};

POLYA_BUILTIN(transport, .summary = "Distances between laws, measures and lists of measures.",
              .metrics = POLYA_METRICS(&bl, &w1, &w2, &tv, &hellinger, &kl, &wbl));
