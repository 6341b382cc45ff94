"""Which model made this graph? Laplacian spectra, distances between them, and classifiers."""

from ecokern.graphs._distances import METRICS, distance_matrix, embedding, nearest_neighbors
from ecokern.graphs._features import SpectralFeatures, features, tree_classifier
from ecokern.graphs._knn import SpectralKNN
from ecokern.graphs._spectra import HEAT_TIMES, Spectra, heat_trace, spectra
from ecokern.graphs._validation import Validation, cross_validate, leave_one_out
from ecokern.io._graphs import read_folder
from ecokern.io._graphs import read_graph as read

__all__ = [
    "HEAT_TIMES",
    "METRICS",
    "Spectra",
    "SpectralFeatures",
    "SpectralKNN",
    "Validation",
    "cross_validate",
    "distance_matrix",
    "embedding",
    "features",
    "heat_trace",
    "leave_one_out",
    "nearest_neighbors",
    "read",
    "read_folder",
    "spectra",
    "tree_classifier",
]
