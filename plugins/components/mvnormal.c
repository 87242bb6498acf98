/* Normal clusters in R^d, under the normal-inverse-Wishart prior. */
#include "factor.h"
#include "polya/special.h"
#include "polya/variates.h"

enum { MEAN, KAPPA, DF, SCALE, LIKE };

#define PARAM(name) (model->params[name].number)
constexpr double LOG_PI = 1.14472988584940017414;

/* A cluster's size and its posterior's mean and scale matrix, then what derives from them. */
enum { SIZE, CENTRE };

typedef struct view {
    const factored_prior *prior;
    size_t d;
    polya_clusters factor, inverses, student;
} view;

static inline size_t dimension_of(const polya_model *model)
{
    return ((const factored_prior *)model->state)->size;
}

static inline view view_in(size_t d, const polya_model *model, polya_clusters clusters)
{
    const polya_clusters factor = fields_from(clusters, CENTRE + d);
    const polya_clusters inverses = fields_from(factor, factor_fields(d));
    return (view){model->state, d, factor, inverses, fields_from(inverses, d)};
}

static inline view view_of(const polya_model *model, polya_clusters clusters)
{
    return view_in(dimension_of(model), model, clusters);
}

static polya_component_layout layout(const polya_model *model)
{
    const size_t d = dimension_of(model);
    const size_t defining = CENTRE + d + factor_fields(d);
    return (polya_component_layout){
        .dimension = d, .fields = defining + d + STUDENT_FIELDS, .defining = defining};
}

static void clear(const polya_model *model, polya_clusters clusters, size_t k)
{
    const view of = view_of(model, clusters);
    const polya_array *mean = model->params[MEAN].object;
    FIELD(SIZE, k) = 0;
    for (size_t j = 0; j < of.d; j++)
        FIELD(CENTRE + j, k) = mean->values[j];
    reset_factor(of.prior, of.factor, k);
}

static void tally(const polya_model *model, polya_clusters clusters, size_t k, const double *row,
                  double sign)
{
    const view of = view_of(model, clusters);
    const double size = FIELD(SIZE, k), step = sign / (PARAM(KAPPA) + (size + sign));
    double gap[MAX_DIMENSION];
    for (size_t j = 0; j < of.d; j++) {
        gap[j] = row[j] - FIELD(CENTRE + j, k);
        FIELD(CENTRE + j, k) += step * gap[j];
    }
    FIELD(SIZE, k) = size + sign;
    update_factor(of.prior, of.factor, k, step * (PARAM(KAPPA) + size), gap);
}

static double unit_height(const polya_model *model, double size)
{
    const double d = (double)dimension_of(model);
    return polya_log_rising((PARAM(DF) + size + 1 - d) / 2, d / 2) -
           d / 2 * (LOG_PI + log1p(1 / (PARAM(KAPPA) + size)));
}

static void derive(const polya_model *model, polya_clusters clusters, size_t k)
{
    const view of = view_of(model, clusters);
    size_memo *memo = &((factored_prior *)model->state)->memo;
    const double size = FIELD(SIZE, k), others = size >= 1 ? size - 1 : 0;
    const double kappa = PARAM(KAPPA) + size, df = PARAM(DF) + size;
    const double log_width = 0.5 * invert_pivots(of.factor, of.d, k, of.inverses);
    set_student(of.student, 0, k, recall(memo, unit_height, model, size) - log_width,
                kappa / (kappa + 1), (df + 1) / 2);
    set_student(of.student, AS_MEMBER, k, recall(memo, unit_height, model, others) - log_width,
                -kappa / (PARAM(KAPPA) + others), (1 - df) / 2);
}

ALWAYS_INLINE void score_in(size_t d, const polya_model *model, polya_clusters clusters,
                            size_t count, const double *row, size_t own, double *restrict scores)
{
    const view of = view_in(d, model, clusters);
    double gaps[MAX_DIMENSION][POLYA_LANES];
    for (size_t first = 0; first < count; first += POLYA_LANES) {
        double distances[POLYA_LANES] = {};
        UNROLLED for (size_t j = 0; j < of.d; j++)
        {
            const double x = row[j], *centre = &FIELD(CENTRE + j, first);
#pragma omp simd
            for (size_t lane = 0; lane < POLYA_LANES; lane++)
                gaps[j][lane] = x - centre[lane];
        }
        solve_lanes(of.factor, of.inverses, first, of.d, of.d, gaps, distances);
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++)
            scores[first + lane] = student_score(of.student, first + lane, own, distances[lane]);
    }
}

POLYA_VECTORIZED
static void score_member(const polya_model *model, polya_clusters clusters, size_t count,
                         const double *row, size_t own, double *scores)
{
    IN_DIMENSION(dimension_of(model), score_in, model, clusters, count, row, own, scores);
}

static void score(const polya_model *model, polya_clusters clusters, size_t count,
                  const double *row, double *scores)
{
    score_member(model, clusters, count, row, POLYA_NO_CLUSTER, scores);
}

static double log_marginal(const polya_model *model, polya_clusters clusters, size_t k)
{
    const view of = view_of(model, clusters);
    const double size = FIELD(SIZE, k), d = (double)of.d;
    double sum = PARAM(DF) / 2 * of.prior->log_determinant -
                 d / 2 * (size * LOG_PI + log1p(size / PARAM(KAPPA)));
    for (size_t j = 0; j < of.d; j++)
        sum += polya_log_rising((PARAM(DF) - (double)j) / 2, size / 2) -
               (PARAM(DF) + size) / 2 * log(polya_field_of(of.factor, entry(j, j))[k]);
    return sum;
}

/* Adds a normal vector whose covariance is `variance` times the scale matrix. */
static void add_noise(view of, size_t k, double variance, polya_rng *rng, double *point,
                      size_t stride)
{
    for (size_t j = 0; j < of.d; j++) {
        const double pivot = polya_field_of(of.factor, entry(j, j))[k];
        const double noise = sqrt(variance) * sqrt(pivot) * polya_random_normal(rng);
        point[j * stride] += noise;
        for (size_t i = j + 1; i < of.d; i++)
            point[i * stride] += polya_field_of(of.factor, entry(i, j))[k] * noise;
    }
}

static void sample(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    const view of = view_of(model, clusters);
    const double df = PARAM(DF) + FIELD(SIZE, k) + 1 - (double)of.d;
    const double sharpness = polya_field_of(of.student, SHARPNESS)[k];
    for (size_t j = 0; j < of.d; j++)
        row[j] = FIELD(CENTRE + j, k);
    add_noise(of, k, draw_variance(rng, df / 2, 0.5 / sharpness), rng, row, 1);
}

/* Bartlett's decomposition: each whitened coordinate is a regression on those before it. */
static void draw_covariance(view of, size_t k, double df, double multiple, polya_rng *rng)
{
    const polya_clusters clusters = of.factor;
    double variances[MAX_DIMENSION];
    for (size_t j = of.d; j-- > 0;) {
        const double pivot = FIELD(entry(j, j), k);
        for (size_t later = j + 1; later < of.d; later++) {
            const double slope = sqrt(variances[later] / pivot) * polya_random_normal(rng);
            FIELD(entry(later, j), k) += slope;
            for (size_t i = later + 1; i < of.d; i++)
                FIELD(entry(i, j), k) += FIELD(entry(i, later), k) * slope;
        }
        variances[j] = draw_variance(rng, (df - (double)(of.d - 1 - j)) / 2, pivot / 2);
        FIELD(entry(j, j), k) = multiple * variances[j];
    }
}

static void realise(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng)
{
    const view of = view_of(model, clusters);
    const double size = FIELD(SIZE, k), certain_df = PARAM(DF) + POLYA_CERTAINTY;
    draw_covariance(of, k, PARAM(DF) + size, certain_df, rng);
    add_noise(of, k, 1 / (certain_df * (PARAM(KAPPA) + size)), rng, &FIELD(CENTRE, k),
              clusters.stride);
    FIELD(SIZE, k) = POLYA_CERTAINTY;
}

ALWAYS_INLINE void scan_in(size_t d, const polya_model *model, polya_clusters clusters, size_t k,
                           const double *rows, size_t count, double *restrict logs)
{
    const view of = view_in(d, model, clusters);
    double gaps[MAX_DIMENSION][POLYA_LANES];
    for (size_t first = 0; first < count; first += POLYA_LANES) {
        const size_t taken = count - first < POLYA_LANES ? count - first : POLYA_LANES;
        UNROLLED for (size_t j = 0; j < of.d; j++)
            load_column(rows + first * of.d + j, of.d, taken, FIELD(CENTRE + j, k), gaps[j]);
        score_rows(of.factor, of.inverses, of.student, k, 0, of.d, gaps, taken, logs + first);
    }
}

POLYA_VECTORIZED
static void scan(const polya_model *model, polya_clusters clusters, size_t k, const double *rows,
                 size_t count, double *logs)
{
    IN_DIMENSION(dimension_of(model), scan_in, model, clusters, k, rows, count, logs);
}

static void moments(const polya_model *model, polya_clusters clusters, size_t k, size_t i,
                    double *mean, double *variance)
{
    const view of = view_of(model, clusters);
    const double df = PARAM(DF) + FIELD(SIZE, k) + 1 - (double)of.d;
    double diagonal = 0;
    for (size_t j = 0; j <= i; j++) {
        const double lower = j < i ? polya_field_of(of.factor, entry(i, j))[k] : 1;
        diagonal += lower * lower * polya_field_of(of.factor, entry(j, j))[k];
    }
    *mean = df > 1 ? FIELD(CENTRE + i, k) : NAN;
    *variance =
        df > 2 ? diagonal / (polya_field_of(of.student, SHARPNESS)[k] * (df - 2)) : INFINITY;
}

static const polya_component component = {
    .abi = POLYA_ABI(polya_component),
    .layout = layout,
    .derive = derive,
    .score = score,
    .sample = sample,
    .clear = clear,
    .tally = tally,
    .log_marginal = log_marginal,
    .realise = realise,
    .score_member = score_member,
    .scan = scan,
    .moments = moments,
};

static polya_status scale_to_data(polya_model *model, size_t d)
{
    const polya_points data = polya_points_of(model->params[LIKE]);
    POLYA_OWNED polya_array *mean = polya_array_new(d);
    POLYA_OWNED polya_array *scale = polya_array_new(d);
    POLYA_NEED(mean && scale);
    for (size_t j = 0; j < d; j++) {
        const spread column = bulk_of(data, j);
        mean->values[j] = column.mean;
        scale->values[j] = fmax(PARAM(DF) - (double)d - 1, 1) * cluster_share(d) * column.variance;
    }
    fill_param(model, MEAN, polya_wrap(POLYA_STEAL(mean)));
    fill_param(model, SCALE, polya_wrap(POLYA_STEAL(scale)));
    return POLYA_OK;
}

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_like(model, LIKE));
    const polya_array *mean = model->params[MEAN].object;
    const size_t columns = polya_points_of(model->params[LIKE]).dimension;
    const size_t d = mean ? mean->count : columns;
    if (!mean && !model->params[LIKE].object)
        return finish_like(model, LIKE);
    if (d < 2 || d > MAX_DIMENSION)
        return POLYA_FAIL(POLYA_INVALID,
                          "the dimension is %zu, but must be from 2 to %d; on the "
                          "line, use mixture.normal",
                          d, MAX_DIMENSION);
    if (model->params[LIKE].object && columns != d)
        return POLYA_FAIL(POLYA_INVALID, "like has %zu columns, but mean has %zu", columns, d);
    fill_param(model, DF, polya_number(2 * (double)d + 2));
    if (PARAM(DF) <= (double)d - 1)
        return POLYA_FAIL(POLYA_INVALID,
                          "df is %g, but must be above %zu, one less than the "
                          "dimension",
                          PARAM(DF), d - 1);
    if (model->params[LIKE].object)
        POLYA_TRY(scale_to_data(model, d));
    POLYA_TRY(finish_like(model, LIKE));
    POLYA_NEED(model->state = new_factored_prior(d));
    return factor_param(model, SCALE, d, model->state);
}

const polya_family mvnormal_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.mvnormal",
    .doc = {.summary = "Normal clusters in 2 to 200 dimensions, each with its own covariance.",
            .details = "The data are rows. With `like`, the mean is the data's, and the scale is "
                       "diagonal, in proportion to the columns' variances.",
            .formula = "covariance S ~ inverse Wishart(df, scale), centre ~ N(mean, S / kappa)",
            .example = "print(mixture.mvnormal{mean = {0, 0}, kappa = 0.1, df = 5, scale = 2})"},
    .params =
        POLYA_PARAMS({"mean", "the prior mean of a cluster's centre", .accepts = POLYA_ARRAY,
                      .range = DATUM_RANGE, .optional = true},
                     {"kappa", "how many observations that mean is worth", .accepts = POLYA_NUMBER,
                      .range = STRENGTH_RANGE, .fallback = POLYA_DEFAULT(DEFAULT_KAPPA)},
                     {"df", "the degrees of freedom, above d - 1; by default 2 d + 2",
                      .accepts = POLYA_NUMBER, .range = SHAPE_RANGE, .optional = true},
                     {"scale", "the scale matrix, its diagonal, or a multiple of the identity",
                      .accepts = POLYA_NUMBER | POLYA_ARRAY | POLYA_MATRIX, .range = DATUM_RANGE,
                      .optional = true},
                     LIKE_PARAM(POLYA_MATRIX)),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
    .destroy = free_state,
};
