"""Do the steps of caged mice follow a power law or an exponential?

The mousestyles project's study "Power Laws and Universality" chose the exponential. Its test had
an undefined statistic under one null and took the wrong tail under the other. Done rightly, it
favours the Pareto on every mouse-day, and the Pareto does not fit well either.

    python examples/mouse_steps.py mice_txy.csv.gz OUTPUT_FOLDER

The fixes (strain, mouse, day, t, x, y) are from Laurence Tecott's laboratory at UCSF, and are
distributed with mousestyles.
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

import ecokern as ek

SENSOR_THRESHOLD = 1  # cm


def main(tracks: Path, folder: Path) -> None:
    steps = ek.movement.steps(ek.movement.read_tracks(tracks), min_step=SENSOR_THRESHOLD)
    keys = ["strain", "mouse", "day"]
    verdicts = ek.movement.verdicts(steps, keys, xmin=SENSOR_THRESHOLD, rng=0)
    table = verdicts.to_frame()
    table["log_ratio"] = table["pareto_loglik"] - table["exponential_loglik"]
    columns = [
        "pareto_alpha",
        "exponential_rate",
        "log_ratio",
        "stride",
        "verdict",
        "winner_pvalue",
    ]
    print(table[columns].to_string(float_format="{:.4f}".format))
    print(ek.movement.mann_whitney(steps, "strain").to_frame().to_string(index=False))

    key, comparison = next(iter(verdicts.comparisons.items()))
    x = steps.groupby(keys).get_group(key)["distance"]
    figure = Figure(figsize=(16, 9), layout="constrained")
    axes = figure.subplots(2, 3).ravel()
    comparison.plot(axes[0], kind="histogram")
    comparison.plot(axes[1])
    for fit in comparison.fits.values():
        ek.density.relative_density(x, fit, bandwidth="silverman").plot(axes[2])
    for ax, families in zip(
        axes[3:5], [("pareto", "exponential"), ("exponential", "pareto")], strict=True
    ):
        ek.tails.glrt(x, *families, xmin=SENSOR_THRESHOLD, rng=0).plot(ax)
    verdicts.plot(axes[5])
    figure.suptitle(f"Mouse-day {ek.movement.label(key)}: {comparison.describe()}")
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "mouse_steps.png")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
