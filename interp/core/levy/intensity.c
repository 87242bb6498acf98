/* Intensities as sums of parts and fixed atoms, and the interface that gives a model's. */
#include "core/levy/intensity.h"

#include "core/levy/curve.h"

static void destroy(void *object)
{
    polya_intensity *intensity = object;
    for (size_t i = 0; i < intensity->part_count; i++) {
        polya_release(intensity->parts[i].jumps.table);
        polya_release(intensity->parts[i].base);
    }
    for (size_t i = 0; i < intensity->fixed_count; i++) {
        polya_release(intensity->fixed[i].jumps.table);
        polya_value_clear(&intensity->fixed[i].name);
    }
    polya_free(intensity->parts);
    polya_free(intensity->fixed);
}

static const polya_type intensity_type = {
    .abi = POLYA_ABI(polya_type), .name = "intensity", .destroy = destroy};

polya_intensity *polya_intensity_new(void)
{
    static atomic_uint_fast64_t made;
    polya_intensity *intensity = polya_object_new(&intensity_type, sizeof *intensity);
    if (intensity)
        intensity->serial = ++made;
    return intensity;
}

static const char *space_name(const polya_law *base)
{
    return !base ? "on labels" : base->dimension == 1 ? "on the line" : "in several dimensions";
}

polya_status levy_check_spaces(const polya_law *first, const polya_law *second)
{
    if ((first ? first->dimension : 0) == (second ? second->dimension : 0))
        return POLYA_OK;
    if (first && second)
        return POLYA_FAIL(POLYA_INVALID, "the bases have %zu and %zu dimensions, but must agree",
                          first->dimension, second->dimension);
    return POLYA_FAIL(POLYA_INVALID, "one is %s and the other %s; give both a base, or neither",
                      space_name(first), space_name(second));
}

polya_status polya_intensity_add_part(polya_intensity *intensity, polya_levy_part part)
{
    if (intensity->part_count > 0)
        POLYA_TRY(levy_check_spaces(intensity->parts[0].base, part.base));
    POLYA_TRY(polya_reserve(&intensity->parts, &intensity->part_capacity, intensity->part_count + 1,
                            sizeof part));
    polya_retain(part.jumps.table);
    polya_retain(part.base);
    intensity->parts[intensity->part_count++] = part;
    return POLYA_OK;
}

polya_status polya_intensity_add(polya_intensity *intensity, polya_jumps jumps,
                                 const polya_law *base)
{
    return polya_intensity_add_part(intensity, (polya_levy_part){jumps, base, 0, 1});
}

polya_status polya_intensity_fix(polya_intensity *intensity, polya_value name, polya_jumps jumps)
{
    POLYA_TRY(polya_reserve(&intensity->fixed, &intensity->fixed_capacity,
                            intensity->fixed_count + 1, sizeof *intensity->fixed));
    polya_retain(jumps.table);
    intensity->fixed[intensity->fixed_count++] =
        (polya_fixed_atom){polya_value_retain(name), jumps};
    return POLYA_OK;
}

bool polya_intensity_is_homogeneous(const polya_intensity *intensity)
{
    const polya_levy_part *parts = intensity->parts;
    for (size_t i = 0; i < intensity->part_count; i++) {
        if (parts[i].from > 0 || parts[i].to < 1 || !levy_same_base(parts[i].base, parts[0].base))
            return false;
    }
    return true;
}

bool polya_intensity_is_gamma(const polya_intensity *intensity)
{
    const polya_levy_part *part = intensity->parts;
    return intensity->part_count == 1 && part->from == 0 && part->to == 1 &&
           polya_jumps_are_gamma(&part->jumps) && part->jumps.shape <= 0;
}

bool levy_same_base(const polya_law *a, const polya_law *b)
{
    return a == b || (a && b && polya_equal(polya_wrap(a), polya_wrap(b)));
}

double polya_intensity_tail(const polya_intensity *intensity, double s)
{
    double sum = 0;
    for (size_t i = 0; i < intensity->part_count; i++)
        sum += polya_jumps_tail(&intensity->parts[i].jumps, s);
    return sum;
}

double polya_intensity_laplace_exponent(const polya_intensity *intensity, double u)
{
    double sum = 0;
    for (size_t i = 0; i < intensity->part_count; i++)
        sum += polya_jumps_laplace_exponent(&intensity->parts[i].jumps, u);
    return sum;
}

double polya_intensity_log_cumulant(const polya_intensity *intensity, double m, double u)
{
    double sum = -INFINITY;
    for (size_t i = 0; i < intensity->part_count; i++)
        sum = levy_log_add(sum, polya_jumps_log_cumulant(&intensity->parts[i].jumps, m, u));
    return sum;
}

bool polya_intensity_is_infinitely_active(const polya_intensity *intensity)
{
    return polya_intensity_log_cumulant(intensity, 0, 1) == INFINITY;
}

static polya_status derive(polya_family *family, const void *table)
{
    if (!((const polya_levy_table *)table)->intensity)
        return POLYA_FAIL(POLYA_INVALID, "the Lévy table of %s has no intensity", family->name);
    if (!family->draw)
        family->draw = polya_draw_random_measure;
    return POLYA_OK;
}

const polya_interface polya_levy_interface = {.name = "crm", .derive = derive};

polya_status polya_intensity_of(const polya_model *model, polya_intensity **intensity)
{
    const polya_levy_table *table = polya_ask(model, &polya_levy_interface);
    if (!table)
        return POLYA_FAIL(POLYA_INVALID, "%s has no Lévy intensity", model->family->name);
    POLYA_TRY(table->intensity(model, intensity));
    const polya_intensity *given = *intensity;
    if (given->part_count == 0 || (given->fixed_count > 0 && given->parts[0].base))
        return POLYA_FAIL(POLYA_INVALID,
                          "the intensity of %s needs a part, and no base if it has fixed atoms",
                          model->family->name);
    return POLYA_OK;
}
