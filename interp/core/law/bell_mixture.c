/* Mixtures of many normal, or many Student, components, held in columns for vector code. */
#include <string.h>

#include "core/law/ladder.h"
#include "core/law/laws.h"
#include "core/law/student_tail.h"
#include "polya/sort.h"
#include "polya/variates.h"

enum { BLOCK = 512, COLUMNS = 7, GROUP = 32 };

/* In scales: this far out a normal tail is under 1e-290, where erfc is slow; and under 1e-17. */
constexpr double NO_TAIL = 36.5;
constexpr double NO_SHARE = 8.5;

/* GROUP neighbouring normal components, which from afar count wholly or not at all. */
typedef struct group {
    double low, high, widest, weight;
} group;

typedef struct bell_mixture {
    polya_law law;
    size_t count;
    double *weights, *locations, *scales, *df; /* by location; df is nullptr if they are normal */
    double *inverse_scales, *log_peaks, *tail_factors;
    group *groups;
    polya_ladder ladder;
    double centre, spread; /* roughly, for a first guess at a quantile */
} bell_mixture;

static polya_status check_component(const bell_mixture *self, size_t i)
{
    if (!(isfinite(self->locations[i]) && isnormal(self->scales[i]) && self->scales[i] > 0))
        return POLYA_FAIL(POLYA_INVALID,
                          "a component has location %g and scale %g, but both must be finite and "
                          "the scale positive",
                          self->locations[i], self->scales[i]);
    if (self->df && !(self->df[i] >= POLYA_MIN_DF && self->df[i] <= POLYA_MAX_DF))
        return POLYA_FAIL(POLYA_INVALID, "a component has df = %g, but it must be from %g to %g",
                          self->df[i], POLYA_MIN_DF, POLYA_MAX_DF);
    return POLYA_OK;
}

static polya_status derive_columns(bell_mixture *self)
{
    for (size_t i = 0; i < self->count; i++) {
        POLYA_TRY(check_component(self, i));
        const double share = self->weights[i] / self->ladder.total;
        const double log_peak =
            self->df ? polya_student_log_peak(self->df[i]) : -POLYA_LOG_ROOT_TWO_PI;
        self->inverse_scales[i] = 1 / self->scales[i];
        self->log_peaks[i] = log_peak + log(share) - log(self->scales[i]);
        self->tail_factors[i] = self->df ? polya_student_tail_factor(self->df[i], log_peak) : 0.5;
        self->centre += share * self->locations[i];
    }
    for (size_t i = 0; i < self->count; i++)
        self->spread += self->weights[i] / self->ladder.total *
                        (self->scales[i] + fabs(self->locations[i] - self->centre) / 2);
    return POLYA_OK;
}

static polya_status gather_groups(bell_mixture *self)
{
    POLYA_NEED(self->groups = polya_alloc_zeroed(self->count / GROUP + 1, sizeof(group)));
    for (size_t i = 0; i < self->count; i++) {
        group *near = &self->groups[i / GROUP];
        *near = (group){self->locations[i - i % GROUP], self->locations[i],
                        fmax(near->widest, self->scales[i]), near->weight + self->weights[i]};
    }
    return POLYA_OK;
}

polya_status polya_law_bell_mixture(const double *df, const double *locations, const double *scales,
                                    const double *weights, size_t count, polya_law **law)
{
    POLYA_OWNED bell_mixture *self = polya_object_new(&polya_bell_mixture_type, sizeof *self);
    POLYA_SCRATCH size_t *order = polya_alloc(count, sizeof *order);
    POLYA_NEED(self && order);
    self->law.dimension = 1;
    self->count = count;
    double *block = self->weights = polya_alloc(count, COLUMNS * sizeof *block);
    POLYA_NEED(block);
    self->locations = block + count;
    self->scales = block + 2 * count;
    self->df = df ? block + 3 * count : nullptr;
    self->inverse_scales = block + 4 * count;
    self->log_peaks = block + 5 * count;
    self->tail_factors = block + 6 * count;
    POLYA_TRY(polya_argsort(locations, count, order, self->locations));
    for (size_t i = 0; i < count; i++) {
        self->weights[i] = weights ? weights[order[i]] : 1;
        self->scales[i] = scales[order[i]];
        if (df)
            self->df[i] = df[order[i]];
    }
    POLYA_TRY(polya_ladder_build(&self->ladder, self->weights, count));
    POLYA_TRY(derive_columns(self));
    POLYA_TRY(gather_groups(self));
    *law = &POLYA_STEAL(self)->law;
    return POLYA_OK;
}

/* log(1 + z^2 / df), also where the square would overflow. */
[[gnu::always_inline]] static inline double log_spread(double z, double df)
{
    const bool is_far = fabs(z) > 1e100;
    return (is_far ? 2 : 1) * log1p(is_far ? fabs(z) / sqrt(df) : z * z / df);
}

POLYA_VECTORIZED static void log_terms(const bell_mixture *self, double x, size_t first,
                                       size_t count, double *logs)
{
    const double *locations = self->locations + first, *peaks = self->log_peaks + first;
    const double *inverse_scales = self->inverse_scales + first;
    if (!self->df) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            const double z = (x - locations[i]) * inverse_scales[i];
            logs[i] = peaks[i] - 0.5 * z * z;
        }
        return;
    }
    const double *df = self->df + first;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        logs[i] = peaks[i] -
                  0.5 * (df[i] + 1) * log_spread((x - locations[i]) * inverse_scales[i], df[i]);
}

static double log_pdf(const polya_law *law, const double *point)
{
    const bell_mixture *self = (const bell_mixture *)law;
    double logs[BLOCK + 1], sum = -INFINITY;
    for (size_t first = 0; first < self->count; first += BLOCK) {
        const size_t count = self->count - first < BLOCK ? self->count - first : BLOCK;
        log_terms(self, *point, first, count, logs);
        logs[count] = sum;
        sum = polya_log_sum_exp(logs, count + (first > 0));
    }
    return sum;
}

/* The weight above x if `side` is 1, and below it if -1, of the components from `first` to `end`.
 */
POLYA_VECTORIZED static double normal_tails(const bell_mixture *self, size_t first, size_t end,
                                            double x, double side)
{
    const double *weights = self->weights, *locations = self->locations;
    const double *inverse_scales = self->inverse_scales;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = first; i < end; i++) {
        const double z = side * (x - locations[i]) * inverse_scales[i];
        const double tail = erfc(M_SQRT1_2 * (z > NO_TAIL     ? NO_TAIL
                                              : z < -NO_SHARE ? -NO_SHARE
                                                              : z));
        sum += (z > NO_TAIL ? 0 : weights[i]) * tail;
    }
    return sum / 2;
}

/* Starts from the side that counts, so that tails which the sum would swallow can be left out. */
static double normal_weight_beyond(const bell_mixture *self, double x, double side)
{
    const size_t groups = (self->count + GROUP - 1) / GROUP;
    double sum = 0;
    for (size_t step = 0; step < groups; step++) {
        const size_t index = side < 0 ? step : groups - 1 - step, first = index * GROUP;
        const group *near = &self->groups[index];
        const double reach = sum > 1e-6 * self->ladder.total ? NO_SHARE + 2 : NO_TAIL;
        if (side * ((side < 0 ? near->high : near->low) - x) > NO_SHARE * near->widest)
            sum += near->weight;
        else if (!(side * (x - (side < 0 ? near->low : near->high)) > reach * near->widest))
            sum += normal_tails(self, first, index + 1 < groups ? first + GROUP : self->count, x,
                                side);
    }
    return sum;
}

POLYA_VECTORIZED static double student_weight_beyond(const bell_mixture *self, double x,
                                                     double side)
{
    const double *weights = self->weights, *locations = self->locations, *df = self->df;
    const double *inverse_scales = self->inverse_scales, *factors = self->tail_factors;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < self->count; i++) {
        const double z = side * (x - locations[i]) * inverse_scales[i];
        const double tail = factors[i] * polya_student_tail(df[i], log_spread(z, df[i]));
        sum += weights[i] * (z > 0 ? tail : 1 - tail);
    }
    return sum;
}

static double chance_beyond(const polya_law *law, double x, double side)
{
    const bell_mixture *self = (const bell_mixture *)law;
    return (self->df ? student_weight_beyond(self, x, side) : normal_weight_beyond(self, x, side)) /
           self->ladder.total;
}

static double cdf(const polya_law *law, double x)
{
    return chance_beyond(law, x, -1);
}

static double survival(const polya_law *law, double x)
{
    return chance_beyond(law, x, 1);
}

static double quantile(const polya_law *law, double p)
{
    const bell_mixture *self = (const bell_mixture *)law;
    return polya_law_invert(law, p, false, self->centre + self->spread * polya_normal_quantile(p));
}

static double upper_quantile(const polya_law *law, double q)
{
    const bell_mixture *self = (const bell_mixture *)law;
    return polya_law_invert(law, q, true, self->centre - self->spread * polya_normal_quantile(q));
}

static void sample(const polya_law *law, polya_rng *rng, double *points, size_t count)
{
    const bell_mixture *self = (const bell_mixture *)law;
    for (size_t i = 0; i < count; i++) {
        const size_t k = polya_ladder_draw(&self->ladder, rng);
        const double z =
            self->df ? polya_random_student(rng, self->df[k]) : polya_random_normal(rng);
        points[i] = self->locations[k] + self->scales[k] * z;
    }
}

static polya_status check_moment(const bell_mixture *self, int order)
{
    for (size_t i = 0; self->df && i < self->count; i++)
        if (self->weights[i] > 0)
            POLYA_TRY(polya_student_check_moment(self->df[i], order));
    return POLYA_OK;
}

static polya_status mean(const polya_law *law, double *value)
{
    const bell_mixture *self = (const bell_mixture *)law;
    *value = self->centre;
    return check_moment(self, 1);
}

static polya_status sd(const polya_law *law, double *value)
{
    const bell_mixture *self = (const bell_mixture *)law;
    POLYA_TRY(check_moment(self, 2));
    double sum = 0;
    for (size_t i = 0; i < self->count; i++) {
        const double gap = (self->locations[i] - self->centre) / self->spread;
        const double scale = self->scales[i] / self->spread;
        const double widening = self->df ? self->df[i] / (self->df[i] - 2) : 1;
        if (self->weights[i] > 0)
            sum += self->weights[i] * (gap * gap + scale * scale * widening);
    }
    *value = self->spread * sqrt(sum / self->ladder.total);
    return POLYA_OK;
}

static double effort(const polya_law *law)
{
    const bell_mixture *self = (const bell_mixture *)law;
    return 50 + (double)self->count * (self->df ? 30 : 4);
}

bool polya_law_has_cheap_density(const polya_law *law)
{
    const bell_mixture *self = polya_as(polya_wrap(law), &polya_bell_mixture_type);
    return self && self->df && self->count >= GROUP;
}

static void destroy(void *object)
{
    bell_mixture *self = object;
    polya_free(self->weights);
    polya_free(self->groups);
    polya_ladder_free(&self->ladder);
}

static void describe(const void *object, FILE *out)
{
    const bell_mixture *self = object;
    fprintf(out, "mixture(%zu %s law%s)", self->count, self->df ? "Student" : "normal",
            self->count == 1 ? "" : "s");
}

enum { WEIGHTS, LOCATIONS, SCALES, DF, FIELDS };

static polya_status write_law(const void *object, polya_value *fields)
{
    const bell_mixture *self = object;
    const double *columns[FIELDS] = {self->weights, self->locations, self->scales, self->df};
    for (size_t j = 0; j < FIELDS && columns[j]; j++)
        POLYA_TRY(polya_give(&fields[j], polya_array_from(columns[j], self->count)));
    return POLYA_OK;
}

static polya_status read_law(const polya_value *fields, uint32_t, polya_value *result)
{
    const size_t count = polya_points_of(fields[WEIGHTS]).count;
    const double *columns[FIELDS] = {};
    for (size_t j = 0; j < FIELDS; j++) {
        const polya_points column = polya_points_of(fields[j]);
        if (column.count != count && !polya_is_nil(fields[j]))
            return POLYA_FAIL(POLYA_INVALID, "the columns of a mixture differ in length");
        columns[j] = column.values;
    }
    polya_law *law = nullptr;
    return polya_give_law(polya_law_bell_mixture(columns[DF], columns[LOCATIONS], columns[SCALES],
                                                 columns[WEIGHTS], count, &law),
                          &law, result);
}

static const polya_law_table table = {.abi = POLYA_ABI(polya_law_table),
                                      .log_pdf = log_pdf,
                                      .cdf = cdf,
                                      .survival = survival,
                                      .quantile = quantile,
                                      .upper_quantile = upper_quantile,
                                      .sample = sample,
                                      .mean = mean,
                                      .sd = sd,
                                      .effort = effort};

const polya_type polya_bell_mixture_type = {
    .abi = POLYA_ABI(polya_type),
    .name = "bell_mixture_law",
    .doc = {.summary = "A mixture of many normal or Student laws, as some models predict.",
            .example = "print(law.mixture({law.normal(0, 1), law.normal(3, 1)}):cdf(1))"},
    .destroy = destroy,
    .describe = describe,
    .state = POLYA_PARAMS({"weights", "of the components", POLYA_ARRAY},
                          {"locations", "of the components", POLYA_ARRAY},
                          {"scales", "of the components", POLYA_ARRAY},
                          {"df", "of Student components", POLYA_ARRAY, .optional = true}),
    .state_version = 1,
    .write = write_law,
    .read = read_law,
    .interfaces = POLYA_INTERFACES({&polya_law_interface, &table})};
