/* What the laws with a few numbers for parameters have in common. */
#ifndef POLYA_CORE_LAW_PARAMETRIC_H
#define POLYA_CORE_LAW_PARAMETRIC_H

#include <math.h>

#include "core/law/laws.h"
#include "polya/special.h"
#include "polya/variates.h"

/* Checks how the parameters fit together, and fills in what follows from them. */
typedef polya_status polya_parametric_set_up(polya_law *law);

polya_status polya_parametric_read(const polya_type *type, size_t size,
                                   polya_parametric_set_up *set_up, const polya_value *fields,
                                   polya_value *result);
polya_status polya_parametric_write(const void *object, polya_value *fields);
void polya_parametric_describe(const void *object, FILE *out);

/* For callers in C: checks one number for each parameter. */
polya_status polya_parametric_new(const polya_type *type, const double *values, polya_law **law);

/* Values of the `effort` slot, for a CDF that is elementary and for one that is not. */
double polya_effort_light(const polya_law *law);
double polya_effort_special(const polya_law *law);

/* k log x, which is 0 if k is, even at x = 0. */
static inline double polya_times_log(double k, double x)
{
    return k == 0 ? 0 : k * log(x);
}

/*
 * Defines polya_KIND_type from the file's `table`, `set_up` and polya_KIND_params. The struct
 * KIND_law holds a polya_law and then the parameters, in their declared order.
 */
#define POLYA_PARAMETRIC_TYPE(kind, summary_text, example_text)                                    \
    static polya_status read_law(const polya_value *fields, uint32_t version, polya_value *result) \
    {                                                                                              \
        (void)version;                                                                             \
        return polya_parametric_read(&polya_##kind##_type, sizeof(kind##_law), set_up, fields,     \
                                     result);                                                      \
    }                                                                                              \
    const polya_type polya_##kind##_type = {                                                       \
        .abi = POLYA_ABI(polya_type),                                                              \
        .name = #kind "_law",                                                                      \
        .doc = {.summary = (summary_text), .example = (example_text)},                             \
        .describe = polya_parametric_describe,                                                     \
        .state = polya_##kind##_params,                                                            \
        .state_version = 1,                                                                        \
        .write = polya_parametric_write,                                                           \
        .read = read_law,                                                                          \
        .interfaces = POLYA_INTERFACES({&polya_law_interface, &table})}

#endif
