/*
 * The Hungarian method, by shortest augmenting paths (Jonker and Volgenant, 1987). Most traits are
 * rare and their searches end at once, where each pivot of a network simplex would visit them all.
 */
#include "assignment.h"

typedef struct column {
    int64_t price, loss; /* the loss is that of the best path to it in the latest search */
    uint32_t owner;      /* a row, or POLYA_ABSENT */
    uint32_t from;       /* the row before it on that path */
    uint32_t search;     /* 1 + the row whose search last reached it */
} column;

typedef struct visit {
    int64_t loss;
    uint32_t column;
} visit;

typedef struct market {
    const sparse_lines *gains;
    column *columns;
    int64_t *profits; /* of each row: its gain less the price that it pays */
    uint32_t *taken;  /* the column of each row, or POLYA_ABSENT */
    visit *heap;
    size_t waiting, heap_capacity;
    uint32_t *settled;
    size_t settled_count;
    /* The best end of a path so far: `last_row` takes a free column, or else none. */
    int64_t least_loss;
    uint32_t last_row, last_column;
} market;

static void free_market(market *work)
{
    polya_free(work->columns);
    polya_free(work->profits);
    polya_free(work->taken);
    polya_free(work->heap);
    polya_free(work->settled);
}

static polya_status push(market *work, visit added)
{
    POLYA_TRY(polya_reserve(&work->heap, &work->heap_capacity, work->waiting + 1, sizeof(visit)));
    size_t place = work->waiting++;
    for (; place > 0 && work->heap[(place - 1) / 2].loss > added.loss; place = (place - 1) / 2)
        work->heap[place] = work->heap[(place - 1) / 2];
    work->heap[place] = added;
    return POLYA_OK;
}

static visit pop(market *work)
{
    visit *heap = work->heap;
    const visit least = heap[0], moved = heap[--work->waiting];
    size_t place = 0;
    for (size_t child = 1; child < work->waiting; place = child, child = 2 * place + 1) {
        child += child + 1 < work->waiting && heap[child + 1].loss < heap[child].loss;
        if (heap[child].loss >= moved.loss)
            break;
        heap[place] = heap[child];
    }
    heap[place] = moved;
    return least;
}

static void offer_end(market *work, int64_t loss, uint32_t row, uint32_t free_column)
{
    if (loss < work->least_loss) {
        work->least_loss = loss;
        work->last_row = row;
        work->last_column = free_column;
    }
}

/* Looks at what a row could take instead, once a path has displaced it at this loss. */
static polya_status displace(market *work, uint32_t row, int64_t loss, uint32_t search)
{
    const line options = line_of(work->gains, row);
    const int64_t idle = loss + work->profits[row];
    offer_end(work, idle, row, POLYA_ABSENT);
    for (size_t j = 0; j < options.length; j++) {
        const uint32_t place = options.items[j].place;
        column *next = &work->columns[place];
        const int64_t further = idle - options.items[j].count + next->price;
        if (next->owner == POLYA_ABSENT) {
            offer_end(work, further, row, place);
        } else if (further < work->least_loss && (next->search != search || further < next->loss)) {
            *next = (column){next->price, further, next->owner, row, search};
            POLYA_TRY(push(work, (visit){further, place}));
        }
    }
    return polya_poll(0, 0);
}

static polya_status find_path(market *work, uint32_t row)
{
    work->waiting = work->settled_count = 0;
    work->least_loss = INT64_MAX;
    POLYA_TRY(displace(work, row, 0, row + 1));
    while (work->waiting > 0 && work->heap[0].loss < work->least_loss) {
        const visit next = pop(work);
        if (next.loss > work->columns[next.column].loss)
            continue;
        work->settled[work->settled_count++] = next.column;
        POLYA_TRY(displace(work, work->columns[next.column].owner, next.loss, row + 1));
    }
    return POLYA_OK;
}

/* Raises the prices so that every row is content, and moves each row on the path along. */
static void take_path(market *work, uint32_t first_row)
{
    for (size_t j = 0; j < work->settled_count; j++) {
        column *contested = &work->columns[work->settled[j]];
        contested->price += work->least_loss - contested->loss;
        work->profits[contested->owner] -= work->least_loss - contested->loss;
    }
    work->profits[first_row] = -work->least_loss;
    for (uint32_t row = work->last_row, place = work->last_column;;) {
        const uint32_t released = work->taken[row];
        work->taken[row] = place;
        if (place != POLYA_ABSENT)
            work->columns[place].owner = row;
        if (row == first_row)
            return;
        place = released;
        row = work->columns[place].from;
    }
}

polya_status best_assignment(const sparse_lines *gains, size_t rows, size_t columns, double *total)
{
    [[gnu::cleanup(free_market)]] market work = {gains};
    POLYA_NEED(work.columns = polya_alloc(columns, sizeof *work.columns));
    POLYA_NEED(work.settled = polya_alloc(columns, sizeof *work.settled));
    POLYA_NEED(work.profits = polya_alloc_zeroed(rows, sizeof *work.profits));
    POLYA_NEED(work.taken = polya_alloc_zeroed(rows, sizeof *work.taken));
    for (size_t j = 0; j < columns; j++)
        work.columns[j] = (column){.owner = POLYA_ABSENT};
    *total = 0;
    for (uint32_t row = 0; row < rows; row++) {
        POLYA_TRY(find_path(&work, row));
        take_path(&work, row);
        *total -= (double)work.least_loss;
    }
    return POLYA_OK;
}
