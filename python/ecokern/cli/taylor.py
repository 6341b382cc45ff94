"""ecokern taylor"""

from functools import cache
from typing import Any

import click

from ecokern.cli._command import Report, level_option, reporting
from ecokern.cli._community import community_options, read


@click.command()
@click.option(
    "--method",
    type=click.Choice(["odr", "ols", "sma"]),
    default="odr",
    help="Major axis, least squares, or standardised major axis.",
)
@click.option("--ddof", default=0, help="Variances divide by the number of quadrats less this.")
@level_option
@community_options
@reporting
def taylor(method: str, ddof: int, level: float, threads: int | None, **source: Any) -> Report:
    """Fit Taylor's law, V = a M^b, across species.

    FILE is a table of quadrats and species, as for the richness command.
    """
    from ecokern._results import format_interval
    from ecokern.io import listed
    from ecokern.taylor import fit, trajectory

    community, lines, record = read(**source)
    law = fit(community, method=method, ddof=ddof, level=level)
    path = cache(lambda: trajectory(community, method=method, ddof=ddof, level=level))
    lines += [
        f"V = a M^b by {method} on {law.n_species:,} species, R^2 = {law.r_squared:.3f}",
        f"a  {law.a:.4g} ({format_interval(law.a_interval, level)})",
        f"b  {law.b:.4g} ({format_interval(law.b_interval, level)})",
    ]
    if left_out := law.left_out.tolist():
        lines.append(f"Left out for zero variance: {len(left_out):,} ({listed(left_out)})")
    names = ("a", "b", "a_interval", "b_interval", "r_squared", "method", "level", "n_species")
    return Report(
        lines=lines,
        record={name: getattr(law, name) for name in names} | {"left_out": left_out} | record,
        tables={"taylor_species": law.to_frame, "taylor_by_q": lambda: path().to_frame()},
        panels=[law.plot, lambda ax: path().plot(ax)],
        sources=[source["file"]],
    )
