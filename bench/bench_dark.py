"""Dark diversity beside pmf-dark: time, held-out log loss, the pool's accuracy, and memory."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import ecokern as ek
from ecokern.dark._scores import score
from surveys import demo_table, real, simulate, thin

FACTORS = 5


@pytest.fixture
def peer():
    pmf_dark = pytest.importorskip("pmf_dark")
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return lambda survey, env: pmf_dark.PMFDark(num_factors=FACTORS).fit(survey, env)


@pytest.mark.parametrize("who", ["ecokern", "pmf-dark"])
@pytest.mark.parametrize("name", ["demo", "2,000 x 500"])
def test_fit(race, request, name, who):
    if name == "demo":
        survey, env = real(request.getfixturevalue("data"), name)
    else:
        survey, env = simulate(2000, 500, FACTORS, 1)[:2]
    ours = partial(ek.dark.fit, n_factors=FACTORS)
    fit = ours if who == "ecokern" else request.getfixturevalue("peer")
    race(f"`dark.fit`, {name}", who, partial(fit, survey, env), 100)


@pytest.mark.parametrize(("name", "n_splits"), [("demo", 5), ("eucalypts", 5), ("butterflies", 1)])
def test_held_out_log_loss(data, peer, monkeypatch, note, name, n_splits):
    import torch
    from pmf_dark import models

    survey, env = real(data, name)
    likelihood = models.observation_dist

    def losses(seed):
        hidden = np.random.default_rng(seed).random(survey.shape) < 0.2
        # The peer takes no missing cells, so its likelihood is masked.
        shown = torch.from_numpy(~hidden)
        monkeypatch.setattr(models, "observation_dist", lambda *x: likelihood(*x).mask(shown))
        theirs = peer(survey, env).distribution(pred_batch_size=200)
        ours = ek.dark.fit(survey.mask(hidden), env, n_factors=FACTORS).full
        recorded = survey.to_numpy()[hidden]
        return [score(recorded, x.to_numpy()[hidden])["log_loss"] for x in (ours, theirs)]

    ours, theirs = np.mean([losses(seed) for seed in range(1, n_splits + 1)], axis=0)
    note(f"held-out log loss, {name}: {ours:.3f}; pmf-dark {theirs:.3f}", ours <= theirs)


def test_demo_pool(data, note):
    pool, truth = ek.dark.fit(*real(data, "demo")).pool, demo_table(data, "truth")
    degraded = demo_table(data, "env")["landuse"] == 0
    error = np.sqrt(((pool - truth) ** 2).to_numpy().mean())
    share = pool[degraded].to_numpy().sum() / truth[degraded].to_numpy().sum()
    note(f"demo: pool RMSE {error:.4f}", error <= 0.09)
    note(f"demo: pool at degraded sites {share:.0%} of the truth", abs(share - 1) <= 0.1)


@pytest.mark.parametrize("name", ["butterflies", "mite", "dune", "eucalypts", "fungi"])
def test_thinned_pool(data, note, name):
    survey, env = real(data, name)
    shares = []
    for seed in range(20):
        thinned, degraded = thin(
            survey, np.random.default_rng([seed, 1]).random(survey.shape[1]), seed
        )
        known = survey.index[~degraded][::2]
        pools = (ek.dark.fit(thinned, env, reference=x).pool for x in ((), known))
        shares.append(
            [x[degraded].to_numpy().sum() / survey[degraded].to_numpy().sum() for x in pools]
        )
    alone, guided = np.mean(shares, axis=0)
    text = f"{name}: pool at thinned sites {alone:.0%}; with reference sites {guided:.0%}"
    note(text, abs(alone - 1) <= 0.1)


def test_intact_pool(note):
    surveys = [simulate(225, 100, seed % 4, seed) for seed in range(20)]
    shares = [ek.dark.fit(x.survey, x.env).pool.to_numpy().sum() / x.pool.sum() for x in surveys]
    note(f"no degradation: pool {min(shares):.0%} to {max(shares):.0%}", max(shares) <= 1.05)


LARGE = """
import sys, time, numpy as np, ecokern as ek
from surveys import simulate
survey, env = simulate(5000, 2000, 5, 1)[:2]
copies = int(sys.argv[1]) // 5000
survey, env = np.tile(survey.to_numpy(np.uint8), (copies, 1)), np.tile(env, (copies, 1))
start = time.perf_counter()
ek.dark.fit(survey, env)
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.parametrize("n_sites", [10_000, 50_000])
def test_large(pytestconfig, note, n_sites):
    command = [sys.executable, "-c", LARGE, str(n_sites)]
    output = subprocess.check_output(command, cwd=pytestconfig.rootpath / "tests")
    seconds, gigabytes = np.array(output.split(), float) / [1, 2**20]
    note(f"{n_sites:,} x 2,000: {seconds:.1f} s, {gigabytes:.1f} GB", gigabytes < 4)


def test_command(race, command, data, tmp_path):
    files = (data / "dark" / "pmf_dark_demo" / x for x in ("survey.csv", "env.csv"))
    race("`ecokern dark --out`, demo", "ecokern", command("dark", *files, "--out", tmp_path))
