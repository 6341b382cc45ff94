"""Which row of a table of conditions belongs to which site of a survey."""

from collections.abc import Hashable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecokern._errors import InputError
from ecokern._labels import as_texts, positions_of
from ecokern.io._numbers import looks_numeric
from ecokern.io._roles import Role, is_identifier, plain_name, role_of

ROW_NAMES = "row name"


def keys_of(index: pd.Index, columns: pd.DataFrame) -> dict[Hashable, pd.Index]:
    """All that may name the sites: the index, identifiers, and columns of distinct texts."""
    keys = {
        name: pd.Index(column)
        for name, column in columns.items()
        if is_identifier(name) or (column.dtype.kind == "O" and column.is_unique)
    }
    nested = [name for name in keys if role_of(str(name)) is Role.SITE]
    if len(nested) > 1:  # such as block and plot, joined as the community reader joins them
        parts = zip(*(as_texts(keys[name]) for name in nested), strict=True)
        keys["/".join(map(str, nested))] = pd.Index(list(map("/".join, parts)))
    return {index.name or ROW_NAMES: index} | keys


def match_sites(
    survey: Mapping[Hashable, pd.Index], env: Mapping[Hashable, pd.Index]
) -> tuple[NDArray[Any], Hashable | None]:
    """The row for each site, and the key of `env` that gave it; None if position did.

    Both arguments come from `keys_of`.
    """
    pairs = [
        (a, b)
        for a, b in product(survey, env)
        if a == b == ROW_NAMES or not (_is_default(survey[a]) or _is_default(env[b]))
    ]
    # Numbers can agree by accident, and programs renumber rows.
    pairs.sort(
        key=lambda pair: (
            looks_numeric(str(survey[pair[0]][0])),
            pair.count(ROW_NAMES),
            sum(role_of(str(name)) is not Role.SITE for name in pair),
            plain_name(pair[0]) != plain_name(pair[1]),
        )
    )
    for a, b in pairs:
        if survey[a].equals(env[b]) and survey[a].is_unique:
            return np.arange(len(env[b])), b
        wanted = as_texts(survey[a])
        if wanted.is_unique and wanted.isin(as_texts(env[b])).mean() > 0.5:
            return positions_of(survey[a], env[b], "site", _describe(b)), b

    sites, rows = next(iter(survey.values())), next(iter(env.values()))
    for a, b in pairs:
        is_label = env[b] is rows or is_identifier(b)
        if is_label and not (_is_default(survey[a]) or _is_default(env[b])):
            return positions_of(survey[a], env[b], "site", _describe(b)), b
    if len(sites) != len(rows):
        raise InputError(
            f"env has {len(rows):,} rows for {len(sites):,} sites, and no labels to match them by"
        )
    return np.arange(len(rows)), None


def _is_default(index: pd.Index) -> bool:
    return isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0


def _describe(key: Hashable) -> str:
    return "env" if key == ROW_NAMES else f"column '{key}' of env"
