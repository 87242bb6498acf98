/* Derives the axes of a fit from the declared ranges. */
#include "core/fit/space.h"

/* A scale parameter may move by a factor of e^25 from its start; a location by 10^6 units. */
constexpr double LOG_REACH = 25;
constexpr double LINEAR_REACH = 1e6;
/* A range wider than this is searched in logarithms. */
constexpr double WIDE = 100;
/* How far inside an open end, as a share of the range, the search stays. */
constexpr double MARGIN = 1e-9;

static const polya_param *param_of(const polya_coordinate *coordinate)
{
    return &coordinate->owner->family->params[coordinate->param];
}

void polya_space_describe_axis(const polya_space *space, size_t axis, FILE *out)
{
    const polya_coordinate *own = &space->coordinates[space->axes[axis].coordinate];
    size_t index = 0;
    for (const polya_coordinate *each = space->coordinates; each <= own; each++)
        index += each->owner == own->owner && each->param == own->param;
    fputs(param_of(own)->name, out);
    if (own->owner->params[own->param].object)
        fprintf(out, "[%zu]", index);
}

static polya_range declared_range(const polya_coordinate *coordinate)
{
    const polya_range range = param_of(coordinate)->range;
    return range.left ? range : (polya_range){'(', -INFINITY, INFINITY, ')'};
}

/* The range of one coordinate when the others have these values. */
static polya_range range_given(const polya_space *space, size_t index, const double *values)
{
    const polya_coordinate *coordinate = &space->coordinates[index];
    const polya_model *owner = coordinate->owner;
    polya_range range = declared_range(coordinate);
    if (!owner->family->narrow)
        return range;
    polya_value params[POLYA_MAX_PARAMS];
    for (size_t i = 0; i < polya_param_count(owner->family->params); i++)
        params[i] = owner->params[i];
    for (size_t i = 0; i < space->coordinate_count; i++)
        if (space->coordinates[i].owner == owner)
            params[space->coordinates[i].param].number = values[i];
    owner->family->narrow(params, coordinate->param, &range);
    return range;
}

static void lay_logarithmic(polya_space *space, size_t j, polya_range range)
{
    polya_axis *axis = &space->axes[j];
    axis->origin = range.left == '[' && range.low > 0 && !axis->narrowed ? 0 : range.low;
    const double offset = space->values[axis->coordinate] - axis->origin;
    space->start[j] = offset > 0 ? log(offset) : 0;
    space->low[j] = fmax(space->start[j] - LOG_REACH, log(range.low - axis->origin));
    space->high[j] = fmin(space->start[j] + LOG_REACH, log(range.high - axis->origin));
}

static void lay_bounded(polya_space *space, size_t j, polya_range range)
{
    polya_axis *axis = &space->axes[j];
    axis->origin = range.low;
    axis->unit = (range.high - range.low) / 4;
    space->start[j] = (space->values[axis->coordinate] - range.low) / axis->unit;
    space->low[j] = range.left == '[' ? 0 : 4 * MARGIN;
    space->high[j] = range.right == ']' ? 4 : 4 - 4 * MARGIN;
}

static void lay_unbounded(polya_space *space, size_t j, polya_range range)
{
    polya_axis *axis = &space->axes[j];
    const polya_coordinate *coordinate = &space->coordinates[axis->coordinate];
    const polya_model *owner = coordinate->owner;
    axis->origin = space->values[axis->coordinate];
    axis->unit = owner->family->unit ? owner->family->unit(owner, coordinate->param) : 0;
    if (!(axis->unit > 0))
        axis->unit = fmax(1, fabs(axis->origin));
    space->low[j] = -LINEAR_REACH;
    space->high[j] = fmin(LINEAR_REACH, (range.high - axis->origin) / axis->unit);
}

static void add_axis(polya_space *space, size_t coordinate)
{
    const polya_range declared = declared_range(&space->coordinates[coordinate]);
    const polya_range range = range_given(space, coordinate, space->values);
    const size_t j = space->axis_count++;
    space->axes[j] = (polya_axis){.coordinate = coordinate, .narrowed = range.low != declared.low};
    if (isinf(range.low))
        lay_unbounded(space, j, range);
    else if (range.high - range.low > WIDE)
        lay_logarithmic(space, j, range);
    else
        lay_bounded(space, j, range);
    space->start[j] = fmin(fmax(space->start[j], space->low[j]), space->high[j]);
}

polya_status polya_space_around(const polya_model *model, const polya_table *fixed,
                                polya_space *space)
{
    *space = (polya_space){.coordinate_count = polya_model_coordinates(model, nullptr)};
    if (space->coordinate_count > POLYA_MAX_AXES)
        return POLYA_FAIL(POLYA_LIMIT, "the model has %zu numbers to fit, but the limit is %d",
                          space->coordinate_count, POLYA_MAX_AXES);
    polya_model_coordinates(model, space->values);
    POLYA_TRY(polya_locate_coordinates(model, fixed, space->coordinates));
    for (size_t i = 0; i < space->coordinate_count; i++)
        if (!space->coordinates[i].fixed)
            add_axis(space, i);
    return POLYA_OK;
}

static double value_on(const polya_space *space, const polya_axis *axis, double position,
                       const double *values)
{
    const polya_range range = axis->narrowed
                                  ? range_given(space, axis->coordinate, values)
                                  : declared_range(&space->coordinates[axis->coordinate]);
    const double origin = axis->narrowed ? range.low : axis->origin;
    const double value = origin + (axis->unit > 0 ? axis->unit * position : exp(position));
    return fmin(fmax(value, range.low), range.high); /* rounding may have carried it past an end */
}

void polya_space_values(const polya_space *space, const double *position, double *values)
{
    for (size_t i = 0; i < space->coordinate_count; i++)
        values[i] = space->values[i];
    for (int narrowed = 0; narrowed <= 1; narrowed++)
        for (size_t j = 0; j < space->axis_count; j++) {
            const polya_axis *axis = &space->axes[j];
            if (axis->narrowed == narrowed)
                values[axis->coordinate] = value_on(space, axis, position[j], values);
        }
}

/* How the gradient by the narrowed coordinates acts on one that moves their origins. */
static double through_origins(const polya_space *space, size_t moved, double *values,
                              const double *by_values)
{
    const double value = values[moved], step = 1e-6 * fmax(fabs(value), 1e-3);
    double sum = 0;
    for (size_t j = 0; j < space->axis_count; j++) {
        const size_t i = space->axes[j].coordinate;
        if (!space->axes[j].narrowed || i == moved)
            continue;
        const double origin = range_given(space, i, values).low;
        values[moved] = value + step;
        sum += by_values[i] * (range_given(space, i, values).low - origin) / step;
        values[moved] = value;
    }
    return sum;
}

void polya_space_pull_back(const polya_space *space, const double *position,
                           const double *by_values, double *by_position)
{
    double values[POLYA_MAX_AXES];
    polya_space_values(space, position, values);
    for (size_t j = 0; j < space->axis_count; j++) {
        const polya_axis *axis = &space->axes[j];
        const double slope = by_values[axis->coordinate] +
                             through_origins(space, axis->coordinate, values, by_values);
        by_position[j] = slope * (axis->unit > 0 ? axis->unit : exp(position[j]));
    }
}
