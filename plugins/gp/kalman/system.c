/* Builds the state-space form of a kernel. */
#include "system.h"

#include "../process.h"

enum { MAX_ORDER = 3 };

typedef double term_matrix[MAX_ORDER][MAX_ORDER];

/* By order, for rate 1 and variance 1. N - I is the companion matrix of (s + 1)^order. */
static const struct {
    term_matrix nilpotent, half_square, stationary;
} unit_terms[MAX_ORDER] = {
    {.stationary = {{1}}},
    {.nilpotent = {{1, 1}, {-1, -1}}, .stationary = {{1, 0}, {0, 1}}},
    {.nilpotent = {{1, 1, 0}, {0, 1, 1}, {-1, -3, -2}},
     .half_square = {{0.5, 1, 0.5}, {-0.5, -1, -0.5}, {0.5, 1, 0.5}},
     .stationary = {{1, 0, -1.0 / 3}, {0, 1.0 / 3, 0}, {-1.0 / 3, 0, 1}}},
};

static void place_term(kalman_system *system, polya_markov_term term, size_t first)
{
    const size_t kind = term.order - 1;
    for (size_t i = 0; i < term.order; i++) {
        system->term[first + i] = system->term_count;
        for (size_t j = 0; j < term.order; j++) {
            const size_t cell = (first + i) * system->size + first + j;
            system->nilpotent[cell] = unit_terms[kind].nilpotent[i][j];
            system->half_square[cell] = unit_terms[kind].half_square[i][j];
            system->stationary[cell] = term.variance * unit_terms[kind].stationary[i][j];
        }
    }
    system->observed[first] = 1;
    system->variance += term.variance;
    system->rate[system->term_count++] = term.rate;
}

bool kalman_system_of(const polya_model *kernel, kalman_system *system)
{
    const polya_kernel_traits traits = polya_kernel_traits_of(kernel);
    *system = (kalman_system){.longest_gap = 200};
    for (size_t t = 0; t < traits.term_count; t++) {
        if (traits.terms[t].order < 1 || traits.terms[t].order > MAX_ORDER)
            return false;
        system->size += traits.terms[t].order;
    }
    if (system->size == 0 || system->size > MAX_STATES)
        return false;
    for (size_t t = 0, first = 0; t < traits.term_count; first += traits.terms[t++].order)
        place_term(system, traits.terms[t], first);
    return isfinite(system->variance);
}

bool gp_kalman_applies(const polya_model *kernel)
{
    kalman_system system;
    return kalman_system_of(kernel, &system);
}

void kalman_transition(const kalman_system *system, double distance, double *transition)
{
    double length[MAX_TERMS] = {}, decay[MAX_TERMS] = {};
    for (size_t t = 0; t < system->term_count; t++) {
        length[t] = gap_length(system->rate[t], distance, system->longest_gap);
        decay[t] = exp(-length[t]);
    }
    fill_transition(system->size, system, (kalman_gap){length, decay, 1}, transition);
}
