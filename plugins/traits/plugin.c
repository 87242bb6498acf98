/* Registers trait allocations, their models and their distances. */
#include "process.h"

#define NAMES                                                                                      \
    {"names", "a distinct name for each trait; by default 1, 2, ...", POLYA_LABELS,                \
     .optional = true}
#define SIZE(help)                                                                                 \
    {"n", help, POLYA_INTEGER, .range = POLYA_BETWEEN(0, POLYA_MAX_LENGTH), .optional = true}
#define COUNTS .range = POLYA_BETWEEN(0, MOST_MULTIPLICITY)
#define GRID(name) {name, .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(1, 1000)}
#define SD(name) {name, .accepts = POLYA_NUMBER, .range = POLYA_ABOVE(0), .optional = true}
#define WHOLE(name, least, most, usual)                                                            \
    {name, .accepts = POLYA_INTEGER, .range = POLYA_BETWEEN(least, most),                          \
     .fallback = POLYA_DEFAULT(usual)}

static const polya_param latent_options[] = {
    [LATENT_PRIOR] = {"prior", .type = &polya_model_type},
    [NOISE_SD] = SD("noise_sd"),
    [FEATURE_SD] = SD("feature_sd"),
    [ITERATIONS] = WHOLE("iterations", 1, 1e7, 200),
    [BURN] = WHOLE("burn", 0, 1e7, 200),
    [CHAINS] = WHOLE("chains", 1, 256, 4),
    {},
};

static const polya_function functions[] = {
    {"traits.allocation",
     {"An allocation from its traits, each a list of the indices that hold it.",
      "An index is listed once for each time that it holds the trait. Without names, trait j is "
      "named j, like column j of a matrix, and a later batch continues it there; an empty list "
      "keeps a place.",
      .example = "print(traits.allocation({{3}, {1, 1, 4}}, 4, {\"ash\", \"oak\"}))"},
     POLYA_PARAMS({"traits", "lists of indices from 1 to n", POLYA_TABLE},
                  SIZE("the number of indices; by default the largest listed"), NAMES),
     "allocation",
     allocation_from_traits},
    {"traits.from_matrix",
     {"An allocation from counts, with a row for each index and a column for each trait.",
      "Columns of zeros are dropped.",
      .example = "print(traits.from_matrix({{2, 0}, {1, 1}}, {\"oak\", \"ash\"}))"},
     POLYA_PARAMS({"counts", "whole numbers", POLYA_MATRIX | POLYA_WHOLE, COUNTS}, NAMES),
     "allocation",
     allocation_from_matrix},
    {"traits.from_labels",
     {"An allocation from the labels that each index holds, such as the words of each document.",
      .example = "print(traits.from_labels{{\"oak\", \"oak\"}, {}, {\"oak\", \"ash\"}})"},
     POLYA_PARAMS({"labels", "for each index, a list of strings or numbers", POLYA_TABLE}),
     "allocation",
     allocation_from_labels},
    {"traits.from_clusters",
     {"The partition that has one trait for each distinct label.",
      .example = "print(traits.from_clusters{\"a\", \"b\", \"a\"})"},
     POLYA_PARAMS({"labels", "the cluster of each index", POLYA_LABELS}),
     "allocation",
     allocation_from_clusters},
    {"traits.from_edges",
     {"A multigraph as an allocation: its edges are the indices, and its vertices the traits.",
      .example = "print(traits.from_edges({\"a\", \"b\"}, {\"b\", \"c\"}))"},
     POLYA_PARAMS({"from", "one end of each edge", POLYA_LABELS},
                  {"to", "the other end", POLYA_LABELS}),
     "allocation",
     allocation_from_edges},
    {"traits.from_columns",
     {"An allocation from a long table, which has a row for each index and trait.",
      "Rows that repeat a pair are summed. A count of 0 records an index that may hold nothing.",
      .example = "print(traits.from_columns({\"north\", \"north\", \"south\"}, {\"oak\", \"ash\", "
                 "\"oak\"}, {2, 1, 1}))"},
     POLYA_PARAMS({"index", "labels, which are numbered in order of appearance", POLYA_LABELS},
                  {"trait", "the traits' names", POLYA_LABELS},
                  {"count", "whole numbers; by default 1", POLYA_ARRAY | POLYA_WHOLE, COUNTS,
                   .optional = true},
                  SIZE("if given, `index` holds the indices themselves, from 1 to n")),
     "allocation",
     allocation_from_columns},
    {"core.allocation_cells",
     {"An allocation's memberships as columns, or the two ends of its edges."},
     POLYA_PARAMS({"allocation", .type = &allocation_type},
                  {"edges", .accepts = POLYA_FLAG, .optional = true}),
     "table",
     allocation_cells},
    {"core.allocation_picture",
     {"An allocation's counts, averaged over a grid."},
     POLYA_PARAMS({"allocation", .type = &allocation_type}, GRID("rows"), GRID("columns")),
     "matrix",
     allocation_picture},
    {"core.rarefied_traits",
     {"The mean number of traits in random subsets of the n indices."},
     POLYA_PARAMS({"holders", .accepts = POLYA_ARRAY, .range = POLYA_AT_LEAST(1)},
                  {"n", .accepts = POLYA_INTEGER, .range = POLYA_AT_LEAST(0)},
                  {"sizes", .accepts = POLYA_ARRAY, .range = POLYA_AT_LEAST(0)}),
     "array",
     rarefied_traits},
    {"core.latent_features",
     {"The traces and the best state of the linear-Gaussian feature model."},
     POLYA_PARAMS({"x", .accepts = POLYA_MATRIX}, {"options", .fields = latent_options}),
     "table",
     latent_features},
    {},
};

POLYA_PLUGIN(traits, .summary = "Trait allocations: features, counts and graphs, and their priors.",
             .families = POLYA_FAMILIES(&traits_ibp, &traits_poisson, &traits_negative_binomial,
                                        &traits_frequency, &traits_paintbox, &traits_graph),
             .types = POLYA_TYPES(&allocation_type, &prediction_type),
             .metrics = POLYA_METRICS(&hamming_metric, &information_metric, &binder_metric,
                                      &prediction_metric, &chances_metric),
             .functions = functions,
             .extensions = POLYA_EXTENSIONS(
                 {.type = &allocation_type, .methods = allocation_exports},
                 {.interface = &trait_prior_interface, .methods = learner_methods}));
