/* The partition rule of any normalised CRM. Its latent state is log U. */
#include <math.h>

#include "core/levy/posterior.h"
#include "polya/variates.h"
#include "polya/work.h"

static polya_status check(const polya_model *model)
{
    POLYA_OWNED polya_intensity *intensity = nullptr;
    POLYA_TRY(polya_intensity_of(model, &intensity));
    if (!polya_intensity_is_homogeneous(intensity))
        return POLYA_FAIL(POLYA_UNDEFINED, "this CRM's jumps depend on their place, so its "
                                           "partitions do too; only a homogeneous CRM is a prior");
    if (!polya_intensity_is_infinitely_active(intensity))
        return POLYA_FAIL(POLYA_UNDEFINED, "this CRM has finitely many jumps, so its total mass "
                                           "may be 0 and cannot be divided by");
    if (!polya_equal(polya_model_param(model, "base"), polya_wrap(intensity->parts[0].base)))
        return POLYA_FAIL(POLYA_INVALID, "base must be that of the CRM");
    return POLYA_OK;
}

/* Models of such a family hold their intensity, so after `check` asking cannot fail. */
static polya_intensity *held_intensity(const polya_model *model)
{
    polya_intensity *intensity = nullptr;
    (void)polya_intensity_of(model, &intensity);
    return intensity;
}

static polya_status log_probability(const polya_model *model, const polya_spectrum *blocks,
                                    double *result)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return levy_log_probability(&(levy_posterior){intensity, blocks}, result);
}

static double join(const polya_model *model, const polya_urn *urn, double size)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return levy_hazard(intensity, size, urn->latent);
}

static double open_block(const polya_model *model, const polya_urn *urn)
{
    return join(model, urn, 0);
}

static polya_status refresh(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                            double *latent)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return levy_draw_latent(&(levy_posterior){intensity, blocks}, rng, latent);
}

static double total_hazard(const polya_intensity *intensity, const polya_spectrum *blocks, double x)
{
    double sum = levy_hazard(intensity, 0, x);
    for (size_t j = 0; j < blocks->size; j++)
        sum += blocks->labels[j] * levy_hazard(intensity, blocks->times[j], x);
    return sum;
}

/* U is the arrival time of the last observation. The next one's hazard only falls, so thin it. */
static polya_status advance(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                            double *latent)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    double hazard = total_hazard(intensity, blocks, *latent);
    for (;;) {
        const double growth = 1 + polya_random_exponential(rng) / hazard;
        if (!isfinite(growth))
            return POLYA_FAIL(POLYA_NUMERICAL, "the next observation's arrival time overflows");
        const double bound = hazard * growth;
        *latent += log(growth);
        hazard = total_hazard(intensity, blocks, *latent);
        if (polya_random_uniform(rng) * bound < hazard)
            return POLYA_OK;
        POLYA_TRY(polya_poll(0, 0));
    }
}

static polya_status seat(const polya_model *model, const polya_spectrum *blocks, polya_rng *rng,
                         size_t count, double *seats)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return levy_seat(&(levy_posterior){intensity, blocks}, rng, count, seats);
}

typedef struct block_class {
    const polya_intensity *intensity;
    double size;
} block_class;

static double class_hazard(double x, const void *context)
{
    const block_class *class = context;
    return levy_hazard(class->intensity, class->size, x);
}

static polya_status mean_weights(const polya_model *model, const polya_spectrum *blocks,
                                 double *open, double *joins)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    POLYA_OWNED polya_tabulated *table = nullptr;
    POLYA_TRY(levy_tabulate_latent(&(levy_posterior){intensity, blocks}, &table));
    *open = polya_tabulated_mean(table, class_hazard, &(block_class){intensity, 0});
    for (size_t j = 0; j < blocks->size; j++) {
        POLYA_TRY(polya_poll((double)j, (double)blocks->size));
        joins[j] =
            polya_tabulated_mean(table, class_hazard, &(block_class){intensity, blocks->times[j]});
    }
    return POLYA_OK;
}

static polya_status expect(const polya_model *model, const polya_spectrum *blocks, double more,
                           double *opened, double *discovery)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return polya_normalized_expect(intensity, blocks, more, opened, discovery);
}

static polya_status simulate(const polya_model *model, const polya_spectrum *blocks,
                             const polya_futures *futures)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return levy_simulate(&(levy_posterior){intensity, blocks}, futures);
}

const polya_partition_rule polya_normalized_rule = {
    .abi = POLYA_ABI(polya_partition_rule),
    .log_probability = log_probability,
    .join = join,
    .open = open_block,
    .refresh = refresh,
    .check = check,
    .advance = advance,
    .seat = seat,
    .mean_weights = mean_weights,
    .expect = expect,
    .simulate = simulate,
};

static double discount(const polya_model *model)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    return 0 - intensity->parts[0].jumps.shape;
}

/* U depends only on n and k, so one large block and singletons can stand for any partition. */
typedef struct stand_in {
    double times[2], labels[2];
    polya_spectrum blocks;
} stand_in;

static const polya_spectrum *stand_for(double n, double k, stand_in *room)
{
    *room = (stand_in){{1, n - k + 1}, {k - 1, 1}, {2, room->times, room->labels, n, k}};
    return &room->blocks;
}

static polya_status refresh_gibbs(const polya_model *model, const polya_spectrum *blocks,
                                  polya_rng *rng, double *latent)
{
    stand_in room;
    return refresh(model, stand_for(blocks->n, blocks->k, &room), rng, latent);
}

static polya_status advance_gibbs(const polya_model *model, const polya_spectrum *blocks,
                                  polya_rng *rng, double *latent)
{
    stand_in room;
    return advance(model, stand_for(blocks->n, blocks->k, &room), rng, latent);
}

static double open_over_join(double x, const void *intensity)
{
    return levy_hazard(intensity, 0, x) / levy_hazard(intensity, 1, x);
}

static polya_status mean_open(const polya_model *model, double n, double k, double *weight)
{
    POLYA_OWNED polya_intensity *intensity = held_intensity(model);
    POLYA_OWNED polya_tabulated *table = nullptr;
    stand_in room;
    POLYA_TRY(
        levy_tabulate_latent(&(levy_posterior){intensity, stand_for(n + 1, k, &room)}, &table));
    *weight = (1 - discount(model)) * polya_tabulated_mean(table, open_over_join, intensity);
    return POLYA_OK;
}

const polya_partition_rule polya_normalized_gibbs_rule = {.abi = POLYA_ABI(polya_partition_rule),
                                                          .log_probability = log_probability,
                                                          .join = join,
                                                          .open = open_block,
                                                          .refresh = refresh_gibbs,
                                                          .advance = advance_gibbs,
                                                          .expect = expect,
                                                          .mean_open = mean_open,
                                                          .discount = discount,
                                                          .check = check,
                                                          .seat = seat};
