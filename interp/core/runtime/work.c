/* The thread pool, and the poll that its tasks and every long loop share. */
#include "polya/work.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include <cblas.h>

typedef struct job {
    polya_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    size_t failed_at; /* this and the rest are guarded by the pool's lock */
    polya_status status;
    char message[POLYA_MESSAGE_SIZE];
} job;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, left;
    job *job;        /* open for workers to join, or nullptr */
    uint64_t serial; /* of that job */
    size_t started, numbered, working;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static atomic_size_t threads;
static atomic_bool is_interrupted;
static thread_local polya_progress_hook *progress_hook;
static atomic_int confinements;
static thread_local polya_status deferred;
static thread_local char deferred_message[POLYA_MESSAGE_SIZE];
static thread_local bool inside_task;
static thread_local size_t thread_index;

void polya_set_interrupted(bool interrupted)
{
    atomic_store(&is_interrupted, interrupted);
}

bool polya_interrupted(void)
{
    return atomic_load_explicit(&is_interrupted, memory_order_relaxed);
}

void polya_defer_failure(polya_status status)
{
    if (deferred != POLYA_OK)
        return;
    deferred = status;
    snprintf(deferred_message, sizeof deferred_message, "%s", polya_message());
}

polya_status polya_take_deferred_failure(polya_status outcome)
{
    const polya_status status = deferred;
    deferred = POLYA_OK;
    return status == POLYA_OK ? outcome : POLYA_FAIL(status, "%s", deferred_message);
}

polya_progress_hook *polya_set_progress_hook(polya_progress_hook *hook)
{
    polya_progress_hook *former = progress_hook;
    progress_hook = hook;
    return former;
}

void polya_confine_tasks(int change)
{
    atomic_fetch_add(&confinements, change);
}

polya_status polya_poll(double done, double total)
{
    if (polya_interrupted())
        return POLYA_FAIL(POLYA_INTERRUPTED, "interrupted");
    if (deferred != POLYA_OK)
        return POLYA_FAIL(deferred, "%s", deferred_message);
    if (progress_hook && !inside_task)
        progress_hook(done, total);
    return POLYA_OK;
}

static size_t within_limits(size_t count)
{
    return count < 1 ? 1 : count > POLYA_MAX_THREADS ? POLYA_MAX_THREADS : count;
}

/* By default the cores that we may use, which under a scheduler are fewer than the machine's. */
size_t polya_threads(void)
{
    if (threads == 0) {
        cpu_set_t cores;
        const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
        threads = within_limits(known ? (size_t)CPU_COUNT(&cores) : 1);
    }
    return threads;
}

void polya_set_threads(size_t count)
{
    threads = within_limits(count);
    if (openblas_get_num_threads() != (int)threads) /* after a fork, a call restarts its threads */
        openblas_set_num_threads((int)threads);
}

/* OpenBLAS shares out even tiny products, and its threads wait for each other by spinning. */
int polya_limit_blas(double operations)
{
    if (inside_task || operations > 2e7 || openblas_get_num_threads() == 1)
        return 0;
    const int former = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return former;
}

void polya_restore_blas(const int *former)
{
    if (*former > 0)
        openblas_set_num_threads(*former);
}

size_t polya_thread_index(void)
{
    return thread_index;
}

/* Tasks start in order, so all those below a failure have started and will be heard. */
static void record_failure(job *work, size_t index, polya_status status)
{
    atomic_store(&work->next, work->count);
    pthread_mutex_lock(&pool.lock);
    if (index < work->failed_at) {
        work->failed_at = index;
        work->status = status;
        snprintf(work->message, sizeof work->message, "%s", polya_message());
    }
    pthread_mutex_unlock(&pool.lock);
}

static polya_status run_task(const job *work, size_t index)
{
    POLYA_TRY(polya_poll((double)index, (double)work->count));
    const bool was_inside = inside_task;
    inside_task = true;
    const polya_status status = work->task(work->context, index);
    inside_task = was_inside;
    return status;
}

static void take_tasks(job *work)
{
    for (size_t index; (index = atomic_fetch_add(&work->next, 1)) < work->count;) {
        const polya_status status = run_task(work, index);
        if (status != POLYA_OK)
            record_failure(work, index, status);
    }
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    thread_index = ++pool.numbered;
    for (uint64_t served = 0;;) {
        while (!pool.job || pool.serial == served || thread_index >= threads)
            pthread_cond_wait(&pool.posted, &pool.lock);
        job *work = pool.job;
        served = pool.serial;
        pool.working++;
        pthread_mutex_unlock(&pool.lock);
        take_tasks(work);
        pthread_mutex_lock(&pool.lock);
        if (--pool.working == 0)
            pthread_cond_signal(&pool.left);
    }
    return unused;
}

/* Only the forking thread lives on in a child. */
static void forget_workers(void)
{
    pthread_mutex_init(&pool.lock, nullptr);
    pthread_cond_init(&pool.posted, nullptr);
    pthread_cond_init(&pool.left, nullptr);
    pool.job = nullptr;
    pool.started = pool.numbered = pool.working = 0;
}

[[gnu::constructor]] static void prepare_for_forks(void)
{
    pthread_atfork(nullptr, nullptr, forget_workers);
}

/* Workers take no signals. If one cannot start, the others do its share. */
static void start_workers(void)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (pthread_t worker; pool.started + 1 < threads; pool.started++) {
        if (pthread_create(&worker, nullptr, serve, nullptr) != 0)
            break;
        pthread_detach(worker);
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

static void post(job *work)
{
    pthread_mutex_lock(&pool.lock);
    if (pool.started + 1 < threads)
        start_workers();
    pool.job = work;
    pool.serial++;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.posted);
}

/* Waits only for the workers that have joined, so a short job never waits for one to wake. */
static void withdraw(void)
{
    pthread_mutex_lock(&pool.lock);
    pool.job = nullptr;
    while (pool.working > 0)
        pthread_cond_wait(&pool.left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

polya_status polya_parallel_for(size_t count, polya_task *task, void *context)
{
    job work = {.task = task, .context = context, .count = count, .failed_at = SIZE_MAX};
    const bool shared = count > 1 && !inside_task && confinements == 0 && polya_threads() > 1;
    if (shared)
        post(&work);
    take_tasks(&work);
    if (shared)
        withdraw();
    return work.status == POLYA_OK ? POLYA_OK : POLYA_FAIL(work.status, "%s", work.message);
}
