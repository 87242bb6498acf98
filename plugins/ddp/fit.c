/* Maximum evidence: starts scaled to the data, and a search that runs on a small swarm. */
#include <string.h>

#include <gsl/gsl_statistics_double.h>

#include "polya/montecarlo.h"
#include "verbs.h"

enum { X, Y, OPTIONS };
enum { SEARCH_PARTICLES = 32, SEARCH_ROWS = 150 };

/* Length scales in units of the inputs' spread, and noise in units of the responses'. */
static const double REACHES[] = {0.3, 1, 0.1}, NOISES[] = {0.15, 0.45};
/* Weights change more slowly than atoms, as less is known of them. */
constexpr double WEIGHTS_REACH = 2;

static double spread_of(polya_points points, size_t axis)
{
    const double sd =
        points.count < 2 ? 0 : gsl_stats_sd(points.values + axis, points.dimension, points.count);
    return sd > 1e-100 ? sd : 1;
}

static bool has_kernel(const polya_value *params)
{
    return polya_as(params[ATOMS], &polya_model_type) ||
           polya_as(params[WEIGHTS], &polya_model_type);
}

/* Sets the copula's numbers, and gives those after them. */
static double *rescale(polya_value rule, const polya_kernel_scales *scales, double *coordinates)
{
    const polya_model *kernel = polya_as(rule, &polya_model_type);
    if (kernel && scales->dimension > 0 &&
        polya_kernel_check(kernel, scales->dimension) == POLYA_OK)
        polya_kernel_rescale(kernel, scales, coordinates);
    return coordinates +
           (kernel ? polya_model_coordinates(kernel, nullptr) : polya_is_number(rule));
}

polya_status ddp_start(const polya_model *prior, const polya_value *data, size_t attempt,
                       polya_model **start)
{
    const polya_points x = polya_points_of(data[X]);
    const polya_value *params = prior->params;
    const size_t noises = params[NOISE_SD].number > 0 ? POLYA_COUNT(NOISES) : 1;
    if (attempt >= noises * (has_kernel(params) ? POLYA_COUNT(REACHES) : 1))
        return POLYA_OK;
    POLYA_SCRATCH double *at = polya_alloc(polya_model_coordinates(prior, nullptr), sizeof *at);
    POLYA_SCRATCH double *spread = polya_alloc(x.dimension, sizeof *spread);
    POLYA_NEED(at && spread);
    polya_model_coordinates(prior, at);
    for (size_t axis = 0; axis < x.dimension; axis++)
        spread[axis] = spread_of(x, axis);
    polya_kernel_scales scales = {x.dimension, spread, REACHES[attempt / noises], 1};
    double *next = rescale(params[ATOMS], &scales, at + polya_is_number(params[ALPHA]));
    scales.reach *= WEIGHTS_REACH;
    next = rescale(params[WEIGHTS], &scales, next);
    *next = NOISES[attempt % noises] * spread_of(polya_points_of(data[Y]), 0);
    return polya_model_at(prior, at, start);
}

static bool has_variance(const polya_model *model)
{
    bool found = !polya_is_nil(polya_model_param(model, "variance"));
    for (size_t i = 0; !found && i < polya_param_count(model->family->params); i++)
        found =
            polya_as(model->params[i], &polya_model_type) && has_variance(model->params[i].object);
    return found;
}

/* Adds what the evidence cannot choose: a copula has no variance, and ties need exact values. */
static polya_status list_fixed(const polya_model *prior, const polya_table *given,
                               polya_table **fixed)
{
    const char *added[2];
    size_t count = 0;
    if (has_variance(prior))
        added[count++] = "variance";
    if (prior->params[NOISE_SD].number == 0)
        added[count++] = "noise_sd";
    if (given && given->field_count > 0)
        return POLYA_FAIL(POLYA_INVALID, "fixed must be a list of names, as in {\"alpha\"}");
    POLYA_NEED(*fixed = polya_table_new(count + (given ? given->count : 0)));
    for (size_t i = 0; i < count; i++)
        POLYA_TRY(polya_give(&(*fixed)->items[i], polya_text_from(added[i])));
    for (size_t i = 0; given && i < given->count; i++)
        (*fixed)->items[count + i] = polya_value_retain(given->items[i]);
    return POLYA_OK;
}

static bool fixes_noise(const polya_table *fixed)
{
    for (size_t i = 0; fixed && i < fixed->count; i++)
        if (polya_string(fixed->items[i]) && strcmp(polya_string(fixed->items[i]), "noise_sd") == 0)
            return true;
    return false;
}

/* The prior with fewer particles, and with some noise to start from unless its y are discrete. */
static polya_status make_scout(const polya_model *prior, const polya_value *args,
                               const polya_table *fixed, polya_model **scout)
{
    polya_value params[PARTICLES + 1];
    memcpy(params, prior->params, sizeof params);
    const double few =
        polya_is_nil(params[PARTICLES]) ? SEARCH_PARTICLES : ceil(params[PARTICLES].number / 16);
    params[PARTICLES] = polya_integer(fmax(few, DDP_LEAST_PARTICLES));
    if (params[NOISE_SD].number == 0 && !fixes_noise(fixed) &&
        polya_sequence_of(args[X])->count(args[X].object) > 0) {
        OWNED_PLACE first = {};
        POLYA_TRY(place_at(&posterior_of(prior)->design, args[X], 0, &first));
        if (!polya_law_has_atoms(first.margin.base))
            params[NOISE_SD] = polya_number(spread_of(polya_points_of(args[Y]), 0));
    }
    return polya_model_new(prior->family, params, scout);
}

/* A search makes dozens of runs, whose cost under a kernel grows as the cube of the rows. */
static polya_status search(const polya_model *prior, const polya_model *scout,
                           const polya_value *args, const polya_table *fixed, polya_model **best)
{
    const size_t count = polya_points_of(args[Y]).count;
    if (count <= SEARCH_ROWS || !has_kernel(prior->params) ||
        !polya_is_nil(prior->params[PARTICLES]) || polya_points_of(args[X]).count != count)
        return polya_model_fit(scout, args, fixed, best);
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_OWNED polya_table *some = polya_table_new(2);
    POLYA_NEED(order && some);
    polya_random_order(polya_rng_default(), order, count);
    for (size_t i = X; i <= Y; i++)
        POLYA_TRY(polya_select(args[i], order, SEARCH_ROWS, &some->items[i]));
    POLYA_TRY(polya_model_fit(scout, some->items, fixed, best));
    POLYA_OWNED polya_text *former = POLYA_STEAL((*best)->note);
    char note[POLYA_MESSAGE_SIZE];
    snprintf(note, sizeof note, "fitted on %d random rows%s%s", SEARCH_ROWS, former ? ", and " : "",
             former ? former->bytes : "");
    POLYA_NEED((*best)->note = polya_text_from(note));
    return POLYA_OK;
}

/* The best of many noisy evidences flatters itself, so the result is run afresh. */
polya_status ddp_fit(void *self, const polya_value *args, polya_value *result)
{
    const polya_model *prior = self;
    const polya_table *given = polya_options(args[OPTIONS])[0].object;
    POLYA_OWNED polya_table *fixed = nullptr;
    POLYA_OWNED polya_model *scout = nullptr;
    POLYA_OWNED polya_model *best = nullptr;
    polya_model *fitted = nullptr;
    if (prior->n > 0)
        return POLYA_FAIL(POLYA_INVALID, "this model has already seen data; fit its :prior()");
    POLYA_TRY(make_scout(prior, args, given, &scout));
    POLYA_TRY(list_fixed(scout, given, &fixed));
    POLYA_TRY(search(prior, scout, args, fixed, &best));
    POLYA_TRY(polya_model_with(best, "particles", prior->params[PARTICLES], &fitted));
    *result = polya_wrap(fitted);
    fitted->fitted = best->fitted;
    fitted->note = polya_retain(best->note);
    return polya_model_observe(fitted, args);
}
