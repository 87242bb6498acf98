/* What a mixture is made of: a prior and a component, seen only through their interfaces. */
#ifndef MIXTURE_RECIPE_H
#define MIXTURE_RECIPE_H

#include "polya/partition.h"
#include "polya/seating.h"

/* A number with a continuous prior, and the map of its support onto the whole line. */
typedef struct axis {
    const polya_law *law;
    double low, high;
    double spread; /* of the prior, on the line */
    size_t index;  /* of the parameter or the field */
} axis;

double axis_to_line(const axis *along, double x);
double axis_from_line(const axis *along, double t);
/* Of the prior's density on the line, at the image of x. */
double axis_log_density(const axis *along, double x);

/* Rows that are put together on the stack are at most this wide. */
enum { MAX_COMPOSED_WIDTH = 256 };

/* A component, with its table copied so that the slots that an older plugin lacks are nullptr. */
typedef struct kernel {
    const polya_model *model;
    polya_component does;
    polya_component_layout layout;
    size_t width; /* of a row */
} kernel;

polya_status kernel_of(const polya_model *component, kernel *found);

/* An object that never changes. It retains both models. */
typedef struct recipe {
    polya_object object;
    const polya_model *prior;         /* with each hyperprior replaced by its median */
    const polya_model *declared;      /* as the user gave it */
    const polya_partition_rule *rule; /* nullptr for a grouped prior */
    polya_seating seating;
    kernel kernel;
    bool conjugate;
    size_t spares;    /* how many candidates for a new cluster follow the occupied ones */
    double *blank;    /* the component's fields in an unused slot */
    axis *parameters; /* of a component that is not conjugate */
    axis hyperparameters[POLYA_MAX_PARAMS];
    size_t hyperparameter_count;
} recipe;

polya_status recipe_new(const polya_model *prior, const polya_model *component, recipe **made);

/* The prior with these values of its hyperparameters. */
polya_status recipe_prior_at(const recipe *plan, const double *values, polya_model **prior);
void recipe_hyperparameters_of(const recipe *plan, const polya_model *prior, double *values);

#endif
