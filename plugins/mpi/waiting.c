/* Waiting without spinning. */
#include <math.h>
#include <time.h>

#include "exchange.h"

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Sleeps for 2% of the time waited so far, so that the delay stays a small share of any item. */
void rest(double idle_since)
{
    const double seconds = fmin(fmax(0.02 * (seconds_now() - idle_since), 20e-6), 20e-3);
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, nullptr);
}
