"""ecokern phi"""

from functools import cache
from typing import Any

import click

from ecokern._errors import InputError
from ecokern.cli._command import Report, reporting


@click.command()
@click.option("--bins", "--n-bins", "n_bins", type=int, required=True, help="Bins in the plot, Q.")
@click.option("--mean", type=float, help="The mean count per bin, M.")
@click.option("--variance", type=float, help="The variance of the counts, V, dividing by Q.")
@click.option("--n-sampled", type=int, help="Also give the chance that this many bins are empty.")
@click.option("--max-total", type=int, help="Instead, tabulate every cell up to this total.")
@click.option(
    "--weighting",
    type=click.Choice(["compositions", "partitions", "multinomial"]),
    default="compositions",
    help="Which arrays are equally likely.",
)
@click.option("--exact", is_flag=True, help="Never approximate.")
@reporting
def phi(
    n_bins: int,
    mean: float | None,
    variance: float | None,
    n_sampled: int | None,
    max_total: int | None,
    weighting: str,
    exact: bool,
    threads: int | None,
) -> Report:
    """Count the empty bins expected for a mean and a variance."""
    options = {"weighting": weighting, "n_threads": threads}
    if max_total is None and mean is not None and variance is not None:
        return _one_cell((n_bins, mean, variance), n_sampled, options | {"exact": exact})
    if max_total is not None and mean is None and variance is None and n_sampled is None:
        return _all_cells(n_bins, max_total, options)
    raise InputError("give either --mean and --variance, or --max-total alone")


def _one_cell(
    cell: tuple[int, float, float], n_sampled: int | None, options: dict[str, Any]
) -> Report:
    import math

    from ecokern import richness

    n_bins, mean, variance = cell
    value = richness.phi(*cell, **options)
    exact = options["exact"] or richness.phi_is_exact(*cell, weighting=options["weighting"])
    lines = [f"{n_bins:,} bins, mean {mean:g}, variance {variance:g}, {options['weighting']}", ""]
    if math.isnan(value):
        least, most = richness.variance_bounds(n_bins, mean)
        raise InputError(
            f"no counts in {n_bins:,} bins have mean {mean:g} and variance {variance:g}: "
            + (f"it lies from {least:g} to {most:g}" if least <= most else "the total is below 1")
        )
    lines.append(f"Empty bins (Phi)  {value:.8g} ({'exact' if exact else 'saddle point'})")
    record = {"n_bins": n_bins, "mean": mean, "variance": variance, "phi": value, "exact": exact}
    if n_sampled is not None:
        miss = richness.miss_probability(*cell, n_sampled, **options)
        record |= {"n_sampled": n_sampled, "miss_probability": miss}
        lines.append(f"Miss probability  {miss:.8g} in {n_sampled:,} bins")
    law = cache(lambda: richness.zero_distribution(*cell, **options))
    return Report(lines, record, {"zeros": lambda: law().to_frame()}, [lambda ax: law().plot(ax)])


def _all_cells(n_bins: int, max_total: int, options: dict[str, Any]) -> Report:
    from ecokern.plot.richness import plot_cells
    from ecokern.richness import phi_table

    table = phi_table(n_bins, max_total, **options)
    lines = [
        f"{len(table):,} attainable cells in {n_bins:,} bins; --out writes them all",
        "",
        table.to_string(index=False, max_rows=10),
    ]
    record = {"n_bins": n_bins, "max_total": max_total, "n_cells": len(table)}
    return Report(lines, record, {"phi": lambda: table}, [lambda ax: plot_cells(table, ax=ax)])
