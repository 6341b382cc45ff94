"""A table as a grid of text cells, for readers that must tell a blank from a zero."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecokern._checks import Integers
from ecokern._errors import InputError
from ecokern.io._layout import Layout, is_note, listed, notes_on, rows_of


@dataclass
class Grid:
    """Cell (i, j) is `texts[codes[i, j]]`, and is on line `lines[i]` of the file."""

    header: list[str]
    codes: Integers
    texts: NDArray[np.object_]
    lines: Integers
    separator: str
    set_aside: list[str]
    about_sites: pd.DataFrame = field(default_factory=pd.DataFrame)  # columns that were set aside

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

    def join(self, columns: list[int], glue: str) -> int:
        """Replace the last of the columns by the texts of them all, and return it."""
        parts = pd.DataFrame({j: self.column(j) for j in columns}, dtype=object)
        joined = (
            parts.iloc[:, 0]
            .str.cat(parts.iloc[:, 1:], sep=glue)
            .where(parts[columns[-1]] != "", "")
        )
        codes, texts = pd.factorize(joined.str.strip().to_numpy(dtype=object))
        self.codes[:, columns[-1]] = len(self.texts) + codes
        self.texts = np.append(self.texts, texts)
        return columns[-1]

    def find(self, name: str, option: str) -> int:
        """The column that an option names, in any letter case."""
        for names in (self.header, [title.casefold() for title in self.header]):
            for wanted in (name, name.casefold()):
                if wanted in names:
                    return names.index(wanted)
        known = listed(self.header)
        raise InputError(f"{option} names '{name}', which is not a column: there are {known}")


def read_grid(layout: Layout) -> Grid:
    """The cells under the header, less footnotes, empty rows and empty columns."""
    header, notes = layout.header, list(layout.title_lines)
    # One flat list, since a list per row would keep the garbage collector busy.
    cells: list[str] = []
    widths, lines = [], []
    reader = rows_of(layout.body, layout.separator)
    for row in reader:
        if not "".join(row).strip():
            continue
        if is_note(row, header):
            notes.append(layout.header_line + reader.line_num)
            continue
        cells += row
        widths.append(len(row))
        lines.append(layout.header_line + reader.line_num)
    if not lines:
        raise InputError("the file has a header but no rows")

    flat, raw = pd.factorize(np.array(cells, dtype=object))
    merged, texts = pd.factorize(np.array(["", *(text.strip() for text in raw)], dtype=object))
    width = max(len(header), *widths)
    codes = np.zeros((len(lines), width), dtype=np.int64)  # blank, where a row is short
    codes[np.arange(width) < np.array(widths)[:, None]] = merged[1:][flat]

    header = header + [""] * (width - len(header))
    keep = codes.any(axis=0) | np.array([name != "" for name in header])
    header = [name for name, kept in zip(header, keep, strict=True) if kept]
    return Grid(header, codes[:, keep], texts, np.array(lines), layout.separator, notes_on(notes))
