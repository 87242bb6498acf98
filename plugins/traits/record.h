/* Models whose traits are given: they keep the data, since the evidence sums over matchings. */
#ifndef TRAITS_RECORD_H
#define TRAITS_RECORD_H

#include "traits.h"

/* An object, which models share until one of them learns. */
typedef struct history {
    polya_object object;
    polya_dictionary names; /* of the traits, in order of appearance */
    cell_list cells;        /* index by index */
    void *digest;           /* nullptr, or an object: what the family has worked out from them */
} history;

/* A model's state. */
typedef struct record {
    void *law; /* an object: what the family made of its parameters */
    history *seen;
} record;

static inline history *record_history(const polya_model *model)
{
    return ((const record *)model->state)->seen;
}

static inline const void *record_law(const polya_model *model)
{
    return ((const record *)model->state)->law;
}

static inline const polya_dictionary *record_names(const polya_model *model)
{
    return &record_history(model)->names;
}

/* Takes over the law, which is nullptr if it could not be made. */
polya_status record_init(polya_model *model, void *law);
polya_status record_clone(polya_model *copy, const polya_model *model);
void record_destroy(polya_model *model);
polya_status record_observe(polya_model *model, const polya_value *data);
polya_status record_carry(polya_model *prior, const polya_model *posterior);
const char *record_footing(const polya_model *model);
polya_status record_write(const polya_model *model, polya_value *fields);
polya_status record_read(polya_model *model, const polya_value *fields, uint32_t version);
extern const polya_param record_data[], record_state[];

/* All that the model has seen. Its traits are in the order of the record's names. */
polya_status record_seen(const polya_model *model, polya_value *seen);

/* A sample in the making: the model's regular traits are numbered first, and dust after them. */
typedef struct draft {
    cell_list cells;
    size_t regular, dust;
    uint32_t *owners; /* for each regular trait, the seen trait that it is, or POLYA_ABSENT */
} draft;

void draft_free(draft *sample);
#define OWNED_DRAFT [[gnu::cleanup(draft_free)]] draft

polya_status draft_start(draft *sample, size_t regular);

static inline polya_status draft_add_dust(draft *sample, size_t index, double count)
{
    return cells_add(&sample->cells, index, sample->regular + sample->dust++, count);
}

/*
 * A regular trait has the name under which it was seen, or else its own, which by default is its
 * number. Dust, and a trait whose own name is taken, get negative numbers.
 */
polya_status draft_finish(const draft *sample, const polya_model *model, size_t n,
                          const polya_value *own_names, polya_value *result);

/*
 * The regular traits' weights as a measure on their names. The traits seen come first, and those
 * of them that the draft takes for dust weigh 0.
 */
polya_status draft_measure(const draft *matched, const polya_model *model, const double *weights,
                           double dust, const polya_value *own_names, polya_value *result);

/* Chances that were meant to sum to 1 may miss it by this much. */
constexpr double ROUNDING = 1e-12;

#define IMPOSSIBLE_DATA POLYA_FAIL(POLYA_UNDEFINED, "the data are impossible under this model")

#define RECORD_FAMILY                                                                              \
    .abi = POLYA_ABI(polya_family), .clone = record_clone, .destroy = record_destroy,              \
    .data = record_data, .footing = record_footing, .carry = record_carry, .state = record_state,  \
    .state_version = 1, .write = record_write, .read = record_read

#endif
