import json

import pytest

import ecokern as ek


@pytest.fixture(scope="session")
def graph_data(outside):
    return outside / "data" / "graphs"


@pytest.fixture(scope="session")
def graphs_reference(outside):
    return json.loads((outside / "reference" / "graphs.json").read_text())


@pytest.fixture(scope="session")
def sc1(graph_data):
    """The seriation graphs of each kind in Madsen's (2016) experiment, with their labels."""
    folder = graph_data / "sc1"
    return {
        x: ek.graphs.read_folder(folder / x, folder / "labels.csv")
        for x in ("frequency", "continuity")
    }
