"""Taylor's law, V = a M^b, across the species of a community."""

from ecokern.taylor._fit import METHODS, TaylorFit, Trajectory, fit, moments, trajectory
from ecokern.taylor._simulate import simulate

__all__ = ["METHODS", "TaylorFit", "Trajectory", "fit", "moments", "simulate", "trajectory"]
