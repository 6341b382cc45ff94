"""Redo the study of six populations in Robert Taylor (2023), "A Study of TPL in a Multi-Species
Population": 200 species with up to 100 individuals each, in 50 or 100 bins.

The study's own populations are not published, so these are simulated, from even to clumped.

    python examples/six_populations.py OUTPUT_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

import ecokern as ek
from ecokern.plot.richness import plot_cells

N_SPECIES, MAX_TOTAL, WEIGHTING = 200, 100, "partitions"
LAWS = {  # bins, a, b
    "A1": (50, 4.0, 1.4),
    "A2": (50, 1.5, 1.1),
    "A3": (50, 12.0, 1.7),
    "B1": (100, 1.5, 1.1),
    "B2": (100, 12.0, 1.5),
    "B3": (100, 35.0, 1.8),
}


def populations(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    def totals() -> np.ndarray:
        return np.clip(np.round(rng.lognormal(3, 0.8, N_SPECIES)), 1, MAX_TOTAL)

    return {
        name: ek.taylor.simulate(bins, totals(), a=a, b=b, scatter=0.3, rng=rng)
        for name, (bins, a, b) in LAWS.items()
    }


def curves(plot: pd.DataFrame) -> pd.DataFrame:
    """Species seen in the first q bins, the number that Φ expects, and the estimates of S."""
    bins, f = len(plot), ek.taylor.moments(plot)
    q = pd.RangeIndex(2, bins + 1, name="q")
    rho = ek.richness.miss_probability(
        bins, f["mean"], f["variance"], q.to_numpy()[:, None], weighting=WEIGHTING
    ).mean(axis=1)
    observed = (plot.cumsum() > 0).sum(axis=1).to_numpy()[1:]
    learned = [ek.richness.estimate(plot[:n], total_quadrats=bins, method="phi") for n in q]
    columns = {
        "observed": observed,
        "expected": N_SPECIES * (1 - rho),
        "estimated, true f": observed / (1 - rho),
        "estimated, learned f": [result.estimate for result in learned],
    }
    return pd.DataFrame(columns, index=q)


def panels(rows: int, columns: int) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(5 * columns, 4 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns).ravel()


def draw_phi() -> Figure:
    figure, axes = panels(1, 2)
    for ax, bins in zip(axes, (50, 100), strict=True):
        table = ek.richness.phi_table(bins, MAX_TOTAL, weighting=WEIGHTING)
        plot_cells(table, ax=ax).set_title(f"Φ for Q = {bins}")
    return figure


def draw_unseen(plot: pd.DataFrame, q: int) -> Figure:
    """Where unseen species lie: f, a smooth fit to the species' moments, times lambda_q."""
    cells = ek.richness.phi_table(len(plot), MAX_TOTAL, weighting=WEIGHTING).query("variance > 0")
    moments, logs = cells[["mean", "variance"]], np.log(ek.taylor.moments(plot))
    cells["f"] = stats.multivariate_normal(logs.mean(), logs.cov()).pdf(np.log(moments))
    cells["miss"] = ek.richness.miss_probability(
        len(plot), cells["mean"], cells["variance"], q, weighting=WEIGHTING
    )
    cells["unseen"] = cells["f"] * cells["miss"]
    figure, axes = panels(1, 3)
    labels = {
        "f": "f, the density of (ln M, ln V)",
        "miss": f"$λ_{{{q}}}$",
        "unseen": f"f x $λ_{{{q}}}$",
    }
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        plot_cells(cells.query("mean <= 0.5 and variance <= 5"), column, ax, label=label)
    return figure


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plots = populations(np.random.default_rng(2023))
    tables = {name: curves(plot) for name, plot in plots.items()}
    pd.concat(tables, names=["population"]).to_csv(folder / "curves.csv")

    (laws, law_axes), (results, result_axes) = panels(2, 3), panels(2, 3)
    for name, law_ax, ax in zip(plots, law_axes, result_axes, strict=True):
        ek.taylor.fit(plots[name]).plot(law_ax).set_title(f"Population {name}")
        for (label, values), style in zip(
            tables[name].items(), ["-", "--", "-.", ":"], strict=True
        ):
            ax.plot(values, style, label=label)
        ax.set(
            title=f"Population {name}", xlabel="Bins sampled, q", ylabel="Species", ylim=(0, 350)
        )
    result_axes[0].legend(frameon=False)

    laws.savefig(folder / "taylor_laws.png")
    results.savefig(folder / "curves.png")
    draw_phi().savefig(folder / "phi.png")
    draw_unseen(plots["B2"], 20).savefig(folder / "unseen.png")
    print(f"Wrote four figures and curves.csv to {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "six_populations"))
