"""The distance between an NGG and a DP posterior by Remark 5 of the merging paper."""

ALPHA, SIGMA = 2.0, 0.5
DRAWS, QUANTILES = 100, 500


def posterior_distance():
    """Draws of the latent U, quadrature for the jumps, and POT for the atoms: about 3% off."""
    import numpy as np
    import ot
    from scipy import integrate, special, stats

    counts = np.arange(1.0, 51.0)
    n, k = counts.sum(), counts.size
    base = stats.norm.ppf(np.linspace(0.5, QUANTILES - 0.5, QUANTILES) / QUANTILES)
    points = np.concatenate([base, np.linspace(-2.5, 3.5, k)])
    ground = np.abs(np.subtract.outer(points, points)).clip(max=2)

    def base_measure(mass, discount):
        weights = np.concatenate([np.repeat(mass / QUANTILES, QUANTILES), counts - discount])
        return weights / weights.sum()

    def unit_tail(t, discount):
        if not discount:
            return special.exp1(t)
        power = np.exp(-t) / (t**discount * special.gamma(1 - discount))
        return (power - special.gammaincc(1 - discount, t)) / discount

    def jump_distance(rate, discount):
        ratio = (ALPHA + n) / rate

        def gap(t):
            return abs(unit_tail(t, discount) - ratio * unit_tail(ratio * t, 0))
        return integrate.quad(gap, 0, 50)[0]

    def draw_masses():
        log_u = np.linspace(0, 12, 4000)
        log_rate = np.logaddexp(0, log_u)
        log_density = n * log_u + (k * SIGMA - n) * log_rate - ALPHA / SIGMA * np.exp(SIGMA * log_rate)
        chances = special.softmax(log_density)
        return ALPHA * np.exp(SIGMA * np.random.default_rng(0).choice(log_rate, DRAWS, p=chances))

    def given(mass):
        rate = mass + n - k * SIGMA
        jumps = mass * jump_distance(rate, SIGMA) + (rate - mass) * jump_distance(rate, 0)
        return jumps / rate + ot.emd2(base_measure(mass, SIGMA), base_measure(ALPHA, 0), ground,
                                      numItermax=10**8)

    return lambda: np.mean([given(mass) for mass in draw_masses()])


JOBS = {"posterior_distance": posterior_distance}
