"""The score of an estimator of richness on a full census."""

from typing import NamedTuple

import numpy as np

import ecokern as ek

FORESTS = ("bci", "scbi", "bigwoods", "luquillo_1ha")
SURVEYS = ("mite", "fatala_fish")
SHARES = (0.05, 0.1, 0.2, 0.5)


class Score(NamedTuple):
    error: float
    coverage: float


def score(census, method, n_draws=100, rng=0):
    """The RMS of log(estimate / truth) and the intervals' coverage, averaged over the shares."""
    census, rng = np.asarray(census), np.random.default_rng(rng)
    total, truth = len(census), census.any(axis=0).sum()
    scores = []
    for share in SHARES:
        samples = [
            rng.choice(census, max(4, round(share * total)), replace=False) for _ in range(n_draws)
        ]
        results = [ek.richness.estimate(x, total_quadrats=total, method=method) for x in samples]
        errors = np.log([result.estimate / truth for result in results])
        covered = [result.interval[0] <= truth <= result.interval[1] for result in results]
        scores.append((np.sqrt(np.mean(errors**2)), np.mean(covered)))
    return Score(*np.mean(scores, axis=0))
