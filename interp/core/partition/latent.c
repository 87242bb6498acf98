/* The law of a latent mass. */
#include "polya/latent.h"

#include <math.h>

#include "polya/calculus.h"

const polya_interface polya_latent_interface = {"latent"};

static polya_log_concave density_of(const polya_latent_form *form)
{
    return (polya_log_concave){form->log_density, form, form->mode, form->width, form->noise};
}

static polya_mass constant_mass(const polya_latent_form *form)
{
    return (polya_mass){.value = form->alpha};
}

static polya_status form_at(const polya_model *model, double n, double k, polya_latent_form *form)
{
    const polya_latent_table *table = polya_ask(model, &polya_latent_interface);
    if (!table)
        return POLYA_FAIL(POLYA_UNDEFINED, "%s has no latent mass", model->family->name);
    *form = (polya_latent_form){};
    return table->form(model, n, k, form);
}

polya_status polya_latent_form_of(const polya_model *model, polya_latent_form *form)
{
    const bool partitions = polya_ask(model, &polya_partition_interface);
    const polya_spectrum *seen =
        partitions ? &polya_partition_tally(model)->spectrum : &(polya_spectrum){};
    return form_at(model, seen->n, seen->k, form);
}

polya_mass polya_latent_draw(const polya_latent_form *form, polya_rng *rng)
{
    const polya_log_concave density = density_of(form);
    return form->log_density ? form->mass(form, polya_log_concave_draw(&density, rng))
                             : constant_mass(form);
}

polya_status polya_latent_new(const polya_latent_form *form, polya_latent **latent)
{
    POLYA_OWNED polya_latent *made = polya_object_new(&polya_latent_type, sizeof *made);
    POLYA_NEED(made);
    made->law.dimension = 1;
    made->form = *form;
    const polya_log_concave density = density_of(form);
    if (form->log_density)
        POLYA_TRY(polya_tabulate(&density, &made->table));
    *latent = POLYA_STEAL(made);
    return POLYA_OK;
}

polya_status polya_latent_of(const polya_model *model, polya_latent **latent)
{
    polya_latent_form form;
    POLYA_TRY(polya_latent_form_of(model, &form));
    return polya_latent_new(&form, latent);
}

static double value_at(double x, const void *form)
{
    return ((const polya_latent_form *)form)->mass(form, x).value;
}

static double excess_at(double x, const void *form)
{
    return ((const polya_latent_form *)form)->mass(form, x).excess;
}

double polya_latent_mean(const polya_latent *latent)
{
    return latent->table ? polya_tabulated_mean(latent->table, value_at, &latent->form)
                         : latent->form.alpha;
}

polya_mass polya_latent_quantile(const polya_latent *latent, double p)
{
    const polya_latent_form *form = &latent->form;
    return latent->table ? form->mass(form, polya_tabulated_quantile(latent->table, p))
                         : constant_mass(form);
}

typedef struct level {
    const polya_latent_form *form;
    double wanted;
} level;

static double above_level(double x, void *context)
{
    const level *sought = context;
    return value_at(x, sought->form) - sought->wanted;
}

/* The x at which M takes a value: infinite if that is far outside the table. */
static double position_of(const polya_latent *latent, double wanted)
{
    level sought = {&latent->form, wanted};
    const double margin = 700; /* x is a logarithm */
    const double low = polya_tabulated_quantile(latent->table, 0) - margin;
    const double high = polya_tabulated_quantile(latent->table, 1) + margin;
    double x = NAN;
    if (above_level(low, &sought) >= 0)
        return -INFINITY;
    if (above_level(high, &sought) <= 0)
        return INFINITY;
    return polya_find_root(above_level, &sought, low, high, &x) == POLYA_OK ? x : NAN;
}

static double law_log_pdf(const polya_law *law, const double *point)
{
    const polya_latent *latent = (const polya_latent *)law;
    const polya_latent_form *form = &latent->form;
    const double x = position_of(latent, *point);
    if (!isfinite(x))
        return -INFINITY;
    return form->log_density(x, form) - polya_tabulated_log_integral(latent->table) -
           log(form->mass(form, x).slope);
}

static double law_cdf(const polya_law *law, double value)
{
    const polya_latent *latent = (const polya_latent *)law;
    return polya_tabulated_cdf(latent->table, position_of(latent, value));
}

static double law_quantile(const polya_law *law, double p)
{
    return polya_latent_quantile((const polya_latent *)law, p).value;
}

static void law_sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        points[i] = polya_latent_draw(&((const polya_latent *)law)->form, rng).value;
}

static polya_status law_mean(const polya_law *law, double *mean)
{
    *mean = polya_latent_mean((const polya_latent *)law);
    return POLYA_OK;
}

static double squared_deviation(double x, const void *context)
{
    const level *mean = context;
    const double deviation = excess_at(x, mean->form) - mean->wanted;
    return deviation * deviation;
}

static polya_status law_sd(const polya_law *law, double *sd)
{
    const polya_latent *latent = (const polya_latent *)law;
    const level mean = {&latent->form,
                        polya_tabulated_mean(latent->table, excess_at, &latent->form)};
    *sd = sqrt(polya_tabulated_mean(latent->table, squared_deviation, &mean));
    return POLYA_OK;
}

static void law_support(const polya_law *law, double *low, double *high)
{
    *low = value_at(-INFINITY, &((const polya_latent *)law)->form);
    *high = INFINITY;
}

static double law_effort(const polya_law *)
{
    return 2000;
}

static polya_status law_at(const polya_model *model, double n, double k, polya_law **law)
{
    polya_latent_form form;
    POLYA_TRY(form_at(model, n, k, &form));
    if (!form.log_density)
        return polya_law_empirical((polya_points){1, 1, &form.alpha}, nullptr, law);
    POLYA_OWNED polya_latent *latent = nullptr;
    POLYA_TRY(polya_latent_new(&form, &latent));
    POLYA_TRY(polya_model_new(model->family, model->params, &latent->prior));
    latent->n = n;
    latent->k = k;
    *law = &POLYA_STEAL(latent)->law;
    return POLYA_OK;
}

polya_status polya_latent_law(const polya_model *model, polya_law **law)
{
    const polya_spectrum *seen = &polya_partition_tally(model)->spectrum;
    return law_at(model, seen->n, seen->k, law);
}

static void destroy(void *object)
{
    polya_latent *latent = object;
    polya_release(latent->table);
    polya_release(latent->prior);
}

static void describe(const void *object, FILE *out)
{
    double sd;
    (void)law_sd(object, &sd);
    fprintf(out, "law of the latent mass, mean %.6g, sd %.6g", polya_latent_mean(object), sd);
}

static polya_status write_law(const void *object, polya_value *fields)
{
    const polya_latent *latent = object;
    fields[0] = polya_wrap(polya_retain(latent->prior));
    fields[1] = polya_integer(latent->n);
    fields[2] = polya_integer(latent->k);
    return POLYA_OK;
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const double n = fields[1].number, k = fields[2].number;
    if (k > n || (k == 0 && n > 0))
        return POLYA_FAIL(POLYA_INVALID, "%.0f observations cannot have %.0f values", n, k);
    polya_law *law;
    POLYA_TRY(law_at(fields[0].object, n, k, &law));
    return polya_give(result, law);
}

static const polya_law_table law_table = {
    .abi = POLYA_ABI(polya_law_table),
    .log_pdf = law_log_pdf,
    .cdf = law_cdf,
    .quantile = law_quantile,
    .sample = law_sample,
    .mean = law_mean,
    .sd = law_sd,
    .support = law_support,
    .effort = law_effort,
};

const polya_type polya_latent_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "latent_mass_law",
    .doc = {.summary = "The law of a prior's latent mass, given the data.",
            .example = "print(ngg{alpha = 2, sigma = 0.5}:update{1, 1, 2}:latent_mass())"},
    .destroy = destroy,
    .describe = describe,
    .state = POLYA_PARAMS(
        {"prior", "whose mass it is", .type = &polya_model_type},
        {"n", "observations seen", POLYA_INTEGER, .range = POLYA_BETWEEN(0, POLYA_MAX_COUNT)},
        {"k", "distinct values seen", POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
    .state_version = 1,
    .write = write_law,
    .read = read_law,
    .interfaces = (const polya_implementation[]){{&polya_law_interface, &law_table}, {}},
};
