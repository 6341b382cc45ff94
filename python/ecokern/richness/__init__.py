"""How many species does a plot hold? Estimators, curves and the Φ function."""

from ecokern.richness._curves import Curve, accumulation, coverage, rarefaction
from ecokern.richness._estimate import METHODS, RichnessEstimate, estimate
from ecokern.richness._fisher import FisherAlpha, fisher_alpha
from ecokern.richness._phi import (
    ZeroDistribution,
    miss_probability,
    phi,
    phi_is_exact,
    phi_table,
    variance_bounds,
    zero_distribution,
)

__all__ = [
    "METHODS",
    "Curve",
    "FisherAlpha",
    "RichnessEstimate",
    "ZeroDistribution",
    "accumulation",
    "coverage",
    "estimate",
    "fisher_alpha",
    "miss_probability",
    "phi",
    "phi_is_exact",
    "phi_table",
    "rarefaction",
    "variance_bounds",
    "zero_distribution",
]
