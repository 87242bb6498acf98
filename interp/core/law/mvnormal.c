/* The multivariate normal law. Its covariance may be singular, and may be built on demand. */
#include "core/law/mvnormal.h"

#include <string.h>

#include "polya/linalg.h"
#include "polya/special.h"

static polya_status make_law(const double *mean, const double *sd, size_t dimension,
                             polya_mvnormal **made)
{
    if (dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "mean is empty, but needs at least one coordinate");
    for (size_t j = 0; j < dimension; j++)
        if (!isfinite(mean[j]) || (sd && !(sd[j] >= 0 && sd[j] < INFINITY)))
            return POLYA_FAIL(POLYA_INVALID, "the mean and sd of coordinate %zu must be finite",
                              j + 1);
    polya_mvnormal *self = *made = polya_object_new(&polya_mvnormal_type, sizeof *self);
    POLYA_NEED(self);
    self->law.dimension = dimension;
    POLYA_NEED(self->mean = polya_array_from(mean, dimension));
    polya_array *spread = sd ? polya_array_from(sd, dimension) : nullptr;
    POLYA_NEED(spread || !sd);
    self->sd = spread;
    return POLYA_OK;
}

static polya_status need_sd(const polya_law *law)
{
    polya_mvnormal *self = (polya_mvnormal *)law;
    if (self->sd)
        return POLYA_OK;
    POLYA_OWNED polya_array *built = polya_array_new(law->dimension);
    POLYA_NEED(built);
    POLYA_TRY(self->build_variances(self->source, built->values));
    for (size_t j = 0; j < built->count; j++)
        built->values[j] = built->values[j] < 0 ? 0 : sqrt(built->values[j]);
    if (atomic_compare_exchange_strong(&self->sd, &(polya_array *){nullptr}, built))
        polya_retain(built);
    return POLYA_OK;
}

polya_status polya_law_mvnormal_deferred(const double *mean, size_t dimension,
                                         polya_covariance_builder *build_variances,
                                         polya_covariance_builder *build, const void *source,
                                         polya_law **law)
{
    POLYA_OWNED polya_mvnormal *self = nullptr;
    POLYA_TRY(make_law(mean, nullptr, dimension, &self));
    self->build_variances = build_variances;
    self->build = build;
    self->source = polya_retain(source);
    if (dimension == 1) /* the CDF cannot fail, so it cannot wait */
        POLYA_TRY(need_sd(&self->law));
    *law = &POLYA_STEAL(self)->law;
    return POLYA_OK;
}

polya_status polya_mvnormal_computed(const double *mean, const polya_matrix *covariance,
                                     polya_law **law)
{
    const size_t dimension = covariance->rows;
    POLYA_SCRATCH double *sd = polya_alloc(dimension, sizeof *sd);
    POLYA_NEED(sd);
    for (size_t j = 0; j < dimension; j++)
        sd[j] = sqrt(fmax(covariance->values[j * (dimension + 1)], 0));
    POLYA_OWNED polya_mvnormal *self = nullptr;
    POLYA_TRY(make_law(mean, sd, dimension, &self));
    self->covariance = polya_retain(covariance);
    *law = &POLYA_STEAL(self)->law;
    return POLYA_OK;
}

bool polya_law_is_mvnormal(const polya_law *law)
{
    return law->object.type == &polya_mvnormal_type;
}

static polya_status build_covariance(polya_mvnormal *self)
{
    const size_t dimension = self->law.dimension;
    POLYA_TRY(polya_check_memory(16.0 * (double)dimension * (double)dimension,
                                 "the covariance of so many coordinates"));
    POLYA_OWNED polya_matrix *built = polya_matrix_new(dimension, dimension);
    POLYA_NEED(built);
    POLYA_TRY(need_sd(&self->law));
    POLYA_TRY(self->build(self->source, built->values));
    polya_symmetrize(built->values, dimension);
    if (atomic_compare_exchange_strong(&self->covariance, &(polya_matrix *){nullptr}, built))
        polya_retain(built);
    return POLYA_OK;
}

polya_status polya_law_covariance(const polya_law *law, const double **covariance)
{
    polya_mvnormal *self = polya_as(polya_wrap(law), &polya_mvnormal_type);
    if (!self)
        return POLYA_FAIL(POLYA_INVALID, "%s is not a multivariate normal law",
                          polya_show(polya_wrap(law)).text);
    if (!self->covariance)
        POLYA_TRY(build_covariance(self));
    *covariance = self->covariance->values;
    return POLYA_OK;
}

static polya_status prepare(const polya_law *law)
{
    polya_mvnormal *self = (polya_mvnormal *)law;
    if (self->root)
        return POLYA_OK;
    const double *covariance;
    polya_root *root = nullptr;
    POLYA_TRY(polya_law_covariance(law, &covariance));
    POLYA_TRY(polya_root_new(covariance, law->dimension, &root));
    if (!atomic_compare_exchange_strong(&self->root, &(polya_root *){nullptr}, root))
        polya_free(root);
    return POLYA_OK;
}

static double log_pdf(const polya_law *law, const double *point)
{
    const polya_mvnormal *self = (const polya_mvnormal *)law;
    return prepare(law) == POLYA_OK ? polya_root_log_pdf(self->root, self->mean->values, point)
                                    : NAN;
}

static bool has_batch(const polya_law *law, polya_law_function function, size_t count)
{
    const polya_root *root = ((const polya_mvnormal *)law)->root;
    return function == POLYA_LAW_LOG_PDF && count >= 8 && root->rank == root->size;
}

static polya_status batch(const polya_law *law, polya_law_function, const double *points,
                          size_t count, double *values)
{
    const polya_mvnormal *self = (const polya_mvnormal *)law;
    return polya_root_log_pdfs(self->root, self->mean->values, points, count, values);
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const polya_mvnormal *self = (const polya_mvnormal *)law;
    const bool is_ready = prepare(law) == POLYA_OK;
    if (is_ready)
        polya_root_sample(self->root, rng, points, count);
    for (double *point = points; point < points + count * law->dimension; point += law->dimension)
        for (size_t j = 0; j < law->dimension; j++)
            point[j] = is_ready ? point[j] + self->mean->values[j] : NAN;
}

/* With one coordinate this is a law on the line, and has these too. */
static double cdf(const polya_law *law, double x)
{
    const polya_mvnormal *self = (const polya_mvnormal *)law;
    const double gap = x - self->mean->values[0], sd = self->sd->values[0];
    return sd > 0 ? polya_normal_cdf(gap / sd) : gap >= 0;
}

static double survival(const polya_law *law, double x)
{
    const polya_mvnormal *self = (const polya_mvnormal *)law;
    const double gap = self->mean->values[0] - x, sd = self->sd->values[0];
    return sd > 0 ? polya_normal_cdf(gap / sd) : gap > 0;
}

static double quantile(const polya_law *law, double p)
{
    const polya_mvnormal *self = (const polya_mvnormal *)law;
    return self->mean->values[0] + self->sd->values[0] * polya_normal_quantile(p);
}

static void support(const polya_law *law, double *low, double *high)
{
    if (polya_law_has_atoms(law))
        *low = *high = ((const polya_mvnormal *)law)->mean->values[0];
}

static polya_status mean(const polya_law *law, double *value)
{
    memcpy(value, ((const polya_mvnormal *)law)->mean->values, law->dimension * sizeof *value);
    return POLYA_OK;
}

static polya_status sd(const polya_law *law, double *value)
{
    POLYA_TRY(need_sd(law));
    memcpy(value, ((const polya_mvnormal *)law)->sd->values, law->dimension * sizeof *value);
    return POLYA_OK;
}

static bool has_atoms(const polya_law *law)
{
    if (need_sd(law) != POLYA_OK)
        return false; /* whatever needs the spread next will meet the failure again */
    for (size_t j = 0; j < law->dimension; j++)
        if (((const polya_mvnormal *)law)->sd->values[j] > 0)
            return false;
    return true;
}

static polya_status split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    POLYA_NEED(*atoms = polya_measure_new(1, law->dimension));
    (*atoms)->weights[0] = 1;
    *diffuse = nullptr;
    return mean(law, (*atoms)->atoms);
}

static double effort(const polya_law *law)
{
    return 20 + (double)law->dimension * (10 + (double)law->dimension / 4);
}

static void destroy(void *object)
{
    polya_mvnormal *self = object;
    polya_release(self->mean);
    polya_release(self->sd);
    polya_release(self->source);
    polya_release(self->covariance);
    polya_free(self->root);
}

static void describe_column(const char *name, const polya_array *column, FILE *out)
{
    fprintf(out, ", %s = {", name);
    for (size_t j = 0; j < column->count && j < 3; j++)
        fprintf(out, "%s%.4g", j > 0 ? ", " : "", column->values[j]);
    fputs(column->count > 3 ? ", ...}" : "}", out);
}

static void describe(const void *object, FILE *out)
{
    const polya_mvnormal *self = object;
    fprintf(out, "mvnormal(in R^%zu", self->law.dimension);
    describe_column("mean", self->mean, out);
    if (!self->build_variances)
        describe_column("sd", self->sd, out);
    fputc(')', out);
}

static polya_status write_law(const void *object, polya_value *fields)
{
    const polya_mvnormal *self = object;
    const double *covariance;
    POLYA_TRY(polya_law_covariance(&self->law, &covariance));
    fields[0] = polya_wrap(polya_retain(self->mean));
    fields[1] = polya_wrap(polya_retain(self->sd));
    fields[2] = polya_wrap(polya_retain(self->covariance));
    return POLYA_OK;
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const polya_array *centre = fields[0].object, *spread = fields[1].object;
    const polya_matrix *covariance = fields[2].object;
    const size_t dimension = centre->count;
    if (spread->count != dimension || covariance->rows != dimension ||
        covariance->columns != dimension)
        return POLYA_FAIL(POLYA_INVALID, "the mean, sd and covariance of a law differ in size");
    POLYA_OWNED polya_mvnormal *self = nullptr;
    POLYA_TRY(make_law(centre->values, spread->values, dimension, &self));
    self->covariance = polya_retain(covariance);
    return polya_give(result, POLYA_STEAL(self));
}

static const polya_law_table table = {.abi = POLYA_ABI(polya_law_table),
                                      .log_pdf = log_pdf,
                                      .cdf = cdf,
                                      .survival = survival,
                                      .quantile = quantile,
                                      .support = support,
                                      .sample = sample,
                                      .mean = mean,
                                      .sd = sd,
                                      .split = split,
                                      .has_atoms = has_atoms,
                                      .effort = effort,
                                      .prepare = prepare,
                                      .has_batch = has_batch,
                                      .batch = batch};

const polya_type polya_mvnormal_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "mvnormal_law",
    .doc = {.summary = "A multivariate normal law.",
            .example = "print(law.mvnormal({0, 0}, {{1, 0.5}, {0.5, 1}}))"},
    .destroy = destroy,
    .describe = describe,
    .state = POLYA_PARAMS({"mean", "of each coordinate", POLYA_ARRAY},
                          {"sd", "of each coordinate", POLYA_ARRAY, .range = POLYA_AT_LEAST(0)},
                          {"covariance", "between the coordinates", POLYA_MATRIX}),
    .state_version = 1,
    .write = write_law,
    .read = read_law,
    .interfaces = POLYA_INTERFACES({&polya_law_interface, &table})};
