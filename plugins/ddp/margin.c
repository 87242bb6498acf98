/* Between responses and normal scores: an atom is the base's quantile at Φ(score). */
#include "margin.h"

#include <gsl/gsl_eigen.h>

#include "polya/special.h"

/* Φ underflows beyond the first; the second bounds a guide that has one open side. */
constexpr double LARGEST_SCORE = 37.5;
constexpr double OPEN_SIDE = 2;

bool has_urn(const polya_value *params)
{
    return copula_kind_of(params[WEIGHTS]) == SHARED && polya_is_number(params[ALPHA]);
}

static polya_status evaluate(polya_value given, const polya_param *wanted, polya_value input,
                             polya_value *result)
{
    const polya_callback *function = polya_as(given, &polya_callback_type);
    POLYA_OWNED_VALUE returned = {};
    if (function)
        POLYA_TRY(function->call(function, &input, 1, &returned));
    const polya_status status = polya_check(wanted, function ? returned : given, result);
    if (status == POLYA_INVALID)
        return POLYA_FAIL(status, "at x = %s, %s", polya_show(input).text, polya_message());
    return status;
}

static polya_status find_axes(const double *covariance, size_t size, double *axes)
{
    double copy[DDP_MAX_OUTPUTS * DDP_MAX_OUTPUTS], variances[DDP_MAX_OUTPUTS];
    for (size_t i = 0; i < size * size; i++)
        copy[i] = covariance[i];
    gsl_matrix_view matrix = gsl_matrix_view_array(copy, size, size);
    gsl_matrix_view vectors = gsl_matrix_view_array(axes, size, size);
    gsl_vector_view values = gsl_vector_view_array(variances, size);
    gsl_eigen_symmv_workspace *work = gsl_eigen_symmv_alloc(size);
    if (!work)
        return POLYA_FAIL(POLYA_NO_MEMORY, "not enough memory");
    gsl_eigen_symmv(&matrix.matrix, &values.vector, &vectors.matrix, work);
    gsl_eigen_symmv_free(work);
    gsl_matrix_transpose(&vectors.matrix);
    return POLYA_OK;
}

static double along(const basis *axes, size_t axis, const double *point)
{
    double sum = 0;
    for (size_t i = 0; i < axes->outputs; i++)
        sum += axes->axes[axis * axes->outputs + i] * point[i];
    return sum;
}

static double covariance_along(const basis *axes, const double *covariance, size_t a, size_t b)
{
    double product[DDP_MAX_OUTPUTS];
    for (size_t i = 0; i < axes->outputs; i++)
        product[i] = along(axes, a, covariance + i * axes->outputs);
    return along(axes, b, product);
}

static polya_status resolve_vector(margin *self, basis *axes, bool is_first)
{
    const double *covariance;
    double mean[DDP_MAX_OUTPUTS];
    POLYA_TRY(polya_law_covariance(self->base, &covariance));
    POLYA_TRY(polya_law_mean(self->base, mean));
    if (is_first)
        POLYA_TRY(find_axes(covariance, axes->outputs, axes->axes));
    for (size_t a = 0; a < axes->outputs; a++) {
        self->mean[a] = along(axes, a, mean);
        self->sd[a] = sqrt(covariance_along(axes, covariance, a, a));
        if (!(self->sd[a] > 0))
            return POLYA_FAIL(POLYA_INVALID, "base must have a covariance of full rank");
        for (size_t b = 0; b < a; b++)
            if (fabs(covariance_along(axes, covariance, a, b)) > 1e-6 * self->sd[a] * self->sd[b])
                return POLYA_FAIL(POLYA_INVALID, "the covariance of base must have the same "
                                                 "principal axes at every x");
    }
    self->is_normal = true;
    return POLYA_OK;
}

static polya_status resolve(margin *self, basis *axes)
{
    const size_t outputs = self->base->dimension;
    const bool is_first = axes->outputs == 0, is_vector = polya_law_is_mvnormal(self->base);
    if (outputs > 1 && (!is_vector || outputs > DDP_MAX_OUTPUTS))
        return POLYA_FAIL(POLYA_INVALID,
                          "base must be a law on the line, or a normal law in up to %d dimensions, "
                          "but is %s",
                          DDP_MAX_OUTPUTS, polya_show(polya_wrap(self->base)).text);
    if (is_first)
        *axes = (basis){outputs, {1}};
    if (outputs != axes->outputs)
        return POLYA_FAIL(POLYA_INVALID, "base has dimension %zu at one x, but %zu at another",
                          outputs, axes->outputs);
    POLYA_TRY(polya_law_prepare(self->base));
    if (is_vector)
        return resolve_vector(self, axes, is_first);
    self->is_normal = polya_law_is_normal(self->base, self->mean, self->sd) && self->sd[0] > 0;
    return POLYA_OK;
}

polya_status margin_at(const polya_value *params, polya_value input, basis *axes, margin *found)
{
    static const polya_param alpha_wanted = {"alpha", "", POLYA_NUMBER, .range = DDP_ALPHAS};
    static const polya_param base_wanted = {"base", "", .interface = &polya_law_interface};
    POLYA_OWNED_VALUE alpha = {};
    POLYA_OWNED_VALUE base = {};
    POLYA_TRY(evaluate(params[ALPHA], &alpha_wanted, input, &alpha));
    POLYA_TRY(evaluate(params[BASE], &base_wanted, input, &base));
    if (!has_urn(params) && alpha.number > DDP_MAX_STICK_ALPHA)
        return POLYA_FAIL(POLYA_LIMIT,
                          "alpha is %g, but the limit is %d if the weights vary with x",
                          alpha.number, DDP_MAX_STICK_ALPHA);
    *found = (margin){alpha.number, polya_retain(base.object)};
    return resolve(found, axes);
}

static double clamp(double score, double limit)
{
    return fmax(-limit, fmin(score, limit));
}

double value_of_score(const polya_law *base, double score)
{
    const double tail = polya_normal_cdf(-fabs(clamp(score, LARGEST_SCORE)));
    return score <= 0 ? polya_law_quantile(base, tail) : polya_law_upper_quantile(base, tail);
}

double score_of_value(const polya_law *base, double value)
{
    const double below = polya_law_cdf(base, value);
    return clamp(below <= 0.5 ? polya_normal_quantile(below)
                              : -polya_normal_quantile(polya_law_survival(base, value)),
                 LARGEST_SCORE);
}

bool scores_of_atom(const polya_law *base, double value, double *low, double *high)
{
    *low = score_of_value(base, nextafter(value, -INFINITY));
    *high = score_of_value(base, value);
    return *high - *low > 1e-11;
}

void margin_atom(const margin *self, const basis *axes, const double *scores, double *atom)
{
    const size_t outputs = axes->outputs;
    for (size_t i = 0; i < outputs; i++) {
        atom[i] = self->is_normal ? 0 : value_of_score(self->base, scores[i]);
        for (size_t a = 0; self->is_normal && a < outputs; a++)
            atom[i] += axes->axes[a * outputs + i] * (self->mean[a] + self->sd[a] * scores[a]);
    }
}

/* A bell that has the range within `sds` of its mean. */
static bell guide_between(double low, double high, double sds)
{
    if (low <= -LARGEST_SCORE && high >= LARGEST_SCORE)
        return (bell){0, 100};
    if (high - low < 1e-13) /* y is far from anything that the base gives */
        return (bell){clamp(low, OPEN_SIDE), 4};
    low = low > -LARGEST_SCORE ? low : fmin(high, 0) - OPEN_SIDE;
    high = high < LARGEST_SCORE ? high : fmax(low, 0) + OPEN_SIDE;
    return (bell){(low + high) / 2, pow((high - low) / (2 * sds), 2)};
}

static bool read_normal(const margin *self, const basis *axes, const double *y, double noise_sd,
                        reading *found, bell *likelihoods)
{
    bool fits = true;
    for (size_t a = 0; a < axes->outputs; a++) {
        const double blur = noise_sd > 0 ? fmax(noise_sd / self->sd[a], 1e-60) : 0;
        likelihoods[a] = (bell){(along(axes, a, y) - self->mean[a]) / self->sd[a], blur * blur};
        found->log_jacobian -= log(self->sd[a]);
        fits &= fabs(likelihoods[a].mean) < 1e60 && blur < 1e60;
    }
    return fits;
}

bool margin_read(const margin *self, const basis *axes, const double *y, double noise_sd,
                 reading *found, bell *likelihoods)
{
    const polya_law *base = self->base;
    *found = (reading){LINEAR};
    if (self->is_normal)
        return read_normal(self, axes, y, noise_sd, found, likelihoods);
    if (noise_sd > 0) {
        found->kind = BLURRED;
        *likelihoods = guide_between(score_of_value(base, *y - 2 * noise_sd),
                                     score_of_value(base, *y + 2 * noise_sd), 1.6);
        return true;
    }
    if (polya_law_has_atoms(base) && scores_of_atom(base, *y, &found->low, &found->high)) {
        found->kind = INTERVAL;
        *likelihoods = guide_between(found->low, found->high, 1.2);
        return true;
    }
    *likelihoods = (bell){score_of_value(base, *y), 0};
    found->log_jacobian = polya_law_log_pdf(base, y) - log_bell((bell){0, 1}, likelihoods->mean);
    return isfinite(found->log_jacobian) && fabs(likelihoods->mean) < LARGEST_SCORE;
}
