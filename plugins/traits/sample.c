/* Samples from a prior on a CRM, trait by trait: first its jump, then all who hold it. */
#include "sample.h"

#include "process.h"

enum { HOLDERS_PER_POLL = 1 << 14, CELLS_PER_BLOCK = 1 << 16 };

typedef struct drawn_trait {
    double strength;
    double next; /* the next index to hold it */
} drawn_trait;

typedef struct sampler {
    const process *prior;
    double seen, count; /* indices: before the sample, and in it */
    polya_rng *rng;
    drawn_trait *traits;
    size_t k, capacity;
    cell_list cells;
} sampler;

static void free_sampler(sampler *work)
{
    polya_free(work->traits);
    cells_free(&work->cells);
}

/* Below 1, by inversion; the chance of j + 1 is that of j times mean / (j + 1). */
double draw_positive_poisson(polya_rng *rng, double mean)
{
    double count = 0;
    while (mean > 1 && count == 0)
        count = polya_random_poisson(rng, mean);
    if (mean > 1)
        return count;
    double rest = polya_random_uniform(rng);
    if (rest <= 1 - mean / 2) /* which is below the chance of 1 */
        return 1;
    for (double chance = mean / expm1(mean); rest > 0 && chance > 0;) {
        rest -= chance;
        chance *= mean / (++count + 1);
    }
    return count;
}

static polya_status add_trait(sampler *work, double strength, double first)
{
    POLYA_TRY(polya_reserve(&work->traits, &work->capacity, work->k + 1, sizeof *work->traits));
    work->traits[work->k++] = (drawn_trait){strength, first};
    return polya_poll(0, 0);
}

static polya_status add_known(sampler *work, const summary *seen)
{
    const process *prior = work->prior;
    for (size_t t = 0; t < seen->names.count; t++) {
        double strength;
        POLYA_TRY(prior->scheme->draw_known(prior, seen->traits[t].total, work->seen, work->rng,
                                            &strength));
        POLYA_TRY(add_trait(work, strength, next_holder(work->rng, 0, prior->r * strength)));
    }
    return POLYA_OK;
}

/* New traits arrive as a Poisson process whose rate only falls, so the last rate thins it. */
static polya_status add_new(sampler *work)
{
    const process *prior = work->prior;
    double bound = prior->scheme->expected_new(prior, work->seen, 1), index = 0;
    double time = polya_random_exponential(work->rng) / bound;
    while (time < work->count) {
        const double rate = floor(time) == index
                                ? bound
                                : prior->scheme->expected_new(prior, work->seen + floor(time), 1);
        index = floor(time);
        if (polya_random_uniform(work->rng) * bound <= rate)
            POLYA_TRY(add_trait(work, prior->scheme->draw_new(prior, work->seen + index, work->rng),
                                index));
        bound = rate;
        time += polya_random_exponential(work->rng) / bound;
    }
    return POLYA_OK;
}

static polya_status add_holders(sampler *work, size_t t, double end)
{
    const process *prior = work->prior;
    drawn_trait *trait = &work->traits[t];
    while (trait->next < end) {
        const double count = prior->scheme->draw_count
                                 ? prior->scheme->draw_count(prior, trait->strength, work->rng)
                                 : 1;
        POLYA_TRY(cells_add(&work->cells, (size_t)(int64_t)trait->next, t, count));
        if (work->cells.count % HOLDERS_PER_POLL == 0)
            POLYA_TRY(polya_poll(trait->next, work->count));
        trait->next = next_holder(work->rng, trait->next + 1, prior->r * trait->strength);
    }
    return POLYA_OK;
}

/*
 * One block of indices after another, so that sorting the cells into rows stays in the cache. A
 * block has at least as many cells as there are traits to look at.
 */
static polya_status add_cells(sampler *work)
{
    const double k = (double)work->k;
    double expected = k;
    for (size_t t = 0; t < work->k; t++)
        expected -= work->count * expm1(-work->prior->r * work->traits[t].strength);
    POLYA_TRY(check_sample_size(work->count, expected, k));
    POLYA_TRY(polya_reserve(&work->cells.items, &work->cells.capacity, (size_t)(1.01 * expected),
                            sizeof(cell)));
    const size_t blocks = 1 + (size_t)(expected / fmax(k, CELLS_PER_BLOCK));
    for (size_t block = 1; block <= blocks; block++) {
        const double end = work->count * ((double)block / (double)blocks);
        for (size_t t = 0; t < work->k; t++)
            POLYA_TRY(add_holders(work, t, end));
    }
    return POLYA_OK;
}

polya_status learner_sample(const polya_model *model, const polya_request *request,
                            polya_value *result)
{
    const learner *state = model->state;
    const polya_dictionary *known = &state->seen->names;
    [[gnu::cleanup(free_sampler)]]
    sampler work = {&state->prior, model->n, (double)request->count, request->rng};
    const double expected = state->prior.scheme->expected_new(&state->prior, work.seen, work.count);
    const double unseen_per_index = state->prior.scheme->expected_new(&state->prior, work.seen, 1);
    POLYA_TRY(check_sample_size(work.count, work.count * unseen_per_index, expected));
    POLYA_TRY(add_known(&work, state->seen));
    POLYA_TRY(add_new(&work));
    POLYA_TRY(add_cells(&work));
    POLYA_SCRATCH polya_value *names = polya_alloc(work.k, sizeof *names);
    POLYA_NEED(names);
    double last = (double)known->count;
    for (size_t t = 0; t < work.k; t++)
        names[t] = t < known->count ? known->keys[t] : fresh_name(known, &last, 1);
    return allocation_build(&work.cells, request->count, names, work.k, result);
}
