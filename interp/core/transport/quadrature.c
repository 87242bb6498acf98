/* One Kronrod rule where that is enough, and QUADPACK where it is not. */
#include "core/transport/quadrature.h"

constexpr double TOLERANCE = 1e-11;

estimate integrate_down_to(polya_curve *f, void *context, double low, double high, double floor)
{
    estimate rough, fine;
    rough.value = polya_rule_apply(&polya_kronrod_15, f, context, low, high, &rough.error);
    if (!(rough.error > floor + TOLERANCE * fabs(rough.value)))
        return rough;
    const double tolerance = clamp(floor / fabs(rough.value), TOLERANCE, 1e-3);
    if (polya_integrate(f, context, low, high, tolerance, &fine.value, &fine.error) == POLYA_OK)
        return (estimate){fine.value, fine.error + tolerance * fabs(fine.value)};
    /* It has met rounding error, and its last value stands, with less trust. */
    return (estimate){fine.value,
                      fine.error + lesser(100 * fine.error, fabs(fine.value - rough.value))};
}
