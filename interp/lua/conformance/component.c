/* What check-plugin needs of a mixture's component: one cluster, put through each of its slots. */
#include "polya/component.h"
#include "lua/builtin.h"

enum { MEMBERS = 6, DRAWS = 2000 };

typedef struct trial {
    const polya_model *model;
    const polya_component *does;
    polya_component_layout layout;
    polya_clusters clusters; /* the one on trial is the first */
    double *row;
    polya_table *facts;
} trial;

static polya_status put(const trial *run, const char *name, double number)
{
    return polya_table_put(run->facts, name, polya_number(number));
}

static double score(const trial *run)
{
    double scores[POLYA_LANES];
    run->does->score(run->model, run->clusters, POLYA_LANES, run->row, scores);
    return scores[0];
}

static void set_up_cluster(const trial *run, size_t k)
{
    if (!run->does->prior)
        run->does->clear(run->model, run->clusters, k);
    for (size_t field = 0; run->does->prior && field < run->layout.defining; field++)
        polya_field_of(run->clusters, field)[k] =
            polya_law_quantile(run->does->prior(run->model, field), 0.6);
    run->does->derive(run->model, run->clusters, k);
}

static void draw_outcome(const trial *run)
{
    if (run->layout.marked)
        run->row[run->layout.inputs + run->layout.dimension] = 1;
    run->does->sample(run->model, run->clusters, 0, polya_rng_default(), run->row);
}

static void move_member(const trial *run, double sign)
{
    run->does->tally(run->model, run->clusters, 0, run->row, sign);
    run->does->derive(run->model, run->clusters, 0);
}

/* Members arrive, each scored by those before it; then the last one leaves again. */
static polya_status try_conjugacy(const trial *run)
{
    double chain = 0, scores[POLYA_LANES] = {}, last = 0;
    for (size_t member = 0; member < MEMBERS; member++) {
        for (size_t i = 0; i < run->layout.inputs; i++)
            run->row[i] = polya_random_uniform(polya_rng_default());
        draw_outcome(run);
        chain += last = score(run);
        move_member(run, 1);
    }
    POLYA_TRY(put(run, "chain", chain));
    POLYA_TRY(put(run, "last", last));
    POLYA_TRY(put(run, "marginal", run->does->log_marginal(run->model, run->clusters, 0)));
    if (run->does->score_member) {
        run->does->score_member(run->model, run->clusters, POLYA_LANES, run->row, 0, scores);
        POLYA_TRY(put(run, "as_member", scores[0]));
    }
    move_member(run, -1);
    return put(run, "after_leaving", score(run));
}

/* A row for each draw: the outcome, its score, a step, and the cdf there and a step below. */
static polya_status try_draws(const trial *run)
{
    enum { OUTCOME, SCORE, STEP, CDF, CDF_BELOW, COLUMNS };
    polya_matrix *draws = polya_matrix_new(DRAWS, COLUMNS);
    POLYA_TRY(polya_table_give(run->facts, "draws", draws));
    double *outcome = run->row + run->layout.inputs;
    for (size_t i = 0; i < DRAWS; i++) {
        double *cells = draws->values + i * COLUMNS;
        draw_outcome(run);
        cells[OUTCOME] = *outcome;
        cells[SCORE] = score(run);
        cells[STEP] = run->layout.discrete ? 1 : 1e-6 * fabs(*outcome);
        for (size_t column = CDF; column <= CDF_BELOW; column++, *outcome -= cells[STEP])
            cells[column] =
                run->does->cdf ? run->does->cdf(run->model, run->clusters, 0, run->row) : NAN;
    }
    if (!run->does->law)
        return POLYA_OK;
    polya_law *law;
    POLYA_TRY(run->does->law(run->model, run->clusters, (double[]){1}, 1, run->row, &law));
    return polya_table_give(run->facts, "law", law);
}

static polya_status component_trial(void *, const polya_value *args, polya_value *result)
{
    trial run = {args[0].object, polya_ask(args[0].object, &polya_component_interface)};
    run.layout = run.does->layout(run.model);
    POLYA_SCRATCH double *fields =
        polya_alloc_zeroed(run.layout.fields * POLYA_LANES, sizeof *fields);
    POLYA_SCRATCH double *row =
        polya_alloc_zeroed(run.layout.inputs + run.layout.dimension + 1, sizeof *row);
    POLYA_NEED(fields && row);
    POLYA_TRY(polya_give(result, run.facts = polya_table_new(0)));
    run.clusters = (polya_clusters){fields, POLYA_LANES};
    run.row = row;
    for (size_t k = 0; k < POLYA_LANES; k++)
        set_up_cluster(&run, k);
    if (!run.does->prior)
        POLYA_TRY(try_conjugacy(&run));
    const bool has_law = run.layout.dimension == 1 && (run.does->cdf || run.does->law);
    return has_law ? try_draws(&run) : POLYA_OK;
}

static const polya_function functions[] = {
    {"core.component_trial",
     {"What a component's slots say of one cluster."},
     POLYA_PARAMS({"component", .interface = &polya_component_interface}),
     "table",
     component_trial},
    {},
};

POLYA_BUILTIN(component_conformance, .summary = "Probes of components.", .functions = functions);
