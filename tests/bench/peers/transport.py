"""The transport jobs, done with POT."""
from functools import partial


def samples(*shape):
    import numpy as np
    generator = np.random.default_rng(1)
    return generator.standard_normal(shape), 0.5 + 2 * generator.standard_normal(shape)


def capped_on_line(count):
    import numpy as np
    import ot
    x, y = samples(count)
    return lambda: ot.emd2([], [], np.abs(np.subtract.outer(x, y)).clip(max=2), numItermax=10**9)


def w1_on_line(count):
    import ot
    return partial(ot.emd2_1d, *samples(count), metric="euclidean")


def w1_in_space(count, dimension):
    import ot
    x, y = samples(count, dimension)
    return lambda: ot.emd2([], [], ot.dist(x, y, metric="euclidean"), numItermax=10**9)


JOBS = {
    "bl_4000": partial(capped_on_line, 4000),
    "w1_million": partial(w1_on_line, 10**6),
    "transport_2d": partial(w1_in_space, 2000, 2),
    "transport_10d": partial(w1_in_space, 2000, 10),
}
