"""A file of site conditions, matched to a survey."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ecokern._errors import InputError
from ecokern._labels import positions_of
from ecokern.io._community import CommunityFile
from ecokern.io._layout import FilePath, naming
from ecokern.io._numbers import parse_numbers
from ecokern.io._roles import Role, coordinate_columns, is_identifier, plain_name, role_of
from ecokern.io._table import read_table

_UNNAMED = "column 1"


class Conditions(NamedTuple):
    table: pd.DataFrame
    matched_by: str
    labels: list[str]  # columns that only say which site a row is, or where
    coordinates: pd.DataFrame | None
    set_aside: list[str]


def read_conditions(
    path: FilePath, survey: CommunityFile, decimal: str | None, encoding: str
) -> Conditions:
    """A row for each site of the survey, in its order."""
    sites, about = survey.community.site_labels, survey.about_sites
    table = read_table(
        path, labels=[str(sites.name or _UNNAMED)], decimal=decimal, encoding=encoding
    )
    set_aside = table.attrs["set_aside"]
    names = [x for x in table.columns if is_identifier(x) or x == _UNNAMED or x == sites.name]
    with naming(path):
        column, wanted = _key(table, names, sites, about)
        if column is not None:
            rows = positions_of(wanted, pd.Index(table[column]), "site", f"column '{column}'")
            table = table.iloc[rows]
        elif len(table) != len(sites):
            raise InputError(f"no column names the sites, and there are not {len(sites):,} rows")
    table = table.set_axis(sites)

    coordinates = None
    if pair := coordinate_columns(table):
        coordinates = table[pair].apply(pd.to_numeric, errors="coerce")
    elif in_survey := coordinate_columns(about):
        # They are only drawn, so either decimal mark will do.
        texts = about.loc[sites, in_survey]
        coordinates = texts.apply(
            lambda x: parse_numbers(x.str.replace(",", ".").tolist(), ",", ".")
        )
    matched_by = "position" if column is None else "row name" if column == _UNNAMED else column
    return Conditions(table, matched_by, names + pair, coordinates, set_aside)


def _key(
    table: pd.DataFrame, names: list[str], sites: pd.Index, about: pd.DataFrame
) -> tuple[str | None, pd.Index]:
    """The column to match on, and the survey's values of it.

    A column that both files name comes before row names, which programs renumber.
    """
    theirs = {plain_name(x): pd.Index(about[x].loc[sites]) for x in about.columns}
    theirs[plain_name(sites.name)] = sites
    ranked = sorted(names, key=lambda x: (role_of(x) is not Role.SITE, x == _UNNAMED))
    for name in ranked:
        if (wanted := theirs.get(plain_name(name))) is not None and wanted.is_unique:
            return name, wanted
    if isinstance(sites, pd.RangeIndex):
        return None, sites
    first = str(table.columns[0])
    if not names and np.isin(sites.astype(str), table[first].astype(str)).all():
        names.append(first)
        return first, sites
    return (ranked[0] if ranked else None), sites
