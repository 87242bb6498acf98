/*
 * Sequential Monte Carlo on independent islands. A particle's log weight includes its island's
 * evidence so far, so the mean weight is the evidence and no other state is needed.
 */
#include "moves.h"
#include "polya/montecarlo.h"
#include "polya/work.h"
#include "posterior.h"

/* Unless told otherwise, particles times observations is near the first, and wide clusters take no
 * more bytes than the second. */
constexpr double BUDGET = 1e6;
constexpr double MOST_BYTES = 2e8;
enum { FEWEST_PARTICLES = 128, MOST_PARTICLES = 2048 };

polya_rng posterior_stream(const posterior *known, unsigned use, size_t stage, size_t task)
{
    return polya_rng_stream(polya_hash_mix(known->key + use) + stage, task);
}

uint64_t draw_key(void)
{
    return polya_random_bits(polya_rng_default()) >> 12;
}

typedef struct island {
    clustering *particles;
    size_t count;
    double *weights;
    sampler *task;
} island;

static double weigh_island(island *land)
{
    for (size_t p = 0; p < land->count; p++)
        land->weights[p] = land->particles[p].log_weight;
    return polya_normalize_logs(land->weights, land->count, land->weights) -
           log((double)land->count);
}

/* A rule with a latent state seats newcomers by near weights; this puts the exact ones in. */
static polya_status correct_weights(island *land)
{
    for (size_t p = 0; has_latent_rule(land->particles->plan) && p < land->count; p++) {
        clustering *state = &land->particles[p];
        const double assumed = state->log_prior;
        POLYA_TRY(rule_log_probability(state, &land->task->memo, &state->log_prior));
        state->log_weight += state->log_prior - assumed;
    }
    return POLYA_OK;
}

/* Survivors stay in place, and the extra copies replace those that die. All then own their labels.
 */
static polya_status resample(island *land)
{
    POLYA_SCRATCH size_t *ancestors = polya_alloc_zeroed(2 * land->count, sizeof *ancestors);
    POLYA_NEED(ancestors);
    size_t *copies = ancestors + land->count;
    polya_resample(&land->task->rng, land->weights, land->count, land->count, ancestors);
    for (size_t p = 0; p < land->count; p++)
        copies[ancestors[p]]++;
    for (size_t p = 0, parent = 0; p < land->count; p++) {
        if (copies[p] > 0 && land->particles[p].label_capacity > 0)
            continue;
        while (copies[p] == 0 && copies[parent] < 2)
            parent++;
        copies[parent] -= copies[p] == 0;
        OWNED_CLUSTERING made = {};
        POLYA_TRY(clustering_copy(&made, &land->particles[copies[p] ? p : parent],
                                  land->task->data->count));
        clustering_free(&land->particles[p]);
        land->particles[p] = made;
        made = (clustering){};
    }
    return POLYA_OK;
}

static polya_status rejuvenate(island *land)
{
    POLYA_TRY(correct_weights(land));
    const double log_evidence = weigh_island(land);
    POLYA_TRY(resample(land));
    for (size_t p = 0; p < land->count; p++) {
        clustering *state = &land->particles[p];
        POLYA_TRY(iterate(state, land->task, 0));
        recount(state, land->task->data);
        state->log_weight = log_evidence;
        if (has_latent_rule(state->plan))
            POLYA_TRY(rule_log_probability(state, &land->task->memo, &state->log_prior));
    }
    return POLYA_OK;
}

static polya_status take_in(island *land, size_t first)
{
    for (size_t i = first; i < land->task->data->count; i++) {
        POLYA_TRY(polya_poll(0, 0));
        for (size_t p = 0; p < land->count; p++)
            POLYA_TRY(seat_next(&land->particles[p], land->task));
        if (!isfinite(weigh_island(land)))
            return POLYA_FAIL(POLYA_NUMERICAL, "observation %u has no density under the component",
                              land->task->data->origins[i] + 1);
        if (is_milestone(i + 1) ||
            polya_effective_particles(land->weights, land->count) < (double)land->count / 2)
            POLYA_TRY(rejuvenate(land));
    }
    return correct_weights(land);
}

typedef struct voyage {
    const posterior *known;
    const dataset *data;
    draws *from; /* nullptr to start from nothing */
    draws *to;
} voyage;

/* Labels only grow until the first rejuvenation, so those of unshared particles are borrowed. */
static polya_status embark(const voyage *job, size_t p)
{
    const dataset *data = job->data;
    clustering *state = &job->to->items[p];
    if (!job->from) {
        POLYA_TRY(clustering_start(state, job->known->plan, data->group_names.count));
        return reserve_labels(state, data->count);
    }
    const bool shared = job->from->object.references > 1;
    POLYA_TRY(shared ? POLYA_OK : reserve_labels(&job->from->items[p], data->count));
    POLYA_TRY(clustering_copy(state, &job->from->items[p], shared ? data->count : 0));
    return reserve_table(state, 0, data->group_names.count);
}

static polya_status run_island(void *context, size_t index)
{
    const voyage *job = context;
    const size_t count = job->to->count / ISLANDS, first = index * count;
    OWNED_SAMPLER task = {};
    POLYA_TRY(sampler_start(&task, job->known->plan, job->data,
                            posterior_stream(job->known, FOR_PARTICLES, job->data->count, index)));
    for (size_t p = first; p < first + count; p++)
        POLYA_TRY(embark(job, p));
    island land = {job->to->items + first, count, job->to->weights + first, &task};
    return take_in(&land, member_count(land.particles));
}

polya_status weigh_particles(draws *particles, polya_estimate *evidence)
{
    double evidences[ISLANDS];
    const size_t count = particles->count / ISLANDS;
    for (size_t i = 0; i < ISLANDS; i++)
        evidences[i] = weigh_island(
            &(island){particles->items + i * count, count, particles->weights, nullptr});
    *evidence = polya_pool_islands(evidences, ISLANDS);
    if (!isfinite(normalize_draws(particles)))
        return POLYA_FAIL(POLYA_NUMERICAL, "the particles have no weight");
    return POLYA_OK;
}

/* Replaces the draws, unless it fails. */
static polya_status sail(posterior *known, const dataset *data, draws *from, size_t count)
{
    const double bytes = clustering_bytes(known->plan, data->count, data->group_names.count);
    if (!from)
        POLYA_TRY(polya_check_memory((double)count * bytes, "this many particles"));
    POLYA_OWNED draws *to = draws_new(count);
    polya_estimate evidence;
    POLYA_NEED(to);
    POLYA_TRY(polya_parallel_for(ISLANDS, run_island, &(voyage){known, data, from, to}));
    POLYA_TRY(weigh_particles(to, &evidence));
    for (size_t p = 0; from && p < count; p++) {
        if (to->items[p].label_capacity == 0) {
            to->items[p].label_capacity = from->items[p].label_capacity;
            from->items[p].label_capacity = 0;
        }
    }
    polya_release(known->draws);
    known->draws = POLYA_STEAL(to);
    known->evidence = evidence;
    known->exact = false;
    return POLYA_OK;
}

static size_t default_particles(const posterior *known)
{
    const double bytes = clustering_bytes(known->plan, 0, known->data.group_names.count);
    const double affordable = fmin(BUDGET / (double)known->data.count, MOST_BYTES / bytes);
    return (size_t)fmax(FEWEST_PARTICLES, fmin(MOST_PARTICLES, affordable));
}

static polya_status start_afresh(posterior *known, size_t particles)
{
    const size_t wanted = particles ? particles : default_particles(known);
    polya_rng rng = posterior_stream(known, FOR_ORDER, known->data.count, 0);
    OWNED_DATASET shuffled = {};
    POLYA_TRY(dataset_copy(&shuffled, &known->data));
    dataset_shuffle(&shuffled, 0, &rng);
    POLYA_TRY(sail(known, &shuffled, nullptr, (wanted + ISLANDS - 1) / ISLANDS * ISLANDS));
    dataset_free(&known->data);
    known->data = shuffled;
    shuffled = (dataset){};
    known->fresh_count = (double)known->data.count;
    known->fresh_error = known->evidence.error;
    return POLYA_OK;
}

/*
 * Data that arrive in order lead particles astray, and a stream cannot be shuffled. So they start
 * again on all the data, shuffled, whenever those have doubled or the islands have drifted apart.
 * Sizes grow by a ratio between restarts, so the cost stays linear.
 */
static bool needs_fresh_start(const posterior *known)
{
    const double growth = (double)known->data.count / fmax(known->fresh_count, 1);
    return known->exact || growth >= 2 ||
           (growth >= 1.1 && known->evidence.error > fmax(2 * known->fresh_error, 0.05));
}

static polya_status catch_up(posterior *known, size_t seen, size_t particles)
{
    if (!particles && can_enumerate(known->plan, known->data.count))
        return enumerate(known);
    if (needs_fresh_start(known))
        return start_afresh(known, particles);
    polya_rng rng = posterior_stream(known, FOR_ORDER, known->data.count, 0);
    dataset_shuffle(&known->data, seen, &rng);
    return sail(known, &known->data, known->draws, known->draws->count);
}

polya_status learn(posterior *known, const polya_value *given, size_t particles)
{
    const size_t seen = known->data.count, groups = known->data.group_names.count;
    polya_status status = dataset_append(&known->data, known->plan, given);
    if (status == POLYA_OK && known->data.count > seen) {
        known->key = seen > 0 ? known->key : draw_key();
        status = catch_up(known, seen, particles);
    }
    if (status != POLYA_OK) {
        dataset_truncate(&known->data, seen, groups);
        known->key = seen > 0 ? known->key : 0;
    }
    return status;
}

polya_status relearn(posterior *known, const posterior *other, size_t particles)
{
    const dataset *data = &other->data;
    const kernel *mine = &known->plan->kernel, *theirs = &other->plan->kernel;
    if (mine->model->family != theirs->model->family || mine->width != theirs->width)
        return POLYA_FAIL(POLYA_INVALID, "the components take different data");
    for (size_t i = 0; mine->does.refuse && i < data->count; i++)
        if (mine->does.refuse(mine->model, row_of(data, i)))
            return POLYA_FAIL(POLYA_INVALID, "the component refuses the data");
    POLYA_TRY(dataset_copy(&known->data, data));
    known->key = other->key;
    return catch_up(known, 0, particles);
}
