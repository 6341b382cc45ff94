"""Which species could live at a site but are missing from it?"""

from ecokern.dark._cooccurrence import METHODS, Cooccurrence, cooccurrence
from ecokern.dark._fit import RESPONSES, fit, holdout
from ecokern.dark._result import DarkDiversity

__all__ = [
    "METHODS",
    "RESPONSES",
    "Cooccurrence",
    "DarkDiversity",
    "cooccurrence",
    "fit",
    "holdout",
]
