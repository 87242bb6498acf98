/* Registration and `fit`, on a normal model whose optimum is the sample's mean and sd. */
#include <string.h>

#include <criterion/criterion.h>

#include "polya/plugin.h"
#include "polya/variates.h"

enum { MEAN, SD };

static polya_status clone(polya_model *copy, const polya_model *model)
{
    copy->state = polya_retain(model->state);
    return POLYA_OK;
}

static void destroy(polya_model *model)
{
    polya_release(model->state);
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    model->state = polya_retain(data->object);
    return POLYA_OK;
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    const polya_array *x = model->state;
    const double mean = model->params[MEAN].number, sd = model->params[SD].number;
    for (size_t i = 0; i < x->count; i++)
        evidence->value -= log(sd) + pow((x->values[i] - mean) / sd, 2) / 2;
    return POLYA_OK;
}

static polya_status gradient(const polya_model *model, double *slope)
{
    const polya_array *x = model->state;
    const double mean = model->params[MEAN].number, sd = model->params[SD].number;
    for (size_t i = 0; i < x->count; i++) {
        const double z = (x->values[i] - mean) / sd;
        slope[MEAN] += z / sd;
        slope[SD] += (z * z - 1) / sd;
    }
    return POLYA_OK;
}

static const char *footing(const polya_model *)
{
    return POLYA_FOOTING_DENSITY;
}

static const polya_family normal = {
    .abi = POLYA_ABI(polya_family),
    .name = "normal",
    .params = POLYA_PARAMS(
        {"mean", .accepts = POLYA_NUMBER, .fitted = true},
        {"sd", .accepts = POLYA_NUMBER, .range = POLYA_BETWEEN(0.5, 1e6), .fitted = true}),
    .data = POLYA_PARAMS({"data", .accepts = POLYA_ARRAY}),
    .clone = clone,
    .destroy = destroy,
    .observe = observe,
    .log_evidence = log_evidence,
    .footing = footing,
};

static polya_status register_alone(const polya_family *family)
{
    static const polya_family *families[2];
    static const polya_plugin plugin = {POLYA_ABI(polya_plugin), "test", .families = families};
    families[0] = family;
    return polya_register(&plugin);
}

static polya_model *fit(const polya_family *family, double spread)
{
    POLYA_OWNED polya_model *prior = nullptr;
    polya_model *posterior = nullptr;
    POLYA_OWNED_VALUE data = polya_wrap(polya_array_from((double[]){30 - spread, 30 + spread}, 2));
    cr_assert_eq(register_alone(family), POLYA_OK);
    cr_assert_eq(
        polya_model_new(family, (polya_value[]){polya_number(20), polya_number(2)}, &prior),
        POLYA_OK);
    cr_assert_eq(polya_model_fit(prior, &data, nullptr, &posterior), POLYA_OK, "%s",
                 polya_message());
    return posterior;
}

static void finds_the_optimum(const polya_family *family)
{
    POLYA_OWNED polya_model *inside = fit(family, 7);
    cr_assert_float_eq(inside->params[MEAN].number, 30, 1e-3);
    cr_assert_float_eq(inside->params[SD].number, 7, 1e-3);
    cr_assert(inside->fitted == 2 && !inside->note);
    POLYA_OWNED polya_model *on_edge = fit(family, 0.1);
    cr_assert_float_eq(on_edge->params[SD].number, 0.5, 1e-12);
    cr_assert_str_eq(on_edge->note->bytes, "fitted on the boundary sd = 0.5");
}

Test(fit, without_a_gradient)
{
    finds_the_optimum(&normal);
}

Test(fit, with_a_gradient)
{
    polya_family family = normal;
    family.gradient = gradient;
    finds_the_optimum(&family);
}

/* As if each observation had been seen this often. */
constexpr double COPIES = 20;

static polya_status noisy_evidence(const polya_model *model, polya_estimate *evidence)
{
    POLYA_TRY(log_evidence(model, evidence));
    evidence->error = 1.5;
    evidence->value = COPIES * evidence->value + 1.5 * polya_random_normal(polya_rng_default());
    return POLYA_OK;
}

Test(fit, through_noise_comes_nearer_than_the_noise)
{
    polya_family family = normal;
    family.log_evidence = noisy_evidence;
    for (uint64_t seed = 0; seed < 30; seed++) {
        *polya_rng_default() = polya_rng_stream(seed, 0);
        POLYA_OWNED polya_model *found = fit(&family, 7);
        polya_estimate exact = {};
        cr_assert_eq(log_evidence(found, &exact), POLYA_OK);
        cr_expect_lt(COPIES * (-2 * log(7) - 1 - exact.value), 1, "%s",
                     polya_show(polya_wrap(found)).text);
    }
}

Test(registry, does_not_read_past_a_smaller_descriptor)
{
    polya_family older = normal;
    older.abi.size = offsetof(polya_family, gradient);
    older.gradient = gradient;
    cr_assert_eq(register_alone(&older), POLYA_OK);
    cr_assert(polya_find_family("normal")->observe && !polya_find_family("normal")->gradient);
}

Test(registry, refuses_another_major_version_and_a_missing_slot)
{
    polya_family wrong = normal;
    wrong.abi.major = 7;
    cr_assert_eq(register_alone(&wrong), POLYA_INVALID);
    cr_assert_not_null(strstr(polya_message(), "version 7, but this polya has version 1"));
    wrong = normal;
    wrong.clone = nullptr;
    cr_assert_eq(register_alone(&wrong), POLYA_INVALID);
    cr_assert_str_eq(polya_message(), "normal lacks the required slot 'clone'");
    cr_assert_null(polya_find_family("normal"));
}
