"""A delimited text file as a header and a grid of text cells."""

import csv
import gzip
import io
import sys
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecokern._checks import Integers
from ecokern._errors import InputError
from ecokern.io._numbers import looks_numeric
from ecokern.io._roles import role_of

FilePath: TypeAlias = str | PathLike[str]

# In order of preference. Commas also turn up inside numbers, and spaces inside anything.
_SEPARATORS = "\t;|, "
_HEAD_LINES = 200
_MOST_LISTED = 12


@dataclass
class Grid:
    """Cell (i, j) is `texts[codes[i, j]]`, and is on line `lines[i]` of the file."""

    header: list[str]
    codes: Integers
    texts: NDArray[np.object_]
    lines: Integers
    separator: str
    set_aside: list[str] = field(default_factory=list)

    def text(self, i: int, j: int) -> str:
        return str(self.texts[self.codes[i, j]])

    def column(self, j: int) -> NDArray[np.object_]:
        return self.texts[self.codes[:, j]]

    def distinct(self, j: int) -> list[str]:
        """The different texts in a column, less the blank."""
        return [text for text in self.texts[pd.unique(self.codes[:, j])] if text]

    def where(self, i: int, j: int) -> str:
        return f"line {self.lines[i]}, column '{self.header[j]}'"

    def keep_rows(self, keep: NDArray[np.bool_]) -> None:
        self.codes, self.lines = self.codes[keep], self.lines[keep]

    def find(self, name: str, option: str) -> int:
        """The column that an option names, in any letter case."""
        for names in (self.header, [title.casefold() for title in self.header]):
            for wanted in (name, name.casefold()):
                if wanted in names:
                    return names.index(wanted)
        known = listed(self.header)
        raise InputError(f"{option} names '{name}', which is not a column: there are {known}")


def listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more


def read_grid(path: FilePath, encoding: str) -> Grid:
    """Read a table, less its titles, footnotes, empty rows and empty columns."""
    text = _read_text(path, encoding)
    try:
        separator = _choose_separator(text)
        reader = _reader(io.StringIO(text, newline=None), separator, strict=True)
        numbered = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(f"the file is not a table ({error}): check its quotation marks") from error
    if not numbered:
        raise InputError("the file is empty")

    start = _find_header([row for _, row in numbered[:_HEAD_LINES]])
    header = [name.strip() for name in numbered[start][1]]
    body, notes = [], [line for line, _ in numbered[:start]]
    for line, row in numbered[start + 1 :]:
        if _is_note(row, header):
            notes.append(line)
        else:
            body.append((line, row))
    if not body:
        raise InputError("the file has a header but no rows")
    grid = _assemble(header, body, separator)
    if notes:
        grid.set_aside.append(f"text outside the table (line {listed(notes)})")
    return grid


def _read_text(path: FilePath, encoding: str) -> str:
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        if Path(path).suffix.lower() == ".gz":
            data = gzip.decompress(data)
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"the file is not {encoding} text: save it as CSV, or give its encoding (--encoding), "
            "such as cp1252 or utf-16"
        ) from error
    except (OSError, EOFError, LookupError, TypeError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _reader(lines: io.StringIO, separator: str, *, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _choose_separator(text: str) -> str:
    """The one that splits the most lines into the same number of cells."""
    lines = (line for line in io.StringIO(text, newline=None) if line.strip())
    head = "".join(islice(lines, _HEAD_LINES))

    def agreement(separator: str) -> float:
        rows = _reader(io.StringIO(head), separator, strict=False)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # A header may lack the cell over the row names.
        lines = max((count + min(widths[n - 1], 1) for n, count in widths.items()), default=0)
        return lines / (4 if separator == " " else 1)

    return max((mark for mark in _SEPARATORS if mark in head), key=agreement, default=",")


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _find_header(rows: list[list[str]]) -> int:
    """The first row that is over half as full as any, unless a likelier row of names follows."""
    filled = [_filled(row[1:]) + 1 for row in rows]  # the corner may be blank
    start = next(i for i, count in enumerate(filled) if count > max(filled) / 2)
    for later in range(start + 1, len(rows)):
        if any(map(looks_numeric, rows[later])):
            break
        is_title = not any(map(role_of, rows[start])) and (
            rows[start][0].startswith("#") or any(map(role_of, rows[later]))
        )
        if is_title or filled[later] > filled[start]:
            start = later
    return start


def _is_note(row: list[str], header: list[str]) -> bool:
    """A comment, or a line of prose: a site with no species would have separators or a code."""
    first = row[0]
    if first.startswith("#"):
        return len(row) < len(header) or (_filled(row) == 1 and first[1:2] == " ")
    return len(header) > 1 and (len(row) == 1 or (": " in first and _filled(row) == 1))


def _assemble(header: list[str], body: list[tuple[int, list[str]]], separator: str) -> Grid:
    widths = Counter(len(row) for _, row in body)
    width = max(len(header), *widths)
    if set(widths) == {len(header) + 1} and any(row[-1].strip() for _, row in body):
        header = ["", *header]  # R's write.table puts no cell over the row names
    header = header + [""] * (width - len(header))
    padded = (row if len(row) == width else row + [""] * (width - len(row)) for _, row in body)
    cells = np.fromiter(chain.from_iterable(padded), dtype=object, count=len(body) * width)
    flat, raw = pd.factorize(cells)
    merged, texts = pd.factorize(np.array([text.strip() for text in raw], dtype=object))
    codes = merged[flat].reshape(len(body), width)

    keep = (texts != "")[codes].any(axis=0) | np.array([name != "" for name in header])
    header = [name for name, kept in zip(header, keep, strict=True) if kept]
    return Grid(header, codes[:, keep], texts, np.array([line for line, _ in body]), separator)
