/* What a model believes about its random measure, in the one form that "ad" compares. */
#ifndef POLYA_CORE_AD_OPINION_H
#define POLYA_CORE_AD_OPINION_H

#include "polya/latent.h"
#include "polya/levy.h"

typedef struct ad_opinion {
    const polya_model *model;
    const polya_law *base;
    polya_intensity *intensity; /* nullptr if it comes from a latent mass */
    polya_latent *mass;         /* or else nullptr */
    const polya_tally *seen;    /* nullptr unless the measure is normalised, and so scaled here */
    polya_tabulated *latent; /* the law of x, on which all else depends; nullptr if nothing does */
    double only_x;           /* x, if there is no such law */

    /* Whether the jumps are generalised gamma, and gamma at the same rate on the fixed atoms. */
    bool gamma;
    double sigma;
    double atom_shape; /* the sum of those gammas' shapes */
} ad_opinion;

/* For `a` and `b` of a metric: 0 unless it is such a model, and else a class to be shared. */
int ad_opinion_class(polya_value value);

polya_status ad_opinion_init(ad_opinion *opinion, const polya_model *model);
void ad_opinion_free(ad_opinion *opinion);

#define AD_OWNED_OPINION [[gnu::cleanup(ad_opinion_free)]] ad_opinion

bool ad_has_atoms(const ad_opinion *opinion);

/* A gamma opinion given x: the diffuse part has M of the total shape c. */
typedef struct ad_gamma_state {
    double mass, total, rate, mean;
} ad_gamma_state;

ad_gamma_state ad_gamma_given(const ad_opinion *opinion, double x);

/*
 * A fixed atom's key is how often it was seen, or 1 plus its index in the intensity. A key of 0
 * says that the opinion has no such atom. This is the shape of its jump in a gamma opinion.
 */
static inline double ad_atom_shape(const ad_opinion *opinion, double key)
{
    if (key == 0)
        return 0;
    return opinion->seen ? key - opinion->sigma
                         : opinion->intensity->fixed[(size_t)key - 1].jumps.shape;
}

#endif
