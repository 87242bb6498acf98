/* What has been registered, in the order of registration. */
#ifndef POLYA_CORE_REGISTRY_H
#define POLYA_CORE_REGISTRY_H

#include "polya/plugin.h"

/* A plugin as the host keeps it: full-size descriptors, derived slots filled, no list nullptr. */
typedef struct polya_registered {
    const polya_plugin *declared;
    polya_plugin plugin;
    polya_family *families;
    size_t family_count;
    polya_metric *metrics;
    size_t metric_count;
    struct polya_registered *next;
} polya_registered;

const polya_registered *polya_first_registered(void);
const polya_registered *polya_find_registered(const polya_plugin *declared);
/* Undoes the latest registration, of which nothing has been made yet. */
void polya_unregister_last(void);

#endif
