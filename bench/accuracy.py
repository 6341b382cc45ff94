"""Print the error and coverage of the richness estimators on real censuses.

python -m bench.accuracy [CSV ...]
"""

import os
import sys
from pathlib import Path

import numpy as np
from tests.scoring import FORESTS, SURVEYS, score

import ecokern as ek

METHODS = ("auto", "phi", "extrapolation", "chao2", "jackknife2")
N_DRAWS = 500

folder = Path(os.environ.get("ECOKERN_DATA", Path(__file__).parents[2] / "shared"))
paths = [Path(x) for x in sys.argv[1:]] or [
    folder / "data" / "communities" / f"{name}.csv" for name in FORESTS + SURVEYS
]


def print_row(name, scores):
    print(f"| {name} | " + " | ".join(f"{error:.3f} ({hits:.0%})" for error, hits in scores) + " |")


print("| census | " + " | ".join(METHODS) + " |\n" + "|---" * (len(METHODS) + 1) + "|")
results = {}
for path in paths:
    census = ek.read_community(path)
    results[path.stem] = [score(census, method, N_DRAWS) for method in METHODS]
    print_row(path.stem, results[path.stem])
group = FORESTS if set(FORESTS) <= set(results) else list(results)
print_row(f"mean of the first {len(group)}", np.mean([results[name] for name in group], axis=0))
