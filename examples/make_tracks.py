"""Write tracks.csv: two simulated walkers with Pareto steps, and two with exponential ones."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal, stats

TITLE = "# Simulated by make_tracks.py; not real data. Steps are at least 1 and correlated.\n"
N_STEPS, CORRELATION = 600, 0.4

rng = np.random.default_rng(1)
tracks = []
for name in ["levy1", "levy2", "walker1", "walker2"]:
    z = signal.lfilter([np.sqrt(1 - CORRELATION**2)], [1, -CORRELATION], rng.normal(size=N_STEPS))
    hazard = -stats.norm.logsf(z)
    lengths = np.exp(hazard / 1.5) if name.startswith("levy") else 1 + 4 * hazard
    path = np.r_[0, np.cumsum(lengths * np.exp(2j * np.pi * rng.random(N_STEPS)))]
    columns = {"individual": name, "t": 60 * np.arange(N_STEPS + 1), "x": path.real, "y": path.imag}
    tracks.append(pd.DataFrame(columns))
text = pd.concat(tracks).to_csv(index=False, float_format="%.3f", lineterminator="\n")
Path(__file__).with_name("tracks.csv").write_text(TITLE + text)
