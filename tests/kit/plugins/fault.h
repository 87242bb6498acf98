/* The variable FAULT names the promise that a test plugin breaks, so that it is built only once. */
#ifndef POLYA_TESTS_FAULT_H
#define POLYA_TESTS_FAULT_H

#include <stdlib.h>
#include <string.h>

static inline bool has_fault(const char *name)
{
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

#endif
