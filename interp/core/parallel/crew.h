/* Forked workers that take numbered items from a shared counter and send back records. */
#ifndef POLYA_CORE_CREW_H
#define POLYA_CORE_CREW_H

#include "polya/data.h"

typedef struct polya_crew polya_crew;

/* Its destructor dismisses the workers. */
extern const polya_type polya_crew_type;

/* Returns in the leader and in every worker. */
polya_status polya_crew_fork(size_t workers, size_t items, polya_crew **crew);
bool polya_crew_is_worker(const polya_crew *crew);

/* In a worker: the next item from 1, or 0 when none is left; a record of it; the end. */
size_t polya_crew_take(polya_crew *crew);
void polya_crew_give(polya_crew *crew, const polya_text *record);
[[noreturn]] void polya_crew_leave(polya_crew *crew);

/*
 * In the leader: waits for the next record, which is nullptr once all workers have left. If one
 * dies this fails, and `lost` is the item that it had, or 0.
 */
polya_status polya_crew_collect(polya_crew *crew, polya_text **record, size_t *lost);
/* Kills the workers that remain, and waits for them. */
void polya_crew_dismiss(polya_crew *crew);

#endif
