/* Numbers the distinct inputs, evaluates the parameters there, and reads the responses. */
#include "design.h"

#include <string.h>

#include "polya/montecarlo.h"
#include "polya/work.h"

static size_t count_of(polya_value data)
{
    return polya_sequence_of(data)->count(data.object);
}

static polya_points distinct_points(const design *self)
{
    return (polya_points){self->input_count, self->dimension, self->points};
}

/* Numbers may serve as labels, once the inputs are labels. */
static polya_status find_dimension(const design *old, polya_value x, size_t *dimension)
{
    const size_t given = polya_points_of(x).dimension;
    *dimension = old->input_count > 0 ? old->dimension : given;
    if (given == *dimension || (*dimension == 0 && given == 1) || count_of(x) == 0)
        return POLYA_OK;
    if (given == 0 || *dimension == 0)
        return POLYA_FAIL(POLYA_INVALID, "the inputs are %s, but those seen were not",
                          given == 0 ? "labels" : "points");
    return POLYA_FAIL(POLYA_INVALID, "the inputs have dimension %zu, but those seen had %zu", given,
                      *dimension);
}

/* An input as a user's function gets it, and as the dictionary does. */
static polya_status name_input(polya_value x, size_t index, polya_value *input, polya_value *key)
{
    const polya_points points = polya_points_of(x);
    POLYA_TRY(points.dimension == 0 ? polya_sequence_of(x)->item(x.object, index, input)
                                    : polya_point_value(points.values + index * points.dimension,
                                                        points.dimension, input));
    polya_array *point = polya_as(*input, &polya_array_type);
    if (!point) {
        *key = polya_value_retain(*input);
        return POLYA_OK;
    }
    for (size_t i = 0; i < point->count; i++)
        point->values[i] += 0.0; /* turns -0 into 0 */
    return polya_give(key, polya_text_new((char *)point->values, point->count * sizeof(double)));
}

static polya_status add_input(design *self, polya_value x, size_t index, uint32_t *number)
{
    POLYA_OWNED_VALUE input = {};
    POLYA_OWNED_VALUE key = {};
    POLYA_TRY(polya_poll(0, 0));
    POLYA_TRY(name_input(x, index, &input, &key));
    POLYA_TRY(polya_dictionary_add(&self->keys, key, number));
    if (*number < self->input_count)
        return POLYA_OK;
    for (size_t i = 0; i < self->dimension; i++)
        self->points[*number * self->dimension + i] =
            polya_points_of(x).values[index * self->dimension + i];
    return margin_at(self->params, input, &self->basis, &self->margins[self->input_count++]);
}

static polya_status inherit(design *self, const design *old, size_t added)
{
    const size_t room = old->input_count + added;
    POLYA_TRY(polya_dictionary_copy(&self->keys, &old->keys));
    POLYA_NEED(self->points = polya_alloc(room * self->dimension, sizeof(double)));
    POLYA_NEED(self->margins = polya_alloc_zeroed(room, sizeof(margin)));
    POLYA_NEED(self->rows = polya_alloc_zeroed(self->row_count, sizeof(data_row)));
    for (size_t i = 0; i < old->input_count * old->dimension; i++)
        self->points[i] = old->points[i];
    for (; self->input_count < old->input_count; self->input_count++) {
        self->margins[self->input_count] = old->margins[self->input_count];
        polya_retain(self->margins[self->input_count].base);
    }
    for (size_t i = 0; i < old->row_count; i++)
        self->rows[i].input = old->rows[i].input;
    return POLYA_OK;
}

static polya_status read_row(design *self, size_t index, size_t first_new)
{
    const size_t outputs = self->basis.outputs;
    data_row *row = &self->rows[index];
    const margin *here = &self->margins[row->input];
    if (!margin_read(here, &self->basis, self->y + index * outputs, self->params[NOISE_SD].number,
                     &row->reading, self->likelihoods + index * outputs))
        return POLYA_FAIL(POLYA_INVALID, "y[%zu] is %g, which the base %s %s",
                          index - first_new + 1, self->y[index * outputs],
                          polya_show(polya_wrap(here->base)).text,
                          here->is_normal ? "is out of scale with; rescale it or noise_sd"
                                          : "cannot give without noise");
    self->has_latent_scores |= row->reading.kind != LINEAR;
    return POLYA_OK;
}

/* A shared atom shows as different y under different bases; their scores agree but for rounding. */
static uint64_t hash_of_atom(const design *self, size_t index)
{
    const size_t outputs = self->basis.outputs;
    const bool by_score =
        self->atoms.kind == SHARED && polya_as(self->params[BASE], &polya_callback_type);
    uint64_t hash = copula_site(&self->atoms, self->rows[index].input);
    hash = polya_hash_mix(hash);
    for (size_t i = index * outputs; i < (index + 1) * outputs; i++)
        hash = polya_hash_next(
            hash, (by_score ? round(self->likelihoods[i].mean * 1e10) : self->y[i]) + 0.0);
    return hash;
}

static polya_status find_ties(design *self)
{
    const size_t count = self->row_count;
    POLYA_SCRATCH uint64_t *hashes = polya_alloc(count, sizeof *hashes);
    POLYA_SCRATCH size_t *kinds = polya_alloc(count, sizeof *kinds);
    POLYA_SCRATCH uint32_t *leaders = polya_alloc(count, sizeof *leaders);
    POLYA_NEED(hashes && kinds && leaders);
    for (size_t i = 0; i < count; i++)
        hashes[i] =
            self->likelihoods[i * self->basis.outputs].variance > 0 ? i : hash_of_atom(self, i);
    size_t distinct, led = 0;
    POLYA_TRY(polya_group_identical(hashes, count, kinds, &distinct));
    for (uint32_t i = 0; i < count; i++) {
        if (kinds[i] == led)
            leaders[led++] = i;
        const uint32_t leader = self->rows[i].leader = leaders[kinds[i]];
        self->rows[i].is_tied = self->rows[leader].is_tied = leader != i;
    }
    return POLYA_OK;
}

static polya_status read_rows(design *self, const design *old, polya_points y)
{
    const size_t outputs = self->basis.outputs, kept = old->row_count * outputs;
    if (y.count > 0 && y.dimension != outputs)
        return POLYA_FAIL(POLYA_INVALID, "y has dimension %zu, but base has %zu", y.dimension,
                          outputs);
    POLYA_NEED(self->y = polya_alloc(self->row_count * outputs, sizeof(double)));
    POLYA_NEED(self->likelihoods = polya_alloc(self->row_count * outputs, sizeof(bell)));
    for (size_t i = 0; i < self->row_count * outputs; i++)
        self->y[i] = i < kept ? old->y[i] : y.values[i - kept];
    for (size_t i = 0; i < self->row_count; i++)
        POLYA_TRY(read_row(self, i, old->row_count));
    return find_ties(self);
}

polya_status design_extend(design *self, const design *old, polya_value x, polya_value y)
{
    const size_t added = count_of(x);
    *self = (design){old->params, has_urn(old->params), .basis = old->basis,
                     .row_count = old->row_count + added};
    if (self->row_count > DDP_MAX_ROWS)
        return POLYA_FAIL(POLYA_LIMIT, "that makes %zu rows, but the limit is %d", self->row_count,
                          DDP_MAX_ROWS);
    POLYA_TRY(find_dimension(old, x, &self->dimension));
    POLYA_TRY(inherit(self, old, added));
    for (size_t i = 0; i < added; i++)
        POLYA_TRY(add_input(self, x, i, &self->rows[old->row_count + i].input));
    POLYA_TRY(copula_build(&self->atoms, self->params[ATOMS], "atoms", distinct_points(self)));
    POLYA_TRY(
        copula_build(&self->weights, self->params[WEIGHTS], "weights", distinct_points(self)));
    return polya_is_nil(y) ? POLYA_OK : read_rows(self, old, polya_points_of(y));
}

void design_free(design *self)
{
    for (size_t i = 0; i < self->input_count; i++)
        polya_release(self->margins[i].base);
    polya_dictionary_free(&self->keys);
    copula_free(&self->atoms);
    copula_free(&self->weights);
    polya_free(self->points);
    polya_free(self->margins);
    polya_free(self->rows);
    polya_free(self->y);
    polya_free(self->likelihoods);
}

polya_status give_points(polya_points points, polya_value *result)
{
    if (points.dimension <= 1 || points.count == 0)
        return polya_give(result, polya_array_from(points.values, points.count));
    return polya_give(result, polya_matrix_from(points.values, points.count, points.dimension));
}

static polya_status give_labels(const design *self, polya_value *x)
{
    POLYA_OWNED polya_table *levels = polya_dictionary_keys(&self->keys);
    POLYA_NEED(levels);
    polya_labels *labels = polya_labels_new(self->row_count, levels);
    POLYA_TRY(polya_give(x, labels));
    for (size_t i = 0; i < self->row_count; i++)
        labels->codes[i] = self->rows[i].input;
    return POLYA_OK;
}

polya_status design_inputs(const design *self, polya_value *x)
{
    const size_t dimension = self->dimension;
    if (dimension == 0 && self->row_count > 0)
        return give_labels(self, x);
    POLYA_SCRATCH double *values = polya_alloc(self->row_count * dimension, sizeof *values);
    POLYA_NEED(values);
    for (size_t i = 0; i < self->row_count; i++)
        memcpy(values + i * dimension, self->points + self->rows[i].input * dimension,
               dimension * sizeof *values);
    return give_points((polya_points){self->row_count, dimension, values}, x);
}

static polya_status place_at_seen(const design *known, size_t input, place *found)
{
    found->margin = known->margins[input];
    polya_retain(found->margin.base);
    found->site = copula_site(&known->atoms, input);
    memcpy(found->correlations, copula_row(&known->atoms, found->site),
           known->atoms.size * sizeof(double));
    found->coefficients[copula_site(&known->weights, input)] = 1;
    return POLYA_OK;
}

polya_status place_at(const design *known, polya_value at, size_t index, place *found)
{
    POLYA_OWNED_VALUE input = {};
    POLYA_OWNED_VALUE key = {};
    polya_points point = {1};
    found->basis = known->basis;
    POLYA_TRY(find_dimension(known, at, &point.dimension));
    POLYA_TRY(name_input(at, index, &input, &key));
    POLYA_NEED(found->correlations = polya_alloc(known->atoms.size, sizeof(double)));
    POLYA_NEED(found->coefficients = polya_alloc_zeroed(known->weights.size, sizeof(double)));
    const uint32_t seen = polya_dictionary_find(&known->keys, key);
    if (seen != POLYA_ABSENT)
        return place_at_seen(known, seen, found);
    if (point.dimension > 0)
        point = polya_points_slice(polya_points_of(at), index, 1);
    found->site = copula_site(&known->atoms, known->input_count);
    POLYA_TRY(margin_at(known->params, input, &found->basis, &found->margin));
    POLYA_TRY(copula_reach(&known->atoms, distinct_points(known), point, found->correlations));
    POLYA_TRY(copula_reach(&known->weights, distinct_points(known), point, found->coefficients));
    return copula_regress(&known->weights, found->coefficients, &found->stick_variance);
}

void place_free(place *self)
{
    polya_release(self->margin.base);
    polya_free(self->correlations);
    polya_free(self->coefficients);
}
