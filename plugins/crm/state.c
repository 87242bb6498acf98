/* A CRM holds its intensity, which never changes and so is shared. */
#include "crm.h"

polya_status crm_start(polya_model *model)
{
    POLYA_NEED(model->state = polya_intensity_new());
    return POLYA_OK;
}

polya_status crm_clone(polya_model *copy, const polya_model *model)
{
    copy->state = polya_retain(model->state);
    return POLYA_OK;
}

void crm_destroy(polya_model *model)
{
    polya_release(model->state);
}

static polya_status share_intensity(const polya_model *model, polya_intensity **intensity)
{
    *intensity = polya_retain(model->state);
    return POLYA_OK;
}

static const polya_levy_table levy = {POLYA_ABI(polya_levy_table), share_intensity};

const polya_implementation crm_interfaces[] = {{&polya_levy_interface, &levy}, {}};

polya_status crm_intensity(polya_value value, const polya_intensity **intensity)
{
    const polya_model *model = polya_as(value, &polya_model_type);
    if (!model || model->family->destroy != crm_destroy)
        return POLYA_FAIL(POLYA_INVALID, "%s is not a CRM, such as crm.gamma{alpha = 1}",
                          polya_show(value).text);
    *intensity = model->state;
    return POLYA_OK;
}
