"""Writing graphs and tables in the format that a file's suffix names."""

import csv
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import io, sparse

from nx_ddpg._data.attributes import unused_name
from nx_ddpg.io.formats.contents import Contents
from nx_ddpg.io.formats.gexf import gexf_lines
from nx_ddpg.io.formats.gml import gml_lines
from nx_ddpg.io.formats.xml_text import FORBIDDEN
from nx_ddpg.io.graphml.writer import graphml_lines
from nx_ddpg.io.json_values import to_json
from nx_ddpg.io.paths import PathLike, format_of, writing
from nx_ddpg.io.tables.delimited import FORMULA
from nx_ddpg.io.tables.table import nodes_by_text
from nx_ddpg.typing import FeaturesLike, LabelsLike

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
GRAPH_WRITERS = {".graphml": graphml_lines, ".gexf": gexf_lines, ".gml": gml_lines}


def write_graph(
    G: nx.Graph,
    path: PathLike,
    features: bool = True,
    positions: FeaturesLike | None = None,
    labels: LabelsLike | None = None,
) -> list[str]:
    """Write a graph with the options of ``write_graphml``, and return what the format left out."""
    contents, suffix = Contents(G, features, positions, labels), format_of(path)
    if suffix in GRAPH_WRITERS:
        with writing(path, "wt", encoding="utf-8", newline="\n") as file:
            file.writelines(GRAPH_WRITERS[suffix](contents))
        return []
    left_out = ["the report"] + ["node attributes"] * any(contents.nodes.values())
    if suffix in (".mtx", ".npz"):
        with writing(path) as file:
            (sparse.save_npz if suffix == ".npz" else io.mmwrite)(file, nx.to_scipy_sparse_array(G))
        left_out += ["node ids (rows follow the nodes' order)"] * (list(G) != list(range(len(G))))
        others = any(data.keys() - {"weight"} for *_, data in G.edges(data=True))
        return left_out + ["edge attributes besides the weight"] * others
    write_table(_edge_table(G), path)
    alone = nx.number_of_isolates(G)
    return left_out + [f"{alone:,} nodes without edges"] * bool(alone)


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table without its index, as CSV, TSV or Parquet. Text stays text in a spreadsheet."""
    suffix = format_of(path)
    if suffix not in _SEPARATORS:
        with writing(path) as file:
            table.apply(_one_type).rename(columns=str).to_parquet(file, index=False)
        return
    cells = table.apply(lambda column: column.map(_cell) if column.dtype.kind == "O" else column)
    with writing(path, "wt", encoding="utf-8", newline="") as file:
        cells.rename(columns=_cell).to_csv(
            file, sep=_SEPARATORS[suffix], index=False, quoting=csv.QUOTE_NONNUMERIC
        )


def _edge_table(G: nx.Graph) -> pd.DataFrame:
    nodes_by_text(G)  # Raises if two nodes would be written alike.
    edges = list(G.edges(data=True))
    attributes = pd.DataFrame([data for *_, data in edges], dtype=object)
    taken = {*attributes, "source", "target"}
    ends = pd.DataFrame([edge[:2] for edge in edges], columns=["source", "target"], dtype=object)
    return ends.join(attributes.rename(columns={end: unused_name(end, taken) for end in ends}))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return str(value)  # A tuple may be a node, and tables match nodes by str(node).
    is_scalar = value is None or isinstance(value, str | int | float | np.number | np.bool_)
    if not is_scalar or (isinstance(value, str) and FORBIDDEN.search(value)):
        return to_json(value)
    return value.item() if isinstance(value, np.generic) else value


def _cell(value: Any) -> Any:
    value = _plain(value)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _one_type(column: pd.Series) -> pd.Series:
    """Parquet needs one type in each column, so a mixed one becomes text."""
    if pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer"):
        return column.map(lambda value: str(_plain(value)), na_action="ignore")
    return column
