import os
import warnings
from functools import partial

import numpy as np
import pytest

import ecokern as ek
from bench import contest

N_RESAMPLES = 1000


def pareto(n):
    return 1 + np.random.default_rng(0).pareto(1.5, n)


def with_body(n):
    rng = np.random.default_rng(0)
    return rng.lognormal(0, 0.7, n) * (1 + rng.pareto(1.5, n))


def plfit(x, n_resamples, method="continuous"):
    """igraph always tests the fit too, with 0.25 / p_precision^2 resamples."""
    igraph = pytest.importorskip("igraph")
    precision = 0.5 / (n_resamples + 0.5) ** 0.5
    return partial(igraph.power_law_fit, x.tolist(), method=method, p_precision=precision)


@contest("igraph")
@pytest.mark.parametrize("shape", [pareto, with_body])
@pytest.mark.parametrize(("n", "target"), [(10**4, 50), (10**5, 500)])
def test_search(race, n, target, shape, who):
    job, x = f"xmin search, {shape.__name__.replace('_', ' ')}, n = {n:,}", shape(n)
    if who == "igraph":  # which scans the data and one resample
        race(job, who, plfit(x, 1), target, per=2)
    else:
        race(job, who, partial(ek.tails.fit, x))


@pytest.mark.parametrize("shape", [pareto, with_body])
def test_search_of_a_million(race, shape):
    job = f"xmin search, {shape.__name__.replace('_', ' ')}, n = 1,000,000"
    race(job, "ecokern", partial(ek.tails.fit, shape(10**6)))


@contest("igraph")
@pytest.mark.parametrize(("name", "target"), [("n = 10,000", 100), ("words", 20)])
def test_goodness_of_fit(race, request, name, target, who):
    is_words = name == "words"
    x = (
        np.loadtxt(request.getfixturevalue("data") / "tails/words.txt")
        if is_words
        else pareto(10**4)
    )
    job = f"goodness of fit with search, {name}, per replicate"
    if who == "igraph":
        race(job, who, plfit(x, 49, "discrete" if is_words else "continuous"), target, per=50)
    else:
        race(job, who, partial(ek.tails.goodness_of_fit, x, rng=0), per=1000)


def numpy_glrt(x, null):
    """Replicates of the ratio, a cache-sized chunk at a time and in place."""
    rng, n = np.random.default_rng(0), x.size
    scale = np.log(x).mean() if null == "pareto" else x.mean() - 1
    chunk, ratios = np.empty((4, n)), []
    for _ in range(N_RESAMPLES // len(chunk)):
        rng.standard_exponential(out=chunk)
        chunk *= scale
        first = chunk.mean(axis=1)
        if null == "pareto":
            mean_log, excess = first, np.exp(chunk, out=chunk).mean(axis=1) - 1
        else:
            chunk += 1
            mean_log, excess = np.log(chunk, out=chunk).mean(axis=1), first
        ratios.append(n * (np.log(excess / mean_log) - mean_log))
    return np.concatenate(ratios)


@contest("chunked NumPy")
@pytest.mark.parametrize("families", [("pareto", "exponential"), ("exponential", "pareto")])
def test_glrt(race, families, who):
    x = pareto(10**4)
    ours = partial(ek.tails.glrt, x, *families, xmin=1, n_resamples=N_RESAMPLES, rng=0)
    call = ours if who == "ecokern" else partial(numpy_glrt, x, families[0])
    race(f"GLRT, {families[0]} null, n = 10,000, B = 1,000", who, call, 3)


@contest("ecokern, one thread")
@pytest.mark.parametrize("name", ["goodness of fit", "GLRT"])
def test_two_threads(race, name, who):
    if (os.cpu_count() or 1) < 2:
        pytest.skip("needs two cores")
    options = {"rng": 0, "n_threads": 2 if who == "ecokern" else 1}
    call = partial(ek.tails.goodness_of_fit, pareto(10**4), **options)
    if name == "GLRT":
        call = partial(ek.tails.glrt, pareto(10**4), "pareto", "exponential", xmin=1, **options)
    race(f"{name} on two threads", who, call, 1.7)


@contest("powerlaw")
@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize(
    ("family", "theirs"),
    [
        ("pareto", "power_law"),
        ("exponential", "exponential"),
        ("lognormal", "lognormal"),
        ("weibull", "stretched_exponential"),
        ("cutoff_pareto", "truncated_power_law"),
    ],
)
def test_families(race, family, theirs, discrete, who):
    x = 1 + np.random.default_rng(0).lognormal(1.5, 1.2, 10**4)
    x = np.round(x) if discrete else x
    call = partial(ek.tails.fit, x, family, xmin=3)
    if who == "powerlaw":
        powerlaw = pytest.importorskip("powerlaw")

        def call():
            with warnings.catch_warnings(action="ignore"):
                return getattr(powerlaw.Fit(x, xmin=3, discrete=discrete, verbose=0), theirs)

    target = 2 if family == "pareto" else 10  # the Pareto's own targets are for the search
    race(f"fit, {'discrete ' * discrete}{family}, n = 10,000", who, call, target)


@contest("SciPy")
@pytest.mark.parametrize(
    ("family", "theirs"),
    [("generalized_pareto", "genpareto"), ("bounded_pareto", "truncpareto"), ("gamma", "gamma")],
)
def test_families_that_powerlaw_lacks(race, family, theirs, who):
    from scipy import stats

    x = pareto(10**4)
    xmin, fixed = {
        "generalized_pareto": (1, {"floc": 1}),
        "bounded_pareto": (1, {"floc": 0, "fscale": 1}),
        "gamma": (0, {"floc": 0}),
    }[family]
    call = partial(ek.tails.fit, x, family, xmin=xmin)
    if who == "SciPy":
        law = getattr(stats, theirs)

        def call():  # ours gives the distance too
            return stats.ks_1samp(x, law(*law.fit(x, **fixed)).cdf, method="asymp")

    race(f"fit, {family}, n = 10,000", who, call)


@contest("KDEpy")
def test_reflected_density(race, who):
    x = np.random.default_rng(0).exponential(1, 10**6)
    grid = np.linspace(-20, 20, 32_768)

    def call():
        return ek.density.kde(x, lower=0, bandwidth=0.02)(grid)

    if who == "KDEpy":
        fft = pytest.importorskip("KDEpy").FFTKDE

        def call():  # folding the result is faster than mirroring the data
            density = fft(bw=0.02).fit(x).evaluate(grid)
            return density + density[::-1]

    race("reflected density, n = 1e6, 32,768 points", who, call)


@contest("scikit-learn")
def test_cross_validated_bandwidth(race, who):
    x = np.random.default_rng(0).exponential(1, 10**4)
    call = partial(ek.density.kde, x, lower=0)
    if who == "scikit-learn":
        density = pytest.importorskip("sklearn.neighbors").KernelDensity()
        search = pytest.importorskip("sklearn.model_selection").GridSearchCV
        call = partial(search(density, {"bandwidth": np.geomspace(0.01, 1, 20)}).fit, x[:, None])
    race("cross-validated bandwidth, n = 10,000", who, call, 1000)


def test_mice_from_the_command_line(race, command, data):
    race(
        "`ecokern tails` on 457,288 mouse fixes",
        "ecokern",
        command("tails", data / "movement/mice_txy.csv.gz"),
    )
