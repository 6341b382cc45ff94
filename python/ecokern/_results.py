"""What all result objects share."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True, eq=False)
class Result:
    """Frozen, down to the arrays that it holds."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


def format_interval(interval: tuple[float, float], level: float, spec: str = ".4g") -> str:
    return f"{100 * level:g}% interval {interval[0]:{spec}} to {interval[1]:{spec}}"
