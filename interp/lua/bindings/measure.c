/* Discrete measures: the constructor and the methods. */
#include "core/law/laws.h"
#include "lua/builtin.h"

static polya_status new_measure(void *, const polya_value *args, polya_value *result)
{
    const polya_value fields[] = {args[0], args[1], polya_number(0), {}};
    return polya_measure_type.read(fields, polya_measure_type.state_version, result);
}

static polya_points points_of(const polya_measure *measure)
{
    return (polya_points){measure->count, measure->dimension, measure->atoms};
}

static polya_status mass(void *self, const polya_value *, polya_value *result)
{
    *result = polya_number(polya_measure_mass(self));
    return POLYA_OK;
}

static polya_status atoms(void *self, const polya_value *, polya_value *result)
{
    return polya_give(result, polya_points_copy(points_of(self)));
}

static polya_status weights(void *self, const polya_value *, polya_value *result)
{
    const polya_measure *measure = self;
    return polya_give(result, polya_array_from(measure->weights, measure->count));
}

static polya_status labels(void *self, const polya_value *, polya_value *result)
{
    *result = polya_wrap(polya_retain(((const polya_measure *)self)->names));
    return POLYA_OK;
}

static polya_status normalized(void *self, const polya_value *, polya_value *result)
{
    const polya_measure *measure = self;
    if (polya_measure_mass(measure) == 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "the measure has mass 0, so it gives no law");
    polya_law *law = nullptr;
    return polya_give_law(polya_law_empirical(points_of(measure), measure->weights, &law), &law,
                          result);
}

static polya_status dimension(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)((const polya_measure *)self)->dimension);
    return POLYA_OK;
}

static polya_status left_out(void *self, const polya_value *, polya_value *result)
{
    *result = polya_number(((const polya_measure *)self)->left_out);
    return POLYA_OK;
}

static const polya_function methods[] = {
    {"mass",
     {.summary = "The sum of the weights.", .example = "print(measure({0, 1}, {2, 0.5}):mass())"},
     nullptr,
     "number",
     mass},
    {"atoms",
     {.summary = "Where the atoms are: an array on the line, and a matrix in R^d.",
      .example = "print(measure({0, 1}, {2, 0.5}):atoms())"},
     nullptr,
     "array|matrix",
     atoms},
    {"weights",
     {.summary = "The weight of each atom.",
      .example = "print(measure({0, 1}, {2, 0.5}):weights())"},
     nullptr,
     "array",
     weights},
    {"labels",
     {.summary =
          "For a draw on labels, the list of those seen, which name the first atoms; else nil.",
      .example = "print(measure({0, 1}, {2, 0.5}):labels())"},
     nullptr,
     "table|nil",
     labels},
    {"normalized",
     {.summary = "The measure divided by its mass, as a law.",
      .example = "print(measure({0, 1}, {2, 0.5}):normalized():mean())"},
     nullptr,
     "law",
     normalized},
    {"dimension",
     {.summary = "The number of coordinates of an atom; 1 on the line.",
      .example = "print(measure({{0, 0}, {1, 2}}).dimension)"},
     nullptr,
     "integer",
     dimension,
     POLYA_PROPERTY},
    {"left_out",
     {.summary = "For a truncated draw, the expected mass that its atoms do not resolve; else 0.",
      .example = "print(measure({0, 1}, {2, 0.5}).left_out)"},
     nullptr,
     "number",
     left_out,
     POLYA_PROPERTY},
    {}};

static const polya_function functions[] = {
    {"measure",
     {.summary = "A discrete measure of any mass, on the line or in R^d.",
      .details = "The atoms stay in the order given, and #m counts them.",
      .example = "print(measure({0.5, 2, 3}, {1, 0.25, 4}))"},
     POLYA_PARAMS({"x", "the atoms: numbers, or rows of a matrix",
                   POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE},
                  {"weights", "one for each atom; 1 each if left out", POLYA_ARRAY | POLYA_OR_ONE,
                   .range = POLYA_AT_LEAST(0), .optional = true}),
     "measure",
     new_measure},
    {}};

POLYA_BUILTIN(measure, .summary = "Discrete measures.", .functions = functions,
              .types = POLYA_TYPES(&polya_measure_type),
              .extensions = POLYA_EXTENSIONS({.type = &polya_measure_type, .methods = methods}));
