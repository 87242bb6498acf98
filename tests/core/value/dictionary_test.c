/* The dictionary, against a search of its keys one by one. */
#include <criterion/criterion.h>

#include "polya/dictionary.h"
#include "polya/random.h"

static uint32_t search(const polya_dictionary *dictionary, polya_value key)
{
    for (uint32_t i = 0; i < dictionary->count; i++)
        if (polya_equal(dictionary->keys[i], key))
            return i;
    return POLYA_ABSENT;
}

static polya_value random_key(polya_rng *rng)
{
    char digits[8];
    const int number = (int)polya_random_below(rng, 150);
    snprintf(digits, sizeof digits, "%d", number);
    return polya_random_below(rng, 2) ? polya_number(number) : polya_wrap(polya_text_from(digits));
}

Test(dictionary, agrees_with_a_linear_search_through_additions_and_truncations)
{
    polya_rng rng = polya_rng_stream(1, 0);
    POLYA_OWNED_DICTIONARY dictionary = {};
    for (int step = 0; step < 20000; step++) {
        POLYA_OWNED_VALUE key = random_key(&rng);
        const uint32_t known = search(&dictionary, key), count = (uint32_t)dictionary.count;
        uint32_t index;
        cr_assert_eq(polya_dictionary_find(&dictionary, key), known);
        cr_assert_eq(polya_dictionary_add(&dictionary, key, &index), POLYA_OK);
        cr_assert_eq(index, known == POLYA_ABSENT ? count : known);
        if (step % 400 == 399)
            polya_dictionary_truncate(&dictionary, polya_random_below(&rng, dictionary.count));
    }
}

Test(dictionary, takes_equal_numbers_for_one_key)
{
    POLYA_OWNED_DICTIONARY dictionary = {};
    uint32_t index;
    cr_assert_eq(polya_dictionary_add(&dictionary, polya_number(-0.0), &index), POLYA_OK);
    cr_assert_eq(polya_dictionary_find(&dictionary, polya_integer(0)), 0);
    cr_assert_eq(polya_dictionary_find(&dictionary, (polya_value){}), POLYA_ABSENT);
}
