"""The tail families through SciPy, and the xmin search done exhaustively."""

import numpy as np
from scipy import integrate, optimize, signal, special, stats

# Parameters for tests, well inside each family, on a support that starts at XMIN.
XMIN = 2
TRUTHS = {
    "pareto": (2.5,),
    "exponential": (0.3,),
    "lognormal": (1.2, 0.8),
    "gamma": (2.5, 0.5),
    "weibull": (1.4, 6.0),
    "bounded_pareto": (1.4,),
    "cutoff_pareto": (1.3, 0.04),
    "generalized_pareto": (0.25, 3.0),
}
XMAX = dict.fromkeys(TRUTHS) | {"bounded_pareto": 60}


def _untruncated(family, p, start):
    match family:
        case "exponential":
            return stats.expon(scale=1 / p[0])
        case "lognormal":
            return stats.lognorm(p[1], scale=np.exp(p[0]))
        case "weibull":
            return stats.weibull_min(p[0], scale=p[1])
        case "generalized_pareto":
            return stats.genpareto(p[0], start, p[1])
    return None


def logpdf(family, p, x, xmin, xmax=None, discrete=False):
    x, xmax, half = np.asarray(x, dtype=float), xmax or np.inf, 0.5 * discrete
    if base := _untruncated(family, p, xmin - half):
        own = np.log(base.sf(x - half) - base.sf(x + half)) if discrete else base.logpdf(x)
        return own - np.log(base.sf(xmin - half) - base.sf(xmax + half))
    alpha, rate = (1 - p[0], p[1]) if family == "gamma" else (*p, 0)[:2]
    if not discrete:
        mass = integrate.quad(
            lambda t: t**-alpha * np.exp(-rate * t), xmin, xmax, epsabs=0, epsrel=1e-11
        )[0]
    elif family == "pareto" and np.isinf(xmax):
        mass = special.zeta(alpha, xmin)
    else:
        whole = np.arange(xmin, min(xmax, xmin + 60 / (rate or 1e-9)) + 1, dtype=float)
        mass = np.sum(whole**-alpha * np.exp(-rate * whole))
    return -alpha * np.log(x) - rate * x - np.log(mass)


def sampler(family, discrete=False):
    """Draws from the family with its test parameters, by inverting a fine table."""
    p, xmax = TRUTHS[family], XMAX[family]
    if discrete:
        x = np.arange(XMIN, (xmax or 10**5) + 1)
        with np.errstate(divide="ignore"):
            cdf = np.cumsum(np.exp(logpdf(family, p, x, XMIN, xmax, True)))
        return lambda n, rng: x[np.searchsorted(cdf, cdf[-1] * rng.random(n))].astype(float)
    x = np.geomspace(XMIN, xmax or 1e7, 200_000)
    cdf = integrate.cumulative_trapezoid(np.exp(logpdf(family, p, x, XMIN, xmax)), x, initial=0)
    return lambda n, rng: np.interp(cdf[-1] * rng.random(n), cdf, x)


def ks_distance(tail, cdf, discrete):
    values, counts = np.unique(tail, return_counts=True)
    upto = np.cumsum(counts) / len(tail)
    before = cdf(values - discrete) - (upto - counts / len(tail))
    return max(np.abs(cdf(values) - upto).max(), np.abs(before).max())


def pareto_distance(tail, discrete):
    xmin, mean_log = tail.min(), np.log(tail / tail.min()).mean()
    if not discrete:
        return ks_distance(tail, lambda x: 1 - (x / xmin) ** (-1 / mean_log), False)
    alpha = optimize.minimize_scalar(
        lambda a: a * (mean_log + np.log(xmin)) + np.log(special.zeta(a, xmin)),
        bounds=(1.001, 150),
        options={"xatol": 1e-9},
    ).x
    return ks_distance(
        tail, lambda x: 1 - special.zeta(alpha, x + 1) / special.zeta(alpha, xmin), True
    )


def scan(x, distance, fewest_distinct=2):
    """The distance at every candidate for xmin."""
    candidates = np.unique(x[x > 0])
    return {xmin: distance(x[x >= xmin]) for xmin in candidates[: 1 - fewest_distinct]}


def dependent_exponentials(n, correlation, rng):
    """Standard exponential values tied together by a first-order Gaussian autoregression."""
    z = signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=n + 500))
    return -stats.norm.logsf(z[500:])
