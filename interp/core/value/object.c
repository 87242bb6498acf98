/* What all objects share: references, interfaces, equality and hashing. */
#include "polya/value.h"

#include <string.h>

#include "polya/model.h"

void *polya_object_new(const polya_type *type, size_t size)
{
    polya_object *object = polya_alloc_zeroed(1, size);
    if (object) {
        object->type = type;
        atomic_init(&object->references, 1);
    }
    return object;
}

void *polya_retain(const void *object)
{
    polya_object *shared = (polya_object *)object;
    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void polya_release(const void *object)
{
    polya_object *shared = (polya_object *)object;
    if (!shared || atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) > 1)
        return;
    if (shared->type->destroy)
        shared->type->destroy(shared);
    polya_free(shared);
}

void polya_release_at(void *address)
{
    void *object;
    memcpy(&object, address, sizeof object);
    polya_release(object);
}

polya_value polya_value_retain(polya_value value)
{
    polya_retain(value.object);
    return value;
}

void polya_value_clear(polya_value *value)
{
    polya_release(value->object);
    *value = (polya_value){};
}

void polya_values_clear(polya_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        polya_value_clear(&values[i]);
}

const polya_implementation *polya_interfaces_of(const void *object)
{
    static const polya_implementation none[] = {{}};
    if (!object)
        return none;
    const polya_type *type = ((const polya_object *)object)->type;
    const polya_implementation *list = type == &polya_model_type
                                           ? ((const polya_model *)object)->family->interfaces
                                           : type->interfaces;
    return list ? list : none;
}

const void *polya_ask(const void *object, const polya_interface *interface)
{
    for (const polya_implementation *each = polya_interfaces_of(object); each->interface; each++)
        if (each->interface == interface)
            return each->table;
    return nullptr;
}

uint64_t polya_hash(polya_value scalar)
{
    const polya_text *text = polya_as(scalar, &polya_text_type);
    if (text)
        return text->hash;
    return polya_is_number(scalar) ? polya_hash_number(scalar.number)
                                   : polya_hash_mix(2U * scalar.tag + scalar.flag);
}
