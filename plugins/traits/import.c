/* Allocations from lists of traits, matrices, labels, edges and columns. */
#include "traits.h"

polya_status check_item(polya_param param, const char *list, size_t index, polya_value given,
                        polya_value *checked)
{
    param.name = list;
    if (polya_check(&param, given, checked) == POLYA_OK)
        return POLYA_OK;
    char name[80]; /* worded only now, since most lists are right */
    snprintf(name, sizeof name, "%s[%zu]", list, index + 1);
    param.name = name;
    return polya_check(&param, given, checked);
}

polya_status require_list(const char *name, const polya_table *table)
{
    if (table->field_count == 0)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "%s must be a list without gaps, but has the key %s", name,
                      polya_show(table->fields[0].key).text);
}

static polya_status build_named(const cell_list *cells, size_t n, polya_value given_names, size_t k,
                                polya_value *result)
{
    const polya_labels *labels = given_names.object;
    POLYA_OWNED_DICTIONARY names = {};
    if (labels && labels->count != k)
        return POLYA_FAIL(POLYA_INVALID, "there are %zu names for %zu traits", labels->count, k);
    if (labels)
        POLYA_TRY(names_from_labels(labels, &names));
    return allocation_build(cells, n, names.keys, k, result);
}

static polya_status add_trait(polya_value given, size_t trait, double last, cell_list *cells)
{
    const polya_param list = {.accepts = POLYA_ARRAY | POLYA_WHOLE,
                              .range = POLYA_BETWEEN(1, last)};
    POLYA_OWNED_VALUE checked = {};
    POLYA_TRY(check_item(list, "traits", trait, given, &checked));
    const polya_array *indices = checked.object;
    for (size_t j = 0; j < indices->count; j++)
        POLYA_TRY(cells_add(cells, (size_t)indices->values[j] - 1, trait, 1));
    return polya_poll(0, 0);
}

polya_status allocation_from_traits(void *, const polya_value *args, polya_value *result)
{
    const polya_table *traits = args[0].object;
    const double last = polya_is_nil(args[1]) ? POLYA_MAX_LENGTH : args[1].number;
    OWNED_CELLS cells = {};
    POLYA_TRY(require_list("traits", traits));
    for (size_t t = 0; t < traits->count; t++)
        POLYA_TRY(add_trait(traits->items[t], t, last, &cells));
    size_t n = (size_t)args[1].number;
    for (size_t j = 0; j < cells.count; j++)
        n = cells.items[j].index < n ? n : (size_t)cells.items[j].index + 1;
    return build_named(&cells, n, args[2], traits->count, result);
}

polya_status allocation_from_matrix(void *, const polya_value *args, polya_value *result)
{
    const polya_matrix *counts = args[0].object;
    OWNED_CELLS cells = {};
    for (size_t i = 0; i < counts->rows; i++) {
        for (size_t t = 0; t < counts->columns; t++)
            POLYA_TRY(cells_add(&cells, i, t, counts->values[i * counts->columns + t]));
        POLYA_TRY(polya_poll(0, 0));
    }
    return build_named(&cells, counts->rows, args[1], counts->columns, result);
}

static polya_status number_label(const polya_labels *labels, size_t j, polya_dictionary *seen,
                                 uint32_t *number)
{
    POLYA_TRY(polya_poll(0, 0));
    return polya_dictionary_add(seen, labels->levels->items[labels->codes[j]], number);
}

static polya_status add_label(const polya_labels *labels, size_t j, size_t index,
                              polya_dictionary *names, cell_list *cells)
{
    uint32_t trait;
    POLYA_TRY(number_label(labels, j, names, &trait));
    return cells_add(cells, index, trait, 1);
}

polya_status allocation_from_labels(void *, const polya_value *args, polya_value *result)
{
    const polya_table *lists = args[0].object;
    POLYA_OWNED_DICTIONARY names = {};
    OWNED_CELLS cells = {};
    POLYA_TRY(require_list("labels", lists));
    for (size_t i = 0; i < lists->count; i++) {
        POLYA_OWNED_VALUE checked = {};
        POLYA_TRY(check_item((polya_param){.accepts = POLYA_LABELS}, "labels", i, lists->items[i],
                             &checked));
        const polya_labels *labels = checked.object;
        for (size_t j = 0; j < labels->count; j++)
            POLYA_TRY(add_label(labels, j, i, &names, &cells));
    }
    return allocation_build(&cells, lists->count, names.keys, names.count, result);
}

/* Index i holds item i of each list. */
static polya_status from_parallel_lists(const polya_value *lists, size_t count, polya_value *result)
{
    const size_t n = ((const polya_labels *)lists[0].object)->count;
    POLYA_OWNED_DICTIONARY names = {};
    OWNED_CELLS cells = {};
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < count; j++)
            POLYA_TRY(add_label(lists[j].object, i, i, &names, &cells));
    return allocation_build(&cells, n, names.keys, names.count, result);
}

polya_status allocation_from_clusters(void *, const polya_value *args, polya_value *result)
{
    return from_parallel_lists(args, 1, result);
}

polya_status allocation_from_edges(void *, const polya_value *args, polya_value *result)
{
    const polya_labels *from = args[0].object, *to = args[1].object;
    if (from->count != to->count)
        return POLYA_FAIL(POLYA_INVALID, "from has %zu vertices, but to has %zu", from->count,
                          to->count);
    return from_parallel_lists(args, 2, result);
}

static polya_status given_index(const polya_labels *indices, size_t j, double n, uint32_t *index)
{
    const polya_param whole = {.accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(1, n)};
    POLYA_OWNED_VALUE checked = {};
    POLYA_TRY(check_item(whole, "index", j, indices->levels->items[indices->codes[j]], &checked));
    *index = (uint32_t)checked.number - 1;
    return POLYA_OK;
}

polya_status allocation_from_columns(void *, const polya_value *args, polya_value *result)
{
    const polya_labels *indices = args[0].object, *traits = args[1].object;
    const polya_array *counts = args[2].object;
    const bool numbered = !polya_is_nil(args[3]);
    if (traits->count != indices->count || (counts && counts->count != indices->count))
        return POLYA_FAIL(POLYA_INVALID, "index, trait and count must be of one length");
    POLYA_OWNED_DICTIONARY seen = {};
    POLYA_OWNED_DICTIONARY names = {};
    OWNED_CELLS cells = {};
    for (size_t j = 0; j < indices->count; j++) {
        uint32_t index, trait;
        POLYA_TRY(numbered ? given_index(indices, j, args[3].number, &index)
                           : number_label(indices, j, &seen, &index));
        POLYA_TRY(number_label(traits, j, &names, &trait));
        POLYA_TRY(cells_add(&cells, index, trait, counts ? counts->values[j] : 1));
    }
    return allocation_build(&cells, numbered ? (size_t)args[3].number : seen.count, names.keys,
                            names.count, result);
}
