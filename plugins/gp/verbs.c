/* The verbs that only `gp` has. */
#include "evidence.h"
#include "family.h"
#include "scales.h"

static const gp_process *process_of(const void *model)
{
    return ((const polya_model *)model)->state;
}

static polya_status latent(void *self, const polya_value *args, polya_value *result)
{
    static const polya_param points = {"at", "", GP_POINTS};
    POLYA_OWNED_VALUE at = {};
    polya_law *law = nullptr;
    POLYA_TRY(polya_check(&points, args[0], &at));
    POLYA_TRY(gp_law(gp_query_of(self, at), polya_is_number(args[0]), &law));
    return polya_give(result, law);
}

static polya_status put_points(polya_table *table, const char *key, polya_points points)
{
    polya_value value = {};
    POLYA_TRY(gp_give_points(points, &value));
    return polya_table_put(table, key, value);
}

static polya_status data(void *self, const polya_value *, polya_value *result)
{
    const gp_batch rows = gp_data_rows(&process_of(self)->data);
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(put_points(result->object, "x", rows.x));
    return put_points(result->object, "y", rows.y);
}

static polya_status method(void *self, const polya_value *, polya_value *result)
{
    const gp_method *chosen = process_of(self)->method;
    return chosen ? polya_give(result, polya_text_from(chosen->name)) : POLYA_OK;
}

static polya_status jitter(void *self, const polya_value *, polya_value *result)
{
    *result = polya_number(0);
    return gp_added_jitter(process_of(self), &result->number);
}

static polya_status outputs(void *self, const polya_value *, polya_value *result)
{
    *result = polya_integer((double)gp_outputs(process_of(self)));
    return POLYA_OK;
}

#define POSTERIOR "gp{kernel = kernel.matern{}, noise_sd = 0.1}:update({0, 1, 3}, {1, 2, 0})"

const polya_function gp_methods[] = {
    {"latent",
     {.summary = "The joint law of f at some inputs, without noise.",
      .details = "At a single number it is a law on the line. Variances and the covariance matrix "
                 "are computed only if they are used. Several outputs are listed point by point.",
      .example = "print(" POSTERIOR ":latent{0.5, 2}:sd())"},
     POLYA_PARAMS({"at", "a number, numbers, or a row for each point",
                   POLYA_NUMBER | POLYA_ARRAY | POLYA_MATRIX}),
     "law",
     latent},
    {"data",
     {.summary = "The x and y that the model has seen, in order of arrival.",
      .example = "print(" POSTERIOR ":data().y)"},
     nullptr,
     "table",
     data},
    {"method",
     {.summary =
          "How the posterior is kept: \"cholesky\", \"kalman\" or \"inducing\"; nil without data.",
      .example = "print(" POSTERIOR ".method)"},
     nullptr,
     "string",
     method,
     POLYA_PROPERTY},
    {"jitter",
     {.summary =
          "The most that was added to a row's noise variance to keep the matrix positive definite.",
      .example = "print(gp{kernel = kernel.rbf{}}:update({0, 1e-9}, {1, 1}).jitter)"},
     nullptr,
     "number",
     jitter,
     POLYA_PROPERTY},
    {"outputs",
     {.summary = "The number of outputs, which share the kernel and are independent.",
      .example = "print(gp{kernel = kernel.rbf{}}:update({0, 1}, {{1, 5}, {2, 4}}).outputs)"},
     nullptr,
     "integer",
     outputs,
     POLYA_PROPERTY},
    {},
};

static polya_status inducing(void *, const polya_value *args, polya_value *result)
{
    const polya_points points = polya_points_of(args[0]);
    if (points.count == 0 || points.dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "x has no points, but needs at least one");
    size_t count = (size_t)args[1].number;
    POLYA_SCRATCH size_t *chosen = polya_alloc(count, sizeof *chosen);
    POLYA_NEED(chosen);
    POLYA_TRY(gp_spread_points(points, count, chosen, &count));
    return polya_select(args[0], chosen, count, result);
}

const polya_function gp_functions[] = {
    {"inducing",
     {.summary = "Chooses inducing points that cover some inputs evenly.",
      .details = "Each is the input farthest from those chosen before, with every column in units "
                 "of its sd. There are fewer than `count` if there are fewer distinct inputs.",
      .example =
          "local x = array.linspace(0, 10, 5000)\n"
          "local prior = gp{kernel = kernel.rbf{}, noise_sd = 0.1, inducing = gp.inducing(x, 30)}\n"
          "print(prior:update(x, x:map(math.sin)):predict(2))"},
     POLYA_PARAMS({"x", "the inputs: numbers, or a row for each point", GP_POINTS},
                  {"count", "how many to choose", POLYA_INTEGER,
                   .range = POLYA_BETWEEN(1, GP_MAX_INDUCING)}),
     "array|matrix",
     inducing},
    {},
};

/* The columns of the frame that `loo` returns. */
static polya_status leave_one_out(void *, const polya_value *args, polya_value *result)
{
    const polya_model *model = polya_model_is(args[0], &gp_family);
    if (!model || model->n == 0)
        return POLYA_FAIL(POLYA_UNDEFINED, "needs a Gaussian process that has seen data");
    const gp_data *rows = &process_of(model)->data;
    const size_t cells = rows->count * rows->outputs;
    POLYA_OWNED polya_array *mean = polya_array_new(cells);
    POLYA_OWNED polya_array *sd = polya_array_new(cells);
    POLYA_OWNED polya_array *log_pdf = polya_array_new(cells);
    POLYA_NEED(mean && sd && log_pdf);
    POLYA_TRY(gp_leave_one_out(model->state, mean->values, sd->values, log_pdf->values));
    POLYA_TRY(polya_give(result, polya_table_new(0)));
    POLYA_TRY(polya_table_give(result->object, "y", polya_array_from(rows->y.values, cells)));
    POLYA_TRY(polya_table_give(result->object, "mean", POLYA_STEAL(mean)));
    POLYA_TRY(polya_table_give(result->object, "sd", POLYA_STEAL(sd)));
    return polya_table_give(result->object, "log_pdf", POLYA_STEAL(log_pdf));
}

const polya_function gp_private_functions[] = {
    {"core.gp_leave_one_out",
     {.summary = "The columns of a Gaussian process's leave-one-out scores.",
      .example = "print(require(\"polya.core\").gp_leave_one_out(" POSTERIOR ").sd)"},
     POLYA_PARAMS({"model", "a Gaussian process", .type = &polya_model_type}),
     "table",
     leave_one_out},
    {},
};
