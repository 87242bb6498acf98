/* What the host, but no plugin, does with models. */
#ifndef POLYA_CORE_MODEL_H
#define POLYA_CORE_MODEL_H

#include "polya/model.h"

/* Counts are doubles, which stay exact up to 9e15. */
constexpr double POLYA_MAX_OBSERVATIONS = 1e15;
enum { POLYA_MAX_NESTING = 200 };

bool polya_implements(const void *object, const char *interface_name);

/* From a table of named parameters, or nil. */
polya_status polya_model_from_fields(const polya_family *family, polya_value fields,
                                     polya_model **model);
/* Fails with "FAMILY cannot `verb`" unless it has the slot, and refuses hyperpriors. */
polya_status polya_model_require(const polya_model *model, bool has_slot, const char *verb);
/* Checks the inputs into `request->at`, which the caller then owns. */
polya_status polya_model_request_at(const polya_model *model, polya_value at,
                                    polya_request *request);

/* The values as a table's fields, named by the parameters; those that are nil are left out. */
polya_status polya_name_values(const polya_param *params, const polya_value *values,
                               polya_value *table);

#endif
