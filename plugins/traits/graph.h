/* The two kinds of graph: with given weights, and with random ones. */
#ifndef TRAITS_GRAPH_H
#define TRAITS_GRAPH_H

#include "record.h"

/* Draws `count` edges between vertices that are numbered as the weights are. */
polya_status draw_edges(const polya_array *weights, bool loops, size_t count, polya_rng *rng,
                        cell_list *cells);

static inline polya_status add_edge(cell_list *cells, size_t edge, size_t from, size_t to)
{
    POLYA_TRY(cells_add(cells, edge, from, 1));
    return cells_add(cells, edge, to, 1);
}

static inline bool graph_has_loops(const polya_model *model)
{
    return polya_model_param(model, "loops").flag;
}

/* With random weights, the law in the record is the partition prior of the edges' ends. */
polya_status random_graph_log_evidence(const polya_model *model, polya_estimate *evidence);
polya_status random_graph_expected_new(const polya_model *model, double more, double *mean);
polya_status random_graph_predict(const polya_model *model, polya_value *result);
polya_status random_graph_sample(const polya_model *model, const polya_request *request,
                                 polya_value *result);
polya_status random_graph_draw(const polya_model *model, const polya_request *request,
                               polya_value *result);
polya_status random_graph_check_fit(const polya_model *posterior);

#endif
