/* The parameters of components: checking them, and scaling them to data. */
#include "components.h"

spread spread_of(polya_points points, size_t column)
{
    const double *x = points.values + column;
    const double count = (double)points.count;
    double shift = 0, squares = 0;
    for (size_t i = 0; i < points.count; i++)
        shift += x[i * points.dimension] - x[0];
    const double mean = x[0] + shift / count;
    for (size_t i = 0; i < points.count; i++)
        squares += (x[i * points.dimension] - mean) * (x[i * points.dimension] - mean);
    if (squares > 0)
        return (spread){mean, squares / (count - 1)};
    return (spread){mean, mean != 0 ? mean * mean : 1};
}

double cluster_share(size_t dimension)
{
    return pow(0.1, 1 / sqrt((double)dimension));
}

polya_status check_like(const polya_model *model, size_t like)
{
    if (model->params[like].object && polya_points_of(model->params[like]).count == 0)
        return POLYA_FAIL(POLYA_INVALID, "like is empty");
    return POLYA_OK;
}

void fill_param(polya_model *model, size_t index, polya_value value)
{
    if (polya_is_nil(model->params[index]))
        model->params[index] = value;
    else
        polya_value_clear(&value);
}

polya_status finish_like(polya_model *model, size_t like)
{
    polya_value_clear(&model->params[like]);
    for (size_t i = 0; i < like; i++) {
        const polya_param *param = &model->family->params[i];
        POLYA_OWNED_VALUE checked = {0};
        if (polya_is_nil(model->params[i]))
            return POLYA_FAIL(POLYA_INVALID, "%s is missing; give it, or give data as like",
                              param->name);
        POLYA_TRY(polya_check(param, model->params[i], &checked));
    }
    return POLYA_OK;
}

void free_state(polya_model *model)
{
    polya_free(model->state);
}

void from_zero(const polya_model *model, size_t coordinate, double *low, double *high)
{
    *low = 0;
}

polya_status check_law_param(const polya_model *model, size_t index, bool positive)
{
    const polya_law *law = model->params[index].object;
    double low = -INFINITY, high;
    const bool continuous = law->dimension == 1 && !polya_law_has_atoms(law);
    if (continuous)
        polya_law_support(law, &low, &high);
    if (continuous && (!positive || low >= 0))
        return POLYA_OK;
    return POLYA_FAIL(POLYA_INVALID, "%s must be a continuous law on %s, but is %s",
                      model->family->params[index].name,
                      positive ? "the positive numbers" : "the line",
                      polya_show(model->params[index]).text);
}

polya_status fill_gamma_param(polya_model *model, size_t index, double shape, double mean)
{
    polya_law *law;
    POLYA_TRY(polya_law_gamma(shape, shape / mean, &law));
    fill_param(model, index, polya_wrap(law));
    return POLYA_OK;
}

const polya_law *law_param(const polya_model *model, size_t index)
{
    return model->params[index].object;
}
