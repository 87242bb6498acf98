/* Parameters that are one number, or one for each dimension. */
#include "kernels.h"

size_t scale_dimension(polya_value scale)
{
    const polya_array *each = scale.object;
    return each ? each->count : 0;
}

size_t scale_count(polya_value scale)
{
    return polya_is_number(scale) ? 1 : scale_dimension(scale);
}

double scale_at(polya_value scale, size_t axis)
{
    const polya_array *each = scale.object;
    if (each)
        return each->values[axis];
    return polya_is_nil(scale) ? 1 : scale.number;
}

polya_status scale_check(const char *name, polya_value scale)
{
    static const double limit = 1e150; /* its square must be a number too */
    if (scale.object && scale_count(scale) == 0)
        return POLYA_FAIL(POLYA_INVALID, "%s is empty, but needs a number for each dimension",
                          name);
    for (size_t i = 0; i < scale_count(scale); i++)
        if (scale_at(scale, i) < 1 / limit || scale_at(scale, i) > limit)
            return POLYA_FAIL(POLYA_INVALID, "%s is %g, but must be between %g and %g", name,
                              scale_at(scale, i), 1 / limit, limit);
    return POLYA_OK;
}

void scale_to_spread(polya_value scale, const polya_kernel_scales *scales, double factor,
                     double *coordinates)
{
    double norm = 0;
    for (size_t axis = 0; axis < scales->dimension; axis++)
        norm = hypot(norm, scales->spread[axis]);
    if (polya_is_number(scale))
        coordinates[0] = factor * norm / sqrt((double)scales->dimension);
    for (size_t axis = 0; axis < scale_dimension(scale); axis++)
        coordinates[axis] = factor * scales->spread[axis];
}
