/* Building and updating the factors L D L'. */
#include "factor.h"

#include "polya/linalg.h"

factored_prior *new_factored_prior(size_t size)
{
    factored_prior *prior =
        polya_alloc_zeroed(1, sizeof *prior + factor_fields(size) * sizeof *prior->factor);
    if (prior)
        prior->size = size;
    return prior;
}

static polya_status expand(const char *name, polya_value given, size_t size, double *matrix)
{
    const polya_points points = polya_points_of(given);
    if (given.object &&
        (points.count != size || (points.dimension != 1 && points.dimension != size)))
        return POLYA_FAIL(POLYA_INVALID,
                          "%s must be a number, %zu numbers or a %zu x %zu matrix, but is %s", name,
                          size, size, size, polya_show(given).text);
    for (size_t i = 0; i < size; i++) {
        if (points.dimension <= 1)
            matrix[i * size + i] = given.object ? points.values[i] : given.number;
        for (size_t j = 0; points.dimension > 1 && j <= i; j++) {
            const double lower = points.values[i * size + j], upper = points.values[j * size + i];
            if (fabs(lower - upper) > 1e-9 * fabs(lower))
                return POLYA_FAIL(POLYA_INVALID,
                                  "%s must be symmetric, but [%zu][%zu] is not "
                                  "[%zu][%zu]",
                                  name, i + 1, j + 1, j + 1, i + 1);
            matrix[i * size + j] = lower;
        }
    }
    return POLYA_OK;
}

polya_status factor_param(const polya_model *model, size_t index, size_t size,
                          factored_prior *prior)
{
    const char *name = model->family->params[index].name;
    POLYA_SCRATCH double *root = polya_alloc_zeroed(size * size, sizeof *root);
    POLYA_NEED(root);
    POLYA_TRY(expand(name, model->params[index], size, root));
    const polya_status status = polya_cholesky(root, size, size);
    if (status == POLYA_NUMERICAL)
        return POLYA_FAIL(POLYA_INVALID, "%s must be positive definite", name);
    POLYA_TRY(status);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++)
            prior->factor[entry(i, j)] = root[i * size + j] / root[j * size + j];
        prior->factor[entry(i, i)] = root[i * size + i] * root[i * size + i];
        if (prior->factor[entry(i, i)] < 1 / POLYA_MAX_DATUM)
            return POLYA_FAIL(POLYA_INVALID, "%s is too near to singular", name);
    }
    prior->log_determinant = polya_log_determinant(root, size, size);
    return POLYA_OK;
}

void reset_factor(const factored_prior *prior, polya_clusters factor, size_t k)
{
    for (size_t f = 0; f < factor_fields(prior->size); f++)
        polya_field_of(factor, f)[k] = prior->factor[f];
}

/* Each column is a square-root-free Givens rotation, in the form that is stable for big steps. */
ALWAYS_INLINE void update_in(size_t size, const factored_prior *prior, polya_clusters factor,
                             size_t k, double weight, double *restrict v)
{
    UNROLLED for (size_t j = 0; j < size; j++)
    {
        double *pivot = polya_field_of(factor, entry(j, j)) + k;
        const double lead = v[j], least = prior->factor[entry(j, j)];
        const double raw = *pivot + weight * lead * lead, updated = raw > least ? raw : least;
        const double inverse = 1 / updated, kept = *pivot * inverse, gain = weight * lead * inverse;
        *pivot = updated;
        weight *= kept;
        UNROLLED for (size_t i = j + 1; i < size; i++)
        {
            double *lower = polya_field_of(factor, entry(i, j)) + k;
            const double before = v[i];
            v[i] -= lead * *lower;
            *lower = kept * *lower + gain * before;
        }
    }
}

void update_factor(const factored_prior *prior, polya_clusters factor, size_t k, double weight,
                   double *v)
{
    IN_DIMENSION(prior->size, update_in, prior, factor, k, weight, v);
}

double invert_pivots(polya_clusters factor, size_t count, size_t k, polya_clusters inverses)
{
    double log_product = 0, product = 1;
    for (size_t j = 0; j < count; j++) {
        const double pivot = polya_field_of(factor, entry(j, j))[k];
        polya_field_of(inverses, j)[k] = 1 / pivot;
        if (!(product > 1e-50 && product < 1e50)) {
            log_product += log(product);
            product = 1;
        }
        product *= pivot;
    }
    return log_product + log(product);
}
