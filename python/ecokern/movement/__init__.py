"""From tracks to step lengths, and from step lengths to verdicts for individuals and groups."""

from ecokern.movement._columns import find_columns, individuals, label_names, numbers
from ecokern.movement._groups import (
    Verdicts,
    cluster,
    fit_groups,
    label,
    parameter_columns,
    verdicts,
)
from ecokern.movement._rank_tests import RankTests, mann_whitney
from ecokern.movement._steps import steps
from ecokern.movement._tracks import as_tracks, read_tracks

__all__ = [
    "RankTests",
    "Verdicts",
    "as_tracks",
    "cluster",
    "find_columns",
    "fit_groups",
    "individuals",
    "label",
    "label_names",
    "mann_whitney",
    "numbers",
    "parameter_columns",
    "read_tracks",
    "steps",
    "verdicts",
]
