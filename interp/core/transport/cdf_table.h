/* The CDFs of diffuse laws on the line, as polynomials on a shared set of panels. */
#ifndef POLYA_TRANSPORT_CDF_TABLE_H
#define POLYA_TRANSPORT_CDF_TABLE_H

#include "core/transport/polynomial.h"
#include "polya/law.h"

typedef struct panel {
    double low, high;
    double error; /* the largest of any law's polynomial */
} panel;

typedef struct cdf_table {
    size_t law_count, count;
    panel *panels;    /* adjacent, in order */
    polynomial *cdfs; /* `law_count` for each panel, which they map to [-1, 1] */
    size_t panel_capacity, cdf_capacity;
    double left_out; /* the mass beyond the panels; in a tail's table, the moment */
} cdf_table;

/* To an absolute accuracy near 1e-12. `scale` is the length that counts as wide. */
polya_status cdf_table_whole(polya_law *const *laws, size_t count, double scale, cdf_table *table);

/*
 * The CDF of X, or of -X if `reflected`, up to where it reaches `level`. Its accuracy is relative,
 * and it starts so far out that the rest adds nothing to the moment of order `power`.
 */
polya_status cdf_table_tail(const polya_law *law, bool reflected, double level, int power,
                            cdf_table *table);

void cdf_table_free(cdf_table *table);

#define OWNED_CDF_TABLE [[gnu::cleanup(cdf_table_free)]] cdf_table

static inline double panel_radius(const panel *span)
{
    return span->high / 2 - span->low / 2;
}

static inline double panel_point(const panel *span, double u)
{
    return clamp(span->low / 2 * (1 - u) + span->high / 2 * (1 + u), span->low, span->high);
}

#endif
