"""Reading tables and summarising arrays with NumPy."""

import tempfile


def draws(seed=1):
    import numpy as np

    return np.random.default_rng(seed).normal(size=10**6)


def csv_file(header, lines):
    file = tempfile.NamedTemporaryFile("w", suffix=".csv")
    file.write("\n".join([header, *lines, ""]))
    file.flush()
    return file


def csv_numbers():
    import numpy as np

    rows = zip(draws(1), draws(2), draws(3))
    file = csv_file("x,y,n", (f"{x:.17g},{y:.3f},{50 * n:.0f}" for x, y, n in rows))
    return lambda: np.loadtxt(file.name, delimiter=",", skiprows=1)[:, 0].std(ddof=1)


def csv_labels():
    import numpy as np

    genes = np.random.default_rng(1).integers(20000, size=10**6)
    file = csv_file("gene", (f"g{gene}" for gene in genes))
    return lambda: len(set(np.loadtxt(file.name, dtype=object, skiprows=1)))


def csv_write():
    import numpy as np

    x, file = draws(), csv_file("x", [])
    return lambda: np.savetxt(file.name, x, "%.17g", header="x") or len(x)


def on_draws(verb):
    def setup():
        import numpy as np

        x = draws()
        return lambda: verb(np, x)

    return setup


JOBS = {
    "csv_numbers": csv_numbers,
    "csv_labels": csv_labels,
    "csv_write": csv_write,
    "array_sd": on_draws(lambda np, x: x.std(ddof=1)),
    "array_median": on_draws(lambda np, x: np.quantile(x, 0.5)),
    "array_sorted": on_draws(lambda np, x: np.sort(x)[841344]),
    "array_order": on_draws(lambda np, x: x[np.argsort(x, kind="stable")[841344]]),
    "array_formula": on_draws(lambda np, x: np.exp(-0.5 * x**2).mean()),
}
