/* Puts a mixture together from laws, and takes it apart into atoms and a diffuse law. */
#include <string.h>

#include "core/law/mixture.h"

/* Evaluation recurses, and a mixture that holds another twice doubles its work. */
enum { MAX_DEPTH = 200 };
constexpr double MAX_EFFORT = 2e9;

/* Fewer components than this do not fill a vector. */
enum { WORTH_POOLING = 4 };

static polya_status check_laws(polya_law *const *laws, size_t count)
{
    if (count == 0)
        return POLYA_FAIL(POLYA_INVALID, "laws is empty, but a mixture needs at least one");
    for (size_t i = 0; i < count; i++) {
        if (laws[i]->dimension != laws[0]->dimension)
            return POLYA_FAIL(POLYA_INVALID, "laws[%zu] has dimension %zu, but laws[1] has %zu",
                              i + 1, laws[i]->dimension, laws[0]->dimension);
        POLYA_TRY(polya_law_prepare(laws[i]));
    }
    return POLYA_OK;
}

static polya_status keep_arguments(polya_mixture_law *self, polya_law *const *laws,
                                   const double *weights, size_t count)
{
    POLYA_NEED(self->given_laws = polya_table_new(count));
    POLYA_NEED(self->given_weights = polya_array_new(count));
    for (size_t i = 0; i < count; i++) {
        self->given_laws->items[i] = polya_wrap(polya_retain(laws[i]));
        self->given_weights->values[i] = weights ? weights[i] : 1;
    }
    double total;
    return polya_total_weight(self->given_weights->values, count, &total);
}

/* Takes over the law. */
static void add_part(polya_mixture_law *self, polya_law *part, double weight)
{
    self->parts[self->count] = part;
    self->weights[self->count++] = weight;
}

/* Joins the Student laws, or else the normal ones, into one part, and takes their weights. */
static polya_status pool_bells(polya_mixture_law *self, polya_law *const *laws, double *weights,
                               size_t count, bool student)
{
    POLYA_SCRATCH double *df = polya_alloc(count, 4 * sizeof *df);
    POLYA_SCRATCH size_t *members = polya_alloc(count, sizeof *members);
    POLYA_NEED(df && members);
    double *locations = df + count, *scales = locations + count, *shares = scales + count;
    double total = 0;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_bell =
            student ? polya_law_is_student(laws[i], &df[found], &locations[found], &scales[found])
                    : polya_law_is_normal(laws[i], &locations[found], &scales[found]);
        if (is_bell && isnormal(scales[found]) && weights[i] > 1e-290) {
            total += shares[found] = weights[i];
            members[found++] = i;
        }
    }
    if (found < WORTH_POOLING)
        return POLYA_OK;
    polya_law *pool = nullptr;
    POLYA_TRY(
        polya_law_bell_mixture(student ? df : nullptr, locations, scales, shares, found, &pool));
    add_part(self, pool, total);
    for (size_t i = 0; i < found; i++)
        weights[members[i]] = 0;
    return POLYA_OK;
}

static polya_status gather_parts(polya_mixture_law *self, polya_law *const *laws, size_t count)
{
    POLYA_SCRATCH double *left = polya_duplicate(self->given_weights->values, count, sizeof *left);
    POLYA_NEED(left);
    POLYA_NEED(self->parts = polya_alloc(count, sizeof *self->parts));
    POLYA_NEED(self->weights = polya_alloc(count, sizeof *self->weights));
    if (count >= WORTH_POOLING) {
        POLYA_TRY(pool_bells(self, laws, left, count, false));
        POLYA_TRY(pool_bells(self, laws, left, count, true));
    }
    for (size_t i = 0; i < count; i++)
        if (left[i] > 0)
            add_part(self, polya_retain(laws[i]), left[i]);
    return polya_ladder_build(&self->ladder, self->weights, self->count);
}

static polya_status survey(polya_mixture_law *self, polya_law *const *laws, size_t count)
{
    self->is_discrete = true;
    for (size_t i = 0; i < self->count; i++) {
        self->has_atoms |= polya_law_has_atoms(self->parts[i]);
        self->is_discrete &= polya_law_is_discrete(self->parts[i]);
        self->effort += 10 + polya_law_effort(self->parts[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const polya_mixture_law *inner = polya_as(polya_wrap(laws[i]), &polya_mixture_type);
        if (inner && inner->depth >= self->depth)
            self->depth = inner->depth + 1;
        if (inner && self->given_weights->values[i] == 0)
            self->effort += inner->effort; /* saving still visits it */
    }
    if (self->depth >= MAX_DEPTH)
        return POLYA_FAIL(POLYA_LIMIT,
                          "mixtures nest at most %d deep; put the components in one list",
                          MAX_DEPTH);
    if (self->effort > MAX_EFFORT)
        return POLYA_FAIL(POLYA_LIMIT, "the mixture has too many components, counting those of "
                                       "the mixtures in it; the limit is about ten million");
    return POLYA_OK;
}

polya_status polya_law_mixture(polya_law *const *laws, const double *weights, size_t count,
                               polya_law **law)
{
    POLYA_TRY(check_laws(laws, count));
    POLYA_OWNED polya_mixture_law *self = polya_object_new(&polya_mixture_type, sizeof *self);
    POLYA_NEED(self);
    self->law.dimension = laws[0]->dimension;
    POLYA_TRY(keep_arguments(self, laws, weights, count));
    POLYA_TRY(gather_parts(self, laws, count));
    POLYA_TRY(survey(self, laws, count));
    *law = &POLYA_STEAL(self)->law;
    return POLYA_OK;
}

bool polya_law_is_discrete(const polya_law *law)
{
    const polya_mixture_law *mixture = polya_as(polya_wrap(law), &polya_mixture_type);
    return mixture ? mixture->is_discrete : polya_law_has_atoms(law);
}

/* The two sides of a mixture, as they are collected from its parts. */
typedef struct sides {
    size_t atom_count, atom_capacity, weight_capacity;
    double *atoms, *atom_weights, atom_mass;
    size_t law_count, law_capacity, share_capacity;
    polya_law **laws;
    double *shares;
} sides;

static void free_sides(sides *found)
{
    for (size_t i = 0; i < found->law_count; i++)
        polya_release(found->laws[i]);
    polya_free(found->laws);
    polya_free(found->shares);
    polya_free(found->atoms);
    polya_free(found->atom_weights);
}

static polya_status collect_atoms(sides *found, const polya_measure *atoms, double share)
{
    const size_t count = found->atom_count + atoms->count, row = atoms->dimension * sizeof(double);
    POLYA_TRY(polya_reserve(&found->atoms, &found->atom_capacity, count, row));
    POLYA_TRY(polya_reserve(&found->atom_weights, &found->weight_capacity, count, sizeof(double)));
    memcpy(found->atoms + found->atom_count * atoms->dimension, atoms->atoms, atoms->count * row);
    for (size_t i = 0; i < atoms->count; i++)
        found->atom_weights[found->atom_count++] = share * atoms->weights[i];
    found->atom_mass += share * polya_measure_mass(atoms);
    return POLYA_OK;
}

static polya_status collect_law(sides *found, const polya_law *law, double share)
{
    const size_t count = found->law_count + 1;
    POLYA_TRY(polya_reserve(&found->laws, &found->law_capacity, count, sizeof *found->laws));
    POLYA_TRY(polya_reserve(&found->shares, &found->share_capacity, count, sizeof(double)));
    found->laws[found->law_count] = polya_retain(law);
    found->shares[found->law_count++] = share;
    return POLYA_OK;
}

static polya_status collect(sides *found, const polya_law *law, double share)
{
    const polya_mixture_law *mixture = polya_as(polya_wrap(law), &polya_mixture_type);
    if (mixture && mixture->has_atoms) {
        for (size_t i = 0; i < mixture->count; i++)
            POLYA_TRY(collect(found, mixture->parts[i],
                              share * (mixture->weights[i] / mixture->ladder.total)));
        return polya_poll(0, 0);
    }
    POLYA_OWNED polya_measure *atoms = nullptr;
    POLYA_OWNED polya_law *diffuse = nullptr;
    POLYA_TRY(polya_law_split(law, &atoms, &diffuse));
    if (atoms)
        POLYA_TRY(collect_atoms(found, atoms, share));
    const double rest = atoms ? 1 - polya_measure_mass(atoms) : 1;
    return diffuse ? collect_law(found, diffuse, share * rest) : POLYA_OK;
}

/* An empirical law sorts the atoms and joins those that coincide. */
static polya_status merged_atoms(const sides *found, size_t dimension, polya_measure **atoms)
{
    POLYA_OWNED polya_law *merged = nullptr;
    POLYA_OWNED polya_law *none = nullptr;
    POLYA_TRY(polya_law_empirical((polya_points){found->atom_count, dimension, found->atoms},
                                  found->atom_weights, &merged));
    POLYA_TRY(polya_law_split(merged, atoms, &none));
    for (size_t i = 0; i < (*atoms)->count; i++)
        (*atoms)->weights[i] *= found->atom_mass;
    return POLYA_OK;
}

polya_status polya_mixture_split(const polya_law *law, polya_measure **atoms, polya_law **diffuse)
{
    [[gnu::cleanup(free_sides)]] sides found = {};
    POLYA_OWNED polya_measure *merged = nullptr;
    POLYA_TRY(collect(&found, law, 1));
    POLYA_TRY(merged_atoms(&found, law->dimension, &merged));
    if (found.law_count == 1)
        *diffuse = polya_retain(found.laws[0]);
    else if (found.law_count > 1)
        POLYA_TRY(polya_law_mixture(found.laws, found.shares, found.law_count, diffuse));
    *atoms = POLYA_STEAL(merged);
    return POLYA_OK;
}
