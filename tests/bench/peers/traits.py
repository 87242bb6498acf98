"""The three-parameter Indian buffet of jobs/traits.lua, as one would write it in NumPy."""
import numpy as np

MASS, C, SIGMA, N = 10.0, 1.0, 0.5, 5000


def new_rates(n):
    i = np.arange(n - 1)
    return MASS * np.concatenate([[1.0], np.cumprod((C + SIGMA + i) / (C + 1 + i))])


def sample(rng, n):
    """For each index, the traits that it holds."""
    new = rng.poisson(new_rates(n))
    holders, k, rows = np.zeros(new.sum()), 0, []
    for i in range(n):
        old = np.flatnonzero(rng.random(k) * (i + C) < holders[:k] - SIGMA)
        rows.append(np.concatenate([old, np.arange(k, k + new[i])]))
        holders[rows[-1]] += 1
        k += new[i]
    return rows


def ibp_sample():
    rng = np.random.default_rng(1)
    return lambda: sum(len(row) for row in sample(rng, N))


def ibp_update():
    from scipy.special import betaln, gammaln
    rows = sample(np.random.default_rng(1), N)
    indices = np.repeat(np.arange(N), [len(row) for row in rows])
    traits = np.concatenate(rows)

    def run():
        holders = np.bincount(traits)
        signatures = np.bincount(traits, np.random.default_rng(2).random(N)[indices])
        copies = np.unique(signatures, return_counts=True)[1]
        weights = betaln(holders - SIGMA, N - holders + C + SIGMA) - betaln(1 - SIGMA, C + SIGMA)
        evidence = (np.log(MASS) + weights).sum() - new_rates(N).sum() - gammaln(copies + 1).sum()
        return len(traits) if np.isfinite(evidence) else 0
    return run


JOBS = {"ibp_sample_5000": ibp_sample, "ibp_update_5000": ibp_update}
