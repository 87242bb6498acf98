/* Normal clusters on the line, under the normal-inverse-gamma prior. */
#include "polya/special.h"
#include "polya/variates.h"
#include "student.h"

enum { MEAN, KAPPA, SHAPE, SCALE, LIKE };

/* A cluster's size, and its posterior's mean and scale. */
enum { SIZE, CENTRE, SQUARES, STUDENT, FIELDS = STUDENT + STUDENT_FIELDS };

#define PARAM(name) (model->params[name].number)

static polya_component_layout layout(const polya_model *)
{
    return (polya_component_layout){.dimension = 1, .fields = FIELDS, .defining = STUDENT};
}

static void clear(const polya_model *model, polya_clusters clusters, size_t k)
{
    FIELD(SIZE, k) = 0;
    FIELD(CENTRE, k) = PARAM(MEAN);
    FIELD(SQUARES, k) = PARAM(SCALE);
}

/* Welford's update, which keeps its digits far from the origin. */
static void tally(const polya_model *model, polya_clusters clusters, size_t k, const double *row,
                  double sign)
{
    const double size = FIELD(SIZE, k), gap = *row - FIELD(CENTRE, k);
    const double shift = gap * (sign / (PARAM(KAPPA) + (size + sign)));
    const double squares = FIELD(SQUARES, k) + 0.5 * (PARAM(KAPPA) + size) * gap * shift;
    FIELD(SIZE, k) = size + sign;
    FIELD(CENTRE, k) += shift;
    FIELD(SQUARES, k) = squares > PARAM(SCALE) ? squares : PARAM(SCALE);
}

static double unit_height(const polya_model *model, double size)
{
    return polya_log_rising(PARAM(SHAPE) + size / 2, 0.5) - POLYA_LOG_ROOT_TWO_PI -
           0.5 * log1p(1 / (PARAM(KAPPA) + size));
}

static void derive(const polya_model *model, polya_clusters clusters, size_t k)
{
    const double size = FIELD(SIZE, k), others = size >= 1 ? size - 1 : 0;
    const double kappa = PARAM(KAPPA) + size, shape = PARAM(SHAPE) + size / 2;
    const double log_width = 0.5 * log(FIELD(SQUARES, k)), reach = 0.5 * kappa / FIELD(SQUARES, k);
    set_student(clusters, STUDENT, k, recall(model->state, unit_height, model, size) - log_width,
                reach / (kappa + 1), shape + 0.5);
    set_student(clusters, STUDENT + AS_MEMBER, k,
                recall(model->state, unit_height, model, others) - log_width,
                -reach / (PARAM(KAPPA) + others), 0.5 - shape);
}

POLYA_VECTORIZED
static void score_member(const polya_model *, polya_clusters clusters, size_t count,
                         const double *row, size_t own, double *scores)
{
    const double x = *row;
    for (size_t first = 0; first < count; first += POLYA_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < POLYA_LANES; lane++) {
            const size_t k = first + lane;
            const double gap = x - FIELD(CENTRE, k);
            scores[k] = student_score(fields_from(clusters, STUDENT), k, own, gap * gap);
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
    const double size = FIELD(SIZE, k), squares = FIELD(SQUARES, k);
    return polya_log_rising(PARAM(SHAPE), size / 2) - PARAM(SHAPE) * log(squares / PARAM(SCALE)) -
           0.5 * log1p(size / PARAM(KAPPA)) - size * (0.5 * log(squares) + POLYA_LOG_ROOT_TWO_PI);
}

static bell predictive(const polya_model *model, polya_clusters clusters, size_t k, const double *)
{
    const double df = 2 * PARAM(SHAPE) + FIELD(SIZE, k);
    return (bell){df, FIELD(CENTRE, k), 1 / sqrt(df * FIELD(STUDENT + SHARPNESS, k))};
}

static polya_status law(const polya_model *model, polya_clusters clusters, const double *weights,
                        size_t count, const double *inputs, polya_law **mixed)
{
    return mix_bells(predictive, model, clusters, weights, count, inputs, mixed);
}

static void sample(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    *row = sample_bell(predictive(model, clusters, k, nullptr), rng);
}

static void realise(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng)
{
    const double size = FIELD(SIZE, k);
    const double variance = draw_variance(rng, PARAM(SHAPE) + size / 2, FIELD(SQUARES, k));
    FIELD(CENTRE, k) += sqrt(variance / (PARAM(KAPPA) + size)) * polya_random_normal(rng);
    FIELD(SQUARES, k) = variance * (PARAM(SHAPE) + POLYA_CERTAINTY / 2);
    FIELD(SIZE, k) = POLYA_CERTAINTY;
}

POLYA_VECTORIZED
static void scan(const polya_model *, polya_clusters clusters, size_t k, const double *rows,
                 size_t count, double *logs)
{
    const double centre = FIELD(CENTRE, k), height = FIELD(STUDENT + HEIGHT, k);
    const double slope = FIELD(STUDENT + POWER, k) * FIELD(STUDENT + SHARPNESS, k);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        logs[i] = height - slope * (rows[i] - centre) * (rows[i] - centre);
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

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_like(model, LIKE));
    if (model->params[LIKE].object) {
        const spread data = bulk_of(polya_points_of(model->params[LIKE]), 0);
        fill_param(model, MEAN, polya_number(data.mean));
        fill_param(model, SCALE, polya_number(PARAM(SHAPE) / 2 * cluster_share(1) * data.variance));
    }
    POLYA_TRY(finish_like(model, LIKE));
    POLYA_NEED(model->state = polya_alloc_zeroed(1, sizeof(size_memo)));
    return POLYA_OK;
}

const polya_family normal_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.normal",
    .doc = {.summary = "Normal clusters on the line, each with its own centre and variance.",
            .details = "With `like`, the mean is the data's, and the scale is set so that at the "
                       "default shape a cluster's expected variance is a tenth of the data's. "
                       "Both leave out values more than 5 standard deviations from the rest.",
            .formula = "variance v ~ inverse gamma(shape, scale), centre ~ N(mean, v / kappa)",
            .example = "print(mixture.normal{mean = 0, kappa = 0.2, shape = 2, scale = 1})\n"
                       "print(mixture.normal{like = {9.2, 9.6, 19.5, 21.1, 22.9, 32.8}})"},
    .params =
        POLYA_PARAMS({"mean", "the prior mean of a cluster's centre", .accepts = POLYA_NUMBER,
                      .range = DATUM_RANGE, .optional = true},
                     {"kappa", "how many observations that mean is worth", .accepts = POLYA_NUMBER,
                      .range = STRENGTH_RANGE, .fallback = POLYA_DEFAULT(DEFAULT_KAPPA)},
                     {"shape", "the shape of the variance's prior", .accepts = POLYA_NUMBER,
                      .range = SHAPE_RANGE, .fallback = POLYA_DEFAULT(2)},
                     {"scale", "the scale of the variance's prior", .accepts = POLYA_NUMBER,
                      .range = SCALE_RANGE, .optional = true},
                     LIKE_PARAM(POLYA_ARRAY)),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
    .destroy = free_state,
};
