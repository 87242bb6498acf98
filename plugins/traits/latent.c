/* Runs the chains of the linear-Gaussian feature model, and reports the best state that they met.
 */
#include "gibbs.h"
#include "polya/montecarlo.h"

/* The range of a given sd, in units of x. Beyond it, rounding spoils the updates of rank one. */
constexpr double LEAST_SD = 1e-4;
constexpr double MOST_SD = 100;

enum { K, NOISE, SPREAD, LOG_JOINT, TRACES };
static const char *const trace_names[] = {"k", "noise_sd", "feature_sd", "log_joint"};

typedef struct study {
    feature_problem problem;
    double unit; /* of x */
    size_t chains, iterations, burn;
    uint64_t seed;
    polya_array *traces[TRACES]; /* chain after chain */
    polya_table *best;           /* of each chain: its score, allocation and features */
} study;

enum { SCORE, ALLOCATION, FEATURES, PARTS };

static void free_study(study *work)
{
    for (size_t j = 0; j < TRACES; j++)
        polya_release(work->traces[j]);
    polya_release(work->best);
}

static polya_status keep_state(const feature_chain *chain, double unit, polya_value *best)
{
    const size_t n = chain->problem->n, d = chain->problem->d;
    OWNED_CELLS cells = {};
    polya_values_clear(best, PARTS);
    best[SCORE] = polya_number(chain->log_joint);
    for (size_t f = 0; f < chain->k; f++)
        for (size_t i = 0; i < n; i++)
            POLYA_TRY(cells_add(&cells, i, f, chain->z[f * n + i]));
    POLYA_TRY(allocation_build(&cells, n, nullptr, chain->k, &best[ALLOCATION]));
    polya_matrix *features = polya_matrix_new(chain->k, d);
    POLYA_TRY(polya_give(&best[FEATURES], features));
    for (size_t j = 0; j < chain->k * d; j++)
        features->values[j] = unit * chain->mean[j];
    return POLYA_OK;
}

static polya_status run_chain(void *context, size_t index)
{
    const study *work = context;
    polya_value *best = work->best->items + PARTS * index;
    [[gnu::cleanup(chain_free)]] feature_chain chain;
    POLYA_TRY(chain_start(&chain, &work->problem, polya_rng_stream(work->seed, index)));
    for (size_t sweep = 0; sweep < work->burn; sweep++)
        POLYA_TRY(chain_sweep(&chain));
    for (size_t sweep = 0; sweep < work->iterations; sweep++) {
        POLYA_TRY(chain_sweep(&chain));
        const double values[TRACES] = {
            (double)chain.k, work->unit * sqrt(chain.noise), work->unit * sqrt(chain.spread),
            chain.log_joint - (double)(work->problem.n * work->problem.d) * log(work->unit)};
        for (size_t j = 0; j < TRACES; j++)
            work->traces[j]->values[index * work->iterations + sweep] = values[j];
        if (sweep == 0 || chain.log_joint > best[SCORE].number)
            POLYA_TRY(keep_state(&chain, work->unit, best));
    }
    return POLYA_OK;
}

static polya_status report(const study *work, polya_value *result)
{
    const polya_value *best = work->best->items;
    for (size_t c = 1; c < work->chains; c++)
        if (work->best->items[PARTS * c + SCORE].number > best[SCORE].number)
            best = work->best->items + PARTS * c;
    polya_table *found = polya_table_new(0);
    POLYA_TRY(polya_give(result, found));
    POLYA_TRY(polya_table_put(found, "allocation", polya_value_retain(best[ALLOCATION])));
    POLYA_TRY(polya_table_put(found, "features", polya_value_retain(best[FEATURES])));
    for (size_t j = 0; j < TRACES; j++)
        POLYA_TRY(polya_table_give(found, trace_names[j], polya_retain(work->traces[j])));
    polya_mixing mixing;
    POLYA_TRY(polya_assess_mixing(work->traces[LOG_JOINT]->values, work->chains, work->iterations,
                                  &mixing));
    POLYA_TRY(polya_table_put(found, "chains", polya_integer((double)work->chains)));
    POLYA_TRY(polya_table_put(found, "effective_size", polya_number(mixing.effective_size)));
    return polya_table_put(found, "split_rhat", polya_number(mixing.split_rhat));
}

/* Writes x in units of its root mean square, which it returns. */
static double standardize(const polya_matrix *x, double *scaled)
{
    const size_t count = x->rows * x->columns;
    double largest = 0, sum = 0;
    for (size_t j = 0; j < count; j++)
        largest = fmax(largest, fabs(x->values[j]));
    for (size_t j = 0; j < count && largest > 0; j++)
        sum += x->values[j] / largest * (x->values[j] / largest);
    const double unit = largest > 0 ? largest * sqrt(sum / (double)count) : 0;
    for (size_t j = 0; j < count && unit > 0; j++)
        scaled[j] = x->values[j] / unit;
    return unit;
}

static polya_status scaled_variance(const char *name, polya_value sd, double unit, double *variance)
{
    const double ratio = sd.number / unit;
    if (!polya_is_nil(sd) && !(ratio >= LEAST_SD && ratio <= MOST_SD))
        return POLYA_FAIL(POLYA_INVALID,
                          "%s is %g, but for these data must lie between %.3g and %.3g", name,
                          sd.number, unit * LEAST_SD, unit * MOST_SD);
    *variance = ratio * ratio;
    return POLYA_OK;
}

static polya_status pose(study *work, const polya_matrix *x, const polya_value *options,
                         double *scaled)
{
    const polya_model *prior = options[LATENT_PRIOR].object;
    if (!polya_model_is(options[LATENT_PRIOR], &traits_ibp) || prior->n > 0)
        return POLYA_FAIL(POLYA_INVALID,
                          "prior must be a traits.ibp that has seen no data, but is %s",
                          polya_show(options[LATENT_PRIOR]).text);
    work->unit = standardize(x, scaled);
    if (work->unit == 0)
        return POLYA_FAIL(POLYA_INVALID, "x must hold a number other than 0");
    const process *buffet = &((const learner *)prior->state)->prior;
    work->problem =
        (feature_problem){buffet,
                          scaled,
                          x->rows,
                          x->columns,
                          (double)(x->rows * x->columns),
                          .new_rate = buffet->scheme->expected_new(buffet, (double)x->rows - 1, 1)};
    POLYA_TRY(scaled_variance("noise_sd", options[NOISE_SD], work->unit, &work->problem.noise));
    return scaled_variance("feature_sd", options[FEATURE_SD], work->unit, &work->problem.spread);
}

polya_status latent_features(void *, const polya_value *args, polya_value *result)
{
    const polya_matrix *x = args[0].object;
    const polya_value *options = polya_options(args[1]);
    [[gnu::cleanup(free_study)]]
    study work = {.chains = (size_t)options[CHAINS].number,
                  .iterations = (size_t)options[ITERATIONS].number,
                  .burn = (size_t)options[BURN].number,
                  .seed = polya_random_bits(polya_rng_default())};
    POLYA_SCRATCH double *scaled = polya_alloc(x->rows * x->columns, sizeof *scaled);
    POLYA_NEED(scaled);
    POLYA_TRY(pose(&work, x, options, scaled));
    POLYA_NEED(work.best = polya_table_new(PARTS * work.chains));
    for (size_t j = 0; j < TRACES; j++)
        POLYA_NEED(work.traces[j] = polya_array_new(work.chains * work.iterations));
    POLYA_TRY(polya_parallel_for(work.chains, run_chain, &work));
    return report(&work, result);
}
