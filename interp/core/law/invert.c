/* Quantiles from tail probabilities: Newton's method, kept inside a bracket. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/law/laws.h"

/* After this many steps, every other one bisects, which ends the search within 128 more. */
enum { TRUSTED_STEPS = 24 };

typedef struct search {
    const polya_law *law;
    double p;
    bool upper;
    double end;       /* of the support, on the side of the tail */
    double low, high; /* the answer is in (low, high] */
} search;

/* Numbers the doubles in ascending order. */
static int64_t rank_of(double x)
{
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits < 0 ? INT64_MIN - bits : bits;
}

/* The double with as many others between it and each end. */
static double middle_by_rank(double low, double high)
{
    const int64_t a = rank_of(low), b = rank_of(high);
    const int64_t rank = a + (int64_t)(((uint64_t)b - (uint64_t)a) / 2);
    const int64_t bits = rank < 0 ? INT64_MIN - rank : rank;
    double middle;
    memcpy(&middle, &bits, sizeof middle);
    return middle;
}

static bool is_inside(const search *state, double x)
{
    return x > state->low && x < state->high;
}

/* Assumes numbers of an ordinary size for as long as that is trusted. */
static double bisect(const search *state, int step)
{
    const double low = state->low, high = state->high;
    const double middle = isinf(low) && isinf(high) ? 0
                          : isinf(high)             ? low + ldexp(1 + fabs(low), step)
                          : isinf(low)              ? high - ldexp(1 + fabs(high), step)
                                                    : low / 2 + high / 2;
    return step < TRUSTED_STEPS && is_inside(state, middle) ? middle : middle_by_rank(low, high);
}

/* Returns the tail probability at x, which becomes an end of the bracket. */
static double narrow(search *state, double x)
{
    const double tail = (state->upper ? polya_law_survival : polya_law_cdf)(state->law, x);
    const bool reached = state->upper ? tail <= state->p : tail >= state->p;
    *(reached ? &state->high : &state->low) = x;
    return tail;
}

/* On the log of the tail, and against the log of the distance to a finite end, if there is one. */
static double newton_step(const search *state, double x, double tail, double log_gap)
{
    const double reach = exp(log(tail) - polya_law_log_pdf(state->law, &x));
    const double step = (state->upper ? log_gap : -log_gap) * reach, distance = x - state->end;
    if (isinf(distance))
        return x + step;
    return fabs(step) < fabs(distance) / 2 ? x + distance * expm1(step / distance)
                                           : state->end + distance * exp(step / distance);
}

static double invert_diffuse(search *state, double guess)
{
    double x = is_inside(state, guess) ? guess : bisect(state, 0);
    for (int step = 0; is_inside(state, x); step++) {
        const double tail = narrow(state, x), log_gap = log(tail / state->p);
        if (log_gap == 0 || isnan(tail))
            return isnan(tail) ? NAN : x;
        const double next = newton_step(state, x, tail, log_gap);
        const bool usable = is_inside(state, next);
        if (fabs(log_gap) < 1e-8 &&
            (next == x || (usable && fabs(next - x) <= 1e-8 * fmin(fabs(x), fabs(x - state->end)))))
            return next;
        x = usable && (step < TRUSTED_STEPS || step % 2) ? next : bisect(state, step);
        if (next == state->low || next == state->high) {
            /* The step is below rounding: see whether the neighbour closes the bracket. */
            const double neighbour = nextafter(next, next == state->low ? INFINITY : -INFINITY);
            x = step % 2 && is_inside(state, neighbour) ? neighbour : x;
        }
    }
    return isinf(state->low) ? state->low : state->high;
}

/* Bisects down to neighbouring doubles, so as to land on an atom exactly. */
static double invert_with_atoms(search *state)
{
    state->p *= 1 + (state->upper ? 4 : -4) * DBL_EPSILON; /* a sum of weights is rounded */
    state->low = nextafter(state->low, -INFINITY);
    for (;;) {
        const double middle = middle_by_rank(state->low, state->high);
        if (!is_inside(state, middle))
            return state->high;
        narrow(state, middle);
    }
}

double polya_law_invert(const polya_law *law, double p, bool upper, double guess)
{
    search state = {.law = law, .p = p, .upper = upper};
    polya_law_support(law, &state.low, &state.high);
    if (polya_law_has_atoms(law))
        return invert_with_atoms(&state);
    if (p > 0.5) {
        state.p = 1 - p;
        state.upper = !upper;
    }
    state.end = state.upper ? state.high : state.low;
    return invert_diffuse(&state, guess);
}
