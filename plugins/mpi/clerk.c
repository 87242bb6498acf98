/* Rank 0's side of a map. While it is open, only the clerk's thread calls MPI. */
#include <pthread.h>

#include <mpi.h>
#include <polya/work.h>

#include "exchange.h"

static struct {
    pthread_mutex_t lock;
    pthread_t thread;
    bool open;
    size_t items, handed_out; /* these and the rest are guarded by the lock */
    int workers;              /* that have not yet been sent an empty batch */
    polya_text **records;
    size_t record_count, record_capacity;
} clerk = {PTHREAD_MUTEX_INITIALIZER};

/* Batches shrink toward the end, so that all ranks finish together. */
static batch hand_out(uint64_t wanted)
{
    pthread_mutex_lock(&clerk.lock);
    const size_t left = clerk.items - clerk.handed_out;
    const size_t share = left == 0 ? 0 : 1 + left / (2 * (size_t)clerk.workers + 2);
    const batch given = {clerk.handed_out, wanted < share ? wanted : share};
    clerk.handed_out += given.count;
    pthread_mutex_unlock(&clerk.lock);
    return given;
}

static void answer_request(int rank)
{
    uint64_t wanted;
    MPI_Recv(&wanted, 1, MPI_UINT64_T, rank, TAG_REQUEST, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const batch given = hand_out(wanted);
    MPI_Send(&given, 2, MPI_UINT64_T, rank, TAG_BATCH, MPI_COMM_WORLD);
    pthread_mutex_lock(&clerk.lock);
    clerk.workers -= given.count == 0;
    pthread_mutex_unlock(&clerk.lock);
}

static polya_status file_record(const MPI_Status *message)
{
    int length;
    MPI_Get_count(message, MPI_BYTE, &length);
    POLYA_SCRATCH char *bytes = polya_alloc((size_t)length, 1);
    POLYA_NEED(bytes);
    MPI_Recv(bytes, length, MPI_BYTE, message->MPI_SOURCE, TAG_RECORD, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    polya_text *record = polya_text_new(bytes, (size_t)length);
    POLYA_NEED(record);
    pthread_mutex_lock(&clerk.lock);
    const polya_status status = polya_reserve(&clerk.records, &clerk.record_capacity,
                                              clerk.record_count + 1, sizeof *clerk.records);
    if (status == POLYA_OK)
        clerk.records[clerk.record_count++] = record;
    pthread_mutex_unlock(&clerk.lock);
    return status;
}

static void attend(const MPI_Status *message)
{
    if (message->MPI_TAG == TAG_REQUEST) {
        answer_request(message->MPI_SOURCE);
    } else if (file_record(message) != POLYA_OK) { /* the sender would wait for ever */
        fprintf(stderr, "polya: %s\n", polya_message());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void *serve(void *unused)
{
    for (double idle_since = seconds_now(); clerk.workers > 0;) {
        int has_come;
        MPI_Status message;
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, &message);
        if (has_come) {
            attend(&message);
            idle_since = seconds_now();
        } else {
            rest(idle_since);
        }
    }
    return unused;
}

polya_status clerk_open(size_t items, int workers)
{
    clerk.items = items;
    clerk.handed_out = 0;
    clerk.workers = workers;
    clerk.open = pthread_create(&clerk.thread, nullptr, serve, nullptr) == 0;
    return clerk.open ? POLYA_OK : POLYA_FAIL(POLYA_IO, "cannot start a thread");
}

bool clerk_is_open(void)
{
    return clerk.open;
}

size_t clerk_take(void)
{
    const batch given = hand_out(1);
    return given.count > 0 ? given.first + 1 : 0;
}

polya_status clerk_collect(bool wait, polya_text **record)
{
    for (const double since = seconds_now();; rest(since)) {
        pthread_mutex_lock(&clerk.lock);
        *record = clerk.record_count > 0 ? clerk.records[--clerk.record_count] : nullptr;
        const bool more_may_come = clerk.workers > 0;
        pthread_mutex_unlock(&clerk.lock);
        if (*record || !wait || !more_may_come)
            return POLYA_OK;
        POLYA_TRY(polya_poll(0, 0));
    }
}

void clerk_close(void)
{
    if (!clerk.open)
        return;
    pthread_mutex_lock(&clerk.lock);
    clerk.items = clerk.handed_out;
    pthread_mutex_unlock(&clerk.lock);
    pthread_join(clerk.thread, nullptr);
    clerk.open = false;
    while (clerk.record_count > 0)
        polya_release(clerk.records[--clerk.record_count]);
}
