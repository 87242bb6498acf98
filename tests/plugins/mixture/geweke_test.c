/*
 * Geweke's joint-distribution test. Alternating one move with a fresh draw of the data given the
 * state must leave the prior as the law of the state.
 */
#include <criterion/criterion.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "mixture/moves.h"
#include "polya/montecarlo.h"
#include "polya/plugin.h"

enum { N = 6, STEPS = 40000 };

static void load(const char *name)
{
    char path[4096];
    const char *build = getenv("POLYA_BUILD");
    snprintf(path, sizeof path, "%s/lib/polya/plugins/%s.so", build ? build : "build", name);
    void *library = dlopen(path, RTLD_LAZY);
    cr_assert_not_null(library, "%s", dlerror());
    cr_assert_eq(polya_register(dlsym(library, "polya_plugin_entry")), POLYA_OK);
}

static polya_model *make(const char *plugin, const char *family, const polya_value *params)
{
    polya_model *model;
    load(plugin);
    cr_assert_eq(polya_model_new(polya_find_family(family), params, &model), POLYA_OK, "%s",
                 polya_message());
    return model;
}

#define PARAMS(...) ((polya_value[POLYA_MAX_PARAMS]){__VA_ARGS__})

static polya_model *normal(void)
{
    return make("components", "mixture.normal",
                PARAMS(polya_number(0), polya_number(0.3), polya_number(3), polya_number(1)));
}

static void redraw_data(clustering *state, dataset *data, polya_rng *rng)
{
    const kernel *of = &state->plan->kernel;
    for (size_t k = 0; state->plan->conjugate && k < state->seats.count; k++)
        of->does.clear(of->model, state->clusters, k);
    for (size_t i = 0; i < N; i++) {
        double *row = data->rows + i * of->width;
        row[0] = (double)i / 2; /* an input, if it is not drawn over */
        derive_cluster(state, state->labels[i]);
        of->does.sample(of->model, state->clusters, state->labels[i], rng, row);
        count_member(state, state->labels[i], row, group_of(data, i), 1);
    }
    recount(state, data);
}

typedef polya_status move(clustering *state, sampler *task);
typedef double statistic(const clustering *state);

/* Takes over the models. */
static void expect_mean(polya_model *prior, polya_model *component, move *step, statistic *f,
                        double mean)
{
    static double trace[STEPS];
    POLYA_OWNED recipe *plan = nullptr;
    cr_assert_eq(recipe_new(prior, component, &plan), POLYA_OK);
    polya_release(prior);
    polya_release(component);
    dataset data = {N,
                    plan->kernel.width,
                    (double[3 * N]){},
                    nullptr,
                    plan->rule ? nullptr : (uint32_t[N]){0, 0, 0, 1, 1, 1},
                    {.count = plan->rule ? 0 : 2}};
    OWNED_SAMPLER task = {};
    OWNED_CLUSTERING state = {};
    bool fine = !sampler_start(&task, plan, &data, polya_rng_stream(5, 0)) &&
                !clustering_start(&state, plan, data.group_names.count) &&
                !reserve_labels(&state, N);
    for (size_t i = 0; fine && i < N; i++)
        fine = !seat_next(&state, &task);
    for (size_t t = 0; fine && t < STEPS; t++) {
        redraw_data(&state, &data, &task.rng);
        fine = !plan->seating.begin(&state.seats, &task.rng) && !step(&state, &task);
        if (plan->seating.end)
            plan->seating.end(&state.seats, &task.rng);
        trace[t] = f(&state);
    }
    polya_mixing found;
    cr_assert(fine && !polya_assess_mixing(trace, 1, STEPS, &found), "%s", polya_message());
    cr_assert_gt(found.effective_size, 1000);
    cr_assert_float_eq(found.mean, mean, 4 * found.sd / sqrt(found.effective_size), "%g, not %g",
                       found.mean, mean);
}

static polya_status whole_sweep(clustering *state, sampler *task)
{
    return gibbs_sweep(state, task, 1);
}

static double clusters(const clustering *state)
{
    return (double)state->seats.count;
}

static double pitman_yor_clusters(double alpha, double sigma)
{
    double mean = 1;
    for (int n = 1; n < N; n++)
        mean += (alpha + sigma * mean) / (alpha + n);
    return mean;
}

static polya_model *pitman_yor(void)
{
    return make("py", "py", PARAMS(polya_number(0.5), polya_number(0.4)));
}

Test(geweke, whole_sweep)
{
    expect_mean(pitman_yor(), normal(), whole_sweep, clusters, pitman_yor_clusters(0.5, 0.4));
}

Test(geweke, split_merge)
{
    expect_mean(pitman_yor(), normal(), split_or_merge, clusters, pitman_yor_clusters(0.5, 0.4));
}

static polya_status ten_births_or_deaths(clustering *state, sampler *task)
{
    return births_and_deaths(state, task, 10);
}

Test(geweke, births_and_deaths)
{
    expect_mean(pitman_yor(), normal(), ten_births_or_deaths, clusters,
                pitman_yor_clusters(0.5, 0.4));
    expect_mean(make("dp", "dp", PARAMS(polya_number(2))), normal(), ten_births_or_deaths, clusters,
                pitman_yor_clusters(2, 0));
}

Test(geweke, births_and_deaths_with_matrices)
{
    POLYA_OWNED polya_array *mean = polya_array_from((double[]){0, 1, 2}, 3);
    POLYA_OWNED polya_array *line = polya_array_from((double[]){0, 1}, 2);
    polya_model *components[] = {
        make("components", "mixture.mvnormal",
             PARAMS(polya_wrap(mean), polya_number(1), polya_number(7), polya_number(1))),
        make("components", "mixture.regression",
             PARAMS(polya_wrap(line), polya_number(1), polya_number(3), polya_number(1)))};
    for (size_t c = 0; c < POLYA_COUNT(components); c++)
        expect_mean(pitman_yor(), components[c], ten_births_or_deaths, clusters,
                    pitman_yor_clusters(0.5, 0.4));
}

static double within_group(const clustering *state)
{
    return state->labels[0] == state->labels[1];
}

static double across_groups(const clustering *state)
{
    return state->labels[0] == state->labels[N - 1];
}

static polya_model *hierarchy(void)
{
    return make("hdp", "hdp", PARAMS(polya_number(1.5), polya_number(2)));
}

Test(geweke, moves_in_groups)
{
    move *const moves[] = {whole_sweep, split_or_merge};
    for (size_t m = 0; m < POLYA_COUNT(moves); m++) {
        expect_mean(hierarchy(), normal(), moves[m], across_groups, 1 / 3.0);
        expect_mean(hierarchy(), normal(), moves[m], within_group, (1 + 1.5 / 3) / 2.5);
    }
}

static polya_model *laplace(void)
{
    POLYA_OWNED polya_law *location = nullptr;
    POLYA_OWNED polya_law *scale = nullptr;
    cr_assert(!polya_law_normal(1, 1, &location) && !polya_law_gamma(3, 2, &scale));
    return make("components", "mixture.laplace", PARAMS(polya_wrap(location), polya_wrap(scale)));
}

static double squared_location(const clustering *state)
{
    return pow(polya_field_of(state->clusters, 0)[state->labels[0]] - 1, 2);
}

static double scale(const clustering *state)
{
    return polya_field_of(state->clusters, 1)[state->labels[0]];
}

Test(geweke, auxiliary_gibbs)
{
    expect_mean(pitman_yor(), laplace(), whole_sweep, clusters, pitman_yor_clusters(0.5, 0.4));
    expect_mean(pitman_yor(), laplace(), whole_sweep, squared_location, 1);
}

Test(geweke, parameters)
{
    expect_mean(pitman_yor(), laplace(), update_parameters, squared_location, 1);
    expect_mean(pitman_yor(), laplace(), update_parameters, scale, 1.5);
}

static polya_status sweep_and_hyperparameters(clustering *state, sampler *task)
{
    POLYA_TRY(whole_sweep(state, task));
    return update_hyperparameters(state, task);
}

static double alpha(const clustering *state)
{
    return state->seats.prior->params[0].number;
}

Test(geweke, hyperparameters)
{
    POLYA_OWNED polya_law *law = nullptr;
    cr_assert(!polya_law_gamma(3, 2, &law));
    expect_mean(make("dp", "dp", PARAMS(polya_wrap(law))), normal(), sweep_and_hyperparameters,
                alpha, 1.5);
}
