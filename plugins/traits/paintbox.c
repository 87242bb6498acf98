/* A paintbox from a table or a function, and its verbs. */
#include "paintbox.h"

#include "polya/special.h"

static void destroy(void *object)
{
    paintbox *box = object;
    polya_dictionary_free(&box->names);
    polya_dictionary_free(&box->keys);
    cells_free(&box->cells);
    polya_free(box->starts);
    polya_free(box->cumulative);
    polya_free(box->log_weights);
}

static const polya_type paintbox_type = {POLYA_ABI(polya_type), "paintbox", .destroy = destroy};

enum { REGULAR, DUST, PROBABILITY };

#define REGULAR_FIELD {"regular", .accepts = POLYA_TABLE, .optional = true}
#define DUST_FIELD                                                                                 \
    {"dust", .accepts = POLYA_ARRAY | POLYA_WHOLE | POLYA_OR_ONE, .range = POLYA_BETWEEN(0, 1e6),  \
     .optional = true}

static const polya_param listed = {
    .fields = POLYA_PARAMS(REGULAR_FIELD, DUST_FIELD,
                           {"probability", .accepts = POLYA_NUMBER, .range = POLYA_BETWEEN(0, 1)})};
static const polya_param drawn = {"what the function returned",
                                  .fields = POLYA_PARAMS(REGULAR_FIELD, DUST_FIELD)};

static polya_status add_regular(polya_value name, polya_value count, size_t index,
                                polya_dictionary *names, cell_list *cells)
{
    static const polya_param key = {"a key of regular", .accepts = POLYA_TEXT | POLYA_INTEGER,
                                    .range = POLYA_AT_LEAST(1)};
    static const polya_param multiplicity = {"a multiplicity in regular", .accepts = POLYA_INTEGER,
                                             .range = POLYA_BETWEEN(0, MOST_MULTIPLICITY)};
    POLYA_OWNED_VALUE checked_name = {};
    POLYA_OWNED_VALUE checked_count = {};
    POLYA_TRY(polya_check(&key, name, &checked_name));
    POLYA_TRY(polya_check(&multiplicity, count, &checked_count));
    if (count.number == 0)
        return POLYA_OK;
    uint32_t trait;
    POLYA_TRY(polya_dictionary_add(names, checked_name, &trait));
    return cells_add(cells, index, trait, count.number);
}

static polya_status add_outcome(const polya_value *fields, size_t index, polya_dictionary *names,
                                cell_list *cells)
{
    const polya_table *regular = fields[REGULAR].object;
    const polya_points dust = polya_points_of(fields[DUST]);
    for (size_t k = 0; regular && k < regular->count; k++)
        POLYA_TRY(
            add_regular(polya_integer((double)k + 1), regular->items[k], index, names, cells));
    for (size_t j = 0; regular && j < regular->field_count; j++)
        POLYA_TRY(
            add_regular(regular->fields[j].key, regular->fields[j].value, index, names, cells));
    for (size_t j = 0; j < dust.count; j++)
        for (size_t left = (size_t)dust.values[j]; left > 0; left--)
            POLYA_TRY(cells_add(cells, index, DUST_TRAIT, (double)j + 1));
    return polya_poll(0, 0);
}

/* Ends the outcome whose cells have just been added. */
static polya_status close_outcome(paintbox *box, double probability, polya_points dust)
{
    const size_t outcome = box->count++, known = box->keys.count;
    uint64_t hash = 0;
    for (size_t j = box->starts[outcome]; j < box->cells.count; j++) {
        hash += membership_hash(box->cells.items[j].trait, box->cells.items[j].count);
        box->has_dust |= box->cells.items[j].trait == DUST_TRAIT;
    }
    box->starts[outcome + 1] = box->cells.count;
    box->cumulative[outcome + 1] = box->cumulative[outcome] + probability;
    double terms[2] = {log(probability), -INFINITY};
    for (size_t j = 0; j < dust.count; j++)
        terms[0] += polya_log_gamma(dust.values[j] + 1);
    uint32_t key;
    POLYA_TRY(polya_dictionary_add(&box->keys, paintbox_key(hash), &key));
    terms[1] = key < known ? box->log_weights[key] : terms[1];
    box->log_weights[key] = polya_log_sum_exp(terms, 2);
    return POLYA_OK;
}

static polya_status read_outcome(paintbox *box, polya_value given)
{
    POLYA_OWNED_VALUE checked = {};
    polya_param outcome = listed;
    outcome.name = "it";
    POLYA_TRY(polya_check(&outcome, given, &checked));
    const polya_value *fields = polya_options(checked);
    if (fields[PROBABILITY].number == 0)
        return POLYA_OK;
    POLYA_TRY(add_outcome(fields, box->count, &box->names, &box->cells));
    return close_outcome(box, fields[PROBABILITY].number, polya_points_of(fields[DUST]));
}

static polya_status read_table(paintbox *box, const polya_table *table)
{
    POLYA_TRY(require_list("memberships", table));
    POLYA_NEED(box->starts = polya_alloc_zeroed(table->count + 2, sizeof *box->starts));
    POLYA_NEED(box->cumulative = polya_alloc_zeroed(table->count + 2, sizeof(double)));
    POLYA_NEED(box->log_weights = polya_alloc(table->count + 1, sizeof(double)));
    for (size_t i = 0; i < table->count; i++) {
        const polya_status status = read_outcome(box, table->items[i]);
        if (status != POLYA_OK)
            return status == POLYA_INVALID
                       ? POLYA_FAIL(status, "memberships[%zu]: %s", i + 1, polya_message())
                       : status;
    }
    const double rest = 1 - box->cumulative[box->count];
    if (rest < -ROUNDING)
        return POLYA_FAIL(POLYA_INVALID, "the probabilities sum to %.15g, which is above 1",
                          1 - rest);
    return rest > ROUNDING ? close_outcome(box, rest, (polya_points){}) : POLYA_OK;
}

static const polya_callback *function_of(const polya_model *model)
{
    return polya_as(model->params[0], &polya_callback_type);
}

static polya_status init(polya_model *model)
{
    paintbox *box = polya_object_new(&paintbox_type, sizeof *box);
    POLYA_TRY(record_init(model, box));
    return function_of(model) ? POLYA_OK : read_table(box, model->params[0].object);
}

static polya_status require_table(const polya_model *model)
{
    if (function_of(model))
        return POLYA_FAIL(POLYA_UNDEFINED,
                          "a paintbox that is a function can only sample, since its probabilities "
                          "are unknown; give it a table of them");
    return POLYA_OK;
}

static polya_status observe(polya_model *model, const polya_value *data)
{
    POLYA_TRY(require_table(model));
    return record_observe(model, data);
}

static polya_status ask(const polya_model *model, paintbox_query *query)
{
    POLYA_OWNED_VALUE seen = {};
    POLYA_TRY(require_table(model));
    POLYA_TRY(record_seen(model, &seen));
    return paintbox_sum(record_law(model), seen.object, query);
}

static polya_status log_evidence(const polya_model *model, polya_estimate *evidence)
{
    paintbox_query query = {};
    POLYA_TRY(ask(model, &query));
    evidence->value = query.log_probability;
    return POLYA_OK;
}

static polya_status ask_posterior(const polya_model *model, paintbox_query query)
{
    POLYA_TRY(ask(model, &query));
    return isinf(query.log_probability) ? IMPOSSIBLE_DATA : POLYA_OK;
}

static size_t draw_outcome(const paintbox *box, polya_rng *rng)
{
    const double u = polya_random_uniform(rng) * box->cumulative[box->count];
    size_t low = 0;
    for (size_t length = box->count; length > 1; length -= length / 2)
        low += box->cumulative[low + length / 2] <= u ? length / 2 : 0;
    return low;
}

static polya_status paint_from_table(const paintbox *box, size_t index, polya_rng *rng,
                                     cell_list *cells)
{
    const size_t outcome = draw_outcome(box, rng);
    for (size_t j = box->starts[outcome]; j < box->starts[outcome + 1]; j++)
        POLYA_TRY(cells_add(cells, index, box->cells.items[j].trait, box->cells.items[j].count));
    return POLYA_OK;
}

static polya_status paint_by_call(const polya_callback *function, size_t index,
                                  polya_dictionary *names, cell_list *cells)
{
    POLYA_OWNED_VALUE returned = {};
    POLYA_OWNED_VALUE checked = {};
    POLYA_TRY(function->call(function, nullptr, 0, &returned));
    if (polya_is_nil(returned))
        return POLYA_FAIL(POLYA_INVALID,
                          "the function must return a table, as in {regular = {0, 2}, dust = {1}}");
    POLYA_TRY(polya_check(&drawn, returned, &checked));
    return add_outcome(polya_options(checked), index, names, cells);
}

static polya_status one_index(const polya_model *model, outlook *ahead)
{
    const paintbox *box = record_law(model);
    POLYA_TRY(outlook_start(ahead, model, box->names.count));
    for (size_t j = 0; j < box->cells.count; j++) {
        const cell each = box->cells.items[j];
        *(each.trait == DUST_TRAIT ? &ahead->dust : &ahead->chances[each.trait]) +=
            box->cumulative[each.index + 1] - box->cumulative[each.index];
    }
    return POLYA_OK;
}

static polya_status check_size(const polya_model *model, double n)
{
    OWNED_OUTLOOK ahead = {};
    POLYA_TRY(one_index(model, &ahead));
    return outlook_check_sample(&ahead, n);
}

static polya_status sample_paintbox(const polya_model *model, const polya_request *request,
                                    polya_value *result)
{
    const paintbox *box = record_law(model);
    const polya_callback *function = function_of(model);
    POLYA_OWNED_DICTIONARY met = {};
    OWNED_DRAFT sample = {};
    POLYA_TRY(check_size(model, (double)request->count));
    for (size_t i = 0; i < request->count; i++) {
        POLYA_TRY(function ? paint_by_call(function, i, &met, &sample.cells)
                           : paint_from_table(box, i, request->rng, &sample.cells));
        POLYA_TRY(polya_poll((double)i, (double)request->count));
    }
    const polya_dictionary *names = function ? &met : &box->names;
    POLYA_TRY(draft_start(&sample, names->count));
    for (size_t j = 0; j < sample.cells.count; j++)
        if (sample.cells.items[j].trait == DUST_TRAIT)
            sample.cells.items[j].trait = (uint32_t)(sample.regular + sample.dust++);
    if (model->n > 0)
        POLYA_TRY(
            ask_posterior(model, (paintbox_query){.owners = sample.owners, .rng = request->rng}));
    return draft_finish(&sample, model, request->count, names->keys, result);
}

static polya_status look_ahead(const polya_model *model, outlook *ahead)
{
    POLYA_TRY(one_index(model, ahead));
    return ask_posterior(model, (paintbox_query){.ahead = ahead});
}

static polya_status expected_new(void *self, const polya_value *args, polya_value *result)
{
    OWNED_OUTLOOK ahead = {};
    POLYA_TRY(look_ahead(self, &ahead));
    *result = polya_number(outlook_expected_new(&ahead, args[0].number));
    return POLYA_OK;
}

static polya_status predict(const polya_model *model, const polya_request *, polya_value *result)
{
    OWNED_OUTLOOK ahead = {};
    POLYA_TRY(look_ahead(model, &ahead));
    return outlook_predict(&ahead, model, result);
}

static polya_status draw(const polya_model *model, const polya_request *request,
                         polya_value *result)
{
    const paintbox *box = record_law(model);
    OWNED_OUTLOOK ahead = {};
    OWNED_DRAFT matched = {};
    POLYA_TRY(one_index(model, &ahead));
    POLYA_TRY(draft_start(&matched, ahead.regular));
    POLYA_TRY(
        ask_posterior(model, (paintbox_query){.owners = matched.owners, .rng = request->rng}));
    return draft_measure(&matched, model, ahead.chances, ahead.dust, box->names.keys, result);
}

#define MODEL                                                                                      \
    "traits.paintbox{memberships = {\n"                                                            \
    "  {regular = {2, 1}, probability = 0.5},\n"                                                   \
    "  {regular = {0, 1}, dust = {1}, probability = 0.3},\n}}"

static const polya_function methods[] = {
    {"expected_new",
     {"The expected number of new traits among m more indices.",
      .example = "local m = " MODEL "\nprint(m:expected_new(10))"},
     MORE_INDICES,
     "number",
     expected_new},
    {},
};

const polya_family traits_paintbox = {
    RECORD_FAMILY,
    .name = "traits.paintbox",
    .doc = {"The de Finetti representation of any exchangeable trait allocation.",
            "Each index draws one membership: it holds trait k regular[k] times, and has dust[j] "
            "traits of its own that it holds j times. The keys of `regular` may be sparse, or "
            "strings. With the probability that is left over, an index holds nothing. The evidence "
            "tries each matching of observed and regular traits, and is refused if their number "
            "times n is above 2e8. A function can only sample.",
            .example = "local m = " MODEL "\nprint(m:update(m:sample(6)):log_evidence())"},
    .params = POLYA_PARAMS(
        {"memberships",
         "a list of {regular, dust, probability}, or a function that draws one {regular, dust}",
         POLYA_TABLE | POLYA_CALLBACK}),
    .methods = methods,
    .init = init,
    .observe = observe,
    .log_evidence = log_evidence,
    .predict = predict,
    .sample = sample_paintbox,
    .draw = draw,
};
