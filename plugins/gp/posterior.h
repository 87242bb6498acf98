/* What a process says of new inputs: laws and draws, with the prior mean and the noise added. */
#ifndef GP_POSTERIOR_H
#define GP_POSTERIOR_H

#include "polya/law.h"
#include "process.h"

/* A question about a process. Answers list each point's outputs together. */
typedef struct gp_query {
    const void *owner; /* the object that keeps the process alive and unchanged */
    const gp_process *gp;
    polya_value at; /* an array or matrix */
    double noise;   /* the variance to add: 0 for f itself */
} gp_query;

/* The joint normal law. With `on_line`, one point of one output gives a law on the line. */
polya_status gp_law(gp_query query, bool on_line, polya_law **law);
polya_status gp_draw(gp_query query, polya_rng *rng, double *values);

#endif
