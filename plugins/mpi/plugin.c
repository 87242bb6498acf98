/* Carries parallel.map over MPI. Its functions are private to stdlib/polya/parallel/ranks.lua. */
#include <limits.h>
#include <stdlib.h>

#include <mpi.h>
#include <polya/plugin.h>

#include "exchange.h"

static int rank, ranks;
static bool released; /* on a worker: rank 0 has said that the script is over */

/* The length of the next letter from rank 0; 0 says that there will be no more. */
static void share_length(uint64_t *length)
{
    MPI_Request request;
    MPI_Ibcast(length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request);
    const double since = seconds_now();
    for (int arrived = 0; MPI_Test(&request, &arrived, MPI_STATUS_IGNORE), !arrived;)
        rest(since);
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed the request

/* A rank that ends in the middle of a map takes the others with it, or they would wait for ever. */
static void finish(void)
{
    fflush(nullptr);
    if (rank == 0 ? clerk_is_open() : !released) {
        fprintf(stderr, "polya: rank %d ended in the middle of parallel.map\n", rank);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == 0)
        share_length(&(uint64_t){});
    MPI_Finalize();
}

static polya_status start(void *, const polya_value *, polya_value *result)
{
    int provided;
    if (ranks > 0)
        return POLYA_FAIL(POLYA_INVALID, "MPI has been started already");
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    atexit(finish);
    unsetenv("PMI_SIZE"); /* a polya that the script starts is not one of the ranks */
    unsetenv("OMPI_COMM_WORLD_SIZE");
    if (provided < MPI_THREAD_SERIALIZED)
        return POLYA_FAIL(POLYA_INVALID, "this MPI library cannot be called from a second thread");
    if (ranks == 1)
        return POLYA_FAIL(POLYA_INVALID,
                          "the launcher belongs to another MPI than polya was built with");
    *result = polya_integer(rank);
    return POLYA_OK;
}

static polya_status announce(void *, const polya_value *args, polya_value *)
{
    const polya_text *letter = args[0].object;
    if (letter->length > INT_MAX)
        return POLYA_FAIL(POLYA_LIMIT, "more than 2 GB of items and data cannot go between ranks");
    share_length(&(uint64_t){letter->length});
    MPI_Bcast((void *)letter->bytes, (int)letter->length, MPI_BYTE, 0, MPI_COMM_WORLD);
    return clerk_open((size_t)args[1].number, ranks - 1);
}

static polya_status await(void *, const polya_value *, polya_value *result)
{
    uint64_t length = 0;
    share_length(&length);
    released = length == 0;
    if (released)
        return POLYA_OK;
    POLYA_SCRATCH char *bytes = polya_alloc(length, 1);
    POLYA_NEED(bytes);
    MPI_Bcast(bytes, (int)length, MPI_BYTE, 0, MPI_COMM_WORLD);
    return polya_give(result, polya_text_new(bytes, length));
}

static polya_status take(void *, const polya_value *, polya_value *result)
{
    const size_t item = rank == 0 ? clerk_take() : worker_take();
    *result = item ? polya_integer((double)item) : (polya_value){};
    return POLYA_OK;
}

static polya_status give(void *, const polya_value *args, polya_value *)
{
    return worker_give(args[0].object);
}

static polya_status collect(void *, const polya_value *args, polya_value *result)
{
    polya_text *record;
    POLYA_TRY(clerk_collect(args[0].flag, &record));
    *result = polya_wrap(record);
    return POLYA_OK;
}

static polya_status close_map(void *, const polya_value *, polya_value *)
{
    clerk_close();
    return POLYA_OK;
}

static const polya_function functions[] = {
    {"core.mpi.start",
     {"Joins the other ranks, and returns this one's number."},
     nullptr,
     "integer",
     start},
    {"core.mpi.announce",
     {"On rank 0, sends a map to the others and opens it."},
     POLYA_PARAMS({"letter", .accepts = POLYA_TEXT},
                  {"items", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)}),
     nullptr,
     announce},
    {"core.mpi.await", {"The next map that rank 0 announces, or nil."}, nullptr, "string?", await},
    {"core.mpi.take", {"The number of the next item, or nil."}, nullptr, "integer?", take},
    {"core.mpi.give",
     {"Sends a record to rank 0."},
     POLYA_PARAMS({"record", .accepts = POLYA_TEXT}),
     nullptr,
     give},
    {"core.mpi.collect",
     {"On rank 0, a record from another rank, or nil."},
     POLYA_PARAMS({"wait", .accepts = POLYA_FLAG}),
     "string?",
     collect},
    {"core.mpi.close", {"On rank 0, ends the map."}, nullptr, nullptr, close_map},
    {},
};

POLYA_PLUGIN(mpi, .summary = "parallel.map over MPI ranks.", .functions = functions);
