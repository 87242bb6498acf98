/* Worker processes, a pipe from each, and one page that all share. */
#include "core/parallel/crew.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "polya/work.h"

enum { POLL_MILLISECONDS = 50 };

typedef struct board {
    atomic_size_t taken;
    atomic_size_t current[POLYA_MAX_THREADS]; /* each worker's item, or 0 */
    atomic_bool finished[POLYA_MAX_THREADS];
} board;

struct polya_crew {
    polya_object object;
    board *board;
    size_t items, workers, remaining;
    size_t turn;                   /* whose pipe is tried first, so that none is starved */
    pid_t pids[POLYA_MAX_THREADS]; /* 0 once reaped */
    struct pollfd pipes[POLYA_MAX_THREADS];
    bool is_worker;
    size_t rank; /* these two are a worker's */
    int to_leader;
};

static polya_status system_failure(const char *action)
{
    return POLYA_FAIL(POLYA_IO, "cannot %s: %s", action, strerror(errno));
}

/* Ctrl-C is the leader's to handle, and a worker must not outlive it. */
static void become_worker(polya_crew *crew, int to_leader, pid_t leader)
{
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != leader)
        _exit(1);
    for (size_t i = 0; i <= crew->workers; i++)
        close(crew->pipes[i].fd);
    polya_set_progress_hook(nullptr);
    crew->is_worker = true;
    crew->rank = crew->workers;
    crew->to_leader = to_leader;
}

static polya_status add_worker(polya_crew *crew)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return system_failure("open a pipe to a worker");
    crew->pipes[crew->workers] = (struct pollfd){ends[0], POLLIN};
    const pid_t leader = getpid(), pid = fork();
    if (pid == 0) {
        become_worker(crew, ends[1], leader);
        return POLYA_OK;
    }
    const polya_status status = pid < 0 ? system_failure("start a worker") : POLYA_OK;
    close(ends[1]);
    if (status != POLYA_OK) {
        close(ends[0]);
        return status;
    }
    crew->pids[crew->workers++] = pid;
    crew->remaining++;
    return POLYA_OK;
}

polya_status polya_crew_fork(size_t workers, size_t items, polya_crew **crew)
{
    POLYA_OWNED polya_crew *made = polya_object_new(&polya_crew_type, sizeof *made);
    POLYA_NEED(made);
    void *page =
        mmap(nullptr, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return system_failure("share memory with the workers");
    made->board = page;
    made->items = items;
    fflush(nullptr); /* or every worker would write again what is still buffered */
    while (made->workers < workers && !made->is_worker)
        POLYA_TRY(add_worker(made));
    *crew = POLYA_STEAL(made);
    return POLYA_OK;
}

bool polya_crew_is_worker(const polya_crew *crew)
{
    return crew->is_worker;
}

size_t polya_crew_take(polya_crew *crew)
{
    const size_t next = atomic_fetch_add(&crew->board->taken, 1) + 1;
    const size_t item = next <= crew->items ? next : 0;
    crew->board->current[crew->rank] = item;
    return item;
}

static void send_all(int pipe, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t sent = write(pipe, bytes, length);
        if (sent < 0 && errno != EINTR)
            _exit(1);
        bytes += sent > 0 ? sent : 0;
        length -= sent > 0 ? (size_t)sent : 0;
    }
}

/* A short record goes in one piece, which wakes the leader once. */
void polya_crew_give(polya_crew *crew, const polya_text *record)
{
    fflush(nullptr);
    const struct iovec parts[] = {{(void *)&record->length, sizeof record->length},
                                  {(void *)record->bytes, record->length}};
    if (sizeof record->length + record->length <= PIPE_BUF && writev(crew->to_leader, parts, 2) > 0)
        return;
    for (size_t i = 0; i < POLYA_COUNT(parts); i++)
        send_all(crew->to_leader, parts[i].iov_base, parts[i].iov_len);
}

/* The exit handlers and finalisers belong to the leader. */
void polya_crew_leave(polya_crew *crew)
{
    fflush(nullptr);
    crew->board->finished[crew->rank] = true;
    _exit(0);
}

static bool receive_all(int pipe, char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t received = read(pipe, bytes, length);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        bytes += received > 0 ? received : 0;
        length -= received > 0 ? (size_t)received : 0;
    }
    return true;
}

static int reap(polya_crew *crew, size_t rank)
{
    int outcome = 0;
    while (waitpid(crew->pids[rank], &outcome, 0) < 0 && errno == EINTR)
        continue;
    close(crew->pipes[rank].fd);
    crew->pipes[rank] = (struct pollfd){.fd = -1};
    crew->pids[rank] = 0;
    crew->remaining--;
    return outcome;
}

static polya_status see_off(polya_crew *crew, size_t rank, size_t *lost)
{
    const int outcome = reap(crew, rank);
    if (crew->board->finished[rank])
        return POLYA_OK;
    *lost = crew->board->current[rank];
    if (WIFSIGNALED(outcome))
        return POLYA_FAIL(POLYA_IO, "its worker died of signal %d (%s)%s", WTERMSIG(outcome),
                          strsignal(WTERMSIG(outcome)),
                          WTERMSIG(outcome) == SIGKILL ? ", perhaps for want of memory" : "");
    return POLYA_FAIL(POLYA_IO, "its worker exited with code %d", WEXITSTATUS(outcome));
}

static polya_status receive(polya_crew *crew, size_t rank, polya_text **record, size_t *lost)
{
    const int pipe = crew->pipes[rank].fd;
    size_t length;
    crew->pipes[rank].revents = 0;
    if (!receive_all(pipe, (char *)&length, sizeof length))
        return see_off(crew, rank, lost);
    POLYA_SCRATCH char *bytes = polya_alloc(length, 1);
    POLYA_NEED(bytes);
    if (!receive_all(pipe, bytes, length))
        return see_off(crew, rank, lost);
    POLYA_NEED(*record = polya_text_new(bytes, length));
    return POLYA_OK;
}

polya_status polya_crew_collect(polya_crew *crew, polya_text **record, size_t *lost)
{
    *record = nullptr;
    while (!*record && crew->remaining > 0) {
        POLYA_TRY(polya_poll(0, 0));
        if (crew->turn == crew->workers) {
            crew->turn = 0;
            if (poll(crew->pipes, crew->workers, POLL_MILLISECONDS) < 0 && errno != EINTR)
                return system_failure("wait for the workers");
        }
        const size_t rank = crew->turn++;
        if (crew->pipes[rank].revents)
            POLYA_TRY(receive(crew, rank, record, lost));
    }
    return POLYA_OK;
}

void polya_crew_dismiss(polya_crew *crew)
{
    for (size_t rank = 0; !crew->is_worker && rank < crew->workers; rank++)
        if (crew->pids[rank]) {
            kill(crew->pids[rank], SIGKILL);
            reap(crew, rank);
        }
}

static void destroy(void *object)
{
    polya_crew *crew = object;
    polya_crew_dismiss(crew);
    if (crew->board)
        munmap(crew->board, sizeof *crew->board);
}

const polya_type polya_crew_type = {
    .abi = POLYA_ABI(polya_type), .name = "crew", .destroy = destroy};
