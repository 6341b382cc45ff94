"""Write forest.csv: 40 random quadrats from a simulated plot of 400 that holds 120 species."""

from pathlib import Path

import numpy as np

import ecokern as ek

TITLE = "# Simulated by ecokern.taylor.simulate; not real data. 40 of 400 quadrats; 120 species.\n"

rng = np.random.default_rng(1)
plot = ek.taylor.simulate(400, rng.logseries(0.999, 120), a=3, b=1.25, scatter=0.3, rng=rng)
sample = plot.sample(40, random_state=rng).sort_index()
sample = sample.loc[:, sample.any()]
Path(__file__).with_name("forest.csv").write_text(TITLE + sample.to_csv(lineterminator="\n"))
