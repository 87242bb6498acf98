/* A mixture of normal laws of the atom's score, and the law of y that it implies. */
#ifndef DDP_BLEND_H
#define DDP_BLEND_H

#include "design.h"

/* Starts as {}, but for its outputs. */
typedef struct blend {
    size_t outputs, count, weight_capacity, bell_capacity;
    double *weights;
    bell *bells; /* for each part and output */
} blend;

polya_status blend_add(blend *self, double weight, const bell *scores);
void blend_free(blend *self);
polya_status blend_law(const blend *self, const place *at, double noise_sd, polya_law **law);

#define OWNED_BLEND [[gnu::cleanup(blend_free)]] blend

/* warped.c: the law of the base's quantile at Φ(score). Both laws are diffuse and on the line. */
extern const polya_type warped_type;
polya_status warped_law(const polya_law *scores, const polya_law *base, polya_law **law);

#endif
