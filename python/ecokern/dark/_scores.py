"""How well probabilities agree with what was recorded."""

import numpy as np
import pandas as pd

from ecokern.dark._gaussians import Array

_LEAST_CHANCE = 1e-7


def score(recorded: Array, chances: Array) -> "pd.Series[float]":
    """AUC, Brier score, F1 at one half, and log loss, over the cells that are not NaN."""
    present = np.sort(chances[recorded > 0]).astype(np.float64)
    absent = np.sort(chances[recorded == 0]).astype(np.float64)
    ranks = sum(int(absent.searchsorted(present, side).sum()) for side in ("left", "right"))
    misses = np.concatenate([1 - present, absent])
    found, false_alarms = np.count_nonzero(present > 0.5), np.count_nonzero(absent > 0.5)
    fractions = {
        "auc": (ranks, 2 * present.size * absent.size),
        "brier": (misses @ misses, misses.size),
        "f1": (2 * found, found + false_alarms + present.size),
        "log_loss": (-np.log(np.maximum(1 - misses, _LEAST_CHANCE)).sum(), misses.size),
    }
    return pd.Series({name: a / b if b else np.nan for name, (a, b) in fractions.items()})
