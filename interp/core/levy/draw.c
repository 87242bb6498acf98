/* One realisation of a random measure: of an intensity, or of a posterior given its latent state.
 */
#include <string.h>

#include "core/levy/posterior.h"
#include "core/levy/sampler.h"
#include "core/levy/scatter.h"
#include "polya/latent.h"
#include "polya/vecmath.h"

constexpr double DEFAULT_TOLERANCE = 1e-4;
/* The most jumps drawn one by one: when no tolerance is asked for, and when one is. */
constexpr double USUAL_JUMPS = 1e5;
constexpr double MOST_JUMPS = 2e6;

typedef struct sketch {
    const polya_request *request;
    polya_intensity *intensity; /* for a normalised measure, given the latent state */
    const polya_tally *seen;    /* nullptr unless it is normalised */
    size_t fixed_count;
    size_t *ends; /* where the sizes of each part end; the fixed atoms come first */
    levy_sizes sizes;
} sketch;

static void free_sketch(sketch *work)
{
    polya_release(work->intensity);
    polya_free(work->ends);
    polya_free(work->sizes.logs);
}

#define OWNED_SKETCH [[gnu::cleanup(free_sketch)]] sketch

static polya_status add_jumps(sketch *work, const polya_levy_part *parts, size_t count,
                              double power, double copies)
{
    POLYA_OWNED levy_sampler *sampler = nullptr;
    POLYA_TRY(levy_sampler_new(parts, count, power, 0, &sampler));
    for (size_t i = 0; i < (size_t)copies; i++) {
        POLYA_TRY(levy_append_size(&work->sizes, levy_sample(sampler, work->request->rng)));
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

static polya_status add_seen(sketch *work, double times, double labels)
{
    return add_jumps(work, work->intensity->parts, work->intensity->part_count, times, labels);
}

/* The jumps were drawn by ascending count; a listed tally has an order of its own. */
static polya_status order_as_listed(sketch *work)
{
    const polya_tally *seen = work->seen;
    POLYA_SCRATCH double *drawn =
        polya_duplicate(work->sizes.logs, work->fixed_count, sizeof *drawn);
    POLYA_SCRATCH size_t *next = polya_alloc_zeroed(seen->spectrum.size, sizeof *next);
    POLYA_NEED(drawn && next);
    for (size_t j = 1; j < seen->spectrum.size; j++)
        next[j] = next[j - 1] + (size_t)seen->spectrum.labels[j - 1];
    for (size_t i = 0; i < work->fixed_count; i++)
        work->sizes.logs[i] = drawn[next[polya_spectrum_find(&seen->spectrum, seen->counts[i])]++];
    return POLYA_OK;
}

static polya_status draw_seen(sketch *work)
{
    const polya_spectrum *blocks = &work->seen->spectrum;
    POLYA_TRY(polya_check_memory(32 * blocks->k, "a draw with an atom for each label seen"));
    for (size_t j = 0; j < blocks->size; j++)
        POLYA_TRY(add_seen(work, blocks->times[j], blocks->labels[j]));
    work->fixed_count = work->sizes.count;
    return work->seen->listed && blocks->size > 1 ? order_as_listed(work) : POLYA_OK;
}

static polya_status draw_fixed(sketch *work)
{
    for (; work->fixed_count < work->intensity->fixed_count; work->fixed_count++) {
        const polya_levy_part atom = {work->intensity->fixed[work->fixed_count].jumps};
        POLYA_TRY(add_jumps(work, &atom, 1, 0, 1));
    }
    return POLYA_OK;
}

/* Several parts get half of the tolerance for their own sums, and share the other half. */
static polya_status draw_parts(sketch *work)
{
    const size_t count = work->intensity->part_count;
    const double asked = work->request->tolerance, parts = (double)count;
    POLYA_NEED(work->ends = polya_alloc(count, sizeof *work->ends));
    for (size_t i = 0; i < count; i++) {
        const levy_truncation truncation = {
            (asked > 0 ? asked : DEFAULT_TOLERANCE) / (count > 1 ? 2 : 1),
            work->sizes.log_total - log(parts), (asked > 0 ? MOST_JUMPS : USUAL_JUMPS) / parts};
        POLYA_TRY(levy_scatter(&work->intensity->parts[i].jumps, truncation, work->request->rng,
                               &work->sizes));
        work->ends[i] = work->sizes.count;
    }
    return POLYA_OK;
}

static polya_status place_part(const polya_levy_part *part, polya_rng *rng, double *points,
                               size_t count)
{
    if (part->from == 0 && part->to == 1)
        return polya_law_sample_many(part->base, rng, points, count);
    for (size_t i = 0; i < count; i++) {
        const double p = part->from + (part->to - part->from) * polya_random_uniform(rng);
        points[i] = polya_law_quantile(part->base, fmin(p, 1 - 0x1p-53));
        POLYA_TRY(polya_poll(0, 0));
    }
    return POLYA_OK;
}

static polya_status place_atoms(const sketch *work, polya_measure *measure)
{
    const size_t dimension = measure->dimension;
    for (size_t i = 0; i < work->fixed_count; i++)
        memcpy(measure->atoms + i * dimension, polya_tally_point(work->seen, i),
               dimension * sizeof(double));
    size_t start = work->fixed_count;
    for (size_t i = 0; i < work->intensity->part_count; start = work->ends[i++])
        POLYA_TRY(place_part(&work->intensity->parts[i], work->request->rng,
                             measure->atoms + start * dimension, work->ends[i] - start));
    return POLYA_OK;
}

static polya_status label_atoms(const sketch *work, polya_measure *measure)
{
    for (size_t i = 0; i < measure->count; i++)
        measure->atoms[i] = (double)(i + 1);
    const size_t named = work->seen && !work->seen->listed ? 0 : work->fixed_count;
    POLYA_NEED(measure->names = polya_table_new(named));
    for (size_t i = 0; i < named; i++)
        measure->names->items[i] = polya_value_retain(work->seen ? work->seen->values.keys[i]
                                                                 : work->intensity->fixed[i].name);
    return POLYA_OK;
}

POLYA_VECTORIZED static double exponentiate(const levy_sizes *sizes, double shift, double *weights)
{
    const double *logs = sizes->logs;
    const size_t count = logs ? sizes->count : 0;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        weights[i] = exp(logs[i] - shift);
        sum += weights[i];
    }
    return sum;
}

static polya_status weigh_atoms(const sketch *work, polya_measure *measure)
{
    const double shift = work->seen ? work->sizes.log_total : 0;
    const double mass = exponentiate(&work->sizes, shift, measure->weights);
    if (!isfinite(mass))
        return POLYA_FAIL(POLYA_LIMIT, "this draw's largest jump is beyond the range of numbers");
    for (size_t i = 0; work->seen && i < measure->count; i++)
        measure->weights[i] /= mass;
    measure->left_out = exp(work->sizes.log_left_out - shift);
    return POLYA_OK;
}

static polya_status finish(sketch *work, polya_value *realisation)
{
    const polya_law *base = work->intensity->parts[0].base;
    POLYA_TRY(draw_parts(work));
    POLYA_TRY(
        polya_give(realisation, polya_measure_new(work->sizes.count, base ? base->dimension : 1)));
    POLYA_TRY(base ? place_atoms(work, realisation->object)
                   : label_atoms(work, realisation->object));
    return weigh_atoms(work, realisation->object);
}

static polya_status condition(sketch *work, const polya_model *model, const polya_intensity *prior)
{
    double x = -INFINITY;
    work->seen = polya_partition_tally(model);
    if (work->seen->spectrum.n > 0)
        POLYA_TRY(levy_draw_latent(&(levy_posterior){prior, &work->seen->spectrum},
                                   work->request->rng, &x));
    POLYA_NEED(work->intensity = polya_intensity_new());
    for (size_t i = 0; i < prior->part_count; i++)
        POLYA_TRY(polya_intensity_add(work->intensity, levy_given(prior->parts[i].jumps, x),
                                      prior->parts[i].base));
    return draw_seen(work);
}

static polya_status start_from_intensity(sketch *work, const polya_model *model)
{
    POLYA_OWNED polya_intensity *intensity = nullptr;
    POLYA_TRY(polya_intensity_of(model, &intensity));
    const polya_levy_table *table = polya_ask(model, &polya_levy_interface);
    if (table->normalized)
        return condition(work, model, intensity);
    work->intensity = POLYA_STEAL(intensity);
    return draw_fixed(work);
}

/*
 * A prior is its own posterior after one observation from the base, and that has a latent mass
 * even where the prior has none. The jump of that observation joins the ordinary ones.
 */
static polya_status start_from_mass(sketch *work, const polya_model *model,
                                    const polya_latent_table *table)
{
    work->seen = polya_partition_tally(model);
    const polya_spectrum *blocks = &work->seen->spectrum;
    polya_latent_form form = {};
    POLYA_TRY(table->form(model, fmax(blocks->n, 1), fmax(blocks->k, 1), &form));
    const double mass = polya_latent_draw(&form, work->request->rng).value;
    POLYA_NEED(work->intensity = polya_intensity_new());
    POLYA_TRY(polya_intensity_add(work->intensity, polya_jumps_gengamma(mass, form.sigma, 1),
                                  polya_partition_base(model)));
    return blocks->n > 0 ? draw_seen(work) : add_seen(work, 1, 1);
}

polya_status polya_draw_random_measure(const polya_model *model, const polya_request *request,
                                       polya_value *realisation)
{
    OWNED_SKETCH work = {request, .sizes = {.log_total = -INFINITY, .log_left_out = -INFINITY}};
    const polya_latent_table *latent = polya_ask(model, &polya_latent_interface);
    POLYA_TRY(latent ? start_from_mass(&work, model, latent) : start_from_intensity(&work, model));
    return finish(&work, realisation);
}
