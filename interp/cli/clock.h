/* Wall time that is cheap to read, to a few milliseconds. Safe in a signal handler. */
#ifndef POLYA_CLI_CLOCK_H
#define POLYA_CLI_CLOCK_H

#include <time.h>

static inline double coarse_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
