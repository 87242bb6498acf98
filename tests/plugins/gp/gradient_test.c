/* Every method's gradient of the evidence, under every kernel, against central differences. */
#include <criterion/criterion.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "gp/family.h"

#define OK(call) cr_assert_eq((call), POLYA_OK, "%s", polya_message())

enum { ROWS = 300, MOST_COORDINATES = 16 };

static void register_plugins(void)
{
    char path[4096];
    const char *build = getenv("POLYA_BUILD");
    snprintf(path, sizeof path, "%s/lib/polya/plugins/kernel.so", build ? build : "build");
    void *kernels = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    cr_assert_not_null(kernels, "%s", dlerror());
    OK(polya_register(dlsym(kernels, "polya_plugin_entry")));
    OK(polya_register(&polya_plugin_entry));
}

TestSuite(gradient, .init = register_plugins);

/* Takes over the parameters. */
static polya_value make(const char *family, polya_value *params)
{
    polya_model *model;
    OK(polya_model_new(polya_find_family(family), params, &model));
    polya_values_clear(params, POLYA_MAX_PARAMS);
    return polya_wrap(model);
}

#define MAKE(family, ...) make(family, (polya_value[POLYA_MAX_PARAMS]){__VA_ARGS__})
#define NUMBER polya_number

static polya_value pair(double first, double second)
{
    return polya_wrap(polya_array_from((double[]){first, second}, 2));
}

static polya_value random_matrix(size_t rows, size_t columns, double size)
{
    polya_rng rng = polya_rng_stream(rows, columns);
    polya_matrix *matrix = polya_matrix_new(rows, columns);
    for (size_t i = 0; i < rows * columns; i++)
        matrix->values[i] = size * polya_random_uniform(&rng);
    return polya_wrap(matrix);
}

static polya_model *posterior_at(const polya_model *prior, const double *at,
                                 const polya_value *data)
{
    polya_model *model;
    OK(polya_model_at(prior, at, &model));
    OK(polya_model_observe(model, data));
    return model;
}

static double evidence_moved(const polya_model *prior, size_t index, double factor,
                             const polya_value *data)
{
    double at[MOST_COORDINATES];
    polya_model_coordinates(prior, at);
    at[index] *= factor;
    POLYA_OWNED polya_model *model = posterior_at(prior, at, data);
    polya_estimate evidence;
    OK(polya_model_log_evidence(model, &evidence));
    return evidence.value;
}

/* Takes over the prior, which has two outputs. */
static void check_gradient(polya_value given, size_t dimension, const char *method)
{
    static const double step = 1e-5;
    POLYA_OWNED polya_model *prior = given.object;
    polya_value data[] = {random_matrix(ROWS, dimension, 5), random_matrix(ROWS, 2, 1), {}};
    OK(polya_check(&gp_family.data[2], (polya_value){}, &data[2]));
    double at[MOST_COORDINATES], gradient[MOST_COORDINATES];
    const size_t count = polya_model_coordinates(prior, at);
    POLYA_OWNED polya_model *model = posterior_at(prior, at, data);
    cr_assert_str_eq(((gp_process *)model->state)->method->name, method);
    OK(gp_family.gradient(model, gradient));
    for (size_t i = 0; i < count; i++) {
        const double want =
            (evidence_moved(prior, i, 1 + step, data) - evidence_moved(prior, i, 1 - step, data)) /
            (2 * step);
        cr_expect_float_eq(gradient[i] * at[i], want, 1e-5 * (1 + fabs(want)),
                           "%s, number %zu: got %.10g, want %.10g", polya_show(given).text, i,
                           gradient[i] * at[i], want);
    }
    polya_values_clear(data, POLYA_COUNT(data));
}

static polya_value matern(double nu, polya_value lengthscale)
{
    return MAKE("kernel.matern", lengthscale, NUMBER(0.7), NUMBER(nu));
}

static polya_value exact(polya_value kernel)
{
    return MAKE("gp", kernel, NUMBER(0.3), pair(0.2, 0.9));
}

static polya_value mixed_kernel(void)
{
    const polya_value periodic = MAKE("kernel.periodic", pair(0.9, 1.4), NUMBER(0.8), pair(2, 3));
    const polya_value rational =
        MAKE("kernel.rational_quadratic", NUMBER(2), NUMBER(1.2), NUMBER(0.6));
    return MAKE("kernel.sum", MAKE("kernel.product", periodic, rational),
                MAKE("kernel.linear", NUMBER(0.3), pair(2, 5)));
}

Test(gradient, of_the_cholesky_factor)
{
    check_gradient(exact(MAKE("kernel.rbf", pair(0.8, 1.7), NUMBER(1.3))), 2, "cholesky");
    check_gradient(exact(mixed_kernel()), 2, "cholesky");
    for (int order = 0; order < 3; order++)
        check_gradient(exact(matern(order + 0.5, pair(0.8, 1.7))), 2, "cholesky");
}

Test(gradient, of_the_kalman_filter)
{
    for (int order = 0; order < 3; order++)
        check_gradient(exact(matern(order + 0.5, NUMBER(0.8))), 1, "kalman");
    const polya_value sum = MAKE("kernel.sum", matern(2.5, NUMBER(2)), matern(1.5, NUMBER(0.3)));
    const polya_value scaled = MAKE("kernel.product", MAKE("kernel.constant", NUMBER(3)), sum);
    check_gradient(exact(MAKE("kernel.sum", scaled, MAKE("kernel.constant", NUMBER(2)))), 1,
                   "kalman");
}

Test(gradient, of_the_inducing_points_bound)
{
    check_gradient(MAKE("gp", mixed_kernel(), NUMBER(0.3), NUMBER(0.4), random_matrix(15, 2, 5)), 2,
                   "inducing");
    check_gradient(
        MAKE("gp", matern(0.8, NUMBER(1.5)), NUMBER(0.3), NUMBER(0.4), random_matrix(9, 1, 5)), 1,
        "inducing");
}
