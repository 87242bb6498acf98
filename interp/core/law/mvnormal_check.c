/* Makes a multivariate normal law from a covariance that must first be checked. */
#include "core/law/mvnormal.h"
#include "polya/linalg.h"

/* How far, as a correlation, a covariance may be from symmetric and from semidefinite. */
constexpr double SLACK = 1e-8;

static polya_status check_entries(const double *covariance, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const double variance = covariance[i * (size + 1)];
        if (!(variance >= 0 && variance < INFINITY))
            return POLYA_FAIL(POLYA_INVALID,
                              "covariance[%zu][%zu] is %g, but a variance must be at least 0",
                              i + 1, i + 1, variance);
        for (size_t j = 0; j < i; j++) {
            const double entry = covariance[i * size + j], mirror = covariance[j * size + i];
            const double bound = sqrt(variance) * sqrt(covariance[j * (size + 1)]);
            if (!(fabs(entry - mirror) <= SLACK * bound))
                return POLYA_FAIL(POLYA_INVALID,
                                  "covariance must be symmetric, but [%zu][%zu] is %.10g and "
                                  "[%zu][%zu] is %.10g",
                                  i + 1, j + 1, entry, j + 1, i + 1, mirror);
            if (fabs(entry) > (1 + SLACK) * bound)
                return POLYA_FAIL(POLYA_INVALID,
                                  "covariance must be positive semidefinite, but [%zu][%zu] = %g "
                                  "makes a correlation of %g",
                                  i + 1, j + 1, entry, entry / bound);
        }
    }
    return POLYA_OK;
}

/* A semidefinite matrix is one that any added variance makes definite. */
static polya_status check_semidefinite(const double *covariance, size_t size)
{
    POLYA_SCRATCH double *widened = polya_duplicate(covariance, size * size, sizeof *widened);
    POLYA_NEED(widened);
    for (double *variance = widened; variance < widened + size * size; variance += size + 1)
        *variance = *variance > 0 ? *variance * (1 + 2 * SLACK) : 1;
    const polya_status status = polya_cholesky(widened, size, size);
    if (status != POLYA_NUMERICAL)
        return status;
    return POLYA_FAIL(POLYA_INVALID, "covariance must be positive semidefinite, but it gives some "
                                     "combination of the coordinates a negative variance");
}

polya_status polya_law_mvnormal(const double *mean, const double *covariance, size_t dimension,
                                polya_law **law)
{
    POLYA_TRY(check_entries(covariance, dimension));
    POLYA_OWNED polya_matrix *kept = polya_matrix_from(covariance, dimension, dimension);
    POLYA_NEED(kept);
    polya_symmetrize(kept->values, dimension);
    POLYA_OWNED polya_law *made = nullptr;
    POLYA_TRY(polya_mvnormal_computed(mean, kept, &made));
    POLYA_TRY(polya_law_prepare(made));
    if (((polya_mvnormal *)made)->root->rank < dimension)
        POLYA_TRY(check_semidefinite(kept->values, dimension));
    *law = POLYA_STEAL(made);
    return POLYA_OK;
}
