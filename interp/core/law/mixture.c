/* The mixture of any laws of one dimension. */
#include "core/law/mixture.h"

const polya_param polya_mixture_params[] = {
    {"laws", "a list of laws of one dimension", POLYA_TABLE},
    {"weights", "one for each law, in any unit; equal if left out", POLYA_ARRAY,
     .range = POLYA_AT_LEAST(0), .optional = true},
    {}};

/* A sum of weight * e^log, kept as scaled * e^largest. */
typedef struct log_sum {
    double largest, scaled;
} log_sum;

static void add_term(log_sum *sum, double weight, double log_value)
{
    if (log_value > sum->largest) {
        sum->scaled = weight + (sum->scaled > 0 ? sum->scaled * exp(sum->largest - log_value) : 0);
        sum->largest = log_value;
    } else if (!isinf(log_value)) {
        sum->scaled += weight * exp(log_value - sum->largest);
    }
}

/* Of the parts with atoms, or else of the diffuse ones. */
static void add_parts(const polya_mixture_law *self, const double *point, bool atoms, double share,
                      log_sum *sum)
{
    for (size_t i = 0; i < self->count; i++) {
        const polya_law *part = self->parts[i];
        const double weight = share * (self->weights[i] / self->ladder.total);
        if (part->object.type == &polya_mixture_type)
            add_parts((const polya_mixture_law *)part, point, atoms, weight, sum);
        else if (!self->has_atoms ? !atoms : polya_law_has_atoms(part) == atoms)
            add_term(sum, weight, polya_law_log_pdf(part, point));
    }
}

/* An atom outweighs any density, so there the probability stands alone. */
static double log_pdf(const polya_law *law, const double *point)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    log_sum sum = {-INFINITY, 0};
    if (self->has_atoms)
        add_parts(self, point, true, 1, &sum);
    if (sum.scaled == 0)
        add_parts(self, point, false, 1, &sum);
    return sum.largest + log(sum.scaled);
}

static double average(const polya_law *law, double (*f)(const polya_law *, double), double x)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    double sum = 0;
    for (size_t i = 0; i < self->count; i++)
        sum += self->weights[i] * f(self->parts[i], x);
    return sum / self->ladder.total;
}

static double cdf(const polya_law *law, double x)
{
    return average(law, polya_law_cdf, x);
}

static double survival(const polya_law *law, double x)
{
    return average(law, polya_law_survival, x);
}

static void support(const polya_law *law, double *low, double *high)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    polya_law_support(self->parts[0], low, high);
    for (size_t i = 1; i < self->count; i++) {
        double part_low, part_high;
        polya_law_support(self->parts[i], &part_low, &part_high);
        *low = fmin(*low, part_low);
        *high = fmax(*high, part_high);
    }
}

/* Starts from the same quantile of the part at that place on the ladder. */
static double invert(const polya_law *law, double p, bool upper)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    if (self->has_atoms)
        return polya_law_invert(law, p, upper, 0);
    const polya_law *part = self->parts[polya_ladder_find(&self->ladder, upper ? 1 - p : p)];
    const double guess = upper ? polya_law_upper_quantile(part, p) : polya_law_quantile(part, p);
    return self->count == 1 ? guess : polya_law_invert(law, p, upper, guess);
}

static double quantile(const polya_law *law, double p)
{
    return invert(law, p, false);
}

static double upper_quantile(const polya_law *law, double q)
{
    return invert(law, q, true);
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    for (size_t i = 0; i < count; i++)
        polya_law_sample(self->parts[polya_ladder_draw(&self->ladder, rng)], rng,
                         points + i * law->dimension, 1);
}

static polya_status mean(const polya_law *law, double *value)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    POLYA_SCRATCH double *part_mean = polya_alloc(law->dimension, sizeof *part_mean);
    POLYA_NEED(part_mean);
    for (size_t i = 0; i < self->count; i++) {
        POLYA_TRY(polya_law_mean(self->parts[i], part_mean));
        for (size_t j = 0; j < law->dimension; j++)
            value[j] =
                (i > 0 ? value[j] : 0) + self->weights[i] / self->ladder.total * part_mean[j];
    }
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    const polya_mixture_law *self = (const polya_mixture_law *)law;
    const size_t dimension = law->dimension;
    POLYA_SCRATCH double *centre = polya_alloc(dimension, 3 * sizeof *centre);
    POLYA_NEED(centre);
    double *part_mean = centre + dimension, *part_sd = part_mean + dimension;
    POLYA_TRY(mean(law, centre));
    for (size_t i = 0; i < self->count; i++) {
        POLYA_TRY(polya_law_sd(self->parts[i], part_sd));
        POLYA_TRY(polya_law_mean(self->parts[i], part_mean));
        const double root_share = sqrt(self->weights[i] / self->ladder.total);
        for (size_t j = 0; j < dimension; j++)
            value[j] = hypot(i > 0 ? value[j] : 0,
                             root_share * hypot(part_sd[j], part_mean[j] - centre[j]));
    }
    return POLYA_OK;
}

static bool has_atoms(const polya_law *law)
{
    return ((const polya_mixture_law *)law)->has_atoms;
}

static double effort(const polya_law *law)
{
    return ((const polya_mixture_law *)law)->effort;
}

static void destroy(void *object)
{
    polya_mixture_law *self = object;
    for (size_t i = 0; i < self->count; i++)
        polya_release(self->parts[i]);
    polya_free(self->parts);
    polya_free(self->weights);
    polya_ladder_free(&self->ladder);
    polya_release(self->given_laws);
    polya_release(self->given_weights);
}

static void describe(const void *object, FILE *out)
{
    const polya_mixture_law *self = object;
    const size_t count = self->given_laws->count;
    if (count > 3 || self->depth > 1) {
        fprintf(out, "mixture(%zu law%s)", count, count == 1 ? "" : "s");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%s%.4g ", i == 0 ? "mixture(" : " + ",
                self->given_weights->values[i] / self->ladder.total);
        polya_describe(self->given_laws->items[i], out);
    }
    fputc(')', out);
}

static polya_status write_law(const void *object, polya_value *fields)
{
    const polya_mixture_law *self = object;
    fields[0] = polya_wrap(polya_retain(self->given_laws));
    fields[1] = polya_wrap(polya_retain(self->given_weights));
    return POLYA_OK;
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_table *list = fields[0].object;
    if (list->field_count > 0)
        return POLYA_FAIL(POLYA_INVALID, "laws has the field %s, but must be a plain list",
                          polya_show(list->fields[0].key).text);
    POLYA_SCRATCH polya_law **laws = polya_alloc(list->count, sizeof *laws);
    POLYA_NEED(laws);
    for (size_t i = 0; i < list->count; i++) {
        laws[i] = list->items[i].object;
        if (!laws[i] || !polya_ask(laws[i], &polya_law_interface))
            return POLYA_FAIL(POLYA_INVALID, "laws[%zu] is %s, but must be a law", i + 1,
                              polya_show(list->items[i]).text);
    }
    const double *weights;
    polya_law *law = nullptr;
    POLYA_TRY(polya_weights_for(fields[1], list->count, "laws", &weights));
    return polya_give_law(polya_law_mixture(laws, weights, list->count, &law), &law, result);
}

static const polya_law_table table = {.abi = POLYA_ABI(polya_law_table),
                                      .log_pdf = log_pdf,
                                      .cdf = cdf,
                                      .survival = survival,
                                      .quantile = quantile,
                                      .upper_quantile = upper_quantile,
                                      .support = support,
                                      .sample = sample,
                                      .mean = mean,
                                      .sd = sd,
                                      .split = polya_mixture_split,
                                      .has_atoms = has_atoms,
                                      .effort = effort};

const polya_type polya_mixture_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "mixture_law",
    .doc = {.summary = "A weighted mixture of laws.",
            .example = "print(law.mixture({law.normal(0, 1), law.poisson(2)}, {3, 1}))"},
    .destroy = destroy,
    .describe = describe,
    .state = polya_mixture_params,
    .state_version = 1,
    .write = write_law,
    .read = read_law,
    .interfaces = POLYA_INTERFACES({&polya_law_interface, &table})};
