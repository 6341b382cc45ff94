import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph

import ecokern as ek
from ecokern.graphs import features, heat_trace, spectra

SHAPES = {
    "random": lambda n, seed: nx.gnp_random_graph(n, 0.3, seed),
    "in pieces": lambda n, seed: nx.gnp_random_graph(n, 1 / n, seed),
    "tree": lambda n, seed: nx.random_labeled_tree(n, seed=seed),
    "complete": lambda n, _: nx.complete_graph(n),
    "star": lambda n, _: nx.star_graph(n - 1),
    "cycle": lambda n, _: nx.cycle_graph(n),
    "empty": lambda n, _: nx.empty_graph(n),
    "copies": lambda n, _: nx.disjoint_union_all([nx.path_graph(3)] * (n // 3 + 1)),
}


def adjacency(shape, n, seed=0, exponents=(0, 0)):
    upper = np.triu(nx.to_numpy_array(SHAPES[shape](n, seed)), 1)
    upper *= 10 ** np.random.default_rng(seed).uniform(*sorted(exponents), upper.shape)
    return upper + upper.T


def by_lapack(matrix, normalized=False):
    return np.linalg.eigvalsh(
        csgraph.laplacian(sparse.csr_array(matrix), normed=normalized).toarray()
    )


def assert_equal_to_lapack(matrices, normalized):
    for found, matrix in zip(spectra(matrices, normalized=normalized), matrices, strict=True):
        expected = by_lapack(matrix, normalized)
        assert_allclose(found, expected, atol=1e-12 * expected[-1], rtol=0)


matrices = st.builds(
    adjacency,
    st.sampled_from(list(SHAPES)),
    st.integers(1, 40),
    st.integers(0, 1000),
    st.sampled_from([(0, 0), (0, 0), (-1, 1), (-8, 8), (150, 150), (-150, -150), (-150, 150)]),
)


@given(st.lists(matrices, min_size=1, max_size=24), st.booleans())
def test_eigenvalues_equal_lapacks(some, normalized):
    assert_equal_to_lapack(some, normalized)


@pytest.mark.parametrize("normalized", [False, True])
def test_every_size_and_route_equals_lapack(normalized):
    sizes = [*range(1, 120, 7), *[170] * 8, 260, 450]
    for shape in SHAPES:
        assert_equal_to_lapack([adjacency(shape, n, n) for n in sizes], normalized)
    assert_equal_to_lapack(
        [adjacency("random", 420, exponents=(e, e)) for e in (-150, 150)], normalized
    )


@pytest.mark.parametrize("normalized", [False, True])
def test_all_small_graphs_and_heavily_repeated_eigenvalues(normalized):
    graphs = nx.graph_atlas_g()[1:] + [
        nx.turan_graph(n, r) for n in range(9, 150, 10) for r in (2, 3, n)
    ]
    assert_equal_to_lapack([nx.to_numpy_array(graph) for graph in graphs], normalized)


def test_a_spectrum_does_not_depend_on_its_companions_or_the_threads():
    some = [adjacency("random", n, n) for n in range(10, 60)]
    together = spectra(some, n_threads=2)
    for i, matrix in enumerate(some):
        assert_array_equal(together[i], spectra([matrix], n_threads=1)[0])


def test_loops_and_isolated_nodes():
    assert_allclose(spectra([nx.Graph([(0, 1), (1, 2), (2, 2)])])[0], [0, 1, 3])
    assert_allclose(spectra([[[0, 1, 0], [1, 0, 0], [0, 0, 0]]], normalized=True)[0], [0, 0, 2])


def test_every_form_of_a_weighted_graph():
    matrix = adjacency("random", 12, exponents=(-1, 1))
    graph = nx.from_numpy_array(matrix + np.eye(12))
    halves = nx.MultiGraph(
        2 * [(a, b, {"weight": w / 2}) for a, b, w in graph.edges(data="weight")]
    )
    forms = [
        matrix,
        matrix.tolist(),
        np.asfortranarray(matrix),
        pd.DataFrame(matrix).iloc[:, ::-1],
        sparse.csr_matrix(matrix),
        sparse.coo_array(matrix + np.eye(12)),
        graph,
        halves,
        nx.relabel_nodes(graph, {i: ("site", i) for i in range(12)}),
        nx.disjoint_union(graph, nx.path_graph(2)).subgraph(range(12)),
    ]
    assert_allclose(
        spectra(iter(forms), weight="weight"), [by_lapack(matrix)] * len(forms), atol=1e-12
    )
    plain = by_lapack(1.0 * (matrix > 0))
    assert_allclose(spectra(forms[:7], weight=False), [plain] * 7, atol=1e-12)
    assert_allclose(spectra([graph, halves]), [plain, 2 * plain], atol=1e-12)
    assert_allclose(spectra(np.stack([matrix > 0] * 3)), [plain] * 3, atol=1e-12)


def test_names_slices_and_the_table():
    result = spectra({"edge": nx.path_graph(2), "path": nx.path_graph(3)})
    assert_allclose(result.to_frame().loc[["edge", "path"]], [[2, 0, 0], [3, 1, 0]])
    assert_array_equal(result["path"], result[-1])
    assert result[[1]].names.tolist() == ["path"]
    assert_allclose(spectra([nx.path_graph(3), nx.path_graph(1)], n_largest=2).values, [1, 3, 0])


def test_largest_eigenvalues_of_a_sparse_graph_keep_their_multiplicity():
    piece = sparse.csr_array(adjacency("tree", 500))
    expected = np.repeat(by_lapack(piece), 200)[-5:]
    found = spectra([nx.path_graph(2), sparse.block_diag([piece] * 200)], n_largest=5)
    assert_allclose(found[1], expected, rtol=1e-8)
    assert_allclose(found[0], [0, 2])
    star = nx.star_graph(2999)
    assert_allclose(spectra([star], n_largest=3)[0], [1, 1, 3000], rtol=1e-6)


def test_a_crowded_spectrum_says_how_good_it_is():
    with pytest.warns(ek.EcokernWarning, match="0.0001"):
        assert_allclose(spectra([nx.path_graph(20_000)], n_largest=2)[0], 4, atol=1e-3)


def test_heat_traces_of_small_and_of_huge_graphs():
    times = np.array([0, 0.01, 1, 10, 100])
    piece = adjacency("in pieces", 50, exponents=(-1, 1))
    expected = np.exp(-times[:, None] * by_lapack(piece, True)).mean(axis=1)
    found = heat_trace([piece, sparse.block_diag([sparse.csr_array(piece)] * 2000)], times)
    assert_allclose(found.loc[0], expected, rtol=1e-11)
    assert_allclose(found.loc[1], expected, atol=2e-3)


@given(st.sampled_from(list(SHAPES)), st.integers(1, 25), st.integers(0, 100))
def test_topological_features_equal_networkx(shape, n, seed):
    graph = SHAPES[shape](n, seed)
    graph.remove_edges_from(nx.selfloop_edges(graph))
    parts = [graph.subgraph(nodes) for nodes in nx.connected_components(graph)]
    expected = [
        2 * graph.size() / len(graph),
        max(map(nx.radius, parts)),
        max(map(nx.diameter, parts)),
    ]
    table = features([graph, nx.to_numpy_array(graph)])
    assert_allclose(table[["mean_degree", "radius", "diameter"]], [expected] * 2)


@pytest.mark.parametrize(
    ("graphs", "options", "message"),
    [
        ([nx.DiGraph([(0, 1), (1, 2), (2, 0)])], {}, "to_undirected"),
        ([np.eye(2), np.triu(np.ones((3, 3)))], {}, "graph 1 is not symmetric.*symmetrise"),
        ([np.triu(np.ones((500, 500)))], {}, "symmetrise"),
        ([sparse.csr_array(np.tri(3))], {}, "symmetrise"),
        ([-np.ones((2, 2))], {}, "negative"),
        ([-np.ones((2, 2))], {"weight": False}, "negative"),
        ([np.full((2, 2), np.nan)], {}, "NaN"),
        ([sparse.csr_array(np.full((2, 2), np.inf))], {}, "1e290"),
        ([nx.Graph([(0, 1, {"w": "heavy"})])], {"weight": "w"}, "not a number"),
        ([nx.Graph([(0, 1, {"w": -2})])], {"weight": "w"}, "negative"),
        ([nx.path_graph(2)], {"weight": "wieght"}, "no edge has"),
        ([nx.Graph()], {}, "nodes"),
        ([np.ones((2, 3))], {}, "square"),
        (nx.path_graph(3), {}, "in a list"),
        (np.ones((3, 3)), {}, "in a list"),
        ([], {}, "empty"),
        ([sparse.csr_array((10**5, 10**5))], {}, "n_largest"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(graphs, options, message):
    with pytest.raises(ek.InputError, match=message):
        spectra(graphs, **options)
