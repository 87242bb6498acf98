/* The interfaces through which a mixture's engines use other plugins. */
#include "polya/component.h"
#include "polya/seating.h"

static polya_status check_component(polya_family *family, const void *table)
{
    const polya_component *component = table;
    const bool conjugate = component->clear && component->tally && component->log_marginal;
    if (!component->layout || !component->derive || !component->score || !component->sample)
        return POLYA_FAIL(POLYA_INVALID, "component %s needs layout, derive, score and sample",
                          family->name);
    if (conjugate == (component->prior != nullptr))
        return POLYA_FAIL(POLYA_INVALID,
                          "component %s needs either clear, tally and log_marginal, or prior",
                          family->name);
    return POLYA_OK;
}

static polya_status check_seating(polya_family *family, const void *table)
{
    const polya_seating *seating = table;
    if (seating->weigh_newcomer && seating->begin && seating->weigh_member &&
        seating->log_split_odds && seating->log_probability && seating->draw_weights)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "the seating of %s lacks a function that is not optional",
                      family->name);
}

const polya_interface polya_component_interface = {"component", check_component};
const polya_interface polya_seating_interface = {"seating", check_seating};
