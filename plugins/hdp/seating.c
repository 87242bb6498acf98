/*
 * The hierarchical DP as a mixture's prior. Newcomers are seated given each cluster's number of
 * tables, and members given its weight in G: the direct assignment sampler of Teh and others.
 */
#include "hdp.h"
#include "polya/montecarlo.h"
#include "polya/special.h"
#include "polya/variates.h"

/* The seats' latent number is the weight that G gives to all other clusters. */
enum { TABLES, WEIGHT, FIELDS };

constexpr double LEAST_WEIGHT = 1e-200;

static double total_of(const double *values, size_t count)
{
    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += values[k];
    return total;
}

/* What each table, and gamma, add to a newcomer's weights. */
static double weight_of_table(const polya_seats *seats)
{
    return alpha_of(seats->prior) /
           (gamma_of(seats->prior) + total_of(polya_field_of(seats->own, TABLES), seats->count));
}

static void weigh_newcomer(polya_seats *seats, size_t group, double *weights)
{
    const double *members = polya_field_of(seats->members, group);
    const double *tables = polya_field_of(seats->own, TABLES), unit = weight_of_table(seats);
    for (size_t k = 0; k < seats->count; k++)
        weights[k] = members[k] + unit * tables[k];
    weights[seats->count] = unit * gamma_of(seats->prior);
}

static void welcome(polya_seats *seats, size_t group, size_t k, polya_rng *rng)
{
    double *tables = polya_field_of(seats->own, TABLES) + k;
    const double fresh = weight_of_table(seats) * *tables;
    *tables +=
        polya_random_uniform(rng) * (fresh + polya_field_of(seats->members, group)[k]) <= fresh;
}

static polya_status begin(polya_seats *seats, polya_rng *rng)
{
    double *weights = polya_field_of(seats->own, WEIGHT);
    for (size_t k = 0; k < seats->count; k++)
        weights[k] = polya_random_gamma(rng, polya_field_of(seats->own, TABLES)[k]) + LEAST_WEIGHT;
    const double rest = polya_random_gamma(rng, gamma_of(seats->prior)) + LEAST_WEIGHT;
    const double total = total_of(weights, seats->count) + rest;
    for (size_t k = 0; k < seats->count; k++)
        weights[k] /= total;
    seats->latent = rest / total;
    return POLYA_OK;
}

static void weigh_member(polya_seats *seats, size_t group, size_t own, double *weights)
{
    const double *members = polya_field_of(seats->members, group);
    const double *shared = polya_field_of(seats->own, WEIGHT), alpha = alpha_of(seats->prior);
    const bool alone = seats->sizes[own] == 1;
    for (size_t k = 0; k < seats->count; k++)
        weights[k] = members[k] + alpha * shared[k];
    weights[own] = alone ? 0 : (members[own] - 1) + alpha * shared[own];
    weights[seats->count] = alpha * (seats->latent + (alone ? shared[own] : 0));
}

/* The logarithm of the share of a stick that a Beta(1, gamma) break leaves. */
static double log_remainder(const polya_seats *seats, polya_rng *rng)
{
    return -polya_random_exponential(rng) / gamma_of(seats->prior);
}

static void open_cluster(polya_seats *seats, polya_rng *rng)
{
    const double left = log_remainder(seats, rng);
    polya_field_of(seats->own, WEIGHT)[seats->count] = LEAST_WEIGHT - seats->latent * expm1(left);
    seats->latent *= exp(left);
}

static void close_cluster(polya_seats *seats, size_t k)
{
    seats->latent += polya_field_of(seats->own, WEIGHT)[k];
}

static double groups_in(const polya_seats *parts, size_t part)
{
    double count = 0;
    for (size_t j = 0; j < parts->groups; j++)
        count += polya_field_of(parts->members, j)[part] > 0;
    return count;
}

/* A split shares the cluster's weight out by a beta law, whose density enters the odds. */
static double log_split_odds(const polya_seats *seats, polya_seats *parts, polya_rng *rng)
{
    double *weights = polya_field_of(parts->own, WEIGHT);
    const double shapes[] = {groups_in(parts, POLYA_FIRST_PART),
                             groups_in(parts, POLYA_SECOND_PART)};
    if (rng) {
        const double shares[] = {polya_random_gamma(rng, shapes[0]),
                                 polya_random_gamma(rng, shapes[1])};
        for (size_t part = 0; part < 2; part++)
            weights[part] = weights[POLYA_BOTH_PARTS] * shares[part] / (shares[0] + shares[1]);
    } else {
        weights[POLYA_BOTH_PARTS] = weights[POLYA_FIRST_PART] + weights[POLYA_SECOND_PART];
    }
    double odds = log(gamma_of(seats->prior)) + polya_log_beta(shapes[0], shapes[1]);
    for (size_t part = 0; part < 2; part++)
        odds -= shapes[part] * log(weights[part] / weights[POLYA_BOTH_PARTS]);
    for (size_t j = 0; j < parts->groups; j++)
        for (size_t part = 0; part <= POLYA_BOTH_PARTS; part++)
            odds += (part == POLYA_BOTH_PARTS ? -1 : 1) *
                    polya_log_rising(alpha_of(seats->prior) * weights[part],
                                     polya_field_of(parts->members, j)[part]);
    return odds;
}

static void end(polya_seats *seats, polya_rng *rng)
{
    for (size_t k = 0; k < seats->count; k++) {
        const double fresh = alpha_of(seats->prior) * polya_field_of(seats->own, WEIGHT)[k];
        double tables = 0;
        for (size_t j = 0; j < seats->groups; j++) {
            const int64_t members = (int64_t)polya_field_of(seats->members, j)[k];
            for (int64_t seated = 0; seated < members; seated++)
                tables += polya_random_uniform(rng) * (fresh + (double)seated) <= fresh;
        }
        polya_field_of(seats->own, TABLES)[k] = tables;
    }
}

static polya_status log_probability(const polya_seats *seats, const polya_model *prior, double *sum)
{
    const double tables = total_of(polya_field_of(seats->own, TABLES), seats->count);
    *sum = (double)seats->count * log(gamma_of(prior)) - polya_log_rising(gamma_of(prior), tables) +
           tables * log(alpha_of(prior));
    for (size_t j = 0; j < seats->groups; j++)
        *sum -= polya_log_rising(alpha_of(prior),
                                 total_of(polya_field_of(seats->members, j), seats->count));
    return POLYA_OK;
}

static void draw_weights(const polya_seats *seats, size_t group, size_t unseen, polya_rng *common,
                         polya_rng *rng, double *weights)
{
    const double alpha = alpha_of(seats->prior);
    double rest = seats->latent;
    for (size_t k = 0; k <= seats->count + unseen; k++) {
        double shape = alpha * rest;
        if (k < seats->count) {
            shape = polya_field_of(seats->members, group)[k] +
                    alpha * polya_field_of(seats->own, WEIGHT)[k];
        } else if (k < seats->count + unseen) {
            const double left = log_remainder(seats, common);
            shape *= -expm1(left);
            rest *= exp(left);
        }
        weights[k] = polya_random_log_gamma(rng, shape + LEAST_WEIGHT);
    }
    polya_normalize_logs(weights, seats->count + unseen + 1, weights);
}

const polya_seating franchise_seating = {
    .abi = POLYA_ABI(polya_seating),
    .fields = FIELDS,
    .saved = WEIGHT,
    .weigh_newcomer = weigh_newcomer,
    .welcome = welcome,
    .begin = begin,
    .weigh_member = weigh_member,
    .open = open_cluster,
    .close = close_cluster,
    .log_split_odds = log_split_odds,
    .end = end,
    .log_probability = log_probability,
    .draw_weights = draw_weights,
};
