/* From the blocks that an urn chose to observations and random measures. */
#include <math.h>
#include <string.h>

#include "core/partition/urn.h"
#include "core/tally/listing.h"
#include "polya/work.h"

/* The values that seats stand for: those of some blocks seen, and then new ones. */
typedef struct seating {
    const polya_tally *seen;
    const uint32_t *indices; /* in the tally */
    size_t count, opened;
} seating;

static size_t count_opened(const polya_array *seats, double k)
{
    double next = k;
    for (size_t i = 0; i < seats->count; i++)
        next = seats->values[i] >= next ? seats->values[i] + 1 : next;
    return (size_t)(next - k);
}

/* New numeric labels count on from k + 1, past any that were seen. */
static void number_new_labels(const seating *plan, double *labels)
{
    double label = plan->seen->spectrum.k;
    for (size_t i = 0; i < plan->opened; i++) {
        do
            label += 1;
        while (polya_tally_count(plan->seen, polya_number(label)) > 0);
        labels[i] = label;
    }
}

/* One row for each block. */
static polya_status block_points(const seating *plan, const polya_law *base, polya_rng *rng,
                                 double *points)
{
    const size_t k = plan->count, dimension = base ? base->dimension : 1;
    for (size_t i = 0; i < k; i++)
        memcpy(points + i * dimension, polya_tally_point(plan->seen, plan->indices[i]),
               dimension * sizeof *points);
    if (base)
        return polya_law_sample_many(base, rng, points + k * dimension, plan->opened);
    number_new_labels(plan, points + k);
    return POLYA_OK;
}

/* On the line this reuses the array of seats. */
static polya_status name_as_points(const seating *plan, const polya_law *base, polya_array *seats,
                                   polya_rng *rng, polya_value *observations)
{
    const size_t dimension = base ? base->dimension : 1;
    POLYA_SCRATCH double *points =
        polya_alloc(plan->count + plan->opened, dimension * sizeof *points);
    POLYA_NEED(points);
    POLYA_TRY(block_points(plan, base, rng, points));
    POLYA_TRY(polya_give(observations, dimension > 1 ? polya_matrix_new(seats->count, dimension)
                                                     : polya_retain(seats)));
    double *next = (double *)polya_points_of(*observations).values;
    for (size_t i = 0; i < seats->count; i++) {
        const double *point = points + (size_t)(int64_t)seats->values[i] * dimension;
        for (size_t axis = 0; axis < dimension; axis++)
            *next++ = point[axis];
    }
    return POLYA_OK;
}

/* Among strings, new labels are "new 1", "new 2" and so on, past any that were seen. */
static polya_status name_new_label(const polya_tally *seen, size_t *serial, polya_value *label)
{
    do {
        char name[32];
        snprintf(name, sizeof name, "new %zu", ++*serial);
        polya_value_clear(label);
        POLYA_TRY(polya_give(label, polya_text_from(name)));
    } while (polya_tally_count(seen, *label) > 0);
    return polya_poll(0, 0);
}

static polya_status name_as_labels(const seating *plan, const polya_array *seats,
                                   polya_value *observations)
{
    const size_t k = plan->count;
    POLYA_OWNED polya_table *levels = polya_table_new(k + plan->opened);
    POLYA_NEED(levels);
    for (size_t i = 0; i < k; i++)
        levels->items[i] = polya_value_retain(plan->seen->values.keys[plan->indices[i]]);
    for (size_t i = k, serial = 0; i < levels->count; i++)
        POLYA_TRY(name_new_label(plan->seen, &serial, &levels->items[i]));
    POLYA_TRY(polya_give(observations, polya_labels_new(seats->count, levels)));
    for (size_t i = 0; i < seats->count; i++)
        ((polya_labels *)observations->object)->codes[i] = (uint32_t)seats->values[i];
    return POLYA_OK;
}

/* Leaves out the blocks that nobody took, and renumbers the seats. `taken` has room for each seat.
 */
static polya_status keep_taken(seating *plan, polya_array *seats, uint32_t *taken)
{
    [[gnu::cleanup(polya_dictionary_free)]] polya_dictionary blocks = {};
    const double k = (double)plan->count;
    for (size_t i = 0; i < seats->count; i++) {
        const double block = seats->values[i];
        uint32_t index;
        if (block >= k)
            continue;
        POLYA_TRY(polya_poll((double)i, (double)seats->count));
        POLYA_TRY(polya_dictionary_add(&blocks, polya_number(block), &index));
        taken[index] = plan->indices[(size_t)block];
        seats->values[i] = index;
    }
    for (size_t i = 0; i < seats->count; i++)
        seats->values[i] -= seats->values[i] >= k ? k - (double)blocks.count : 0;
    plan->indices = taken;
    plan->count = blocks.count;
    return POLYA_OK;
}

polya_status name_seats(const polya_tally *seen, const polya_law *base, polya_array *seats,
                        polya_rng *rng, polya_value *observations)
{
    if (!base && seen->values.count == 0) {
        for (size_t i = 0; i < seats->count; i++)
            seats->values[i] += 1;
        return polya_give(observations, polya_retain(seats));
    }
    seating plan = {seen, tally_ranked(seen), seen->values.count,
                    count_opened(seats, seen->spectrum.k)};
    POLYA_NEED(plan.indices);
    POLYA_SCRATCH uint32_t *taken = nullptr;
    if (seats->count < plan.count / 4) {
        POLYA_NEED(taken = polya_alloc(seats->count, sizeof *taken));
        POLYA_TRY(keep_taken(&plan, seats, taken));
    }
    return seen->texts > 0 ? name_as_labels(&plan, seats, observations)
                           : name_as_points(&plan, base, seats, rng, observations);
}

polya_status partition_sample(const polya_model *model, const polya_request *request,
                              polya_value *observations)
{
    const polya_tally *seen = polya_partition_tally(model);
    POLYA_OWNED polya_array *seats = polya_array_new(request->count);
    POLYA_NEED(seats);
    POLYA_TRY(
        polya_partition_seat(model, &seen->spectrum, request->rng, seats->count, seats->values));
    return name_seats(seen, polya_partition_base(model), seats, request->rng, observations);
}

/* Lists the blocks seen in their own order, then the new ones. */
static polya_status count_seats(const polya_tally *seen, const polya_array *seats,
                                polya_measure *measure)
{
    POLYA_OWNED polya_array *counts = nullptr;
    POLYA_TRY(polya_tally_counts(seen, &counts));
    const uint32_t *ranked = tally_ranked(seen);
    POLYA_NEED(ranked);
    for (size_t i = 0; i < measure->count; i++)
        measure->weights[i] = i < counts->count ? counts->values[i] : 0;
    for (size_t i = 0; i < seats->count; i++) {
        const size_t block = (size_t)seats->values[i];
        measure->weights[block < seen->values.count ? ranked[block] : block] += 1;
    }
    const double total = seen->spectrum.n + (double)seats->count;
    for (size_t i = 0; i < measure->count; i++) {
        /* Good's estimate of the mass unseen is the share of singletons. */
        measure->left_out += (measure->weights[i] == 1) / total;
        measure->weights[i] /= total;
    }
    return POLYA_OK;
}

static polya_status place_atoms(const polya_tally *seen, const polya_law *base, polya_rng *rng,
                                polya_measure *measure)
{
    const size_t k = seen->values.count, dimension = measure->dimension;
    for (size_t i = 0; !base && i < measure->count; i++)
        measure->atoms[i] = (double)(i + 1);
    if (!base)
        return POLYA_OK;
    for (size_t i = 0; i < k; i++)
        memcpy(measure->atoms + i * dimension, polya_tally_point(seen, i),
               dimension * sizeof *measure->atoms);
    return polya_law_sample_many(base, rng, measure->atoms + k * dimension, measure->count - k);
}

/* A rule alone has no jumps to draw, but the shares of its blocks tend to the random measure. */
polya_status partition_draw(const polya_model *model, const polya_request *request,
                            polya_value *realisation)
{
    const polya_tally *seen = polya_partition_tally(model);
    const polya_law *base = polya_partition_base(model);
    const double wanted = request->tolerance > 0 ? 1 / request->tolerance : 1e5;
    POLYA_OWNED polya_array *seats =
        polya_array_new((size_t)fmin(1e7, fmax(wanted, 100 * seen->spectrum.n)));
    POLYA_NEED(seats);
    POLYA_TRY(
        polya_partition_seat(model, &seen->spectrum, request->rng, seats->count, seats->values));
    const size_t atoms = (size_t)seen->spectrum.k + count_opened(seats, seen->spectrum.k);
    POLYA_TRY(polya_give(realisation, polya_measure_new(atoms, base ? base->dimension : 1)));
    POLYA_TRY(count_seats(seen, seats, realisation->object));
    return place_atoms(seen, base, request->rng, realisation->object);
}
