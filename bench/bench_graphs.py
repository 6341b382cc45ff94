from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import ecokern as ek
from bench import contest

NO_SLOWER = 0.91  # within 10% of LAPACK


def stack(count, n, rng=0):
    upper = np.triu(np.random.default_rng(rng).random((count, n, n)) < min(4 / n, 0.5), 1)
    return (upper | upper.transpose(0, 2, 1)).astype(float)


def laplacians(adjacency):
    return adjacency.sum(axis=-1)[..., None] * np.eye(adjacency.shape[-1]) - adjacency


@contest("eigvalsh")
@pytest.mark.parametrize(
    ("count", "n", "target"),
    [
        (2000, 30, 5),
        (2000, 10, NO_SLOWER),
        (200, 100, NO_SLOWER),
        (24, 300, NO_SLOWER),
        (1, 2000, NO_SLOWER),
    ],
)
def test_spectra(race, count, n, target, who):
    """The peer is handed its Laplacians, while ecokern makes and checks its own."""
    adjacency = stack(count, n)
    call = (
        partial(ek.graphs.spectra, adjacency)
        if who == "ecokern"
        else partial(np.linalg.eigvalsh, laplacians(adjacency))
    )
    race(f"spectra, {count:,} x {n:,} nodes", who, call, target)


@contest("eigvalsh")
def test_mixed_sizes(race, who):
    sizes = np.random.default_rng(0).lognormal(3.3, 0.9, 500).astype(int) + 2
    matrices = [stack(1, n, n)[0] for n in sizes]
    ready = [laplacians(matrix) for matrix in matrices]
    call = (
        partial(ek.graphs.spectra, matrices)
        if who == "ecokern"
        else lambda: list(map(np.linalg.eigvalsh, ready))
    )
    race(f"spectra, 500 of {sizes.min()} to {sizes.max()} nodes", who, call, NO_SLOWER)


@contest("NumPy")
@pytest.mark.parametrize("n", [10, 30, 100, 300])
def test_one_pair(race, n, who):
    pair = list(stack(2, n))

    def by_numpy():
        first, second = (np.linalg.eigvalsh(np.diag(x.sum(axis=1)) - x) for x in pair)
        return np.linalg.norm(first - second)

    call = partial(ek.graphs.distance_matrix, pair) if who == "ecokern" else by_numpy
    race(f"one pair of {n} nodes", who, call, NO_SLOWER)


@contest("networkx and cdist")
def test_from_networkx(race, who):
    graphs = [nx.from_numpy_array(matrix) for matrix in stack(2000, 30)]

    def by_networkx():
        spectra = np.array([nx.laplacian_spectrum(graph, weight=None) for graph in graphs])
        return cdist(spectra, spectra)

    call = partial(ek.graphs.distance_matrix, graphs) if who == "ecokern" else by_networkx
    race("2,000 networkx graphs to distances", who, call, 10)


@contest("scikit-learn")
def test_neighbours(race, who):
    spectra = ek.graphs.spectra(np.concatenate([stack(10_000, 30, i) > 0 for i in range(10)]))
    call = partial(ek.graphs.nearest_neighbors, spectra)
    if who != "ecokern":
        model = pytest.importorskip("sklearn.neighbors").NearestNeighbors()
        call = model.fit(np.asarray(spectra)).kneighbors
    race("5 neighbours of 100,000 spectra", who, call)


@pytest.mark.parametrize(
    ("job", "call"),
    [
        ("heat trace", ek.graphs.heat_trace),
        ("10 largest eigenvalues", partial(ek.graphs.spectra, n_largest=10)),
    ],
)
def test_sparse(race, job, call):
    half = sparse.random_array((10**5, 10**5), density=4e-5, rng=0)
    race(f"{job}, 100,000 nodes", "ecokern", partial(call, [half + half.T]))


def test_command_line(race, command, data):
    folder = data / "graphs" / "sc1"
    race(
        "`ecokern graphs` on 99 GML files",
        "ecokern",
        command("graphs", folder / "frequency", folder / "labels.csv"),
    )
