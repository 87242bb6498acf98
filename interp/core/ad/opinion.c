/* Reads an opinion from a latent mass, from a normalised CRM, or from a plain intensity. */
#include "core/ad/opinion.h"

#include "core/levy/curve.h"
#include "core/levy/posterior.h"
#include "polya/special.h"

enum { NO_CLASS, UNSCALED, SCALED };

int ad_opinion_class(polya_value value)
{
    const polya_model *model = polya_as(value, &polya_model_type);
    if (!model)
        return NO_CLASS;
    if (polya_ask(model, &polya_latent_interface))
        return SCALED;
    const polya_levy_table *table = polya_ask(model, &polya_levy_interface);
    return !table ? NO_CLASS : table->normalized ? SCALED : UNSCALED;
}

static polya_status read_latent_mass(ad_opinion *opinion)
{
    POLYA_TRY(polya_latent_of(opinion->model, &opinion->mass));
    opinion->base = polya_partition_base(opinion->model);
    opinion->latent = polya_retain(opinion->mass->table);
    opinion->gamma = true;
    opinion->sigma = opinion->mass->form.sigma;
    return POLYA_OK;
}

static double rate_of(const polya_jumps *jumps)
{
    return jumps->rate / jumps->scale;
}

static void look_for_gamma(ad_opinion *opinion)
{
    const polya_intensity *intensity = opinion->intensity;
    const polya_jumps *jumps = &intensity->parts[0].jumps;
    opinion->sigma = 0 - jumps->shape;
    opinion->gamma = polya_intensity_is_gamma(intensity);
    for (size_t i = 0; i < intensity->fixed_count; i++) {
        const polya_jumps *fixed = &intensity->fixed[i].jumps;
        opinion->gamma &= polya_jumps_are_gamma(fixed) && rate_of(fixed) == rate_of(jumps);
        opinion->atom_shape += fixed->shape;
    }
}

static polya_status read_intensity(ad_opinion *opinion)
{
    POLYA_TRY(polya_intensity_of(opinion->model, &opinion->intensity));
    opinion->base = opinion->intensity->parts[0].base;
    opinion->only_x = -INFINITY;
    look_for_gamma(opinion);
    if (!opinion->seen || opinion->seen->spectrum.n == 0) {
        if (polya_intensity_log_cumulant(opinion->intensity, 1, 0) < INFINITY)
            return POLYA_OK;
        return POLYA_FAIL(POLYA_UNDEFINED, "\"ad\" needs a finite mean, but that of %s is infinite",
                          polya_show(polya_wrap(opinion->model)).text);
    }
    /* Scaling a gamma CRM's posterior removes U. */
    if (opinion->gamma && opinion->sigma == 0)
        return POLYA_OK;
    const levy_posterior posterior = {opinion->intensity, &opinion->seen->spectrum};
    return levy_tabulate_latent(&posterior, &opinion->latent);
}

polya_status ad_opinion_init(ad_opinion *opinion, const polya_model *model)
{
    opinion->model = model;
    if (ad_opinion_class(polya_wrap(model)) == SCALED)
        opinion->seen = polya_partition_tally(model);
    POLYA_TRY(polya_ask(model, &polya_latent_interface) ? read_latent_mass(opinion)
                                                        : read_intensity(opinion));
    if (opinion->seen)
        opinion->atom_shape =
            opinion->seen->spectrum.n - opinion->seen->spectrum.k * opinion->sigma;
    return POLYA_OK;
}

void ad_opinion_free(ad_opinion *opinion)
{
    polya_release(opinion->intensity);
    polya_release(opinion->mass);
    polya_release(opinion->latent);
}

bool ad_has_atoms(const ad_opinion *opinion)
{
    return opinion->seen ? opinion->seen->spectrum.n > 0 : opinion->intensity->fixed_count > 0;
}

static double diffuse_shape(const ad_opinion *opinion, double x)
{
    if (opinion->mass) {
        const polya_latent_form *form = &opinion->mass->form;
        return opinion->latent ? form->mass(form, x).value : form->alpha;
    }
    const polya_jumps *jumps = &opinion->intensity->parts[0].jumps;
    const double log_rate = levy_log_add(log(jumps->rate), x + log(jumps->scale));
    return exp(jumps->log_weight + polya_log_gamma(1 - opinion->sigma) + opinion->sigma * log_rate);
}

ad_gamma_state ad_gamma_given(const ad_opinion *opinion, double x)
{
    const double mass = fmax(diffuse_shape(opinion, x), 1e-100);
    const double total = mass + opinion->atom_shape;
    const double rate = opinion->seen ? total : rate_of(&opinion->intensity->parts[0].jumps);
    return (ad_gamma_state){mass, total, rate, total / rate};
}
