/* The parameters of components: checking them, and scaling them to data. */
#include "components.h"

/* A value this many standard deviations from the mean is not of the bulk. */
constexpr double FAR_OUT = 5.0;
enum { MOST_TRIMS = 50 };

/* Of the values within `reach` of `centre`, which must be some. The variance may be 0. */
static spread spread_near(polya_points points, size_t column, double centre, double reach)
{
    spread near = {};
    double count = 0;
    for (size_t i = 0; i < points.count; i++) {
        const double x = points.values[i * points.dimension + column], gap = x - near.mean;
        if (fabs(x - centre) <= reach) {
            near.mean += gap / ++count;
            near.variance += gap * (x - near.mean);
        }
    }
    near.variance /= fmax(count - 1, 1);
    return near;
}

spread spread_of(polya_points points, size_t column)
{
    const spread all = spread_near(points, column, 0, INFINITY);
    return all.variance > 0 ? all : (spread){all.mean, all.mean != 0 ? all.mean * all.mean : 1};
}

spread bulk_of(polya_points points, size_t column)
{
    spread bulk = spread_of(points, column);
    for (size_t trim = 0; trim < MOST_TRIMS; trim++) {
        const spread next = spread_near(points, column, bulk.mean, FAR_OUT * sqrt(bulk.variance));
        if (!(next.variance > 0 && next.variance < bulk.variance))
            break;
        bulk = next;
    }
    return bulk;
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
        POLYA_OWNED_VALUE checked = {};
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

void from_zero(const polya_model *, size_t, double *low, double *)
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
