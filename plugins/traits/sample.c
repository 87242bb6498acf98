/* Samples from a prior on a CRM, trait by trait: first its jump, then all who hold it. */
#include "sample.h"

#include "process.h"

enum { HOLDERS_PER_POLL = 1 << 14 };

typedef struct sampler {
    const process *prior;
    double seen, count; /* indices: before the sample, and in it */
    polya_rng *rng;
    cell_list cells;
    size_t k;
} sampler;

static void free_sampler(sampler *work)
{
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
    const process *prior = work->prior;
    const double hazard = prior->r * strength;
    for (double i = first; i < work->count;) {
        const double count =
            prior->scheme->draw_count ? prior->scheme->draw_count(prior, strength, work->rng) : 1;
        POLYA_TRY(cells_add(&work->cells, (size_t)(int64_t)i, work->k, count));
        if (work->cells.count % HOLDERS_PER_POLL == 0)
            POLYA_TRY(polya_poll(0, 0));
        i = next_holder(work->rng, i + 1, hazard);
    }
    work->k++;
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

static polya_status check_size(const sampler *work, const summary *seen)
{
    const process *prior = work->prior;
    double per_index = prior->scheme->expected_new(prior, work->seen, 1);
    for (size_t t = 0; t < seen->names.count; t++)
        per_index +=
            seen->traits[t].holders / (work->seen + fmax(prior->concentration / prior->r, 0));
    return check_sample_size(work->count, work->count * per_index,
                             prior->scheme->expected_new(prior, work->seen, work->count));
}

polya_status learner_sample(const polya_model *model, const polya_request *request,
                            polya_value *result)
{
    const learner *state = model->state;
    const polya_dictionary *known = &state->seen->names;
    __attribute__((cleanup(free_sampler)))
    sampler work = {&state->prior, model->n, (double)request->count, request->rng};
    POLYA_TRY(check_size(&work, state->seen));
    POLYA_TRY(add_known(&work, state->seen));
    POLYA_TRY(add_new(&work));
    POLYA_SCRATCH polya_value *names = polya_alloc(work.k, sizeof *names);
    POLYA_NEED(names);
    double last = (double)known->count;
    for (size_t t = 0; t < work.k; t++)
        names[t] = t < known->count ? known->keys[t] : fresh_name(known, &last, 1);
    return allocation_build(&work.cells, request->count, names, work.k, result);
}
