"""Benchmarks beside the peers: `python -m bench`."""

import pytest


def contest(*peers):
    """Run a job once for ecokern and once for each peer, with the name in `who`."""
    return pytest.mark.parametrize("who", ["ecokern", *peers])
