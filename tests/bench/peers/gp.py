"""The jobs of jobs/gp.lua, on the same numbers, by scikit-learn, celerite2 and LAPACK."""
import numpy as np


def curve(n, dimensions):
    state, draws = 1, []
    for _ in range(n * (dimensions + 2)):
        state = state * 48271 % 2147483647
        draws.append(state / 2147483647)
    draws = np.reshape(draws, (n, dimensions + 2))
    x = 10 * draws[:, :dimensions]
    noise = np.sqrt(-2 * np.log(draws[:, -2])) * np.cos(2 * np.pi * draws[:, -1])
    return x, np.sin(x).sum(axis=1) + 0.1 * noise


def smooth_kernel():
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
    return ConstantKernel() * RBF(np.ones(3)) + WhiteKernel(0.01)


def regressor(n, **options):
    from sklearn.gaussian_process import GaussianProcessRegressor
    x, y = curve(n, 3)
    model = GaussianProcessRegressor(smooth_kernel(), **options)
    return lambda: model.fit(x, y).log_marginal_likelihood_value_


def bare_cholesky(n):
    """The time does not depend on the numbers, and these can be factored in place again and again."""
    from scipy.linalg.lapack import dpotrf
    matrix = np.asfortranarray(np.eye(n) + 1e-9)
    return lambda: dpotrf(matrix, lower=True, clean=False, overwrite_a=True)


def time_series(n):
    import celerite2
    x, y = curve(n, 1)
    order = x[:, 0].argsort()
    x, y = 1000 * x[order, 0], y[order]
    # This term only approximates the kernel, and with the default eps not closely at this scale.
    term = celerite2.terms.Matern32Term(sigma=1, rho=1000, eps=1e-7)
    return lambda: celerite2.GaussianProcess(term, t=x, yerr=0.1), y


def kalman_million():
    process, y = time_series(10**6)
    return lambda: process().log_likelihood(y)


def kalman_predict():
    process, y = time_series(10**4)
    at = np.linspace(0, 10000, 1000)

    def job():
        mean, variance = process().predict(y, t=at, return_var=True)
        return mean.sum() + np.sqrt(variance).sum()
    return job


JOBS = {
    "gp_2000": lambda: regressor(2000, optimizer=None),
    "gp_5000": lambda: regressor(5000, optimizer=None),
    "gp_2000_dpotrf": lambda: bare_cholesky(2000),
    "gp_5000_dpotrf": lambda: bare_cholesky(5000),
    "gp_fit_1000": lambda: regressor(1000),
    "kalman_million": kalman_million,
    "kalman_predict": kalman_predict,
}
