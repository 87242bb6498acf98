/* Finds a value's methods among its own and the extensions that plugins registered. */
#include <string.h>

#include "lua/bridge.h"

typedef struct walk {
    polya_member_visitor *visit;
    void *context;
} walk;

static bool visit_list(const walk *each, polya_member owner, const polya_function *methods)
{
    owner.role = POLYA_METHOD;
    for (owner.function = methods; owner.function && owner.function->name; owner.function++)
        if (each->visit(&owner, each->context))
            return true;
    return false;
}

static bool visit_extensions(const walk *each, polya_member owner)
{
    for (const polya_registered *entry = polya_first_registered(); entry; entry = entry->next)
        for (const polya_extension *added = entry->plugin.extensions; added->methods; added++) {
            const bool applies =
                owner.type ? added->type == owner.type : added->interface == owner.interface;
            if (applies && visit_list(each, owner, added->methods))
                return true;
        }
    return false;
}

bool polya_visit_members(const polya_type *type, const polya_family *family,
                         polya_member_visitor *visit, void *context)
{
    const walk each = {visit, context};
    if (family ? visit_list(&each, (polya_member){.family = family}, family->methods)
               : visit_list(&each, (polya_member){.type = type}, type->methods))
        return true;
    const polya_implementation *interfaces = family ? family->interfaces : type->interfaces;
    for (; interfaces && interfaces->interface; interfaces++)
        if (visit_extensions(&each, (polya_member){.interface = interfaces->interface}))
            return true;
    return visit_extensions(&each, (polya_member){.type = type});
}

typedef struct search {
    const char *name;
    polya_member *found;
} search;

static bool has_the_name(const polya_member *member, void *context)
{
    const search *wanted = context;
    if (strcmp(member->function->name, wanted->name) != 0)
        return false;
    *wanted->found = *member;
    return true;
}

const polya_family *polya_family_of(const polya_object *object)
{
    return object->type == &polya_model_type ? ((const polya_model *)object)->family : nullptr;
}

bool polya_find_member(const polya_object *object, const char *name, polya_member *member)
{
    search wanted = {name, member};
    return polya_visit_members(object->type, polya_family_of(object), has_the_name, &wanted);
}

bool polya_family_answers(const polya_family *family, const char *verb)
{
    if (strcmp(verb, "predict") == 0)
        return family->predict;
    if (strcmp(verb, "sample") == 0)
        return family->sample;
    if (strcmp(verb, "draw") == 0)
        return family->draw;
    return family->observe || strcmp(verb, "params") == 0 || strcmp(verb, "family") == 0;
}
