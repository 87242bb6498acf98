/* A CRM whose Lévy density is a function of the user's. */
#include "crm.h"

enum { DENSITY, BASE };

polya_status crm_call_density(const polya_callback *density, double s, polya_value place,
                              double *value)
{
    const polya_value args[] = {polya_number(s), place};
    return polya_callback_number(density, "density", args, polya_is_nil(place) ? 1 : 2, value);
}

typedef struct section {
    const polya_callback *density;
    polya_value place;
} section;

static polya_status section_density(void *context, double s, double *value)
{
    const section *at = context;
    return crm_call_density(at->density, s, at->place, value);
}

static polya_status draw_place(const polya_law *base, polya_rng *rng, polya_value *place)
{
    polya_value_clear(place);
    POLYA_TRY(polya_give(place, polya_array_new(base->dimension)));
    return polya_law_sample_many(base, rng, ((polya_array *)place->object)->values, 1);
}

/* Leaves a point of a base in R^d, once the density has shown no sign of depending on it. */
static polya_status choose_point(const polya_callback *density, const polya_law *base,
                                 polya_value *place)
{
    polya_rng rng = polya_rng_stream(0, 0);
    for (int power = -8; power <= 4; power++) {
        double first = 0, value;
        for (int i = 0; i < 16; i++) {
            POLYA_TRY(draw_place(base, &rng, place));
            POLYA_TRY(crm_call_density(density, exp(power + 0.377), *place, &value));
            if (i == 0)
                first = value;
            if (fabs(value - first) > 0)
                return POLYA_FAIL(POLYA_LIMIT,
                                  "a density that depends on x needs a base on the line, but this "
                                  "one has %zu dimensions",
                                  base->dimension);
        }
    }
    return POLYA_OK;
}

static polya_status init(polya_model *model)
{
    const polya_callback *density = model->params[DENSITY].object;
    const polya_law *base = model->params[BASE].object;
    POLYA_OWNED_VALUE place = {};
    POLYA_TRY(crm_start(model));
    if (base && base->dimension > 1)
        POLYA_TRY(choose_point(density, base, &place));
    if (base && base->dimension == 1) {
        bool added;
        POLYA_TRY(crm_add_cells(model->state, density, base, &added));
        if (added)
            return POLYA_OK;
        place = polya_number(polya_law_quantile(base, 0.5));
    }
    polya_jumps jumps;
    POLYA_TRY(polya_jumps_tabulate(section_density, &(section){density, place}, &jumps));
    POLYA_OWNED const polya_jump_table *table = jumps.table;
    return polya_intensity_add(model->state, jumps, base);
}

const polya_family crm_custom = {
    CRM_FAMILY,
    .name = "crm.custom",
    .doc = {.summary = "A CRM with any Lévy density, given as a function of s, or of s and x.",
            .details = "The function is tabulated once, to about ten digits, and never called "
                       "again. It must return 0 where there are no jumps. A density that depends "
                       "on the place x needs a base on the line, which is cut into 256 cells.",
            .formula = "intensity = density(s, x) ds base(dx)",
            .example =
                "local mu = crm.custom{density = function(s) return math.exp(-s * s) / s end}\n"
                "print(mu:mean(), distance(mu, crm.gamma{alpha = 1}))"},
    .params = POLYA_PARAMS(
        {"density", "the Lévy density at a jump size s > 0 and a place x", POLYA_CALLBACK},
        CRM_BASE),
    .init = init,
};
