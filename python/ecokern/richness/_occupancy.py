"""Richness from the number of quadrats that each species occupies."""

import numpy as np
from scipy import special

from ecokern._community import Community
from ecokern.richness._posterior import Detection, Unseen, average_over_shapes, intensities

# As in ACE and ICE, species in more quadrats than this count only as "frequent": the shape of
# the common end of a community says little about the rare end.
_MOST_INFREQUENT = 10


def unseen_by_occupancy(community: Community, total_quadrats: int, level: float) -> Unseen:
    """A species of intensity x occupies each quadrat of the plot with chance 1 - exp(-x)."""
    sampled = community.n_sites
    x = intensities(community)[:, None]
    occupied = -np.expm1(-x)
    k = np.arange(1, min(sampled, _MOST_INFREQUENT + 1))
    infrequent = special.comb(sampled, k) * np.exp(k * np.log(occupied) - (sampled - k) * x)
    frequent = special.bdtrc(k.size, sampled, occupied)
    detection = Detection(
        present=-np.expm1(-total_quadrats * x[:, 0]), classes=np.hstack([infrequent, frequent])
    )
    classes = np.minimum(community.incidences(), k.size + 1) - 1
    return average_over_shapes(detection, np.bincount(classes, minlength=k.size + 1), level)
