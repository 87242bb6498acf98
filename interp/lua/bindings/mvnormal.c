/* The multivariate normal law: its constructor, and the methods that only it has. */
#include "core/law/mvnormal.h"
#include "lua/builtin.h"

static polya_status new_mvnormal(void *, const polya_value *args, polya_value *result)
{
    const polya_array *mean = args[0].object;
    const polya_matrix *covariance = args[1].object;
    if (mean->count == 0)
        return POLYA_FAIL(POLYA_INVALID, "mean is empty, but needs at least one coordinate");
    if (covariance->rows != mean->count || covariance->columns != mean->count)
        return POLYA_FAIL(POLYA_INVALID,
                          "covariance is %zu by %zu, but must be %zu by %zu to match the mean",
                          covariance->rows, covariance->columns, mean->count, mean->count);
    polya_law *law = nullptr;
    return polya_give_law(polya_law_mvnormal(mean->values, covariance->values, mean->count, &law),
                          &law, result);
}

static polya_status covariance(void *self, const polya_value *, polya_value *result)
{
    const double *values;
    POLYA_TRY(polya_law_covariance(self, &values));
    return polya_give(result, polya_retain(((polya_mvnormal *)self)->covariance));
}

/* From 1-based numbers to distinct 0-based indices, which the caller frees. */
static polya_status read_indices(const polya_law *law, const polya_array *given, size_t **indices)
{
    POLYA_SCRATCH bool *seen = polya_alloc_zeroed(law->dimension, sizeof *seen);
    POLYA_NEED(seen);
    POLYA_NEED(*indices = polya_alloc(given->count, sizeof **indices));
    for (size_t i = 0; i < given->count; i++) {
        if (given->values[i] > (double)law->dimension)
            return POLYA_FAIL(POLYA_INVALID, "indices[%zu] is %g, but must be from 1 to %zu", i + 1,
                              given->values[i], law->dimension);
        const size_t index = (*indices)[i] = (size_t)given->values[i] - 1;
        if (seen[index])
            return POLYA_FAIL(POLYA_INVALID, "indices has %zu twice, but they must be distinct",
                              index + 1);
        seen[index] = true;
    }
    return POLYA_OK;
}

static polya_status marginal(void *self, const polya_value *args, polya_value *result)
{
    const polya_array *given = args[0].object;
    if (given->count == 0)
        return POLYA_FAIL(POLYA_INVALID, "indices is empty, but must name a coordinate to keep");
    POLYA_SCRATCH size_t *indices = nullptr;
    POLYA_TRY(read_indices(self, given, &indices));
    polya_law *law = nullptr;
    return polya_give_law(polya_mvnormal_marginal(self, indices, given->count, &law), &law, result);
}

static polya_status condition(void *self, const polya_value *args, polya_value *result)
{
    const polya_mvnormal *joint = self;
    const polya_array *given = args[0].object, *values = args[1].object;
    POLYA_SCRATCH size_t *indices = nullptr;
    POLYA_TRY(read_indices(&joint->law, given, &indices));
    if (values->count != given->count)
        return POLYA_FAIL(POLYA_INVALID, "there are %zu values, but %zu indices", values->count,
                          given->count);
    if (given->count == joint->law.dimension)
        return POLYA_FAIL(POLYA_INVALID, "indices names all %zu coordinates, but must leave one",
                          given->count);
    polya_law *law = nullptr;
    return polya_give_law(
        polya_mvnormal_condition(joint, indices, values->values, given->count, &law), &law, result);
}

enum { INDICES = POLYA_ARRAY | POLYA_OR_ONE | POLYA_WHOLE };

static const polya_function methods[] = {
    {"covariance",
     {.summary = "The covariance matrix.",
      .example = "print(law.mvnormal({0, 0}, {{1, 0.5}, {0.5, 2}}):covariance())"},
     nullptr,
     "matrix",
     covariance},
    {"marginal",
     {.summary = "The joint law of some of the coordinates.",
      .example = "print(law.mvnormal({0, 3}, {{1, 0.5}, {0.5, 2}}):marginal(2):quantile(0.9))"},
     POLYA_PARAMS({"indices", "the coordinates to keep, in the order wanted", INDICES,
                   .range = POLYA_AT_LEAST(1)}),
     "mvnormal_law",
     marginal},
    {"condition",
     {.summary = "The joint law of the other coordinates, given the values of some.",
      .details = "The others keep their order. Values that a singular covariance rules out are "
                 "an error.",
      .example = "print(law.mvnormal({0, 0}, {{1, 0.5}, {0.5, 2}}):condition({1}, {2}):mean())"},
     POLYA_PARAMS(
         {"indices", "the coordinates that are known", INDICES, .range = POLYA_AT_LEAST(1)},
         {"values", "the value of each", POLYA_ARRAY | POLYA_OR_ONE}),
     "mvnormal_law",
     condition},
    {}};

static const polya_function functions[] = {
    {"law.mvnormal",
     {.summary = "The normal law in R^d with this mean and covariance.",
      .details = "A singular covariance is allowed: the law then lives on a subspace, and pdf is "
                 "its density there. Time grows as d^3 once, and as d^2 for each point.",
      .example = "print(law.mvnormal({0, 0}, {{1, 0.5}, {0.5, 2}}):sample(3))"},
     POLYA_PARAMS({"mean", "one number for each coordinate", POLYA_ARRAY},
                  {"covariance", "a symmetric, positive semidefinite matrix", POLYA_MATRIX}),
     "mvnormal_law",
     new_mvnormal},
    {}};

POLYA_BUILTIN(mvnormal, .summary = "The multivariate normal law.", .functions = functions,
              .types = POLYA_TYPES(&polya_mvnormal_type),
              .extensions = POLYA_EXTENSIONS({.type = &polya_mvnormal_type, .methods = methods}));
