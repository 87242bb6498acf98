/* Forecasts from the chances of a model's given traits. */
#include "outlook.h"

#include "prediction.h"
#include "sample.h"

void outlook_free(outlook *ahead)
{
    polya_free(ahead->chances);
    polya_free(ahead->seen);
    polya_free(ahead->again);
}

polya_status outlook_start(outlook *ahead, const polya_model *model, size_t regular)
{
    ahead->regular = regular;
    POLYA_NEED(ahead->chances = polya_alloc_zeroed(regular, sizeof(double)));
    POLYA_NEED(ahead->seen = polya_alloc_zeroed(regular, sizeof(double)));
    POLYA_NEED(ahead->again = polya_alloc_zeroed(record_names(model)->count, sizeof(double)));
    return POLYA_OK;
}

double outlook_expected_new(const outlook *ahead, double more)
{
    double sum = more * ahead->dust;
    for (size_t k = 0; k < ahead->regular && more > 0; k++)
        sum -= fmax(1 - ahead->seen[k], 0) * expm1(more * log1p(-fmin(ahead->chances[k], 1)));
    return sum;
}

polya_status outlook_check_sample(const outlook *ahead, double n)
{
    double per_index = ahead->dust;
    for (size_t k = 0; k < ahead->regular; k++)
        per_index += ahead->chances[k];
    return check_sample_size(n, n * per_index, n * ahead->dust);
}

polya_status outlook_predict(const outlook *ahead, const polya_model *model, polya_value *result)
{
    POLYA_TRY(prediction_new(record_names(model), result));
    prediction *made = result->object;
    for (size_t t = 0; t < made->names.count; t++)
        made->chances->values[t] = fmin(ahead->again[t], 1);
    made->expected_new = outlook_expected_new(ahead, 1);
    return POLYA_OK;
}
