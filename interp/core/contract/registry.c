/* Checks plugins' descriptors and keeps them for the life of the process. */
#include "core/contract/registry.h"

#include <string.h>

static polya_registered *first;

const polya_registered *polya_first_registered(void)
{
    return first;
}

const polya_registered *polya_find_registered(const polya_plugin *declared)
{
    const polya_registered *entry = first;
    while (entry && entry->declared != declared)
        entry = entry->next;
    return entry;
}

static const polya_family *family_in(const polya_registered *entry, const char *name)
{
    for (size_t i = 0; i < entry->family_count; i++)
        if (entry->families[i].name == name || strcmp(entry->families[i].name, name) == 0)
            return &entry->families[i];
    return nullptr;
}

const polya_family *polya_find_family(const char *name)
{
    const polya_family *family = nullptr;
    for (const polya_registered *entry = first; entry && !family; entry = entry->next)
        family = family_in(entry, name);
    return family;
}

const polya_type *polya_find_type(const char *name)
{
    for (const polya_registered *entry = first; entry; entry = entry->next)
        for (const polya_type *const *type = entry->plugin.types; *type; type++)
            if (strcmp((*type)->name, name) == 0)
                return *type;
    return nullptr;
}

static polya_status check_abi(const void *descriptor, const char *what)
{
    const polya_abi *abi = descriptor;
    if (abi->major == POLYA_ABI_MAJOR)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID,
                      "%s has ABI version %u, but this polya has version %d; rebuild the plugin",
                      what, abi->major, POLYA_ABI_MAJOR);
}

/* Slots that an older descriptor lacks are nullptr; those of a newer one are not seen. */
static polya_status adopt(void *copy, size_t size, const void *descriptor, const char *what)
{
    POLYA_TRY(check_abi(descriptor, what));
    const size_t declared = ((const polya_abi *)descriptor)->size;
    memset(copy, 0, size);
    memcpy(copy, descriptor, declared < size ? declared : size);
    return POLYA_OK;
}

static polya_status check_params(const polya_param *params, const char *owner)
{
    if (polya_param_count(params) > POLYA_MAX_PARAMS)
        return POLYA_FAIL(POLYA_LIMIT, "%s declares more than %d parameters", owner,
                          POLYA_MAX_PARAMS);
    for (; params && params->name; params++)
        POLYA_TRY(check_params(params->fields, owner));
    return POLYA_OK;
}

static polya_status check_functions(const polya_function *functions)
{
    for (; functions && functions->name; functions++) {
        if (!functions->call)
            return POLYA_FAIL(POLYA_INVALID, "%s lacks the required slot 'call'", functions->name);
        POLYA_TRY(check_params(functions->params, functions->name));
    }
    return POLYA_OK;
}

static const char *missing_slot(const polya_family *family)
{
    if (family->observe && polya_param_count(family->data) < 1U + family->supervised)
        return "data";
    if (family->observe && !family->clone)
        return "clone";
    if (family->observe && !family->log_evidence)
        return "log_evidence";
    if (family->log_evidence && !family->footing)
        return "footing";
    if (family->write && !family->read)
        return "read";
    return family->write && !family->state ? "state" : nullptr;
}

static polya_status derive_slots(polya_family *family)
{
    for (const polya_implementation *each = family->interfaces; each && each->interface; each++) {
        POLYA_TRY(check_abi(each->table, each->interface->name));
        if (each->interface->derive)
            POLYA_TRY(each->interface->derive(family, each->table));
    }
    return POLYA_OK;
}

static polya_status add_family(polya_registered *entry, const polya_family *declared)
{
    polya_family *family = &entry->families[entry->family_count];
    POLYA_TRY(adopt(family, sizeof *family, declared, "a family"));
    if (!family->name)
        return POLYA_FAIL(POLYA_INVALID, "a family lacks the required slot 'name'");
    if (polya_find_family(family->name) || family_in(entry, family->name))
        return POLYA_FAIL(POLYA_INVALID, "the name '%s' is already taken", family->name);
    POLYA_TRY(derive_slots(family));
    if (missing_slot(family))
        return POLYA_FAIL(POLYA_INVALID, "%s lacks the required slot '%s'", family->name,
                          missing_slot(family));
    POLYA_TRY(check_params(family->params, family->name));
    POLYA_TRY(check_params(family->data, family->name));
    POLYA_TRY(check_params(family->state, family->name));
    POLYA_TRY(check_functions(family->methods));
    POLYA_TRY(check_functions(family->functions));
    entry->family_count++;
    return POLYA_OK;
}

static polya_status add_metric(polya_registered *entry, const polya_metric *declared)
{
    polya_metric *metric = &entry->metrics[entry->metric_count];
    POLYA_TRY(adopt(metric, sizeof *metric, declared, "a metric"));
    if (!metric->name || !metric->applies || !metric->measure)
        return POLYA_FAIL(POLYA_INVALID,
                          "a metric needs the slots 'name', 'applies' and 'measure'");
    entry->metric_count++;
    return POLYA_OK;
}

static polya_status check_type(const polya_type *type)
{
    POLYA_TRY(check_abi(type, "a type"));
    if (!type->name)
        return POLYA_FAIL(POLYA_INVALID, "a type lacks the required slot 'name'");
    if (polya_find_type(type->name))
        return POLYA_FAIL(POLYA_INVALID, "the type name '%s' is already taken", type->name);
    for (const polya_implementation *each = type->interfaces; each && each->interface; each++)
        POLYA_TRY(check_abi(each->table, each->interface->name));
    POLYA_TRY(check_params(type->state, type->name));
    return check_functions(type->methods);
}

static void fill_absent_lists(polya_plugin *plugin)
{
    static const polya_family *const no_families[] = {nullptr};
    static const polya_type *const no_types[] = {nullptr};
    static const polya_metric *const no_metrics[] = {nullptr};
    static const polya_function no_functions[] = {{}};
    static const polya_extension no_extensions[] = {{}};
    plugin->families = plugin->families ? plugin->families : no_families;
    plugin->types = plugin->types ? plugin->types : no_types;
    plugin->metrics = plugin->metrics ? plugin->metrics : no_metrics;
    plugin->functions = plugin->functions ? plugin->functions : no_functions;
    plugin->extensions = plugin->extensions ? plugin->extensions : no_extensions;
}

static polya_status make_room(polya_registered *entry)
{
    size_t families = 0, metrics = 0;
    while (entry->plugin.families[families])
        families++;
    while (entry->plugin.metrics[metrics])
        metrics++;
    entry->families = polya_alloc_zeroed(families, sizeof *entry->families);
    entry->metrics = polya_alloc(metrics, sizeof *entry->metrics);
    POLYA_NEED(entry->families && entry->metrics);
    return POLYA_OK;
}

static polya_status complete(polya_registered *entry)
{
    polya_plugin *plugin = &entry->plugin;
    POLYA_TRY(adopt(plugin, sizeof *plugin, entry->declared, "it"));
    if (!plugin->name)
        return POLYA_FAIL(POLYA_INVALID, "it lacks the required slot 'name'");
    fill_absent_lists(plugin);
    POLYA_TRY(make_room(entry));
    for (const polya_family *const *family = plugin->families; *family; family++)
        POLYA_TRY(add_family(entry, *family));
    for (const polya_metric *const *metric = plugin->metrics; *metric; metric++)
        POLYA_TRY(add_metric(entry, *metric));
    for (const polya_type *const *type = plugin->types; *type; type++)
        POLYA_TRY(check_type(*type));
    for (const polya_extension *extension = plugin->extensions; extension->methods; extension++)
        POLYA_TRY(check_functions(extension->methods));
    return check_functions(plugin->functions);
}

static void discard(polya_registered *entry)
{
    for (size_t i = 0; entry->families && entry->plugin.families[i]; i++) {
        const polya_function *functions = entry->families[i].functions;
        if (functions && functions != entry->plugin.families[i]->functions)
            polya_free((void *)functions); /* an interface derived them */
    }
    polya_free(entry->families);
    polya_free(entry->metrics);
    polya_free(entry);
}

polya_status polya_register(const polya_plugin *plugin)
{
    if (polya_find_registered(plugin))
        return POLYA_OK;
    polya_registered *entry = polya_alloc_zeroed(1, sizeof *entry);
    POLYA_NEED(entry);
    entry->declared = plugin;
    const polya_status status = complete(entry);
    if (status != POLYA_OK) {
        discard(entry);
        return status;
    }
    polya_registered **end = &first;
    while (*end)
        end = &(*end)->next;
    *end = entry;
    return POLYA_OK;
}

void polya_unregister_last(void)
{
    polya_registered **last = &first;
    while ((*last)->next)
        last = &(*last)->next;
    discard(POLYA_STEAL(*last));
}
