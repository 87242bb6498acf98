/* The messages of one map. A worker sends records, and asks rank 0 for batches of items. */
#ifndef MPI_EXCHANGE_H
#define MPI_EXCHANGE_H

#include <polya/data.h>

enum { TAG_REQUEST = 1, TAG_BATCH, TAG_RECORD };

/* Items first + 1 to first + count. An empty batch ends the worker's part in the map. */
typedef struct batch {
    uint64_t first, count;
} batch;

double seconds_now(void);
/* MPI's own waits spin, which would take a core from whoever has work. */
void rest(double idle_since);

/* clerk.c: on rank 0, a thread that answers the workers while the script's thread computes. */
polya_status clerk_open(size_t items, int workers);
bool clerk_is_open(void);
size_t clerk_take(void);
/* `record` is nullptr if none has come, or with `wait` if none is left to come. */
polya_status clerk_collect(bool wait, polya_text **record);
/* Hands out no more items, and waits for those under way. */
void clerk_close(void);

/* worker.c: on the other ranks. */
size_t worker_take(void);
polya_status worker_give(const polya_text *record);

#endif
