"""Every file reader and writer."""

from ecokern.io._community import read_community

__all__ = ["read_community"]
