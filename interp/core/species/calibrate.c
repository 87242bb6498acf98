/* The prior that expects a given number of distinct values. */
#include <math.h>

#include "core/partition/host.h"
#include "polya/calculus.h"
#include "polya/species.h"

/* The options are these two, and then the family's parameters but for the one solved for. */
enum { CLUSTERS, OBSERVATIONS, OWN_OPTIONS };

/* The search runs over a logarithm or a logit, up to this size. */
constexpr double WIDEST = 64;

static int solved_index(const polya_family *family)
{
    for (int i = 0; family->params && family->params[i].name; i++)
        if (family->params[i].fitted && family->params[i].accepts == POLYA_NUMBER)
            return i;
    return -1;
}

typedef struct calibration {
    const polya_family *family;
    polya_value params[POLYA_MAX_PARAMS];
    size_t solved;
    polya_range range;
    double clusters, n;
    polya_status status;
} calibration;

static double parameter_at(polya_range range, double x)
{
    if (isinf(range.low) && isinf(range.high))
        return sinh(x);
    if (isinf(range.low) || isinf(range.high))
        return isinf(range.high) ? range.low + exp(x) : range.high - exp(-x);
    return range.low + (range.high - range.low) / (1 + exp(-x));
}

static polya_status prior_at(calibration *search, double x, polya_model **prior)
{
    search->params[search->solved] = polya_number(parameter_at(search->range, x));
    return polya_model_new(search->family, search->params, prior);
}

/* The log of the clusters expected over those wanted; exactly 0 when close, to end the search. */
static double log_surplus(double x, void *context)
{
    calibration *search = context;
    POLYA_OWNED polya_model *prior = nullptr;
    double expected = NAN;
    if (search->status == POLYA_OK)
        search->status = prior_at(search, x, &prior);
    if (search->status == POLYA_OK)
        search->status = polya_species_expected(prior, search->n, &expected);
    const double surplus = log(expected / search->clusters);
    return fabs(surplus) > 1e-12 ? surplus : 0;
}

/* Walks from 0 in doubling steps, in the direction in which the surplus shrinks. */
static polya_status solve(calibration *search, double *root)
{
    double near = 0, at_near = log_surplus(near, search), far = 1,
           at_far = log_surplus(far, search);
    if (at_near * at_far > 0 && fabs(at_far) > fabs(at_near))
        at_far = log_surplus(far = -1, search);
    while (at_near * at_far > 0) {
        const double next = parameter_at(search->range, 2 * far);
        if (fabs(far) >= WIDEST || next <= search->range.low || next >= search->range.high)
            return POLYA_FAIL(POLYA_UNDEFINED,
                              "clusters is %g, but whatever its %s this prior expects at %s %.6g "
                              "among %.0f observations",
                              search->clusters, search->family->params[search->solved].name,
                              at_far > 0 ? "least" : "most", search->clusters * exp(at_far),
                              search->n);
        near = far;
        at_far = log_surplus(far *= 2, search);
    }
    POLYA_TRY(search->status);
    POLYA_TRY(polya_find_root(log_surplus, search, near, far, root));
    return search->status;
}

static polya_status call_calibrate(void *self, const polya_value *args, polya_value *result)
{
    const polya_family *family = self;
    const polya_value *options = polya_options(args[0]);
    calibration search = {family, .solved = (size_t)solved_index(family),
                          .clusters = options[CLUSTERS].number, .n = options[OBSERVATIONS].number};
    if (search.clusters >= search.n)
        return POLYA_FAIL(POLYA_INVALID, "clusters is %g, but must be below n, which is %.0f",
                          search.clusters, search.n);
    for (size_t i = 0, option = OWN_OPTIONS; family->params[i].name; i++)
        if (i != search.solved)
            search.params[i] = options[option++];
    search.range = family->params[search.solved].range;
    if (!search.range.left)
        search.range = (polya_range){'(', -INFINITY, INFINITY, ')'};
    if (family->narrow)
        family->narrow(search.params, search.solved, &search.range);
    double root;
    polya_model *prior;
    POLYA_TRY(solve(&search, &root));
    POLYA_TRY(prior_at(&search, root, &prior));
    return polya_give(result, prior);
}

/* One block that starts with the functions, so that the registry can free it with the family. */
typedef struct declaration {
    polya_function functions[2];
    polya_param argument[2];
    polya_param options[OWN_OPTIONS + POLYA_MAX_PARAMS];
} declaration;

polya_status derive_calibrate(polya_family *family)
{
    const int solved = solved_index(family);
    if (solved < 0 || polya_param_count(family->params) + 1 >= POLYA_MAX_PARAMS)
        return POLYA_OK;
    declaration *made = polya_alloc_zeroed(1, sizeof *made);
    POLYA_NEED(made);
    made->options[CLUSTERS] = (polya_param){"clusters", "the number of distinct values to expect",
                                            POLYA_NUMBER, .range = POLYA_ABOVE(1)};
    made->options[OBSERVATIONS] = (polya_param){"n", "among how many observations", POLYA_INTEGER,
                                                .range = POLYA_BETWEEN(2, POLYA_MAX_COUNT)};
    for (int i = 0, option = OWN_OPTIONS; family->params[i].name; i++)
        if (i != solved)
            made->options[option++] = family->params[i];
    made->argument[0] =
        (polya_param){"options", "the target, and the other parameters", .fields = made->options};
    made->functions[0] = (polya_function){
        "calibrate",
        {.summary = "The prior that expects this many distinct values among n observations.",
         .details = "Solves for the family's first fitted parameter, given the others.",
         .example = "print(dp.calibrate{clusters = 10, n = 100})\n"
                    "print(ngg.calibrate{clusters = 10, n = 100, sigma = 0.25})"},
        made->argument,
        "model",
        call_calibrate};
    family->functions = made->functions;
    return POLYA_OK;
}
