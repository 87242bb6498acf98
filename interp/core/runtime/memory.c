/* Accounted allocation. */
#include "polya/memory.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <lapacke.h>

/* From this size on, a block is worth a check against the limit, and huge pages. */
enum { LARGE = 4 << 20, PAGE = 4096 };

static atomic_size_t in_use;

size_t polya_bytes_in_use(void)
{
    return atomic_load_explicit(&in_use, memory_order_relaxed);
}

/* OpenBLAS maps a buffer at its first call, and if it cannot, tries for ever. So it goes first. */
static void let_blas_map_its_buffer(void)
{
    enum { BUFFER = 160 << 20 };
    void *room = mmap(nullptr, BUFFER, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room != MAP_FAILED && munmap(room, BUFFER) == 0)
        LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', 1, &(double){1}, 1);
}

/* Linux promises more than it has and kills the process later, so we keep the count ourselves. */
static double bytes_available(void)
{
    double limit = 0.9 * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, let_blas_map_its_buffer);
        limit = fmin(limit, (double)address_space.rlim_cur);
    }
    return fmax(0, limit - (double)polya_bytes_in_use());
}

polya_status polya_check_memory(double bytes, const char *what)
{
    if (bytes < LARGE || bytes <= bytes_available())
        return POLYA_OK;
    return POLYA_FAIL(POLYA_NO_MEMORY, "%s needs %.3g GB of memory, but only %.3g GB are available",
                      what, bytes / 1e9, bytes_available() / 1e9);
}

static bool fits(size_t count, size_t size)
{
    return polya_check_memory((double)count * (double)size, "this") == POLYA_OK;
}

/* Faulting in small pages takes longer than most of what we then do with them. */
static void ask_for_huge_pages(char *block, size_t bytes)
{
    const size_t skipped = -(uintptr_t)block % PAGE;
    madvise(block + skipped, (bytes - skipped) / PAGE * PAGE, MADV_HUGEPAGE);
}

static void *account_for(void *block, size_t bytes)
{
    if (!block) {
        polya_set_message("not enough memory for another %.3g MB", (double)bytes / 1e6);
        return nullptr;
    }
    if (bytes >= LARGE)
        ask_for_huge_pages(block, bytes);
    atomic_fetch_add_explicit(&in_use, malloc_usable_size(block), memory_order_relaxed);
    return block;
}

/* malloc(0) may return nullptr, which would read as a failure. */
static size_t bytes_for(size_t count, size_t size)
{
    return count && size ? count * size : 1;
}

void *polya_alloc(size_t count, size_t size)
{
    const size_t bytes = bytes_for(count, size);
    return fits(count, size) ? account_for(malloc(bytes), bytes) : nullptr;
}

void *polya_alloc_zeroed(size_t count, size_t size)
{
    const size_t bytes = bytes_for(count, size);
    return fits(count, size) ? account_for(calloc(bytes, 1), bytes) : nullptr;
}

void *polya_duplicate(const void *items, size_t count, size_t size)
{
    void *copy = polya_alloc(count, size);
    if (copy && count > 0 && size > 0)
        memcpy(copy, items, count * size);
    return copy;
}

void polya_free(void *block)
{
    if (!block)
        return;
    atomic_fetch_sub_explicit(&in_use, malloc_usable_size(block), memory_order_relaxed);
    free(block);
}

void polya_free_at(void *address)
{
    void *block;
    memcpy(&block, address, sizeof block);
    polya_free(block);
}

polya_status polya_reserve(void *address, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return POLYA_OK;
    const size_t grown = count > 2 * *capacity ? count : 2 * *capacity;
    POLYA_NEED(fits(grown, size));

    void *block;
    memcpy(&block, address, sizeof block);
    const size_t old_bytes = malloc_usable_size(block), bytes = bytes_for(grown, size);
    block = account_for(realloc(block, bytes), bytes);
    POLYA_NEED(block);
    atomic_fetch_sub_explicit(&in_use, old_bytes, memory_order_relaxed);
    memcpy(address, &block, sizeof block);
    *capacity = grown;
    return POLYA_OK;
}
