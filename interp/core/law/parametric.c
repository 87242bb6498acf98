/* Making, saving and printing the laws that have a few numbers for parameters. */
#include "core/law/parametric.h"

#include <string.h>

enum { MAX_PARAMS = 3 };

typedef struct parametric_law {
    polya_law law;
    double params[];
} parametric_law;

polya_status polya_parametric_read(const polya_type *type, size_t size,
                                   polya_parametric_set_up *set_up, const polya_value *fields,
                                   polya_value *result)
{
    POLYA_OWNED parametric_law *self = polya_object_new(type, size);
    POLYA_NEED(self);
    self->law.dimension = 1;
    for (size_t i = 0; type->state[i].name; i++)
        memcpy(&self->params[i], &fields[i].number, sizeof(double));
    POLYA_TRY(set_up(&self->law));
    return polya_give(result, POLYA_STEAL(self));
}

polya_status polya_parametric_write(const void *object, polya_value *fields)
{
    const parametric_law *self = object;
    for (size_t i = 0; self->law.object.type->state[i].name; i++)
        fields[i] = polya_number(self->params[i]);
    return POLYA_OK;
}

void polya_parametric_describe(const void *object, FILE *out)
{
    const parametric_law *self = object;
    const polya_type *type = self->law.object.type;
    fprintf(out, "%.*s(", (int)strcspn(type->name, "_"), type->name);
    for (size_t i = 0; type->state[i].name; i++)
        fprintf(out, "%s%s = %g", i > 0 ? ", " : "", type->state[i].name, self->params[i]);
    fputc(')', out);
}

polya_status polya_parametric_new(const polya_type *type, const double *values, polya_law **law)
{
    polya_value fields[MAX_PARAMS] = {}, made = {};
    for (size_t i = 0; i < MAX_PARAMS && type->state[i].name; i++)
        POLYA_TRY(polya_check(&type->state[i], polya_number(values[i]), &fields[i]));
    POLYA_TRY(type->read(fields, type->state_version, &made));
    *law = made.object;
    return POLYA_OK;
}

double polya_effort_light(const polya_law *)
{
    return 20;
}

double polya_effort_special(const polya_law *)
{
    return 200;
}
