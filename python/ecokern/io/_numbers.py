"""Numbers as people write them: with decimal commas, or with thousands grouped."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ecokern._checks import Floats
from ecokern._errors import InputError

MISSING_WORDS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "nd", "?"})
BLANK_WORDS = frozenset({"", "-", ".", "\u2013", "\u2014"})
NO_VALUE = MISSING_WORDS | BLANK_WORDS

_NUMERIC = re.compile(
    r"[-+\u2212]?[.,]?\d[\d.,' \u00a0\u202f\u2019]*([eE][-+]?\d+)?|true|false|yes|no", re.I
)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' \u00a0\u202f\u2019])\d{3}(\1\d{3})*(?!\d)")
_BOOLEANS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


def looks_numeric(text: str) -> bool:
    return _NUMERIC.fullmatch(text.strip()) is not None


def parse_numbers(texts: Sequence[str], separator: str, decimal: str | None) -> Floats:
    """NaN for what is not a number. Without `decimal`, the texts must show which mark it is."""
    mark = decimal or _decimal_mark(texts, separator)
    return np.array([_parse(text, mark) for text in texts], dtype=np.float64)


def _decimal_mark(texts: Sequence[str], separator: str) -> str:
    marked = [text for text in texts if ("," in text or "." in text) and looks_numeric(text)]
    if separator != ";" and not any("," in text for text in marked):
        return "."
    for text in marked:
        if not _EITHER_WAY.fullmatch(text):
            last = max(".,", key=text.rfind)
            return last if text.count(last) == 1 else ".,".replace(last, "")
    if marked:
        raise InputError(
            f"'{marked[0]}' may be a fraction or thousands: give the decimal mark (--decimal)"
        )
    return "."


def _parse(text: str, decimal: str) -> float:
    if not looks_numeric(text):
        return math.nan
    text = text.replace("\u2212", "-")
    if (grouped := _GROUPED.match(text)) and grouped[1] != decimal:
        text = text.replace(grouped[1], "")
    if decimal == "," and "." in text:
        return math.nan
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return _BOOLEANS.get(text.lower(), math.nan)
