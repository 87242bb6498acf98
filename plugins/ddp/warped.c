/* The law of an atom whose normal score has a given law. */
#include "blend.h"
#include "polya/special.h"

enum { SCORES, BASE_LAW };

typedef struct warped {
    polya_law law;
    polya_law *scores, *base;
} warped;

static double log_pdf(const polya_law *law, const double *point)
{
    const warped *self = (const warped *)law;
    const double score = score_of_value(self->base, *point);
    return polya_law_log_pdf(self->base, point) + polya_law_log_pdf(self->scores, &score) -
           log_bell((bell){0, 1}, score);
}

static double cdf(const polya_law *law, double x)
{
    const warped *self = (const warped *)law;
    return polya_law_cdf(self->scores, score_of_value(self->base, x));
}

static double survival(const polya_law *law, double x)
{
    const warped *self = (const warped *)law;
    return polya_law_survival(self->scores, score_of_value(self->base, x));
}

static double quantile(const polya_law *law, double p)
{
    const warped *self = (const warped *)law;
    return value_of_score(self->base, polya_law_quantile(self->scores, p));
}

static double upper_quantile(const polya_law *law, double q)
{
    const warped *self = (const warped *)law;
    return value_of_score(self->base, polya_law_upper_quantile(self->scores, q));
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const warped *self = (const warped *)law;
    polya_law_sample(self->scores, rng, points, count);
    for (size_t i = 0; i < count; i++)
        points[i] = value_of_score(self->base, points[i]);
}

static void support(const polya_law *law, double *low, double *high)
{
    polya_law_support(((const warped *)law)->base, low, high);
}

static double effort(const polya_law *law)
{
    const warped *self = (const warped *)law;
    return polya_law_effort(self->scores) + polya_law_effort(self->base);
}

polya_status warped_law(const polya_law *scores, const polya_law *base, polya_law **law)
{
    warped *self = polya_object_new(&warped_type, sizeof *self);
    POLYA_NEED(self);
    self->law.dimension = 1;
    self->scores = polya_retain(scores);
    self->base = polya_retain(base);
    *law = &self->law;
    return POLYA_OK;
}

static void destroy(void *object)
{
    polya_release(((warped *)object)->scores);
    polya_release(((warped *)object)->base);
}

static polya_status write_state(const void *object, polya_value *fields)
{
    fields[SCORES] = polya_wrap(polya_retain(((const warped *)object)->scores));
    fields[BASE_LAW] = polya_wrap(polya_retain(((const warped *)object)->base));
    return POLYA_OK;
}

static polya_status read_state(const polya_value *fields, uint32_t, polya_value *result)
{
    polya_law *law = nullptr;
    for (size_t i = SCORES; i <= BASE_LAW; i++) {
        const polya_law *part = fields[i].object;
        if (part->dimension != 1 || polya_law_has_atoms(part))
            return POLYA_FAIL(POLYA_INVALID, "scores and base must be diffuse laws on the line");
        POLYA_TRY(polya_law_prepare(part));
    }
    POLYA_TRY(warped_law(fields[SCORES].object, fields[BASE_LAW].object, &law));
    return polya_give(result, law);
}

static const polya_law_table table = {
    .abi = POLYA_ABI(polya_law_table),
    .log_pdf = log_pdf,
    .cdf = cdf,
    .quantile = quantile,
    .sample = sample,
    .survival = survival,
    .upper_quantile = upper_quantile,
    .support = support,
    .effort = effort,
};

const polya_type warped_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "warped_law",
    .doc = {.summary = "What a dependent Dirichlet process without noise predicts at a new input.",
            .formula = "y = base:quantile(Phi(z)), where z has the law `scores`",
            .example = "local m = ddp{alpha = 1, base = law.gamma(2, 1), atoms = kernel.rbf{}}\n"
                       "print(m:update(0, 3):predict(0.5):quantile(0.5))"},
    .destroy = destroy,
    .state = POLYA_PARAMS({"scores", "the law of the score", .interface = &polya_law_interface},
                          {"base", "the base law", .interface = &polya_law_interface}),
    .state_version = 1,
    .write = write_state,
    .read = read_state,
    .interfaces = (const polya_implementation[]){{&polya_law_interface, &table}, {}},
};
