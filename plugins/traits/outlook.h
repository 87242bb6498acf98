/* What a model with given traits expects of further indices, over all matchings. */
#ifndef TRAITS_OUTLOOK_H
#define TRAITS_OUTLOOK_H

#include "record.h"

/* Starts as {}. */
typedef struct outlook {
    size_t regular;
    double dust;     /* the mean number of dust traits that one index holds */
    double *chances; /* that one index holds each regular trait */
    double *seen;    /* that each regular trait has been seen */
    double *again;   /* that the next index holds each trait seen */
} outlook;

void outlook_free(outlook *ahead);
#define OWNED_OUTLOOK [[gnu::cleanup(outlook_free)]] outlook

/* Makes the lists, of zeros. */
polya_status outlook_start(outlook *ahead, const polya_model *model, size_t regular);
double outlook_expected_new(const outlook *ahead, double more);
/* Refuses at once a sample of n indices that is expected not to fit. */
polya_status outlook_check_sample(const outlook *ahead, double n);
polya_status outlook_predict(const outlook *ahead, const polya_model *model, polya_value *result);

#endif
