/*
 * Clusters that are linear regressions, under the normal-inverse-gamma prior.
 *
 * A cluster is the factor of the prior's and the members' products of (1, x, y). Solving with it
 * gives a row's leverage and then its residual, and its last pivot is the residual sum of squares.
 */
#include "factor.h"
#include "polya/special.h"
#include "polya/variates.h"

enum { MEAN, KAPPA, SHAPE, SCALE, LIKE };
enum { SIZE, FACTOR };

#define PARAM(name) (model->params[name].number)
constexpr double LOG_ROOT_PI = 0.57236494292470008707;

typedef struct view {
    const factored_prior *prior;
    size_t last; /* the index of y, and the number of coefficients */
    polya_clusters factor, inverses, student;
} view;

static inline view view_of(const polya_model *model, polya_clusters clusters)
{
    const factored_prior *prior = model->state;
    const polya_clusters factor = fields_from(clusters, FACTOR);
    const polya_clusters inverses = fields_from(factor, factor_fields(prior->size));
    return (view){prior, prior->size - 1, factor, inverses, fields_from(inverses, prior->size)};
}

static inline double *pivot_of(view of, size_t j, size_t k)
{
    return polya_field_of(of.factor, entry(j, j)) + k;
}

static polya_component_layout layout(const polya_model *model)
{
    const size_t size = ((const factored_prior *)model->state)->size;
    const size_t defining = FACTOR + factor_fields(size);
    return (polya_component_layout){.inputs = size - 2,
                                    .dimension = 1,
                                    .fields = defining + size + STUDENT_FIELDS,
                                    .defining = defining};
}

static void clear(const polya_model *model, polya_clusters clusters, size_t k)
{
    FIELD(SIZE, k) = 0;
    reset_factor(model->state, fields_from(clusters, FACTOR), k);
}

static void tally(const polya_model *model, polya_clusters clusters, size_t k, const double *row,
                  double sign)
{
    const view of = view_of(model, clusters);
    double v[MAX_DIMENSION + 1];
    for (size_t j = 0; j <= of.last; j++)
        v[j] = j == 0 ? 1 : row[j - 1];
    FIELD(SIZE, k) += sign;
    update_factor(of.prior, of.factor, k, sign, v);
}

static double unit_height(const polya_model *model, double size)
{
    return polya_log_rising(PARAM(SHAPE) + size / 2, 0.5) - LOG_ROOT_PI;
}

static void derive(const polya_model *model, polya_clusters clusters, size_t k)
{
    const view of = view_of(model, clusters);
    size_memo *memo = &((factored_prior *)model->state)->memo;
    const double size = FIELD(SIZE, k), others = size >= 1 ? size - 1 : 0;
    const double shape = PARAM(SHAPE) + size / 2, log_width = 0.5 * log(*pivot_of(of, of.last, k));
    for (size_t j = 0; j <= of.last; j++)
        polya_field_of(of.inverses, j)[k] = 1 / *pivot_of(of, j, k);
    set_student(of.student, 0, k, recall(memo, unit_height, model, size) - log_width, 1,
                shape + 0.5);
    set_student(of.student, AS_MEMBER, k, recall(memo, unit_height, model, others) - log_width, -1,
                0.5 - shape);
}

[[gnu::always_inline]] static inline void solve_row(view of, size_t first, const double *x,
                                                    double y, double (*v)[POLYA_LANES],
                                                    double *leverages)
{
    for (size_t j = 0; j <= of.last; j++) {
        const double value = j == 0 ? 1 : j < of.last ? x[j - 1] : y;
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++)
            v[j][lane] = value;
    }
    solve_lanes(of.factor, of.inverses, first, of.last + 1, of.last, v, leverages);
}

POLYA_VECTORIZED
static void score_member(const polya_model *model, polya_clusters clusters, size_t count,
                         const double *row, size_t own, double *scores)
{
    const view of = view_of(model, clusters);
    double v[MAX_DIMENSION + 1][POLYA_LANES];
    for (size_t first = 0; first < count; first += POLYA_LANES) {
        double leverages[POLYA_LANES] = {};
        solve_row(of, first, row, row[of.last - 1], v, leverages);
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            const size_t k = first + lane;
            const double sign = student_constant(of.student, SHARPNESS, k, own);
            const double raw = 1 + sign * leverages[lane], residual = v[of.last][lane];
            const double inflation = raw > LEAST_REMAINDER ? raw : LEAST_REMAINDER;
            const double q = residual * residual * polya_field_of(of.inverses, of.last)[k];
            scores[k] =
                student_score(of.student, k, own, q / inflation) - 0.5 * sign * log(inflation);
        }
    }
}

static void score(const polya_model *model, polya_clusters clusters, size_t count,
                  const double *row, double *scores)
{
    score_member(model, clusters, count, row, POLYA_NO_CLUSTER, scores);
}

static double log_marginal(const polya_model *model, polya_clusters clusters, size_t k)
{
    const view of = view_of(model, clusters);
    const double size = FIELD(SIZE, k), squares = *pivot_of(of, of.last, k);
    double sum = polya_log_rising(PARAM(SHAPE), size / 2) + of.prior->log_determinant / 2 -
                 PARAM(SHAPE) * log(squares / (2 * PARAM(SCALE))) -
                 size * (0.5 * log(squares) + LOG_ROOT_PI);
    for (size_t j = 0; j < of.last; j++)
        sum -= 0.5 * log(*pivot_of(of, j, k));
    return sum;
}

static bell predictive(const polya_model *model, polya_clusters clusters, size_t k,
                       const double *inputs)
{
    const view of = view_of(model, clusters);
    const size_t lane = k % POLYA_LANES;
    const double df = 2 * PARAM(SHAPE) + FIELD(SIZE, k);
    double v[MAX_DIMENSION + 1][POLYA_LANES], leverages[POLYA_LANES] = {};
    solve_row(of, k - lane, inputs, 0, v, leverages);
    return (bell){df, -v[of.last][lane],
                  sqrt(*pivot_of(of, of.last, k) / df * (1 + leverages[lane]))};
}

static polya_status law(const polya_model *model, polya_clusters clusters, const double *weights,
                        size_t count, const double *inputs, polya_law **mixed)
{
    return mix_bells(predictive, model, clusters, weights, count, inputs, mixed);
}

static void sample(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    row[layout(model).inputs] = sample_bell(predictive(model, clusters, k, row), rng);
}

/* The last row of L holds the coefficients in a basis in which they are independent. */
static void realise(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng)
{
    const view of = view_of(model, clusters);
    double *squares = pivot_of(of, of.last, k);
    const double variance = draw_variance(rng, PARAM(SHAPE) + FIELD(SIZE, k) / 2, *squares / 2);
    for (size_t j = 0; j < of.last; j++) {
        polya_field_of(of.factor, entry(of.last, j))[k] +=
            sqrt(variance) / sqrt(*pivot_of(of, j, k)) * polya_random_normal(rng);
        *pivot_of(of, j, k) *= POLYA_CERTAINTY * POLYA_CERTAINTY;
    }
    *squares = variance * (2 * PARAM(SHAPE) + POLYA_CERTAINTY);
    FIELD(SIZE, k) = POLYA_CERTAINTY;
}

POLYA_VECTORIZED
static void scan(const polya_model *model, polya_clusters clusters, size_t k, const double *rows,
                 size_t count, double *logs)
{
    const view of = view_of(model, clusters);
    double v[MAX_DIMENSION + 1][POLYA_LANES];
    for (size_t first = 0; first < count; first += POLYA_LANES) {
        const size_t taken = count - first < POLYA_LANES ? count - first : POLYA_LANES;
        load_column((const double[]){1}, 0, taken, 0, v[0]);
        for (size_t j = 0; j < of.last; j++)
            load_column(rows + first * of.last + j, of.last, taken, 0, v[j + 1]);
        score_rows(of.factor, of.inverses, of.student, k, of.last, of.last + 1, v, taken,
                   logs + first);
    }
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
    .law = law,
};

/* Kappa is the precision that the default share of one typical observation would give. */
static polya_status scale_to_data(polya_model *model)
{
    const polya_value *like = polya_options(model->params[LIKE]);
    const polya_points x = polya_points_of(like[0]), y = polya_points_of(like[1]);
    const size_t size = x.dimension + 1;
    if (x.count == 0 || y.count == 0 || size > MAX_DIMENSION)
        return POLYA_FAIL(POLYA_INVALID, "like needs data, with under %d inputs", MAX_DIMENSION);
    POLYA_OWNED polya_array *mean = polya_array_new(size);
    POLYA_OWNED polya_matrix *kappa = polya_matrix_new(size, size);
    POLYA_NEED(mean && kappa);
    spread columns[MAX_DIMENSION];
    const spread response = spread_of(y, 0);
    for (size_t i = 0; i < size; i++) {
        columns[i] = i == 0 ? (spread){1, 0} : spread_of(x, i - 1);
        mean->values[i] = i == 0 ? response.mean : 0;
        for (size_t j = 0; j <= i; j++)
            kappa->values[i * size + j] = kappa->values[j * size + i] =
                DEFAULT_KAPPA *
                (columns[i].mean * columns[j].mean + (i == j ? columns[i].variance : 0));
    }
    fill_param(model, MEAN, polya_wrap(POLYA_STEAL(mean)));
    fill_param(model, KAPPA, polya_wrap(POLYA_STEAL(kappa)));
    fill_param(model, SCALE, polya_number(PARAM(SHAPE) / 2 * cluster_share(1) * response.variance));
    return POLYA_OK;
}

static void append_response(const polya_model *model, factored_prior *prior, const double *mean)
{
    const size_t last = prior->size - 1;
    for (size_t j = 0; j < last; j++) {
        prior->factor[entry(last, j)] = mean[j];
        for (size_t i = j + 1; i < last; i++)
            prior->factor[entry(last, j)] += prior->factor[entry(i, j)] * mean[i];
    }
    prior->factor[entry(last, last)] = 2 * PARAM(SCALE);
}

static polya_status init(polya_model *model)
{
    if (model->params[LIKE].object)
        POLYA_TRY(scale_to_data(model));
    fill_param(model, KAPPA, polya_number(DEFAULT_KAPPA));
    POLYA_TRY(finish_like(model, LIKE));
    const polya_array *mean = model->params[MEAN].object;
    if (mean->count < 2 || mean->count > MAX_DIMENSION)
        return POLYA_FAIL(POLYA_INVALID,
                          "mean has %zu numbers, but needs an intercept and 1 to %d "
                          "slopes",
                          mean->count, MAX_DIMENSION - 1);
    POLYA_NEED(model->state = new_factored_prior(mean->count + 1));
    POLYA_TRY(factor_param(model, KAPPA, mean->count, model->state));
    append_response(model, model->state, mean->values);
    return POLYA_OK;
}

const polya_family regression_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.regression",
    .doc = {.summary = "Clusters that are linear regressions: with a DP prior, the linear DDP.",
            .details = "The mixture then takes x, y. An intercept is always included.",
            .formula = "v ~ inverse gamma(shape, scale), b ~ N(mean, v / kappa),\n"
                       "y ~ N(b[1] + b[2] x[1] + ..., v)",
            .example = "local x, y = {1, 2, 3, 4, 5, 6}, {1.1, -2, 2.9, -4.1, 5, -5.8}\n"
                       "local lines = mixture.regression{like = {x = x, y = y}}\n"
                       "local m = mixture{prior = dp{alpha = 1}, component = lines}:update(x, y)\n"
                       "print(m:predict(7):pdf(7))"},
    .params = POLYA_PARAMS(
        {"mean", "the prior means of the intercept and the slopes", .accepts = POLYA_ARRAY,
         .range = DATUM_RANGE, .optional = true},
        {"kappa", "their precision matrix, its diagonal, or a multiple of the identity",
         .accepts = POLYA_NUMBER | POLYA_ARRAY | POLYA_MATRIX, .range = DATUM_RANGE,
         .optional = true},
        {"shape", "the shape of the noise variance's prior", .accepts = POLYA_NUMBER,
         .range = SHAPE_RANGE, .fallback = POLYA_DEFAULT(2)},
        {"scale", "the scale of the noise variance's prior", .accepts = POLYA_NUMBER,
         .range = SCALE_RANGE, .optional = true},
        {"like", "data to which the parameters left out are scaled", .optional = true,
         .fields = POLYA_PARAMS(
             {"x", "the inputs", .accepts = POLYA_ARRAY | POLYA_MATRIX, .range = DATUM_RANGE},
             {"y", "the responses", .accepts = POLYA_ARRAY, .range = DATUM_RANGE})}),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
    .destroy = free_state,
};
