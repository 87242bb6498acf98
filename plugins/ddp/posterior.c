/* The life of a posterior and of its swarm. */
#include "posterior.h"

#include "polya/montecarlo.h"
#include "polya/special.h"
#include "polya/work.h"

polya_status swarm_allocate(swarm *self, size_t count)
{
    POLYA_NEED(self->items = polya_alloc_zeroed(count, sizeof(particle)));
    POLYA_NEED(self->log_weights = polya_alloc_zeroed(count, sizeof(double)));
    self->count = count;
    return POLYA_OK;
}

void swarm_free(swarm *self)
{
    for (size_t i = 0; i < self->count; i++)
        particle_free(&self->items[i]);
    polya_free(self->items);
    polya_free(self->log_weights);
    *self = (swarm){};
}

static void destroy(void *object)
{
    posterior *self = object;
    swarm_free(&self->swarm);
    design_free(&self->design);
    polya_free(self->weights);
    polya_release(self->params);
}

static const polya_type posterior_type = {POLYA_ABI(polya_type), "ddp_posterior",
                                          .destroy = destroy};

polya_status posterior_extend(const posterior *old, polya_value x, polya_value y, posterior **next)
{
    posterior *self = *next = polya_object_new(&posterior_type, sizeof *self);
    POLYA_NEED(self);
    self->params = polya_retain(old->params);
    self->islands = old->islands;
    self->key = old->key;
    self->sweeps = old->sweeps;
    return design_extend(&self->design, &old->design, x, y);
}

polya_status posterior_prior(const polya_model *model, posterior **prior)
{
    POLYA_OWNED polya_table *params = polya_table_new(polya_param_count(model->family->params));
    POLYA_OWNED polya_array *nothing = polya_array_new(0);
    POLYA_NEED(params && nothing);
    for (size_t i = 0; i < params->count; i++)
        params->items[i] = polya_value_retain(model->params[i]);
    const posterior blank = {.params = params, .design.params = params->items};
    POLYA_TRY(posterior_extend(&blank, polya_wrap(nothing), polya_wrap(nothing), prior));
    POLYA_TRY(swarm_allocate(&(*prior)->swarm, 1));
    return posterior_settle(*prior);
}

static polya_status rebuild_one(void *context, size_t index)
{
    posterior *self = context;
    return particle_rebuild(&self->swarm.items[index], &self->design);
}

polya_status posterior_settle(posterior *self)
{
    const swarm *all = &self->swarm;
    double evidences[DDP_MAX_ISLANDS];
    POLYA_NEED(self->weights = polya_alloc(all->count, sizeof(double)));
    self->evidence.value = polya_normalize_logs(all->log_weights, all->count, self->weights);
    for (size_t i = 0; i < self->islands; i++) {
        const size_t size = all->count / self->islands;
        evidences[i] = polya_log_sum_exp(all->log_weights + i * size, size);
    }
    if (self->islands > 0)
        self->evidence = polya_pool_islands(evidences, self->islands);
    if (!isfinite(self->evidence.value))
        return POLYA_FAIL(POLYA_NUMERICAL, "no particle can explain the data; check the scales of "
                                           "base and noise_sd");
    return polya_parallel_for(all->count, rebuild_one, self);
}
