/* Keeps a curve's Cholesky factor as knots come and go, at the square of their number each. */
#include "curve.h"

#include <string.h>

#include "polya/variates.h"
#include "polya/work.h"

static double *column(const curve *self, size_t index)
{
    return self->factor + index * self->capacity;
}

static size_t find_knot(const curve *self, size_t site)
{
    size_t index = 0;
    while (index < self->count && self->knots[index].site != site)
        index++;
    return index;
}

static bell pooled(const knot *at)
{
    return at->exact ? (bell){at->value, 0} : (bell){at->sum / at->precision, 1 / at->precision};
}

/* Adds a sighting to a knot, or with a `change` of -1 takes it away. */
static void tally(knot *at, bell sighting, int change)
{
    if (sighting.variance == 0) {
        at->value = at->exact ? at->value : sighting.mean;
        at->exact += (uint32_t)change;
        return;
    }
    at->noisy += (uint32_t)change;
    at->precision = at->noisy ? fmax(at->precision + change / sighting.variance, 1e-150) : 0;
    at->sum = at->noisy ? at->sum + change * sighting.mean / sighting.variance : 0;
}

/* Takes four columns at a time, so that v passes through the registers less often. */
POLYA_VECTORIZED bell curve_solve(const curve *self, size_t first, size_t count, double *restrict v)
{
    const size_t stride = self->capacity;
    const double *inverses = self->inverses, *whitened = self->whitened;
    double mean = 0, squares = 0;
    size_t j = first;
    for (; j + 4 <= count; j += 4) {
        const double *a = column(self, j), *b = a + stride, *c = b + stride, *d = c + stride;
        const double p = v[j] * inverses[j];
        const double q = (v[j + 1] - a[j + 1] * p) * inverses[j + 1];
        const double r = (v[j + 2] - a[j + 2] * p - b[j + 2] * q) * inverses[j + 2];
        const double s = (v[j + 3] - a[j + 3] * p - b[j + 3] * q - c[j + 3] * r) * inverses[j + 3];
        v[j] = p, v[j + 1] = q, v[j + 2] = r, v[j + 3] = s;
        mean += p * whitened[j] + q * whitened[j + 1] + r * whitened[j + 2] + s * whitened[j + 3];
        squares += p * p + q * q + r * r + s * s;
#pragma omp simd
        for (size_t i = j + 4; i < count; i++)
            v[i] = v[i] - a[i] * p - b[i] * q - c[i] * r - d[i] * s;
    }
    for (const size_t done = j; j < count; j++) {
        for (size_t k = done; k < j; k++)
            v[j] -= column(self, k)[j] * v[k];
        v[j] *= inverses[j];
        mean += v[j] * whitened[j];
        squares += v[j] * v[j];
    }
    return (bell){mean, squares};
}

static double at_least_jitter(double variance)
{
    return variance > DDP_JITTER ? variance : DDP_JITTER;
}

/* At a site that is no knot. Leaves in `row` what the factor would gain. */
static bell project(const curve *self, const double *correlations, double *row)
{
    const size_t count = self->count;
    for (size_t j = 0; j < count; j++)
        row[j] = correlations[self->knots[j].site];
    const bell explained = curve_solve(self, 0, count, row);
    return (bell){explained.mean, at_least_jitter(1 - explained.variance)};
}

/* At a knot, were it to hold `instead`: Rasmussen and Williams (2006), equation 5.12. */
static bell forecast_at_knot(const curve *self, size_t index, const knot *instead)
{
    if (instead->exact)
        return pooled(instead);
    double unit[DDP_MAX_SITES];
    memset(unit + index, 0, (self->count - index) * sizeof *unit);
    unit[index] = 1;
    const bell sums = curve_solve(self, index, self->count, unit),
               held = pooled(&self->knots[index]);
    const bell others = {held.mean - sums.mean / sums.variance,
                         at_least_jitter(1 / sums.variance - held.variance)};
    return instead->noisy ? bell_update(others, pooled(instead)) : others;
}

bell curve_forecast(const curve *self, size_t site, const double *correlations)
{
    double row[DDP_MAX_SITES];
    const size_t index = find_knot(self, site);
    return index < self->count ? forecast_at_knot(self, index, &self->knots[index])
                               : project(self, correlations, row);
}

bell curve_forecast_without(const curve *self, size_t site, bell sighting)
{
    const size_t index = find_knot(self, site);
    knot rest = self->knots[index];
    tally(&rest, sighting, -1);
    return forecast_at_knot(self, index, &rest);
}

static void append_knot(curve *self, const copula *atoms, knot added)
{
    double row[DDP_MAX_SITES];
    const size_t last = self->count;
    memset(row, 0, last * sizeof *row);
    const bell expected = project(self, copula_row(atoms, added.site), row), seen = pooled(&added);
    for (size_t j = 0; j < last; j++)
        column(self, j)[last] = row[j];
    column(self, last)[last] = sqrt(expected.variance + seen.variance);
    self->inverses[last] = 1 / column(self, last)[last];
    self->whitened[last] = (seen.mean - expected.mean) * self->inverses[last];
    self->knots[self->count++] = added;
}

/* Givens rotations fold the knot's column into those after it, which move up and to the left. */
POLYA_VECTORIZED static void delete_knot(curve *self, size_t index)
{
    const size_t count = self->count--;
    double spare[DDP_MAX_SITES], spare_whitened = self->whitened[index];
    memcpy(spare + index, column(self, index) + index, (count - index) * sizeof *spare);
    for (size_t j = 0; j < index; j++)
        memmove(column(self, j) + index, column(self, j) + index + 1,
                (count - index - 1) * sizeof(double));
    for (size_t k = index + 1; k < count; k++) {
        const double *from = column(self, k);
        double *to = column(self, k - 1);
        const double inverse = 1 / sqrt(from[k] * from[k] + spare[k] * spare[k]);
        const double cosine = from[k] * inverse, sine = spare[k] * inverse;
#pragma omp simd
        for (size_t i = k; i < count; i++) {
            to[i - 1] = cosine * from[i] + sine * spare[i];
            spare[i] = cosine * spare[i] - sine * from[i];
        }
        self->whitened[k - 1] = cosine * self->whitened[k] + sine * spare_whitened;
        spare_whitened = cosine * spare_whitened - sine * self->whitened[k];
        self->inverses[k - 1] = inverse;
        self->knots[k - 1] = self->knots[k];
    }
}

/* One block holds all four arrays. */
polya_status curve_reserve(curve *empty, size_t capacity)
{
    double *block = polya_alloc(capacity, (capacity + 2) * sizeof(double) + sizeof(knot));
    POLYA_NEED(block);
    double *after = block + capacity * capacity;
    *empty = (curve){0, capacity, (knot *)(after + 2 * capacity), block, after, after + capacity};
    return POLYA_OK;
}

polya_status curve_copy(curve *copy, const curve *self)
{
    const size_t count = self->count;
    POLYA_TRY(curve_reserve(copy, count + count / 8 + 2));
    copy->count = count;
    for (size_t j = 0; j < count; j++) {
        memcpy(column(copy, j) + j, column(self, j) + j, (count - j) * sizeof(double));
        copy->inverses[j] = self->inverses[j];
        copy->whitened[j] = self->whitened[j];
        copy->knots[j] = self->knots[j];
    }
    return POLYA_OK;
}

void curve_free(curve *self)
{
    polya_free(self->factor);
    *self = (curve){};
}

static polya_status make_room(curve *self)
{
    curve larger;
    if (self->count < self->capacity)
        return POLYA_OK;
    POLYA_TRY(curve_copy(&larger, self));
    curve_free(self);
    *self = larger;
    return POLYA_OK;
}

static void change_knot(curve *self, const copula *atoms, size_t index, bell sighting, int change)
{
    knot changed = self->knots[index];
    tally(&changed, sighting, change);
    if (changed.exact && self->knots[index].exact) {
        self->knots[index] = changed;
        return;
    }
    delete_knot(self, index);
    if (changed.exact || changed.noisy)
        append_knot(self, atoms, changed);
}

polya_status curve_add(curve *self, const copula *atoms, size_t site, bell sighting)
{
    const size_t index = find_knot(self, site);
    if (index < self->count) {
        change_knot(self, atoms, index, sighting, 1);
        return POLYA_OK;
    }
    knot added = {(uint32_t)site};
    tally(&added, sighting, 1);
    POLYA_TRY(make_room(self));
    append_knot(self, atoms, added);
    return POLYA_OK;
}

void curve_remove(curve *self, const copula *atoms, size_t site, bell sighting)
{
    change_knot(self, atoms, find_knot(self, site), sighting, -1);
}

polya_status curve_note(curve *self, size_t site, bell sighting)
{
    const size_t index = find_knot(self, site);
    if (index == self->count) {
        POLYA_TRY(make_room(self));
        self->knots[self->count++] = (knot){(uint32_t)site};
    }
    tally(&self->knots[index], sighting, 1);
    return POLYA_OK;
}

polya_status curve_refactor(curve *self, const copula *atoms)
{
    const size_t count = self->count;
    for (self->count = 0; self->count < count;) {
        POLYA_TRY(polya_poll(0, 0));
        append_knot(self, atoms, self->knots[self->count]);
    }
    return POLYA_OK;
}

double curve_log_density(const curve *self)
{
    double sum = 0;
    for (size_t j = 0; j < self->count; j++)
        sum += log(self->inverses[j]) - self->whitened[j] * self->whitened[j] / 2;
    return sum;
}

polya_status curve_realise(curve *self, const copula *atoms, size_t site, polya_rng *rng,
                           double *score)
{
    const bell law = curve_forecast(self, site, copula_row(atoms, site));
    *score = law.mean + sqrt(law.variance) * polya_random_normal(rng);
    return curve_add(self, atoms, site, (bell){*score, 0});
}
