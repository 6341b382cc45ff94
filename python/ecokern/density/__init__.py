"""Kernel density with reflection at bounds, and density relative to a fit."""

from ecokern.density._kde import Density, kde
from ecokern.density._relative import RelativeDensity, relative_density

__all__ = ["Density", "RelativeDensity", "kde", "relative_density"]
