"""The jobs of jobs/laws.lua: draws by NumPy's generator, and the rest by scipy.stats."""
from functools import partial

COUNT = 1_000_000
JOBS = {}

# SciPy's name and arguments, then a draw by NumPy.
LAWS = {
    "normal": ("norm", (1, 2), lambda rng: rng.normal(1, 2, COUNT)),
    "gamma": ("gamma", (2.5, 0, 0.5), lambda rng: rng.gamma(2.5, 0.5, COUNT)),
    "beta": ("beta", (2.5, 7), lambda rng: rng.beta(2.5, 7, COUNT)),
    "student": ("t", (4.5,), lambda rng: rng.standard_t(4.5, COUNT)),
    "poisson": ("poisson", (40,), lambda rng: rng.poisson(40, COUNT)),
}


def probabilities(count):
    import numpy as np

    return np.arange(1, count + 1) * 0.6180339887498949 % 1


def on_the_line(name, verb):
    import numpy as np
    from scipy import stats

    family, arguments, draw = LAWS[name]
    if verb == "sample":
        rng = np.random.default_rng(1)
        return lambda: len(draw(rng))
    law = getattr(stats, family)(*arguments)
    p = probabilities(COUNT)
    at = p if verb == "quantile" else law.ppf(p)
    density = "pmf" if name == "poisson" else "pdf"
    function = getattr(law, {"pdf": density, "cdf": "cdf", "quantile": "ppf"}[verb])
    return lambda: float(function(at)[-1])


def many_components(name, verb):
    import numpy as np
    from scipy import stats

    locations, scales = 10 * probabilities(2000), 0.5 + np.arange(1, 2001) / 2000
    laws = stats.norm(locations, scales) if name == "normal" else stats.t(6, locations, scales)
    at = np.linspace(-3, 13, 500)[:, None]
    return lambda: float(getattr(laws, verb)(at).mean(axis=1)[249])


def correlated(dimension, verb):
    import numpy as np
    from scipy import stats

    index, count = np.arange(dimension), COUNT // dimension
    mean, covariance = np.zeros(dimension), 0.7 ** np.abs(index[:, None] - index)
    rng = np.random.default_rng(1)
    if verb == "sample":
        return lambda: len(rng.multivariate_normal(mean, covariance, count, method="cholesky"))
    law = stats.multivariate_normal(mean, covariance)
    at = law.rvs(count, random_state=rng)
    return lambda: len(law.logpdf(at))


for law_name in LAWS:
    for verb_name in ("sample", "pdf", "cdf", "quantile"):
        JOBS[f"law_{law_name}_{verb_name}"] = partial(on_the_line, law_name, verb_name)
for law_name in ("normal", "student"):
    for verb_name in ("pdf", "cdf"):
        JOBS[f"law_{law_name}_mixture_{verb_name}"] = partial(many_components, law_name, verb_name)
for size in (3, 100):
    for verb_name in ("sample", "pdf"):
        JOBS[f"law_mvnormal_{size}_{verb_name}"] = partial(correlated, size, verb_name)
