/* The probability of an allocation under a paintbox, by trying every matching. */
#include <string.h>

#include "paintbox.h"

constexpr double MOST_STEPS = 2e8;

typedef struct search {
    const paintbox *box;
    paintbox_query *query;
    size_t n, regular;
    sparse_lines columns;
    uint32_t *order; /* first the traits that must be regular, then those that may be dust */
    size_t required, count;
    uint64_t *rows;      /* for each index, the hash of its outcome under the present matching */
    uint32_t *owners;    /* of each regular trait */
    double shift, total; /* the sum so far is total exp(shift) */
} search;

static void free_search(search *work)
{
    lines_free(&work->columns);
    polya_free(work->order);
    polya_free(work->rows);
    polya_free(work->owners);
}

static double log_weight(const search *work)
{
    double sum = 0;
    for (size_t i = 0; i < work->n; i++) {
        const uint32_t outcome =
            polya_dictionary_find(&work->box->keys, paintbox_key(work->rows[i]));
        if (outcome == POLYA_ABSENT)
            return -INFINITY;
        sum += work->box->log_weights[outcome];
    }
    return sum;
}

static void scale_outlook(const search *work, double factor)
{
    outlook *ahead = work->query->ahead;
    for (size_t k = 0; ahead && k < work->regular; k++)
        ahead->seen[k] *= factor;
    for (size_t t = 0; ahead && t < work->count; t++)
        ahead->again[t] *= factor;
}

static void rescale(search *work, double shift)
{
    const double factor = exp(work->shift - shift);
    work->total *= factor;
    scale_outlook(work, factor);
    work->shift = shift;
}

static void add_matching(search *work)
{
    paintbox_query *query = work->query;
    const double log_term = log_weight(work);
    if (isinf(log_term))
        return;
    if (log_term > work->shift)
        rescale(work, log_term);
    const double term = exp(log_term - work->shift);
    work->total += term;
    for (size_t k = 0; query->ahead && k < work->regular; k++)
        if (work->owners[k] != POLYA_ABSENT) {
            query->ahead->seen[k] += term;
            query->ahead->again[work->owners[k]] += term * query->ahead->chances[k];
        }
    if (query->owners && polya_random_uniform(query->rng) * work->total <= term)
        memcpy(query->owners, work->owners, work->regular * sizeof *work->owners);
}

static void reassign(search *work, uint32_t trait, uint32_t from, uint32_t to)
{
    const line holders = line_of(&work->columns, trait);
    for (const membership *each = holders.items; each < holders.items + holders.length; each++)
        work->rows[each->place] +=
            membership_hash(to, each->count) - membership_hash(from, each->count);
}

/* The traits before `next` are settled. Each level matches one more, so the limit bounds the depth.
 */
static polya_status extend(search *work, size_t next, size_t matched)
{
    POLYA_TRY(polya_poll(0, 0));
    if (next >= work->required)
        add_matching(work);
    const size_t end = next < work->required ? next + 1 : work->count;
    for (size_t j = next; j < end && matched < work->regular; j++)
        for (uint32_t k = 0; k < work->regular; k++) {
            if (work->owners[k] != POLYA_ABSENT)
                continue;
            work->owners[k] = work->order[j];
            reassign(work, work->order[j], DUST_TRAIT, k);
            POLYA_TRY(extend(work, j + 1, matched + 1));
            reassign(work, work->order[j], k, DUST_TRAIT);
            work->owners[k] = POLYA_ABSENT;
        }
    return POLYA_OK;
}

static polya_status check_size(const search *work)
{
    const size_t optional = work->count - work->required;
    double ways = 1, matchings = 0;
    for (size_t j = 0; j < work->required; j++)
        ways *= (double)(work->regular - j);
    for (size_t j = 0; j <= optional && work->required + j <= work->regular && ways < INFINITY;
         j++) {
        matchings += ways;
        ways *=
            (double)(optional - j) / (double)(j + 1) * (double)(work->regular - work->required - j);
    }
    if (ways < INFINITY && matchings * (double)(work->n + work->regular) <= MOST_STEPS)
        return POLYA_OK;
    return POLYA_FAIL(POLYA_LIMIT,
                      "the exact sum over matchings of %zu observed traits with %zu given ones "
                      "takes more than the limit of %g steps",
                      work->count, work->regular, MOST_STEPS);
}

static polya_status prepare(search *work, const allocation *seen)
{
    POLYA_TRY(allocation_columns(seen, &work->columns));
    POLYA_NEED(work->order = polya_alloc(seen->k, sizeof *work->order));
    POLYA_NEED(work->rows = polya_alloc_zeroed(seen->n, sizeof *work->rows));
    POLYA_NEED(work->owners = polya_alloc(work->regular, sizeof *work->owners));
    for (size_t k = 0; k < work->regular; k++)
        work->owners[k] = POLYA_ABSENT;
    size_t back = seen->k;
    for (uint32_t t = 0; t < seen->k; t++) {
        const line holders = line_of(&work->columns, t);
        work->order[holders.length == 1 && work->box->has_dust ? --back : work->required++] = t;
        for (size_t j = 0; j < holders.length; j++)
            work->rows[holders.items[j].place] +=
                membership_hash(DUST_TRAIT, holders.items[j].count);
    }
    return POLYA_OK;
}

polya_status paintbox_sum(const paintbox *box, const allocation *seen, paintbox_query *query)
{
    [[gnu::cleanup(free_search)]]
    search work = {box, query, seen->n, box->names.count, .count = seen->k, .shift = -INFINITY};
    query->log_probability = -INFINITY;
    POLYA_TRY(prepare(&work, seen));
    if (work.required > work.regular)
        return POLYA_OK;
    double log_copies;
    POLYA_TRY(check_size(&work));
    POLYA_TRY(allocation_log_copies(seen, &log_copies));
    POLYA_TRY(extend(&work, 0, 0));
    scale_outlook(&work, 1 / work.total);
    query->log_probability = work.shift + log(work.total) - log_copies;
    return POLYA_OK;
}
