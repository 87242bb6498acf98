/* Allocation that refuses at once what cannot fit, and that Lua's collector can account for. */
#ifndef POLYA_MEMORY_H
#define POLYA_MEMORY_H

#include <stddef.h>

#include "polya/status.h"

/* Each returns nullptr and leaves a message on failure. A count of 0 succeeds. */
void *polya_alloc(size_t count, size_t size);
void *polya_alloc_zeroed(size_t count, size_t size);
void *polya_duplicate(const void *items, size_t count, size_t size);
void polya_free(void *block);

/* Grows the block that `address` points to, by doubling. On failure it is as it was. */
polya_status polya_reserve(void *address, size_t *capacity, size_t count, size_t size);

/* Refuses a job before it starts, as "`what` needs 74.5 GB, but only 16 GB are available". */
polya_status polya_check_memory(double bytes, const char *what);

size_t polya_bytes_in_use(void);

void polya_free_at(void *address);

/* POLYA_SCRATCH double *work = polya_alloc(n, sizeof *work); is freed when its scope ends. */
#define POLYA_SCRATCH [[gnu::cleanup(polya_free_at), maybe_unused]]

/* Takes a pointer out of a variable that would otherwise be cleaned up. */
#define POLYA_STEAL(variable)                                                                      \
    __extension__({                                                                                \
        typeof(variable) polya_stolen = (variable);                                                \
        (variable) = nullptr;                                                                      \
        polya_stolen;                                                                              \
    })

#define POLYA_COUNT(items) (sizeof(items) / sizeof((items)[0]))

#endif
