/* The bounded Lipschitz norm of a measure in cells, between two bounds that are driven together. */
#ifndef POLYA_TRANSPORT_SQUEEZE_H
#define POLYA_TRANSPORT_SQUEEZE_H

#include "core/transport/cells.h"

typedef struct accuracy {
    double relative, absolute;
} accuracy;

/* It cuts the cells further as it goes. */
polya_status squeeze_norm(cell_list *list, double scale, accuracy wanted, estimate *norm);

#endif
