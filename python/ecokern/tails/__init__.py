"""Is the tail a power law? Fits, tests and a verdict."""

from ecokern.tails._compare import Comparison, compare, fit_all
from ecokern.tails._fit import TailFit, fit
from ecokern.tails._resampling import Bootstrap, bootstrap, glrt, goodness_of_fit
from ecokern.tails._sample import FAMILIES, FLOOR
from ecokern.tails._tester import TailTest
from ecokern.tails._thinning import SERIAL, Thinning, thinned, thinning

__all__ = [
    "FAMILIES",
    "FLOOR",
    "SERIAL",
    "Bootstrap",
    "Comparison",
    "TailFit",
    "TailTest",
    "Thinning",
    "bootstrap",
    "compare",
    "fit",
    "fit_all",
    "glrt",
    "goodness_of_fit",
    "thinned",
    "thinning",
]
