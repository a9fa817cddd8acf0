"""A file of links, in whichever format, with whatever it also says of the nodes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx
import pandas as pd

from nx_ddpg.io.formats.graph_files import GRAPH_READERS, read_graph_file
from nx_ddpg.io.formats.node_link import json_graph
from nx_ddpg.io.links import Links
from nx_ddpg.io.paths import PathLike, format_of, read_text
from nx_ddpg.io.tables import adjacency, delimited
from nx_ddpg.io.tables.delimited import Dialect
from nx_ddpg.io.tables.edge_lists import KONECT, konect_links, plain_links
from nx_ddpg.io.tables.nested import (
    JSON_FORMATS,
    PARQUET_FORMATS,
    json_cells,
    parquet_cells,
    parse_json,
)
from nx_ddpg.io.tables.workbooks import WORKBOOK_FORMATS, read_sheets

#: The values of ``format``. Each but the first two is also the suffix that implies it.
FORMATS = ("edgelist", "matrix", "adjlist", "sif", "json", *(name[1:] for name in GRAPH_READERS))


class EdgeFile(NamedTuple):
    #: A whole graph, links, or cells whose header the other files may help to find.
    contents: nx.Graph | Links | pd.DataFrame
    #: A workbook's sheet of nodes.
    node_cells: pd.DataFrame | None = None


def open_edges(
    path: PathLike,
    format: str | None,
    dialect: Dialect,
    ends: Sequence[str] | None,
    header: bool | None,
    directed: bool | None,
    counts: Counter[str],
) -> EdgeFile:
    suffix, node_cells = format_of(path), None
    kind = f".{format}" if format else suffix
    if kind in GRAPH_READERS:
        return EdgeFile(read_graph_file(path, kind, dialect.encoding))
    if suffix in PARQUET_FORMATS:
        return EdgeFile(parquet_cells(path))
    if suffix in WORKBOOK_FORMATS:
        sheets = read_sheets(path)
        cells = sheets.of_links()
        if sheets.link_names() and len(sheets.node_names()) == 1:
            node_cells = sheets.of_nodes()
        counts["sheets_skipped"] += len(sheets.cells) - 1 - (node_cells is not None)
    else:
        text = read_text(path, dialect.encoding)
        if kind in JSON_FORMATS:
            G = json_graph(document := parse_json(text), directed)
            return EdgeFile(json_cells(document) if G is None else G)
        if links := _listed_links(text, kind, format is None and not ends, dialect, counts):
            return EdgeFile(links)
        as_usual = not (format or ends or dialect.delimiter) and header is dialect.comments is None
        if as_usual and (links := plain_links(text, counts)):
            return EdgeFile(links)
        cells = delimited.text_cells(text, dialect, counts)
    may_be_matrix = format != "edgelist" and not ends and isinstance(cells.columns[0], int)
    matrix = may_be_matrix and adjacency.adjacency_table(cells, format == "matrix", counts)
    return EdgeFile(matrix or cells, node_cells)


def _listed_links(
    text: str, kind: str, detect: bool, dialect: Dialect, counts: Counter[str]
) -> Links | None:
    """Return the links of a text that is not a plain table."""
    if kind == ".sif":
        return adjacency.sif_links(delimited.without_comments(text, dialect, counts))
    if kind == ".adjlist" or (detect and adjacency.is_adjacency_list(text)):
        rows = delimited.without_comments(text, dialect, counts)
        return adjacency.adjacency_list_links(rows, dialect.delimiter)
    if detect and (konect := KONECT.match(text)):
        cells = delimited.text_cells(text, dialect._replace(comments=True), counts)
        return konect_links(cells, konect[1])
    return None
