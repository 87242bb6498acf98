/* A mixture of any laws, as mixture.c evaluates it and mixture_build.c puts it together. */
#ifndef POLYA_CORE_LAW_MIXTURE_H
#define POLYA_CORE_LAW_MIXTURE_H

#include "core/law/ladder.h"
#include "core/law/laws.h"

typedef struct polya_mixture_law {
    polya_law law;
    polya_table *given_laws; /* for saving and printing */
    polya_array *given_weights;
    /* The laws that have weight, with the normal ones pooled into one part, as are the Student. */
    size_t count;
    polya_law **parts;
    double *weights;
    polya_ladder ladder;
    bool has_atoms, is_discrete;
    size_t depth;
    double effort;
} polya_mixture_law;

/* The `split` slot. */
polya_status polya_mixture_split(const polya_law *law, polya_measure **atoms, polya_law **diffuse);

#endif
