"""GraphML that every program reads, and from which a graph comes back as it was."""

from nx_ddpg.io.graphml.reader import read_graphml
from nx_ddpg.io.graphml.writer import write_graphml

__all__ = ["read_graphml", "write_graphml"]
