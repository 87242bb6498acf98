/* Data of any type. */
#include "polya/data.h"

const polya_sequence *polya_sequence_of(polya_value data)
{
    return data.object ? ((const polya_object *)data.object)->type->sequence : nullptr;
}

polya_status polya_select(polya_value data, const size_t *indices, size_t count,
                          polya_value *result)
{
    const polya_sequence *sequence = polya_sequence_of(data);
    if (!sequence || !sequence->select)
        return POLYA_FAIL(POLYA_INVALID, "%s is not a list of observations", polya_show(data).text);
    return sequence->select(data.object, indices, count, result);
}
