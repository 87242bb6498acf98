/* The places where two opinions put mass, and the BL norm of a signed measure on them. */
#ifndef POLYA_CORE_AD_GROUND_H
#define POLYA_CORE_AD_GROUND_H

#include "core/ad/opinion.h"
#include "polya/transport.h"

/* Fixed atoms with the same two keys. With a base law, each is on its own. */
typedef struct ad_site {
    double keys[2];
    double copies;
    const double *point;
} ad_site;

typedef struct ad_ground {
    const ad_opinion *opinions[2];
    double scale;
    bool same_base;
    size_t count;
    ad_site *sites;

    /* The signed measure: on one atom of each site, and on each base, or on the first if equal. */
    double *weights;
    double base_weights[2];

    polya_support *support; /* nullptr on labels, and if one base is all that there is */
    polya_measure *base_atoms[2];
    double diffuse_shares[2]; /* NaN where the support has no such law */
} ad_ground;

/* Like sites come one after another, unless both opinions are gamma. */
polya_status ad_ground_init(ad_ground *ground, const ad_opinion *first, const ad_opinion *second,
                            double scale);
void ad_ground_free(ad_ground *ground);

#define AD_OWNED_GROUND [[gnu::cleanup(ad_ground_free)]] ad_ground

/* How many weights there are: the atoms of the bases come after the sites. */
size_t ad_ground_atom_count(const ad_ground *ground);

/* Gives the bases the weights `first` and -`second`, whose sum is known more exactly as `net`. */
void ad_ground_weigh_bases(ad_ground *ground, double first, double second, double net);
/* The BL norm of the signed measure. */
polya_status ad_ground_norm(ad_ground *ground, double *norm, double *error);

/* The distance between two labels. */
static inline double ad_label_distance(const ad_ground *ground)
{
    return fmin(1 / ground->scale, 2);
}

#endif
