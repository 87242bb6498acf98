/* Checking, storing and shuffling observations. */
#include "dataset.h"

#include <string.h>

polya_status check_inputs(const kernel *of, const char *name, polya_points inputs)
{
    if (inputs.count == 0 || inputs.dimension == of->layout.inputs)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "%s must be rows of %zu numbers, but has rows of %zu", name,
                      of->layout.inputs, inputs.dimension);
}

static polya_status check_outcomes(const kernel *of, const char *name, polya_points outcomes)
{
    const size_t dimension = of->layout.dimension;
    if (outcomes.count == 0 || outcomes.dimension == dimension ||
        outcomes.dimension == dimension + of->layout.marked)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "%s has %zu column%s, but %s takes %zu; each point is a row",
                      name, outcomes.dimension, outcomes.dimension == 1 ? "" : "s",
                      of->model->family->name, dimension + of->layout.marked);
}

static polya_status reserve(dataset *data, size_t count, bool grouped)
{
    if ((double)count > MAX_OBSERVATIONS)
        return POLYA_FAIL(POLYA_LIMIT, "a mixture holds at most %g observations", MAX_OBSERVATIONS);
    POLYA_TRY(polya_reserve(&data->rows, &data->row_capacity, count, data->width * sizeof(double)));
    if (grouped)
        POLYA_TRY(polya_reserve(&data->groups, &data->group_capacity, count, sizeof *data->groups));
    return polya_reserve(&data->origins, &data->origin_capacity, count, sizeof *data->origins);
}

static void compose_row(const kernel *of, polya_points inputs, polya_points outcomes, size_t i,
                        double *row)
{
    row[of->width - 1] = 1; /* the mark, unless it is given */
    for (size_t j = 0; j < inputs.dimension; j++)
        *row++ = inputs.values[i * inputs.dimension + j];
    for (size_t j = 0; j < outcomes.dimension; j++)
        *row++ = outcomes.values[i * outcomes.dimension + j];
}

static polya_status check_row(const kernel *of, const char *name, size_t i, const double *row)
{
    const char *reason = of->does.refuse ? of->does.refuse(of->model, row) : nullptr;
    if (!reason)
        return POLYA_OK;
    POLYA_OWNED polya_array *shown = polya_array_from(row, of->width);
    POLYA_NEED(shown);
    return POLYA_FAIL(POLYA_INVALID, "%s[%zu] %s, but is %s", name, i + 1, reason,
                      polya_show(of->width > 1 ? polya_wrap(shown) : polya_number(*row)).text);
}

polya_status dataset_append(dataset *data, const recipe *plan, const polya_value *given)
{
    const kernel *of = &plan->kernel;
    const bool paired = !plan->rule || of->layout.inputs > 0;
    const char *name = paired ? "y" : "data";
    const polya_labels *groups = plan->rule ? nullptr : given[0].object;
    const polya_points inputs = of->layout.inputs ? polya_points_of(given[0]) : (polya_points){};
    const polya_points outcomes = polya_points_of(given[paired]);
    if (paired && (groups ? groups->count : inputs.count) != outcomes.count)
        return POLYA_FAIL(POLYA_INVALID, "%s has %zu observations, but y has %zu",
                          groups ? "groups" : "x", groups ? groups->count : inputs.count,
                          outcomes.count);
    POLYA_TRY(check_inputs(of, "x", inputs));
    POLYA_TRY(check_outcomes(of, name, outcomes));
    data->width = of->width;
    POLYA_TRY(reserve(data, data->count + outcomes.count, groups != nullptr));
    for (size_t i = 0; i < outcomes.count; i++, data->count++) {
        double *row = data->rows + data->count * data->width;
        compose_row(of, inputs, outcomes, i, row);
        POLYA_TRY(check_row(of, name, i, row));
        data->origins[data->count] = (uint32_t)data->count;
        if (groups)
            POLYA_TRY(polya_dictionary_add(&data->group_names,
                                           groups->levels->items[groups->codes[i]],
                                           &data->groups[data->count]));
    }
    return POLYA_OK;
}

void dataset_truncate(dataset *data, size_t count, size_t groups)
{
    data->count = count;
    polya_dictionary_truncate(&data->group_names, groups);
}

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        const typeof(a) held = (a);                                                                \
        (a) = (b);                                                                                 \
        (b) = held;                                                                                \
    } while (0)

void dataset_shuffle(dataset *data, size_t first, polya_rng *rng)
{
    for (size_t i = first + 1; i < data->count; i++) {
        const size_t j = first + polya_random_below(rng, i + 1 - first);
        for (size_t c = 0; c < data->width; c++)
            SWAP(data->rows[i * data->width + c], data->rows[j * data->width + c]);
        SWAP(data->origins[i], data->origins[j]);
        if (data->groups)
            SWAP(data->groups[i], data->groups[j]);
    }
}

polya_status dataset_copy(dataset *copy, const dataset *data)
{
    *copy = (dataset){.width = data->width};
    if (data->count == 0)
        return POLYA_OK;
    POLYA_TRY(reserve(copy, data->count, data->groups != nullptr));
    copy->count = data->count;
    memcpy(copy->rows, data->rows, data->count * data->width * sizeof *data->rows);
    memcpy(copy->origins, data->origins, data->count * sizeof *data->origins);
    if (data->groups)
        memcpy(copy->groups, data->groups, data->count * sizeof *data->groups);
    return polya_dictionary_copy(&copy->group_names, &data->group_names);
}

void dataset_free(dataset *data)
{
    polya_free(data->rows);
    polya_free(data->origins);
    polya_free(data->groups);
    polya_dictionary_free(&data->group_names);
    *data = (dataset){};
}

polya_status dataset_columns(const dataset *data, size_t first, size_t count, polya_value *columns)
{
    POLYA_TRY(count == 1 ? polya_give(columns, polya_array_new(data->count))
                         : polya_give(columns, polya_matrix_new(data->count, count)));
    double *values = (double *)polya_points_of(*columns).values;
    for (size_t i = 0; i < data->count; i++)
        memcpy(values + data->origins[i] * count, row_of(data, i) + first, count * sizeof *values);
    return POLYA_OK;
}

polya_status dataset_groups(const dataset *data, polya_value *groups)
{
    POLYA_OWNED polya_table *names = polya_dictionary_keys(&data->group_names);
    POLYA_NEED(names);
    polya_labels *labels = polya_labels_new(data->count, names);
    POLYA_TRY(polya_give(groups, labels));
    for (size_t i = 0; i < data->count; i++)
        labels->codes[data->origins[i]] = data->groups[i];
    return POLYA_OK;
}
