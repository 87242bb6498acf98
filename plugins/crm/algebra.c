/* Sums of independent CRMs, and multiples. */
#include "crm.h"

enum { MAX_PARTS = 1024 };

static polya_status add_parts(polya_intensity *sum, polya_value crm, double factor)
{
    const polya_intensity *term;
    POLYA_TRY(crm_intensity(crm, &term));
    if (sum->part_count + term->part_count > MAX_PARTS)
        return POLYA_FAIL(POLYA_LIMIT,
                          "a sum may have %d terms, of which a density that depends on x takes 256",
                          MAX_PARTS);
    for (size_t i = 0; i < term->part_count; i++) {
        polya_levy_part part = term->parts[i];
        part.jumps = polya_jumps_stretch(part.jumps, factor);
        if (!(part.jumps.scale > 1e-100 && part.jumps.scale < 1e100))
            return POLYA_FAIL(POLYA_LIMIT, "the factors must multiply to between 1e-100 and 1e100");
        POLYA_TRY(polya_intensity_add_part(sum, part));
    }
    return POLYA_OK;
}

static polya_status init_sum(polya_model *model)
{
    POLYA_TRY(crm_start(model));
    POLYA_TRY(add_parts(model->state, model->params[0], 1));
    return add_parts(model->state, model->params[1], 1);
}

static void title_sum(const polya_model *model, FILE *out)
{
    polya_describe(model->params[0], out);
    fputs(" + ", out);
    polya_describe(model->params[1], out);
}

const polya_family crm_sum = {
    CRM_FAMILY,
    .name = "crm.sum",
    .hidden = true,
    .doc = {.summary = "The sum of two independent CRMs, which `a + b` makes.",
            .example = "print((crm.gamma{alpha = 1} + crm.poisson{alpha = 2}):mean())"},
    .params = POLYA_PARAMS({"first", "a CRM", .interface = &polya_levy_interface, .fitted = true},
                           {"second", "a CRM", .interface = &polya_levy_interface, .fitted = true}),
    .init = init_sum,
    .title = title_sum,
};

enum { CRM, FACTOR };

static polya_status init_multiple(polya_model *model)
{
    POLYA_TRY(crm_start(model));
    return add_parts(model->state, model->params[CRM], model->params[FACTOR].number);
}

void crm_describe_operand(polya_value crm, bool tightly, FILE *out)
{
    const bool enclose =
        polya_model_is(crm, &crm_sum) || (tightly && polya_model_is(crm, &crm_multiple));
    fputs(enclose ? "(" : "", out);
    polya_describe(crm, out);
    fputs(enclose ? ")" : "", out);
}

static void title_multiple(const polya_model *model, FILE *out)
{
    fprintf(out, "%g * ", model->params[FACTOR].number);
    crm_describe_operand(model->params[CRM], false, out);
}

const polya_family crm_multiple = {
    CRM_FAMILY,
    .name = "crm.multiple",
    .hidden = true,
    .doc = {.summary = "A CRM with every jump multiplied by a factor, which `factor * crm` makes.",
            .example = "print((3 * crm.gamma{alpha = 2}):mean())"},
    .params =
        POLYA_PARAMS({"crm", "a CRM", .interface = &polya_levy_interface, .fitted = true},
                     {"factor", "multiplies each jump", POLYA_NUMBER, .range = POLYA_ABOVE(0)}),
    .init = init_multiple,
    .title = title_multiple,
};

polya_status crm_multiply(polya_value crm, double factor, polya_value *result)
{
    const polya_model *multiple = polya_model_is(crm, &crm_multiple);
    if (multiple)
        return crm_multiply(multiple->params[CRM], factor * multiple->params[FACTOR].number,
                            result);
    polya_model *model;
    POLYA_TRY(
        polya_model_new(&crm_multiple, (const polya_value[]){crm, polya_number(factor)}, &model));
    return polya_give(result, model);
}
