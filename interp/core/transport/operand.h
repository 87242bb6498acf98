/* A law, a measure or bare data, in the one form that the distances take. */
#ifndef POLYA_TRANSPORT_OPERAND_H
#define POLYA_TRANSPORT_OPERAND_H

#include "core/transport/cloud.h"
#include "core/transport/line.h"

/* `atoms` plus `diffuse_mass` times `diffuse`. It borrows from the value that it was made from. */
typedef struct operand {
    size_t dimension;
    double mass;
    cloud atoms;
    polya_law *diffuse; /* or nullptr */
    double diffuse_mass;
    double quantizing_error; /* in W2, once points stand in for the diffuse part */
    bool is_sampled;         /* whether they do */
    const polya_law *law;    /* that it was made from, or nullptr */
    polya_measure *split_atoms;
    polya_matrix *packed_rows;
    double *storage;
} operand;

bool is_operand(polya_value value);
polya_status operand_from(polya_value value, operand *made);

/* For transport: sorts the atoms on the line, and in R^d turns a diffuse part into atoms. */
polya_status operand_arrange(operand *it);

void operand_free(operand *it);

#define OWNED_OPERAND [[gnu::cleanup(operand_free)]] operand

static inline line_atoms operand_line(const operand *arranged)
{
    const cloud *atoms = &arranged->atoms;
    return (line_atoms){atoms->points.count, atoms->points.values, atoms->weights, atoms->each};
}

/* Whether their diffuse parts are multiples of one law. */
bool same_diffuse_law(const operand *a, const operand *b);

/* Tabulates the diffuse parts on the line, and gives the weights of a's less b's. */
polya_status tabulate_difference(const operand *a, const operand *b, double scale, cdf_table *table,
                                 double weights[2]);

/* Between arranged operands: BL, W1 or W2, as `ground` says. */
polya_status transport_distance(const operand *a, const operand *b, ground_cost ground,
                                double scale, estimate *distance);

/* On the line, the least cost of moving a to b at |x - y|^power. They are arranged. */
polya_status quantile_cost(const operand *a, const operand *b, int power, estimate *cost);

typedef enum divergence { TOTAL_VARIATION, HELLINGER, KULLBACK_LEIBLER } divergence;

/* `sampled` says whether it is a Monte Carlo estimate. */
polya_status measure_divergence(const operand *a, const operand *b, divergence kind,
                                estimate *distance, bool *sampled);

/* Between the empirical laws of two lists of operands, with `ground` between their members. */
polya_status nested_distance(const polya_table *a, const polya_table *b, ground_cost ground,
                             double scale, estimate *distance, bool *sampled);

#endif
