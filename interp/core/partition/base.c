/* What a base law says about the distinct values. */
#include <float.h>
#include <math.h>

#include "core/partition/host.h"
#include "polya/work.h"

static polya_status check_kind(const polya_law *base, const polya_tally *seen, size_t first)
{
    if (seen->dimension != base->dimension)
        return POLYA_FAIL(POLYA_INVALID, "the data have dimension %zu, but base has %zu%s",
                          seen->dimension, base->dimension,
                          seen->dimension == 1 ? "; give points as rows, as in {{1, 2}}" : "");
    for (size_t i = first; seen->texts > 0 && i < seen->values.count; i++)
        if (!polya_is_number(seen->values.keys[i]))
            return POLYA_FAIL(
                POLYA_INVALID,
                "the data have the label %s, but with a base law they must be numbers",
                polya_show(seen->values.keys[i]).text);
    return POLYA_OK;
}

polya_status base_log_density(const polya_law *base, const polya_tally *seen, size_t first,
                              double *sum)
{
    POLYA_TRY(check_kind(base, seen, first));
    for (size_t i = first; i < seen->values.count; i++) {
        const double *point = polya_tally_point(seen, i);
        const double log_density = polya_law_log_pdf(base, point);
        if (!isfinite(log_density))
            return POLYA_FAIL(POLYA_INVALID, "the data have %s%.15g%s, where base %s has %s",
                              base->dimension > 1 ? "the point {" : "", point[0],
                              base->dimension > 1 ? ", ...}" : "",
                              polya_show(polya_wrap(base)).text,
                              log_density > 0 ? "an infinite density" : "no probability");
        POLYA_TRY(polya_poll((double)i, (double)seen->values.count));
        *sum += log_density;
    }
    return POLYA_OK;
}

polya_status base_atoms(const polya_law *base, polya_tally **places, double *diffuse_mass)
{
    POLYA_OWNED polya_measure *atoms = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    POLYA_TRY(polya_law_split(base, &atoms, &diffuse));
    *diffuse_mass = !diffuse ? 0 : atoms ? fmax(DBL_MIN, 1 - polya_measure_mass(atoms)) : 1;
    POLYA_OWNED polya_matrix *points = polya_matrix_from(atoms ? atoms->atoms : nullptr,
                                                         atoms ? atoms->count : 0, base->dimension);
    POLYA_NEED(points);
    return polya_tally_of(polya_wrap(points), nullptr, places);
}

polya_status base_atom_evidence(const polya_model *model, double *log_factor)
{
    const polya_law *base = polya_partition_base(model);
    const polya_tally *seen = polya_partition_tally(model);
    *log_factor = 0;
    if (!base || !polya_law_has_atoms(base))
        return POLYA_OK;
    POLYA_OWNED polya_tally *places = nullptr;
    double diffuse_mass;
    POLYA_TRY(base_atoms(base, &places, &diffuse_mass));
    for (size_t i = 0; i < seen->values.count; i++) {
        if (diffuse_mass > 0 && polya_tally_count(places, seen->values.keys[i]) == 0)
            continue;
        POLYA_TRY(polya_poll((double)i, (double)seen->values.count));
        const double mass = exp(polya_law_log_pdf(base, polya_tally_point(seen, i)));
        *log_factor += rule_of(model)->log_atom(model, mass, seen->counts[i]);
    }
    return POLYA_OK;
}
