/* Latent classes: independent categorical answers under Dirichlet priors. */
#include "components.h"
#include "polya/special.h"
#include "polya/variates.h"
#include "polya/vecmath.h"

enum { CATEGORIES, CONCENTRATION, LIKE };
/* The counts of each column's categories follow one another. The log normaliser comes last. */
enum { SIZE, COUNTS };

#define PSEUDOCOUNT (model->params[CONCENTRATION].number)
constexpr double MAX_CATEGORIES = 1e5;

typedef struct columns {
    size_t count;
    size_memo memo;
    size_t starts[]; /* the field of each column's first category, and one past the last */
} columns;

static size_t categories_in(const columns *all, size_t column)
{
    return all->starts[column + 1] - all->starts[column];
}

static size_t field_of_answer(const columns *all, const double *row, size_t column)
{
    return all->starts[column] + (size_t)(int)row[column] - 1;
}

static polya_component_layout layout(const polya_model *model)
{
    const columns *all = model->state;
    const size_t end = all->starts[all->count];
    return (polya_component_layout){
        .dimension = all->count, .discrete = true, .fields = end + 1, .defining = end};
}

static const char *refuse(const polya_model *model, const double *row)
{
    const columns *all = model->state;
    for (size_t j = 0; j < all->count; j++)
        if (!(row[j] >= 1 && row[j] <= (double)categories_in(all, j) && row[j] == floor(row[j])))
            return "must be in whole numbers from 1 to the number of categories";
    return nullptr;
}

static void clear(const polya_model *model, polya_clusters clusters, size_t k)
{
    const columns *all = model->state;
    for (size_t f = 0; f < all->starts[all->count]; f++)
        FIELD(f, k) = 0;
}

static void tally(const polya_model *model, polya_clusters clusters, size_t k, const double *row,
                  double sign)
{
    const columns *all = model->state;
    FIELD(SIZE, k) += sign;
    for (size_t j = 0; j < all->count; j++)
        FIELD(field_of_answer(all, row, j), k) += sign;
}

static double log_normalizer(const polya_model *model, double size)
{
    const columns *all = model->state;
    double sum = 0;
    for (size_t j = 0; j < all->count; j++)
        sum += log(size + PSEUDOCOUNT * (double)categories_in(all, j));
    return sum;
}

static void derive(const polya_model *model, polya_clusters clusters, size_t k)
{
    columns *all = model->state;
    FIELD(all->starts[all->count], k) = recall(&all->memo, log_normalizer, model, FIELD(SIZE, k));
}

/* This many counts multiply without overflow or underflow, and share one logarithm. */
enum { RUN = 16 };

POLYA_VECTORIZED
static void score(const polya_model *model, polya_clusters clusters, size_t count,
                  const double *row, double *scores)
{
    const columns *all = model->state;
    const double pseudocount = PSEUDOCOUNT;
    for (size_t k = 0; k < count; k++)
        scores[k] = -FIELD(all->starts[all->count], k);
    for (size_t first = 0; first < count; first += POLYA_LANES) {
        for (size_t start = 0; start < all->count; start += RUN) {
            double products[POLYA_LANES] = {1, 1, 1, 1};
            for (size_t j = start; j < all->count && j < start + RUN; j++) {
                const double *counts = &FIELD(field_of_answer(all, row, j), first);
#pragma omp simd
                for (size_t lane = 0; lane < POLYA_LANES; lane++)
                    products[lane] *= counts[lane] + pseudocount;
            }
#pragma omp simd
            for (size_t lane = 0; lane < POLYA_LANES; lane++)
                scores[first + lane] += log(products[lane]);
        }
    }
}

static double log_marginal(const polya_model *model, polya_clusters clusters, size_t k)
{
    const columns *all = model->state;
    double sum = 0;
    for (size_t j = 0; j < all->count; j++)
        sum -= polya_log_rising(PSEUDOCOUNT * (double)categories_in(all, j), FIELD(SIZE, k));
    for (size_t f = COUNTS; f < all->starts[all->count]; f++)
        sum += polya_log_rising(PSEUDOCOUNT, FIELD(f, k));
    return sum;
}

static double chance(const polya_model *model, polya_clusters clusters, size_t k, size_t column,
                     size_t category)
{
    const columns *all = model->state;
    return (FIELD(all->starts[column] + category, k) + PSEUDOCOUNT) /
           (FIELD(SIZE, k) + PSEUDOCOUNT * (double)categories_in(all, column));
}

static void sample(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng,
                   double *row)
{
    const columns *all = model->state;
    for (size_t j = 0; j < all->count; j++) {
        size_t category = 0;
        double left = polya_random_uniform(rng) - chance(model, clusters, k, j, 0);
        while (left > 0 && category + 1 < categories_in(all, j))
            left -= chance(model, clusters, k, j, ++category);
        row[j] = (double)category + 1;
    }
}

/* Draws each column's Dirichlet law by breaking a stick. */
static void realise(const polya_model *model, polya_clusters clusters, size_t k, polya_rng *rng)
{
    const columns *all = model->state;
    for (size_t j = 0; j < all->count; j++) {
        double stick = POLYA_CERTAINTY, members = FIELD(SIZE, k);
        for (size_t f = all->starts[j]; f < all->starts[j + 1]; f++) {
            const double later = (double)(all->starts[j + 1] - 1 - f), count = FIELD(f, k);
            members -= count;
            FIELD(f, k) = later == 0 ? stick
                                     : stick * polya_random_beta(rng, count + PSEUDOCOUNT,
                                                                 members + later * PSEUDOCOUNT);
            stick -= FIELD(f, k);
        }
    }
    FIELD(SIZE, k) = POLYA_CERTAINTY;
}

static double cdf(const polya_model *model, polya_clusters clusters, size_t k, const double *row)
{
    double sum = 0;
    for (size_t c = 0; c < categories_in(model->state, 0) && (double)c + 1 <= *row; c++)
        sum += chance(model, clusters, k, 0, c);
    return sum;
}

static void moments(const polya_model *model, polya_clusters clusters, size_t k, size_t column,
                    double *mean, double *variance)
{
    double first = 0, second = 0;
    for (size_t c = 0; c < categories_in(model->state, column); c++) {
        first += chance(model, clusters, k, column, c) * (double)c;
        second += chance(model, clusters, k, column, c) * (double)c * (double)c;
    }
    *mean = first + 1;
    *variance = fmax(second - first * first, 0);
}

static void support(const polya_model *model, size_t column, double *low, double *high)
{
    *low = 1;
    *high = (double)categories_in(model->state, column);
}

static const polya_component component = {
    .abi = POLYA_ABI(polya_component),
    .layout = layout,
    .refuse = refuse,
    .derive = derive,
    .score = score,
    .sample = sample,
    .clear = clear,
    .tally = tally,
    .log_marginal = log_marginal,
    .realise = realise,
    .cdf = cdf,
    .moments = moments,
    .support = support,
};

static polya_status count_categories(polya_model *model)
{
    const polya_points data = polya_points_of(model->params[LIKE]);
    polya_array *largest = polya_array_new(data.dimension);
    POLYA_NEED(largest);
    for (size_t j = 0; j < data.dimension; j++) {
        largest->values[j] = 1;
        for (size_t i = 0; i < data.count; i++)
            largest->values[j] = fmax(largest->values[j], data.values[i * data.dimension + j]);
    }
    fill_param(model, CATEGORIES, polya_wrap(largest));
    return POLYA_OK;
}

static polya_status init(polya_model *model)
{
    POLYA_TRY(check_like(model, LIKE));
    if (model->params[LIKE].object)
        POLYA_TRY(count_categories(model));
    POLYA_TRY(finish_like(model, LIKE));
    const polya_array *categories = model->params[CATEGORIES].object;
    columns *all = polya_alloc_zeroed(1, sizeof *all + (categories->count + 1) * sizeof(size_t));
    POLYA_NEED(model->state = all);
    all->count = categories->count;
    all->starts[0] = COUNTS;
    for (size_t j = 0; j < all->count; j++)
        all->starts[j + 1] = all->starts[j] + (size_t)categories->values[j];
    const double total = (double)(all->starts[all->count] - COUNTS);
    if (total < 1 || total > MAX_CATEGORIES)
        return POLYA_FAIL(POLYA_INVALID, "there are %g categories in all, but must be 1 to %g",
                          total, MAX_CATEGORIES);
    return POLYA_OK;
}

const polya_family categorical_component = {
    .abi = POLYA_ABI(polya_family),
    .name = "mixture.categorical",
    .doc = {.summary = "Latent classes, for answers coded 1, 2, ... in one or more columns.",
            .details = "Within a cluster the columns are independent. With `like`, a column has as "
                       "many categories as its largest code.",
            .formula = "a column's chances ~ Dirichlet(concentration, ..., concentration)",
            .example = "print(mixture.categorical{categories = {2, 2, 5}})"},
    .params =
        POLYA_PARAMS({"categories", "how many each column has",
                      .accepts = POLYA_ARRAY | POLYA_OR_ONE | POLYA_WHOLE,
                      .range = POLYA_BETWEEN(1, MAX_CATEGORIES), .optional = true},
                     {"concentration", "the prior count of each category", .accepts = POLYA_NUMBER,
                      .range = STRENGTH_RANGE, .fallback = POLYA_DEFAULT(1)},
                     LIKE_PARAM(POLYA_ARRAY | POLYA_MATRIX | POLYA_WHOLE)),
    .interfaces = POLYA_INTERFACES({&polya_component_interface, &component}),
    .init = init,
    .destroy = free_state,
};
