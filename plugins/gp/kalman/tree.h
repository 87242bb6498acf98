/* One output's rows as a search tree of spans: a row or a prediction anywhere costs O(log n). */
#ifndef GP_KALMAN_TREE_H
#define GP_KALMAN_TREE_H

#include "series.h"

/* Starts as {}. A node is a row's number plus 1, so that 0 is none. */
typedef struct kalman_tree {
    size_t root;
    char *nodes;
    size_t capacity;
} kalman_tree;

/* Holds the first `count` steps of the series. */
polya_status kalman_tree_build(kalman_tree *tree, const kalman_series *series, size_t count);
/* Makes room for all the rows, so that inserting them cannot fail. */
polya_status kalman_tree_reserve(kalman_tree *tree, const kalman_series *series);
/* Rows go in as they arrived. From here on, the series' `order` is not used. */
void kalman_tree_insert(kalman_tree *tree, const kalman_series *series, size_t row);
polya_status kalman_tree_copy(kalman_tree *copy, const kalman_tree *tree,
                              const kalman_series *series);

double kalman_tree_log_evidence(const kalman_tree *tree, const kalman_series *series);
void kalman_tree_moments(const kalman_tree *tree, const kalman_series *series, double x,
                         double *mean, double *variance);

#endif
