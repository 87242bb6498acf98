/* The joint spectrum of two tallies. */
#include <criterion/criterion.h>

#include "polya/tally.h"

static polya_tally *listed(const double *labels, const double *counts, size_t count)
{
    POLYA_OWNED polya_array *values = polya_array_from(labels, count);
    polya_tally *tally;
    cr_assert_eq(polya_tally_of(polya_wrap(values), counts, &tally), POLYA_OK);
    return tally;
}

static polya_tally *unlisted(const polya_tally *like)
{
    polya_tally *tally;
    const polya_spectrum *spectrum = &like->spectrum;
    cr_assert_eq(polya_tally_of_spectrum(spectrum->times, spectrum->labels, spectrum->size, &tally),
                 POLYA_OK);
    return tally;
}

Test(joint, lists_and_spectra_agree)
{
    const double labels[] = {1, 2, 3, 4, 5, 6};
    POLYA_OWNED polya_tally *a = listed(labels, (double[]){1, 1, 1, 4}, 4);
    POLYA_OWNED polya_tally *b = listed(labels, (double[]){1, 1, 2, 2, 2, 2}, 6);
    POLYA_OWNED polya_tally *a_spectrum = unlisted(a);
    POLYA_OWNED polya_tally *b_spectrum = unlisted(b);
    const polya_joint_class wanted[] = {{0, 2, 2}, {1, 1, 2}, {1, 2, 1}, {4, 2, 1}};
    for (int form = 0; form < 4; form++) {
        POLYA_SCRATCH polya_joint_class *classes = nullptr;
        size_t count;
        cr_assert_eq(polya_tally_joint(form & 1 ? a : a_spectrum, form & 2 ? b : b_spectrum,
                                       &classes, &count),
                     POLYA_OK);
        cr_assert_eq(count, POLYA_COUNT(wanted));
        cr_assert_arr_eq(classes, wanted, sizeof wanted);
    }
}
