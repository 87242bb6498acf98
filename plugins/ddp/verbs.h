/* The slots and methods of the family, by the file that defines them. */
#ifndef DDP_VERBS_H
#define DDP_VERBS_H

#include "posterior.h"

#define DDP_POINTS POLYA_ARRAY | POLYA_MATRIX | POLYA_OR_ONE
#define DDP_RANGE .range = POLYA_BETWEEN(-DDP_LARGEST, DDP_LARGEST)

/* predict.c */
polya_status ddp_predict(const polya_model *model, const polya_request *request, polya_value *law);
/* Independent draws of the random law of y at one input: (model, at, count). */
polya_status ddp_random_laws(void *self, const polya_value *args, polya_value *laws);

/* simulate.c */
/* Refuses `copies` of a measure that leaves out `tolerance`, if they need too many atoms. */
polya_status check_atom_count(double alpha, double tolerance, double copies);
polya_status ddp_sample(const polya_model *model, const polya_request *request, polya_value *y);
polya_status ddp_draw(const polya_model *model, const polya_request *request,
                      polya_value *measures);

/* saving.c */
extern const polya_param ddp_state[];
polya_status ddp_write(const polya_model *model, polya_value *fields);
polya_status ddp_read(polya_model *model, const polya_value *fields, uint32_t version);

/* fit.c */
polya_status ddp_start(const polya_model *prior, const polya_value *data, size_t attempt,
                       polya_model **start);
polya_status ddp_fit(void *self, const polya_value *args, polya_value *result);

#endif
