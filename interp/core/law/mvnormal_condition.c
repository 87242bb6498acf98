/* Marginal and conditional laws of a multivariate normal. */
#include <cblas.h>

#include "core/law/mvnormal.h"
#include "polya/linalg.h"

static polya_matrix *pick_block(const double *covariance, size_t dimension, const size_t *rows,
                                size_t row_count, const size_t *columns, size_t column_count)
{
    polya_matrix *block = polya_matrix_new(row_count, column_count);
    for (size_t i = 0; block && i < row_count; i++)
        for (size_t j = 0; j < column_count; j++)
            block->values[i * column_count + j] = covariance[rows[i] * dimension + columns[j]];
    return block;
}

static double *pick_means(const polya_mvnormal *joint, const size_t *indices, size_t count)
{
    double *means = polya_alloc(count, sizeof *means);
    for (size_t i = 0; means && i < count; i++)
        means[i] = joint->mean->values[indices[i]];
    return means;
}

polya_status polya_mvnormal_marginal(const polya_mvnormal *joint, const size_t *indices,
                                     size_t count, polya_law **law)
{
    const double *covariance;
    POLYA_TRY(polya_law_covariance(&joint->law, &covariance));
    POLYA_SCRATCH double *mean = pick_means(joint, indices, count);
    POLYA_OWNED polya_matrix *block =
        pick_block(covariance, joint->law.dimension, indices, count, indices, count);
    POLYA_NEED(mean && block);
    return polya_mvnormal_computed(mean, block, law);
}

/* What is known: those of the given coordinates that are not functions of the others. */
typedef struct evidence {
    polya_root *root;
    size_t *pivots;
    double *standard;
} evidence;

static void free_evidence(evidence *known)
{
    polya_free(known->root);
    polya_free(known->pivots);
    polya_free(known->standard);
}

static polya_status weigh(const polya_mvnormal *joint, const double *covariance,
                          const size_t *indices, const double *values, size_t count,
                          evidence *known)
{
    POLYA_SCRATCH double *mean = pick_means(joint, indices, count);
    POLYA_OWNED polya_matrix *block =
        pick_block(covariance, joint->law.dimension, indices, count, indices, count);
    known->pivots = polya_alloc(count, sizeof *known->pivots);
    known->standard = polya_alloc(count, sizeof *known->standard);
    POLYA_NEED(mean && block && known->pivots && known->standard);
    POLYA_TRY(polya_root_new(block->values, count, &known->root));
    for (size_t i = 0; i < count; i++)
        known->pivots[i] = indices[known->root->order[i]];
    if (polya_root_whiten(known->root, mean, values, known->standard))
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "these values are impossible: the covariance is singular, and "
                                     "they break a linear relation that it imposes");
}

static size_t *list_others(size_t dimension, const size_t *indices, size_t count)
{
    size_t *others = polya_alloc_zeroed(dimension, sizeof *others);
    for (size_t i = 0; others && i < count; i++)
        others[indices[i]] = 1;
    for (size_t i = 0, found = 0; others && i < dimension; i++)
        if (others[i] == 0)
            others[found++] = i;
    return others;
}

/* Subtracts loadings times their transpose. A variance that is all but gone was fixed exactly. */
static void explain(polya_matrix *block, const polya_matrix *loadings, const double *sd,
                    const size_t *others)
{
    const size_t size = block->rows, rank = loadings->columns;
    if (rank > 0)
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)size, (int)rank, -1,
                    loadings->values, (int)rank, 1, block->values, (int)size);
    polya_symmetrize(block->values, size);
    for (size_t i = 0; i < size; i++)
        if (block->values[i * (size + 1)] <= 2e-15 * sd[others[i]] * sd[others[i]])
            for (size_t j = 0; j < size; j++)
                block->values[i * size + j] = block->values[j * size + i] = 0;
}

polya_status polya_mvnormal_condition(const polya_mvnormal *joint, const size_t *indices,
                                      const double *values, size_t count, polya_law **law)
{
    const size_t dimension = joint->law.dimension, rest = dimension - count;
    const double *covariance;
    [[gnu::cleanup(free_evidence)]] evidence known = {};
    POLYA_TRY(polya_law_covariance(&joint->law, &covariance));
    POLYA_TRY(weigh(joint, covariance, indices, values, count, &known));
    const size_t rank = known.root->rank;
    POLYA_SCRATCH size_t *others = list_others(dimension, indices, count);
    POLYA_NEED(others);
    POLYA_SCRATCH double *mean = pick_means(joint, others, rest);
    POLYA_OWNED polya_matrix *block = pick_block(covariance, dimension, others, rest, others, rest);
    POLYA_OWNED polya_matrix *loadings =
        pick_block(covariance, dimension, others, rest, known.pivots, rank);
    POLYA_NEED(mean && block && loadings);
    POLYA_TRY(polya_solve_lower(known.root->lower, rank, count, loadings->values, rest));
    for (size_t i = 0; i < rest; i++)
        mean[i] += cblas_ddot((int)rank, loadings->values + i * rank, 1, known.standard, 1);
    explain(block, loadings, joint->sd->values, others);
    return polya_mvnormal_computed(mean, block, law);
}
