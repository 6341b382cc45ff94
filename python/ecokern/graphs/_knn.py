"""Classification by the nearest spectra."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ecokern._checks import Floats, whole_number
from ecokern.graphs._distances import Measure
from ecokern.graphs._estimator import Estimator
from ecokern.graphs._inputs import Graphs, Weight, class_codes, names_of


@dataclass(eq=False)
class SpectralKNN(Estimator):
    """Label a graph by the vote of its `n_neighbors` nearest. A tie goes to the lowest label.

    The other parameters are as for `distance_matrix`. It works in scikit-learn's pipelines and
    searches; give those the result of `spectra`, and each spectrum is computed only once.

    Examples
    --------
    >>> import networkx as nx
    >>> model = SpectralKNN(1).fit([nx.path_graph(8), nx.star_graph(7)], ["chain", "hub"])
    >>> model.predict([nx.star_graph(9)]).tolist()
    ['hub']
    """

    n_neighbors: int = 5
    metric: str = "spectral"
    _: KW_ONLY
    normalized: bool = False
    weight: Weight = None
    n_threads: int | None = None

    def fit(self, graphs: Graphs, labels: Any) -> Self:
        measure = Measure(self.metric, self.normalized, self.weight, self.n_threads)
        known = measure.describe(graphs)
        whole_number("n_neighbors", self.n_neighbors, 1, len(known))
        self.classes_, self._codes = class_codes(labels, len(known), known.names)
        self._measure, self._known = measure, known
        return self

    def predict_proba(self, graphs: Graphs) -> Floats:
        """Each class's share of the votes: a column for each of `classes_`."""
        self._require_fit()
        found = self._measure.neighbors(
            self._measure.describe(graphs), self._known, self.n_neighbors
        )
        votes = np.zeros((len(found), len(self.classes_)))
        np.add.at(votes, (np.arange(len(found))[:, None], self._codes[found["index"]]), 1)
        return np.asarray(votes / found.shape[1])

    def predict(self, graphs: Graphs) -> NDArray[Any]:
        winners = self.predict_proba(graphs).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def score(self, graphs: Graphs, labels: Any) -> float:
        """The share of `graphs` that get their own label."""
        predicted = self.predict(graphs)
        classes, codes = class_codes(labels, len(predicted), names_of(graphs))
        return float(np.mean(predicted == classes[codes]))
