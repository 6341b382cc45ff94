import numpy as np
import pytest


@pytest.fixture(params=["words", "blackouts", "cities", "terrorism"])
def clauset(request, outside, tails_reference):
    """A data set of Clauset, Shalizi and Newman (2009), and what they and the peers found."""
    values = np.loadtxt(outside / "data" / "tails" / f"{request.param}.txt")
    return values, tails_reference["clauset"][request.param]
