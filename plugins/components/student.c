/* Student's laws on the line. */
#include "student.h"

#include "polya/variates.h"

polya_status mix_bells(bell_finder *find, const polya_model *model, polya_clusters clusters,
                       const double *weights, size_t count, const double *inputs, polya_law **law)
{
    POLYA_SCRATCH double *df = polya_alloc(3 * count, sizeof *df);
    POLYA_NEED(df);
    double *locations = df + count, *scales = locations + count;
    for (size_t k = 0; k < count; k++) {
        const bell found = find(model, clusters, k, inputs);
        df[k] = found.df;
        locations[k] = found.location;
        scales[k] = found.scale;
    }
    return polya_law_bell_mixture(df, locations, scales, weights, count, law);
}

double draw_variance(polya_rng *rng, double shape, double scale)
{
    return fmin(scale / polya_random_gamma(rng, shape), 1e20 * POLYA_MAX_DATUM * POLYA_MAX_DATUM);
}

double sample_bell(bell shape, polya_rng *rng)
{
    const double variance = draw_variance(rng, shape.df / 2, shape.df / 2);
    return shape.location + shape.scale * sqrt(variance) * polya_random_normal(rng);
}
