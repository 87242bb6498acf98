/* The primitives from which the host derives the common verbs of `gp`. */
#include "family.h"

#include <cblas.h>

#include "evidence.h"
#include "scales.h"
#include "start.h"

enum { KERNEL, NOISE_SD, MEAN, INDUCING };
enum { X, Y, OPTIONS };
enum { SAVED_X, SAVED_Y, SAVED_NOISE, SAVED_JITTER, SAVED_FACTOR };

static polya_status check_params(const gp_process *gp, bool has_inducing)
{
    if (gp->listed_noise.values && gp->listed_noise.count == 0)
        return POLYA_FAIL(POLYA_INVALID, "noise_sd is empty, but needs a number for each row");
    if (gp->noise_sd > GP_LARGEST)
        return POLYA_FAIL(POLYA_INVALID, "noise_sd is %g, but must be at most %g", gp->noise_sd,
                          GP_LARGEST);
    if (gp_outputs(gp) == 0)
        return POLYA_FAIL(POLYA_INVALID, "mean is empty, but needs a number for each output");
    if (!has_inducing)
        return POLYA_OK;
    if (gp->inducing.count == 0 || gp->inducing.count > GP_MAX_INDUCING)
        return POLYA_FAIL(POLYA_INVALID, "inducing has %zu points, but must have 1 to %d",
                          gp->inducing.count, GP_MAX_INDUCING);
    return polya_kernel_check(gp->kernel, gp->inducing.dimension);
}

static polya_status init(polya_model *model)
{
    const polya_value *params = model->params;
    gp_process *gp = model->state = polya_alloc(1, sizeof *gp);
    POLYA_NEED(gp);
    *gp = (gp_process){params[KERNEL].object, params[NOISE_SD].number, params[MEAN],
                       polya_points_of(params[INDUCING]), polya_points_of(params[NOISE_SD])};
    const polya_points listed = gp->listed_noise;
    if (listed.count > 0)
        gp->noise_sd =
            cblas_dnrm2((int)listed.count, listed.values, 1) / sqrt((double)listed.count);
    return check_params(gp, !polya_is_nil(params[INDUCING]));
}

static polya_status clone_state(polya_model *copy, const polya_model *model)
{
    POLYA_TRY(init(copy));
    return gp_copy(copy->state, model->state);
}

static void destroy(polya_model *model)
{
    if (model->state)
        gp_free(model->state);
    polya_free(model->state);
}

/* Leaves out the inducing points, which may be thousands. */
static void title(const polya_model *model, FILE *out)
{
    for (size_t i = KERNEL; i <= MEAN; i++) {
        fprintf(out, "%s%s = ", i == KERNEL ? "gp{" : ", ", model->family->params[i].name);
        polya_describe(model->params[i], out);
    }
    fputs("}", out);
}

static void describe(const polya_model *model, FILE *out)
{
    const gp_process *gp = model->state;
    double jitter;
    if (gp_outputs(gp) > 1)
        fprintf(out, ", %zu outputs", gp_outputs(gp));
    if (gp->inducing.count > 0)
        fprintf(out, ", approximate (%zu inducing points)", gp->inducing.count);
    if (gp_added_jitter(gp, &jitter) == POLYA_OK && jitter > 0)
        fprintf(out, ", jitter %.3g added to the noise variance", jitter);
}

static gp_batch batch_of(const polya_value *data)
{
    return (gp_batch){polya_points_of(data[X]), polya_points_of(data[Y]),
                      polya_points_of(polya_options(data[OPTIONS])[0])};
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    return gp_observe(model->state, batch_of(data));
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    const gp_process *gp = model->state;
    *evidence = (polya_estimate){gp->method ? gp->method->log_evidence(gp) : 0};
    if (!isfinite(evidence->value))
        return POLYA_FAIL(POLYA_NUMERICAL,
                          "the evidence overflows; rescale the data or the kernel");
    return POLYA_OK;
}

static const char *footing(const polya_model *model)
{
    const gp_process *gp = model->state;
    return gp->inducing.count > 0 ? "a lower bound on a density" : POLYA_FOOTING_DENSITY;
}

static polya_status carry(polya_model *prior, const polya_model *posterior)
{
    return gp_observe(prior->state, gp_data_rows(&((const gp_process *)posterior->state)->data));
}

static polya_status gradient(const polya_model *model, double *values)
{
    const gp_process *gp = model->state;
    if (!gp->method)
        return POLYA_FAIL(POLYA_UNDEFINED, "there are no data");
    return gp_gradient(gp, values);
}

static double unit(const polya_model *posterior, size_t)
{
    const gp_data *data = &((const gp_process *)posterior->state)->data;
    return data->count > 0 ? gp_output_scale(data) : 1;
}

static polya_status start(const polya_model *prior, const polya_value *data, size_t attempt,
                          polya_model **suggestion)
{
    const gp_process *gp = prior->state;
    [[gnu::cleanup(gp_data_free)]] gp_data rows = {};
    POLYA_SCRATCH double *at = polya_alloc(polya_model_coordinates(prior, nullptr), sizeof *at);
    POLYA_NEED(at);
    polya_model_coordinates(prior, at);
    POLYA_TRY(gp_data_append(&rows, batch_of(data), gp->mean));
    bool found = false;
    if (rows.count > 0) {
        POLYA_TRY(polya_kernel_check(gp->kernel, rows.dimension));
        POLYA_TRY(gp_start(gp, &rows, attempt, at, &found));
    }
    *suggestion = nullptr;
    return found ? polya_model_at(prior, at, suggestion) : POLYA_OK;
}

static size_t searches(const polya_model *posterior)
{
    return posterior->n <= GP_FEW_ROWS ? 4 : 1;
}

polya_status gp_give_points(polya_points points, polya_value *result)
{
    if (points.dimension <= 1 || points.count == 0)
        return polya_give(result, polya_array_from(points.values, points.count));
    return polya_give(result, polya_matrix_from(points.values, points.count, points.dimension));
}

static polya_status inputs(const polya_model *model, polya_value *result)
{
    return gp_give_points(gp_inputs(&((const gp_process *)model->state)->data), result);
}

static polya_status write_state(const polya_model *model, polya_value *fields)
{
    const gp_process *gp = model->state;
    const gp_batch rows = gp_data_rows(&gp->data);
    POLYA_TRY(gp_give_points(rows.x, fields + SAVED_X));
    POLYA_TRY(gp_give_points(rows.y, fields + SAVED_Y));
    if (rows.noise_sd.values)
        POLYA_TRY(gp_give_points(rows.noise_sd, fields + SAVED_NOISE));
    fields[SAVED_JITTER] = polya_number(gp->jitter);
    return gp->method && gp->method->write ? gp->method->write(gp, fields + SAVED_FACTOR)
                                           : POLYA_OK;
}

static polya_status read_state(polya_model *model, const polya_value *fields, uint32_t)
{
    const gp_batch rows = {polya_points_of(fields[SAVED_X]), polya_points_of(fields[SAVED_Y]),
                           polya_points_of(fields[SAVED_NOISE])};
    if ((double)rows.x.count != model->n)
        return POLYA_FAIL(POLYA_INVALID, "the saved model has %zu inputs, but n is %g",
                          rows.x.count, model->n);
    return gp_restore(model->state, rows, fields[SAVED_JITTER].number, fields[SAVED_FACTOR].object);
}

static gp_query noisy_query(const polya_model *model, polya_value at)
{
    gp_query query = gp_query_of(model, at);
    query.noise = query.gp->noise_sd * query.gp->noise_sd;
    return query;
}

static polya_status predict(const polya_model *model, const polya_request *request,
                            polya_value *result)
{
    polya_law *law = nullptr;
    POLYA_TRY(gp_law(noisy_query(model, request->at), request->single, &law));
    return polya_give(result, law);
}

static polya_status give_draw(gp_query query, const polya_request *request, polya_value *result)
{
    const size_t count = polya_points_of(query.at).count, outputs = gp_outputs(query.gp);
    POLYA_SCRATCH double *values = polya_alloc(count * outputs, sizeof *values);
    POLYA_NEED(values);
    POLYA_TRY(gp_draw(query, request->rng, values));
    return gp_give_points((polya_points){count, outputs, values}, result);
}

static polya_status sample(const polya_model *model, const polya_request *request,
                           polya_value *result)
{
    return give_draw(noisy_query(model, request->at), request, result);
}

static polya_status draw(const polya_model *model, const polya_request *request,
                         polya_value *result)
{
    return give_draw(gp_query_of(model, request->at), request, result);
}

const polya_family gp_family = {
    .abi = POLYA_ABI(polya_family),
    .name = "gp",
    .doc =
        {.summary = "A Gaussian process, for regression with normal noise.",
         .details =
             "`observe` extends a Cholesky factor, in O(n^2) a point. On the line, Matérn kernels "
             "with nu = 0.5, 1.5 or 2.5 and their sums use an exact Kalman filter: O(n) in all, "
             "and O(1) a point for a stream in order. Inducing points give an approximation, in "
             "O(m^2) a point, whose evidence is a lower bound. Rows with their own noise are "
             "given as m:update(x, y, {noise_sd = {...}}). `fit` chooses the kernel's length "
             "scales, variances, alphas and periods, noise_sd, and the mean unless that is a "
             "function.",
         .formula = "y = f(x) + noise, with f ~ GP(mean, kernel) and noise ~ N(0, noise_sd^2)",
         .example = "local data = csv.read(polya.data(\"mcycle.csv\"))\n"
                    "local m = gp{kernel = kernel.matern{nu = 2.5}}:fit(data.times, data.accel)\n"
                    "print(m:predict(20))"},
    .params = POLYA_PARAMS(
        {"kernel", "the covariance of f", .interface = &polya_kernel_interface, .fitted = true},
        {"noise_sd", "the sd of the noise: one number, or one for each row in order of arrival",
         POLYA_NUMBER | POLYA_ARRAY | POLYA_KNOWN_IF_LIST, .range = POLYA_AT_LEAST(0),
         .fallback = POLYA_DEFAULT(0), .fitted = true},
        {"mean", "the prior mean: a number, one for each output, or a function of a point",
         POLYA_NUMBER | POLYA_ARRAY | POLYA_CALLBACK, .fallback = POLYA_DEFAULT(0), .fitted = true},
        {"inducing", "points through which to approximate, as from gp.inducing(x, count)",
         POLYA_ARRAY | POLYA_MATRIX, .range = POLYA_BETWEEN(-GP_LARGEST, GP_LARGEST),
         .optional = true}),
    .methods = gp_methods,
    .functions = gp_functions,
    .init = init,
    .clone = clone_state,
    .destroy = destroy,
    .title = title,
    .describe = describe,
    .data = POLYA_PARAMS(
        {"x", "the inputs: numbers, or a row for each point", GP_POINTS},
        {"y", "the responses: numbers, or a row of outputs for each point", GP_POINTS},
        {"options", "for these rows alone",
         .fields = POLYA_PARAMS({"noise_sd", "their own noise: one sd for all, or one each",
                                 POLYA_ARRAY | POLYA_OR_ONE, .range = POLYA_BETWEEN(0, GP_LARGEST),
                                 .optional = true})}),
    .supervised = true,
    .observe = observe,
    .log_evidence = log_evidence,
    .footing = footing,
    .carry = carry,
    .gradient = gradient,
    .unit = unit,
    .start = start,
    .searches = searches,
    .state = POLYA_PARAMS({"x", "the inputs", GP_POINTS}, {"y", "the responses", GP_POINTS},
                          {"noise_sd", "each row's own, or -1 for the model's", POLYA_ARRAY,
                           .range = POLYA_BETWEEN(-1, GP_LARGEST), .optional = true},
                          {"jitter", "the least noise variance, as a share of the kernel's",
                           POLYA_NUMBER, .range = POLYA_BETWEEN(0, 2 * GP_LAST_JITTER)},
                          {"factor", "the method's triangles, row by row; recomputed if absent",
                           POLYA_ARRAY, .optional = true}),
    .state_version = 1,
    .write = write_state,
    .read = read_state,
    .predict = predict,
    .sample = sample,
    .draw = draw,
    .inputs = inputs,
};
