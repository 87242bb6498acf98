/* Long computations: Ctrl-C, progress, the one thread pool, and vector code. */
#ifndef POLYA_WORK_H
#define POLYA_WORK_H

#include <stddef.h>

#include "polya/status.h"

/*
 * Call at least every 50 ms, from any thread, and pass a failure on. `done` out of `total` drives
 * the progress bar; a total of 0 means that the end is unknown. Costs a few nanoseconds.
 */
polya_status polya_poll(double done, double total);

/* For the body of a loop whose steps take nanoseconds: polls at one step in a few thousand. */
static inline polya_status polya_poll_every(size_t step, size_t steps)
{
    return step % 4096 == 4095 ? polya_poll((double)step, (double)steps) : POLYA_OK;
}

/* Makes every poll fail until it is cleared. Safe in a signal handler. */
void polya_set_interrupted(bool interrupted);
bool polya_interrupted(void);

/*
 * For code that has no way to return a status. This thread's polls fail with the first failure
 * so deferred, until the host takes it in place of the `outcome` of the call from Lua.
 */
void polya_defer_failure(polya_status status);
polya_status polya_take_deferred_failure(polya_status outcome);

/* Hears the polls of the calling thread, but none from inside a task. Returns the former hook. */
typedef void polya_progress_hook(double done, double total);
polya_progress_hook *polya_set_progress_hook(polya_progress_hook *hook);

typedef polya_status polya_task(void *context, size_t index);

/*
 * Runs task(context, 0) to task(context, count - 1) on the pool, polling between them, and returns
 * the failure of lowest index. Tasks must not call Lua. A nested call runs on its own thread.
 * Waking the pool costs tens of microseconds. Split work by its size, never by polya_threads(), so
 * that results do not depend on the machine.
 */
polya_status polya_parallel_for(size_t count, polya_task *task, void *context);

/* While the changes add up to more than 0, every task runs on the thread that posts it. */
void polya_confine_tasks(int change);

enum { POLYA_MAX_THREADS = 256 };

size_t polya_threads(void);
/* Sets the threads of the pool and of BLAS. */
void polya_set_threads(size_t count);
/* Below polya_threads(), for choosing a task's scratch space. */
size_t polya_thread_index(void);

/* Keeps BLAS on one thread to the end of the scope, if so few operations would not pay for more. */
#define POLYA_BLAS_SCOPE(operations)                                                               \
    [[gnu::cleanup(polya_restore_blas), maybe_unused]] int polya_blas = polya_limit_blas(operations)
int polya_limit_blas(double operations);
void polya_restore_blas(const int *former);

/* Compiles a function for each vector width and chooses at run time. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define POLYA_VECTORIZED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define POLYA_VECTORIZED
#endif

#endif
