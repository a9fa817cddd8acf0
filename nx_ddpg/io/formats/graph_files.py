"""Reading the formats that hold a whole graph, chosen by suffix."""

from collections.abc import Callable
from typing import IO
from xml.etree.ElementTree import ParseError

import networkx as nx

from nx_ddpg.io.formats.gexf import read_gexf
from nx_ddpg.io.formats.gml import read_gml
from nx_ddpg.io.formats.matlab import read_matlab
from nx_ddpg.io.formats.matrices import read_adjacency
from nx_ddpg.io.formats.pajek import read_pajek
from nx_ddpg.io.graphml.reader import parse_graphml
from nx_ddpg.io.paths import PathLike, open_file

#: Each takes the file and the user's encoding, which XML and binary formats state themselves.
GRAPH_READERS: dict[str, Callable[[IO[bytes], str | None], nx.Graph]] = {
    ".graphml": lambda file, _: parse_graphml(file),
    ".xml": lambda file, _: parse_graphml(file),
    ".gexf": lambda file, _: read_gexf(file),
    ".gml": read_gml,
    ".net": read_pajek,
    ".paj": read_pajek,
    ".mtx": lambda file, _: read_adjacency(file),
    ".mat": lambda file, _: read_matlab(file),
}


def read_graph_file(path: PathLike, suffix: str, encoding: str | None) -> nx.Graph:
    with open_file(path, "rb") as file:
        try:
            return GRAPH_READERS[suffix](file, encoding)
        except KeyError as error:
            raise ValueError(f"a node, edge or attribute lacks {error}") from error
        except (ParseError, LookupError, TypeError, AttributeError, OverflowError) as error:
            raise ValueError(f"not a readable {suffix} file ({error})") from error
