/* One step of elliptical slice sampling. */
#include "ellipse.h"

#include <math.h>
#include <string.h>

#include "polya/variates.h"

/* The bracket halves on average, so by then it has shrunk to the point itself. */
enum { MOST_TRIALS = 60 };

void ellipse_move(const ellipse *self, polya_rng *rng, double *point)
{
    const double level = self->log_likelihood(point, self->context) - polya_random_exponential(rng);
    double angle = 2 * M_PI * polya_random_uniform(rng), low = angle - 2 * M_PI, high = angle;
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        const double cosine = cos(angle), sine = sin(angle);
        for (size_t i = 0; i < self->count; i++) {
            const double centre = self->centre ? self->centre[i] : 0;
            self->trial[i] =
                centre + cosine * (point[i] - centre) + sine * (self->fresh[i] - centre);
        }
        if (self->log_likelihood(self->trial, self->context) > level) {
            memcpy(point, self->trial, self->count * sizeof *point);
            return;
        }
        *(angle < 0 ? &low : &high) = angle;
        angle = low + (high - low) * polya_random_uniform(rng);
    }
}
