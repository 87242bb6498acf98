/* The constructors of the laws whose arguments are also their saved state. */
#include "core/law/laws.h"
#include "lua/builtin.h"

#define CONSTRUCTOR(kind)                                                                          \
    static polya_status new_##kind(void *self, const polya_value *args, polya_value *result)       \
    {                                                                                              \
        (void)self;                                                                                \
        return polya_##kind##_type.read(args, polya_##kind##_type.state_version, result);          \
    }

CONSTRUCTOR(normal)
CONSTRUCTOR(uniform)
CONSTRUCTOR(gamma)
CONSTRUCTOR(exponential)
CONSTRUCTOR(beta)
CONSTRUCTOR(lognormal)
CONSTRUCTOR(student)
CONSTRUCTOR(cauchy)
CONSTRUCTOR(poisson)
CONSTRUCTOR(empirical)
CONSTRUCTOR(mixture)

static const polya_function functions[] = {
    {"law.normal",
     {.summary = "The normal law with this mean and standard deviation.",
      .formula = "exp(-((x - mean) / sd)^2 / 2) / (sd sqrt(2 pi))",
      .example = "print(law.normal(0, 1):quantile(0.975))"},
     polya_normal_params,
     "law",
     new_normal},
    {"law.uniform",
     {.summary = "The uniform law between a and b.",
      .example = "print(law.uniform(0, 10):cdf(2.5))"},
     polya_uniform_params,
     "law",
     new_uniform},
    {"law.gamma",
     {.summary = "The gamma law with this shape and rate.",
      .details = "At a shape under about 0.01, some draws are too small for a number and give 0.",
      .formula = "rate^shape x^(shape - 1) exp(-rate x) / Gamma(shape)",
      .example = "print(law.gamma(2, 0.5):mean())"},
     polya_gamma_params,
     "law",
     new_gamma},
    {"law.exponential",
     {.summary = "The exponential law with this rate.",
      .formula = "rate exp(-rate x)",
      .example = "print(law.exponential(2):quantile(0.5))"},
     polya_exponential_params,
     "law",
     new_exponential},
    {"law.beta",
     {.summary = "The beta law on the unit interval.",
      .formula = "x^(a - 1) (1 - x)^(b - 1) / B(a, b)",
      .example = "print(law.beta(8, 4):quantile({0.025, 0.975}))"},
     polya_beta_params,
     "law",
     new_beta},
    {"law.lognormal",
     {.summary = "The law whose logarithm is normal.",
      .example = "print(law.lognormal(0, 0.5):mean())"},
     polya_lognormal_params,
     "law",
     new_lognormal},
    {"law.student",
     {.summary = "Student's t law, shifted and scaled.",
      .details = "The mean exists for df above 1, and the sd for df above 2.",
      .example = "print(law.student(5):quantile(0.975))"},
     polya_student_params,
     "law",
     new_student},
    {"law.cauchy",
     {.summary = "The Cauchy law, which has no mean.",
      .formula = "scale / (pi (scale^2 + (x - location)^2))",
      .example = "print(law.cauchy(0, 1):cdf(1))"},
     polya_cauchy_params,
     "law",
     new_cauchy},
    {"law.poisson",
     {.summary = "The Poisson law of a count.",
      .formula = "mean^k exp(-mean) / k!",
      .example = "print(law.poisson(4):pdf({0, 1, 2}))"},
     polya_poisson_params,
     "law",
     new_poisson},
    {"law.empirical",
     {.summary = "The law that picks one of these points, on the line or in R^d.",
      .details = "Equal points are joined. Its sd divides by the total weight, not by n - 1.",
      .example = "print(law.empirical({1, 2, 2, 5}):cdf(2))"},
     polya_empirical_params,
     "law",
     new_empirical},
    {"law.mixture",
     {.summary = "The law that picks one of these laws by weight, and then draws from it.",
      .details = "The laws may be discrete, diffuse or mixtures themselves.",
      .example = "print(law.mixture({law.normal(0, 1), law.normal(4, 0.5)}, {3, 1}):sd())"},
     polya_mixture_params,
     "law",
     new_mixture},
    {}};

POLYA_BUILTIN(law, .summary = "Probability laws.", .functions = functions,
              .types = POLYA_TYPES(&polya_normal_type, &polya_uniform_type, &polya_gamma_type,
                                   &polya_exponential_type, &polya_beta_type, &polya_lognormal_type,
                                   &polya_student_type, &polya_cauchy_type, &polya_poisson_type,
                                   &polya_empirical_type, &polya_mixture_type,
                                   &polya_bell_mixture_type));
