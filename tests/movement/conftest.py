import pytest

import ecokern as ek


@pytest.fixture(scope="session")
def movement_data(outside):
    return outside / "data" / "movement"


@pytest.fixture(scope="session")
def mice(movement_data):
    return ek.movement.read_tracks(movement_data / "mice_txy.csv.gz")
