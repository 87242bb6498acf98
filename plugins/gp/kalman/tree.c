/* A treap (Seidel and Aragon, 1996). Its priorities hash the rows, so the data fix its shape. */
#include "tree.h"

#include <string.h>

#include "polya/work.h"
#include "span.h"

/* Stored without the unused end of its span, which covers the whole subtree. */
typedef struct node {
    size_t left, right;
    kalman_span span;
} node;

typedef struct walk {
    const kalman_tree *tree;
    const kalman_series *series;
} walk;

static size_t node_bytes(const kalman_series *series)
{
    return offsetof(node, span) + span_bytes(series->system);
}

static node *node_at(walk in, size_t index)
{
    return (void *)(in.tree->nodes + (index - 1) * node_bytes(in.series));
}

static double input_of(walk in, size_t index)
{
    return in.series->gp->data.x.values[index - 1];
}

static bool outranks(size_t index, size_t other)
{
    return polya_hash_mix(index) > polya_hash_mix(other);
}

static void own_span(walk in, size_t index, kalman_span *span)
{
    const gp_process *gp = in.series->gp;
    const kalman_system *system = in.series->system;
    span_of_reading(system, input_of(in, index),
                    gp_residual(&gp->data, gp->mean, index - 1, in.series->output),
                    gp_noise(gp, index - 1, system->variance), span);
}

static void refresh(walk in, size_t index)
{
    node *self = node_at(in, index);
    own_span(in, index, &self->span);
    if (self->left)
        span_join(in.series->system, &node_at(in, self->left)->span, &self->span, &self->span);
    if (self->right)
        span_join(in.series->system, &self->span, &node_at(in, self->right)->span, &self->span);
}

static polya_status build(walk in, size_t first, size_t end, size_t *root)
{
    *root = 0;
    if (first == end)
        return POLYA_OK;
    size_t top = first;
    for (size_t step = first + 1; step < end; step++)
        if (outranks(series_row(in.series, step) + 1, series_row(in.series, top) + 1))
            top = step;
    *root = series_row(in.series, top) + 1;
    POLYA_TRY(polya_poll(0, 0));
    POLYA_TRY(build(in, first, top, &node_at(in, *root)->left));
    POLYA_TRY(build(in, top + 1, end, &node_at(in, *root)->right));
    refresh(in, *root);
    return POLYA_OK;
}

polya_status kalman_tree_build(kalman_tree *tree, const kalman_series *series, size_t count)
{
    POLYA_TRY(kalman_tree_reserve(tree, series));
    return build((walk){tree, series}, 0, count, &tree->root);
}

/* With room to spare, so that even the last node is a whole one. */
polya_status kalman_tree_reserve(kalman_tree *tree, const kalman_series *series)
{
    const size_t bytes = series->gp->data.count * node_bytes(series) + sizeof(node);
    return polya_reserve(&tree->nodes, &tree->capacity, bytes, 1);
}

/* Parts a subtree into the rows at or before x, and those after. */
static void split(walk in, size_t index, double x, size_t *before, size_t *after)
{
    if (!index) {
        *before = *after = 0;
        return;
    }
    node *self = node_at(in, index);
    if (input_of(in, index) <= x) {
        *before = index;
        split(in, self->right, x, &self->right, after);
    } else {
        *after = index;
        split(in, self->left, x, before, &self->left);
    }
    refresh(in, index);
}

static void insert(walk in, size_t *link, size_t added)
{
    const double x = input_of(in, added);
    if (*link && outranks(*link, added)) {
        node *self = node_at(in, *link);
        insert(in, input_of(in, *link) <= x ? &self->right : &self->left, added);
    } else {
        split(in, *link, x, &node_at(in, added)->left, &node_at(in, added)->right);
        *link = added;
    }
    refresh(in, *link);
}

void kalman_tree_insert(kalman_tree *tree, const kalman_series *series, size_t row)
{
    insert((walk){tree, series}, &tree->root, row + 1);
}

polya_status kalman_tree_copy(kalman_tree *copy, const kalman_tree *tree,
                              const kalman_series *series)
{
    POLYA_TRY(kalman_tree_reserve(copy, series));
    memcpy(copy->nodes, tree->nodes, series->gp->data.count * node_bytes(series));
    copy->root = tree->root;
    return POLYA_OK;
}

double kalman_tree_log_evidence(const kalman_tree *tree, const kalman_series *series)
{
    return node_at((walk){tree, series}, tree->root)->span.log_evidence;
}

/* Extends the spans on either side of x by the subtree's rows, nearest first. */
static void gather(walk in, size_t index, double x, kalman_span *before, kalman_span *after)
{
    if (!index)
        return;
    const kalman_system *system = in.series->system;
    const node *self = node_at(in, index);
    const bool is_before = input_of(in, index) <= x;
    gather(in, is_before ? self->right : self->left, x, before, after);
    kalman_span own;
    own_span(in, index, &own);
    if (is_before) {
        span_join(system, &own, before, before);
        if (self->left)
            span_join(system, &node_at(in, self->left)->span, before, before);
    } else {
        span_join(system, after, &own, after);
        if (self->right)
            span_join(system, after, &node_at(in, self->right)->span, after);
    }
}

void kalman_tree_moments(const kalman_tree *tree, const kalman_series *series, double x,
                         double *mean, double *variance)
{
    kalman_span before, after;
    span_of_nothing(series->system, x, &before);
    span_of_nothing(series->system, x, &after);
    gather((walk){tree, series}, tree->root, x, &before, &after);
    span_moments(series->system, &before, &after, mean, variance);
}
