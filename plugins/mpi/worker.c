/* A worker's side of a map. */
#include <limits.h>
#include <math.h>

#include <mpi.h>

#include "exchange.h"

/* Quick items are fetched in batches that last about this long. */
constexpr double BATCH_SECONDS = 0.005;

static batch current;
static uint64_t taken;
static double fetched_at;

static uint64_t next_batch_size(void)
{
    if (current.count == 0)
        return 1;
    const double fitting = (double)current.count * BATCH_SECONDS / (seconds_now() - fetched_at);
    return (uint64_t)fmax(1, fmin(fitting, 2 * (double)current.count));
}

static void fetch(void)
{
    const uint64_t wanted = next_batch_size();
    MPI_Send(&wanted, 1, MPI_UINT64_T, 0, TAG_REQUEST, MPI_COMM_WORLD);
    MPI_Recv(&current, 2, MPI_UINT64_T, 0, TAG_BATCH, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    taken = 0;
    fetched_at = seconds_now();
}

size_t worker_take(void)
{
    if (taken == current.count)
        fetch();
    return current.count > 0 ? current.first + ++taken : 0;
}

polya_status worker_give(const polya_text *record)
{
    if (record->length > INT_MAX)
        return POLYA_FAIL(POLYA_LIMIT, "a result of more than 2 GB cannot go between ranks");
    fflush(nullptr);
    MPI_Send(record->bytes, (int)record->length, MPI_BYTE, 0, TAG_RECORD, MPI_COMM_WORLD);
    return POLYA_OK;
}
