/*
 * Families and their models. Anything built from named parameters is one: a prior that learns, and
 * also a bare CRM, a kernel or a mixture component, which give interfaces but no `observe`.
 */
#ifndef POLYA_MODEL_H
#define POLYA_MODEL_H

#include "polya/param.h"
#include "polya/random.h"

typedef struct polya_model {
    polya_object object;
    const polya_family *family; /* the host's completed copy: compare with polya_model_is */
    void *state;                /* the family's own */
    double n;                   /* observations seen; the host adds to it after `observe` */
    uint64_t fingerprint;       /* of those observations, whatever their order */
    size_t fitted;              /* how many numbers `fit` chose */
    polya_text *note;           /* what `fit` has to say, or nullptr */
    size_t depth;               /* of the models nested in its parameters */
    polya_value params[];       /* as the family declared them */
} polya_model;

extern const polya_type polya_model_type;

typedef struct polya_estimate {
    double value;
    double error; /* the Monte Carlo standard error; 0 if exact */
} polya_estimate;

/* The arguments of `predict`, `sample` and `draw`. */
typedef struct polya_request {
    size_t count;     /* observations to sample; a supervised family gives one for each input */
    polya_value at;   /* a supervised family's inputs, checked as its x are */
    bool single;      /* the user gave one bare input, not a list */
    double tolerance; /* the share of its mass that a draw may leave out; 0 if not given */
    polya_rng *rng;
    /* From 1 to POLYA_BATCHES: `predict` leaves out that batch of its draws; see montecarlo.h. */
    size_t omitted;
} polya_request;

/* nullptr means absent. An interface may derive slots: a partition rule gives most of them. */
struct polya_family {
    polya_abi abi;
    const char *name; /* the constructor's: "dp", "crm.gamma" */
    polya_doc doc;
    const polya_param *params;
    bool hidden; /* has no constructor, since other values make it: a sum of kernels */
    const polya_implementation *interfaces;
    const polya_function *methods;   /* these take precedence over derived verbs */
    const polya_function *functions; /* "calibrate" becomes NAME.calibrate */
    const void *context;             /* for families that share their functions */

    /* Checks the parameters against each other, and sets up the state of a prior. */
    polya_status (*init)(polya_model *model);
    /* Copies the state; `copy` has the same parameters and has not been through `init`. */
    polya_status (*clone)(polya_model *copy, const polya_model *model);
    /* The state may be nullptr or half built. */
    void (*destroy)(polya_model *model);
    /* Prints in place of the name and parameters, as "a + b" does for a sum. */
    void (*title)(const polya_model *model, FILE *out);
    /* Adds to the printed name, parameters and n, starting with ", ". */
    void (*describe)(const polya_model *model, FILE *out);

    /* The arguments of `observe`: the data, or x and y if supervised, and then any options. */
    const polya_param *data;
    bool supervised;
    /* Atomic: on failure the model is as it was. */
    polya_status (*observe)(polya_model *model, const polya_value *data);
    polya_status (*log_evidence)(const polya_model *model, polya_estimate *evidence);
    /* What the evidence is a probability of; see POLYA_FOOTING_PARTITION. */
    const char *(*footing)(const polya_model *model);

    /* Gives a prior, fresh from `init`, the data that `posterior` saw, without replaying them. */
    polya_status (*carry)(polya_model *prior, const polya_model *posterior);
    /* Of the log evidence, by each number that polya_model_coordinates lists. */
    polya_status (*gradient)(const polya_model *model, double *gradient);
    /* Tightens a fitted parameter's range, given the others; those not narrowed are set first. */
    void (*narrow)(const polya_value *params, size_t index, polya_range *range);
    /* The step that counts as 1 for a fitted parameter without bounds, such as a mean. */
    double (*unit)(const polya_model *posterior, size_t index);
    /* Starting point number `attempt` for `fit`, scaled to the data; nullptr when there are no
     * more.
     */
    polya_status (*start)(const polya_model *prior, const polya_value *data, size_t attempt,
                          polya_model **start);
    /* Names that `fit` leaves alone in nested models, since the evidence does not depend on them.
     */
    const char *const *unfitted;
    /* For a product of two nested models, the name of the scale that only one of them needs free.
     */
    const char *common_factor;
    /* From how many of the best starting points to search; by default one. */
    size_t (*searches)(const polya_model *posterior);
    /* Fails with POLYA_UNDEFINED if the data it saw give no optimum of `fitted` numbers. */
    polya_status (*check_fit)(const polya_model *posterior);

    /* As in polya_type; `read` gets a model fresh from `init`, with its `n` already set. */
    const polya_param *state;
    uint32_t state_version;
    polya_status (*write)(const polya_model *model, polya_value *fields);
    polya_status (*read)(polya_model *model, const polya_value *fields, uint32_t version);

    polya_status (*predict)(const polya_model *model, const polya_request *request,
                            polya_value *law);
    polya_status (*sample)(const polya_model *model, const polya_request *request,
                           polya_value *observations);
    polya_status (*draw)(const polya_model *model, const polya_request *request,
                         polya_value *realisation);
    /* The inputs that a supervised model has seen, which distances use by default. */
    polya_status (*inputs)(const polya_model *model, polya_value *inputs);
};

/* Evidences compare only on the same footing. A family may name another in the same style. */
#define POLYA_FOOTING_PARTITION "the probability of a partition of labels"
#define POLYA_FOOTING_TIES "a density with ties"
#define POLYA_FOOTING_DENSITY "a density"
#define POLYA_FOOTING_MASS "the probability of discrete values"

/* The value's model if it is of this family, or else nullptr. */
polya_model *polya_model_is(polya_value value, const polya_family *family);

/* A prior of a registered family. Checks and retains the parameters; nil takes the default. */
polya_status polya_model_new(const polya_family *family, const polya_value *params,
                             polya_model **model);
polya_status polya_model_clone(const polya_model *model, polya_model **copy);

/*
 * A partition prior's fitted number may be given as a law, for a sampler to learn. The parameter's
 * `.object` is then that law and its `.number` the law's median. The model's own verbs refuse.
 */
bool polya_model_has_hyperprior(const polya_model *model);
polya_status polya_model_refuse_hyperprior(const polya_model *model);

/* The parameter with this name, borrowed; nil if there is none. */
polya_value polya_model_param(const polya_model *model, const char *name);
/* The prior that differs from this model's in one parameter. */
polya_status polya_model_with(const polya_model *model, const char *name, polya_value value,
                              polya_model **prior);

/* `data` has one value for each of the family's `data`, which have passed polya_check. */
polya_status polya_model_observe(polya_model *model, const polya_value *data);
/* Gives a prior the data of a posterior of its family, by the family's `carry`. */
polya_status polya_model_carry(polya_model *prior, const polya_model *posterior);
polya_status polya_model_log_evidence(const polya_model *model, polya_estimate *evidence);
/* Checks `at`, which is nil unless the family is supervised. */
polya_status polya_model_predict(const polya_model *model, polya_value at, polya_value *law);

/*
 * The model's fitted numbers: parameters in declared order, an array's numbers and a nested
 * model's own in place. Returns how many there are; `values` may be nullptr.
 */
size_t polya_model_coordinates(const polya_model *model, double *values);
/* The prior that has these numbers in their place. */
polya_status polya_model_at(const polya_model *model, const double *values, polya_model **prior);

/* Maximises the evidence. `fixed` is nullptr or a table of the names to leave alone, at any depth.
 */
polya_status polya_model_fit(const polya_model *prior, const polya_value *data,
                             const polya_table *fixed, polya_model **posterior);

#endif
