/* The thread pool, polling and accounted memory. */
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "polya/memory.h"
#include "polya/work.h"

enum { TASKS = 1000 };

static polya_status count_visit(void *context, size_t index)
{
    atomic_fetch_add((atomic_int *)context + index, 1);
    return polya_thread_index() < polya_threads() ? POLYA_OK : POLYA_INVALID;
}

static bool visits_each_once(void)
{
    atomic_int visits[TASKS] = {};
    bool once = polya_parallel_for(TASKS, count_visit, visits) == POLYA_OK;
    for (size_t i = 0; i < TASKS; i++)
        once = once && visits[i] == 1;
    return once;
}

Test(pool, runs_each_task_once_on_any_number_of_threads, .timeout = 60)
{
    const size_t counts[] = {1, 4, 2};
    for (size_t i = 0; i < POLYA_COUNT(counts); i++) {
        polya_set_threads(counts[i]);
        for (int round = 0; round < 50; round++)
            cr_assert(visits_each_once());
    }
}

static polya_status fail_from_300(void *, size_t index)
{
    return index < 300 ? POLYA_OK : POLYA_FAIL(POLYA_NUMERICAL, "task %zu", index);
}

Test(pool, reports_the_failure_of_lowest_index, .timeout = 60)
{
    polya_set_threads(4);
    for (int round = 0; round < 50; round++) {
        cr_assert_eq(polya_parallel_for(TASKS, fail_from_300, nullptr), POLYA_NUMERICAL);
        cr_assert_str_eq(polya_message(), "task 300");
    }
}

static polya_status nest(void *, size_t)
{
    return visits_each_once() ? POLYA_OK : POLYA_INVALID;
}

Test(pool, may_be_called_from_a_task, .timeout = 60)
{
    polya_set_threads(3);
    cr_assert_eq(polya_parallel_for(8, nest, nullptr), POLYA_OK);
}

Test(pool, stops_when_interrupted, .timeout = 60)
{
    atomic_int visits[TASKS] = {};
    polya_set_interrupted(true);
    cr_assert_eq(polya_parallel_for(TASKS, count_visit, visits), POLYA_INTERRUPTED);
    cr_assert_eq(visits[0], 0);
    polya_set_interrupted(false);
    cr_assert(visits_each_once());
}

Test(pool, works_after_a_fork, .timeout = 60)
{
    polya_set_threads(2);
    cr_assert(visits_each_once());
    const pid_t child = fork();
    if (child == 0)
        _exit(visits_each_once() ? 0 : 1);
    int outcome = -1;
    waitpid(child, &outcome, 0);
    cr_assert_eq(outcome, 0);
}

Test(memory, refuses_what_cannot_fit_and_sizes_that_overflow)
{
    cr_assert_null(polya_alloc((size_t)1 << 50, 8));
    cr_assert_not_null(strstr(polya_message(), "GB"));
    cr_assert_null(polya_alloc(SIZE_MAX / 4 + 2, 4));
}

Test(memory, counts_what_is_in_use)
{
    const size_t before = polya_bytes_in_use();
    double *numbers = nullptr;
    size_t capacity = 0;
    for (size_t count = 1; count <= 5000; count++)
        cr_assert_eq(polya_reserve(&numbers, &capacity, count, sizeof *numbers), POLYA_OK);
    cr_assert_geq(polya_bytes_in_use(), before + 5000 * sizeof *numbers);
    polya_free(numbers);
    cr_assert_eq(polya_bytes_in_use(), before);
}
