/* All that the particles share: the distinct inputs, the copulas on them, and the rows of data. */
#ifndef DDP_DESIGN_H
#define DDP_DESIGN_H

#include "margin.h"
#include "polya/dictionary.h"

enum { DDP_MAX_ROWS = 100000 };

typedef struct data_row {
    uint32_t input;
    /* Without noise, rows that show the same atom are tied, and the first of them leads. */
    uint32_t leader;
    bool is_tied;
    reading reading;
} data_row;

typedef struct design {
    const polya_value *params; /* borrowed */
    bool has_urn;
    bool has_latent_scores; /* some reading is not linear */
    basis basis;

    polya_dictionary keys; /* numbers the distinct inputs, in order of arrival */
    size_t dimension;      /* 0 for labels */
    double *points;
    size_t input_count;
    margin *margins;
    copula atoms, weights;

    size_t row_count;
    data_row *rows;
    double *y;
    bell *likelihoods; /* for each row and output */
} design;

/* What the particles need in order to say what happens at one more input. */
typedef struct place {
    basis basis;
    margin margin;
    size_t site;           /* of the atoms; past the last if it is new */
    double *correlations;  /* with the atoms' sites */
    double *coefficients;  /* of a stick's score here on its scores at the weights' sites */
    double stick_variance; /* what those leave open */
} place;

/* `self` starts as zeros and gets the rows of `old`, and then these. With a nil y, only inputs. */
polya_status design_extend(design *self, const design *old, polya_value x, polya_value y);
void design_free(design *self);

/* The inputs and the responses of the rows, as a user would give them. */
polya_status design_inputs(const design *self, polya_value *x);
polya_status give_points(polya_points points, polya_value *result);

/* At input number `index` of `at`. */
polya_status place_at(const design *known, polya_value at, size_t index, place *found);
void place_free(place *self);

#define OWNED_DESIGN [[gnu::cleanup(design_free)]] design
#define OWNED_PLACE [[gnu::cleanup(place_free)]] place

#endif
