/* Keeping the data of a model whose traits are given, and naming the traits of its samples. */
#include "record.h"

#include "polya/law.h"
#include "sample.h"

const polya_param record_data[] = {
    ALLOCATION_PARAM("data", "the next indices; traits are matched by name"), {}};
const polya_param record_state[] = {{"seen", .type = &allocation_type}, {}};

static void destroy_history(void *object)
{
    history *seen = object;
    polya_dictionary_free(&seen->names);
    cells_free(&seen->cells);
    polya_release(seen->digest);
}

static const polya_type history_type = {POLYA_ABI(polya_type), "trait_history",
                                        .destroy = destroy_history};

static polya_status unshare(history **seen)
{
    const history *shared = *seen;
    if (shared->object.references == 1)
        return POLYA_OK;
    POLYA_OWNED history *copy = polya_object_new(&history_type, sizeof *copy);
    POLYA_NEED(copy);
    const size_t count = shared->cells.count;
    copy->cells =
        (cell_list){polya_duplicate(shared->cells.items, count, sizeof(cell)), count, count};
    POLYA_NEED(copy->cells.items);
    POLYA_TRY(polya_dictionary_copy(&copy->names, &shared->names));
    polya_release(shared);
    *seen = POLYA_STEAL(copy);
    return POLYA_OK;
}

polya_status record_init(polya_model *model, void *law)
{
    POLYA_OWNED void *owned = law;
    record *state = model->state = polya_alloc_zeroed(1, sizeof *state);
    POLYA_NEED(law && state);
    state->law = POLYA_STEAL(owned);
    POLYA_NEED(state->seen = polya_object_new(&history_type, sizeof(history)));
    return POLYA_OK;
}

polya_status record_carry(polya_model *prior, const polya_model *posterior)
{
    record *state = prior->state;
    polya_release(state->seen);
    state->seen = polya_retain(record_history(posterior));
    return POLYA_OK;
}

polya_status record_clone(polya_model *copy, const polya_model *model)
{
    POLYA_TRY(record_init(copy, polya_retain(record_law(model))));
    return record_carry(copy, model);
}

void record_destroy(polya_model *model)
{
    record *state = model->state;
    if (state) {
        polya_release(state->law);
        polya_release(state->seen);
    }
    polya_free(state);
}

polya_status record_observe(polya_model *model, const polya_value *data)
{
    record *state = model->state;
    POLYA_TRY(unshare(&state->seen));
    history *seen = state->seen;
    polya_release(POLYA_STEAL(seen->digest));
    return allocation_append(data[0].object, (size_t)model->n, &seen->names, &seen->cells);
}

const char *record_footing(const polya_model *)
{
    return FOOTING_COUNTS;
}

polya_status record_seen(const polya_model *model, polya_value *seen)
{
    const history *all = record_history(model);
    return allocation_build(&all->cells, (size_t)model->n, all->names.keys, all->names.count, seen);
}

polya_status record_write(const polya_model *model, polya_value *fields)
{
    return record_seen(model, fields);
}

polya_status record_read(polya_model *model, const polya_value *fields, uint32_t)
{
    history *empty = record_history(model);
    const allocation *seen = fields[0].object;
    if ((double)seen->n != model->n)
        return POLYA_FAIL(POLYA_INVALID, "the model has seen %.0f indices, but holds %zu", model->n,
                          seen->n);
    return allocation_append(seen, 0, &empty->names, &empty->cells);
}

void draft_free(draft *sample)
{
    cells_free(&sample->cells);
    polya_free(sample->owners);
}

polya_status draft_start(draft *sample, size_t regular)
{
    sample->regular = regular;
    POLYA_NEED(sample->owners = polya_alloc(regular, sizeof *sample->owners));
    for (size_t k = 0; k < regular; k++)
        sample->owners[k] = POLYA_ABSENT;
    return POLYA_OK;
}

/* Borrowed names, in a list that the caller frees. */
static polya_value *name_traits(const draft *sample, const polya_dictionary *seen,
                                const polya_value *own_names)
{
    const size_t count = sample->regular + sample->dust;
    polya_value *names = polya_alloc(count, sizeof *names);
    if (!names)
        return nullptr;
    double last = 0;
    for (size_t k = 0; k < sample->regular; k++) {
        names[k] = own_names ? own_names[k] : polya_integer((double)k + 1);
        if (sample->owners[k] != POLYA_ABSENT)
            names[k] = seen->keys[sample->owners[k]];
        else if (polya_dictionary_find(seen, names[k]) != POLYA_ABSENT)
            names[k] = fresh_name(seen, &last, -1);
    }
    for (size_t k = sample->regular; k < count; k++)
        names[k] = fresh_name(seen, &last, -1);
    return names;
}

polya_status draft_finish(const draft *sample, const polya_model *model, size_t n,
                          const polya_value *own_names, polya_value *result)
{
    POLYA_SCRATCH polya_value *names = name_traits(sample, record_names(model), own_names);
    POLYA_NEED(names);
    return allocation_build(&sample->cells, n, names, sample->regular + sample->dust, result);
}

polya_status draft_measure(const draft *matched, const polya_model *model, const double *weights,
                           double dust, const polya_value *own_names, polya_value *result)
{
    const polya_dictionary *seen = record_names(model);
    POLYA_SCRATCH polya_value *names = name_traits(matched, seen, own_names);
    POLYA_NEED(names);
    size_t count = seen->count;
    for (size_t k = 0; k < matched->regular; k++)
        count += matched->owners[k] == POLYA_ABSENT;
    polya_measure *measure = polya_measure_new(count, 1);
    POLYA_TRY(polya_give(result, measure));
    POLYA_NEED(measure->names = polya_table_new(count));
    measure->left_out = dust;
    for (size_t t = 0; t < count; t++) {
        measure->atoms[t] = (double)t + 1;
        measure->weights[t] = 0;
        if (t < seen->count)
            measure->names->items[t] = polya_value_retain(seen->keys[t]);
    }
    for (size_t k = 0, unseen = seen->count; k < matched->regular; k++) {
        const size_t t = matched->owners[k] == POLYA_ABSENT ? unseen++ : matched->owners[k];
        measure->weights[t] = weights[k];
        if (t >= seen->count)
            measure->names->items[t] = polya_value_retain(names[k]);
    }
    return POLYA_OK;
}
