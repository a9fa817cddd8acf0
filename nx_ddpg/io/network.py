"""An attributed graph from a user's files, matched to each other by id."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import networkx as nx
import pandas as pd

from nx_ddpg._data.build import gc_paused
from nx_ddpg._utils.checks import one_of
from nx_ddpg.io.counts import forget_counts
from nx_ddpg.io.edge_files import FORMATS, open_edges
from nx_ddpg.io.links import Links
from nx_ddpg.io.matching import add_features, add_labels, known_ids
from nx_ddpg.io.node_attributes import set_attributes
from nx_ddpg.io.paths import PathLike, format_of, is_bare_name, reading
from nx_ddpg.io.records.collection import read_records
from nx_ddpg.io.records.sources import holds_records
from nx_ddpg.io.tables import nodes
from nx_ddpg.io.tables.adjacency import has_references, reference_links
from nx_ddpg.io.tables.delimited import Dialect
from nx_ddpg.io.tables.edge_lists import edge_list_links, end_names, mentioned_ids
from nx_ddpg.io.tables.headers import end_columns
from nx_ddpg.io.tables.nodes import FEATURE_TEXTS, Choices, NodeData
from nx_ddpg.io.tables.table import Table


@gc_paused()
def read_network(
    edges: PathLike | Sequence[PathLike] | None,
    features: PathLike | None = None,
    labels: PathLike | None = None,
    *,
    format: str | None = None,
    directed: bool | None = None,
    ends: Sequence[str] | None = None,
    header: bool | None = None,
    id_column: str | bool | None = None,
    columns: str | Sequence[str] = (),
    text: str | Sequence[str] = (),
    mixed: bool = False,
    documents: bool | None = None,
    stop_words: bool | Collection[str] = True,
    placeholders: Collection[str] | None = None,
    label_column: str | None = None,
    unlabeled: Sequence[str] | None = None,
    missing: Literal["error", "drop", "keep"] = "error",
    delimiter: str | None = None,
    comments: bool | None = None,
    encoding: str | None = None,
) -> nx.Graph:
    """Read a network, and its nodes' features and labels, from files.

    A bibliographic export, a wiki's dump or a folder of notes needs no other argument. It gives a
    DiGraph from citing to cited, whose nodes have ``title``, ``features``, ``references`` and the
    file's other fields. The records of one work are merged.

    A table is delimited text, perhaps compressed, or Parquet, Excel, JSON or JSON Lines. Ids are
    integers if all are written as plain integers, and otherwise stay text. Where a file can be
    read in two ways, the error names the line and the keyword that decides.

    Parameters
    ----------
    edges : str, path, list of them, or None
        An export of Web of Science, bibliometrix, Scopus, OpenAlex, Lens or PubMed, RIS or BibTeX;
        a list or a folder of those; a MediaWiki XML dump; or a folder of Markdown notes.
        Or a table of links, or of nodes with lists of references; an adjacency list or table; or a
        GraphML, GEXF, GML, Pajek, SIF, KONECT, node-link JSON, Matrix Market, MATLAB or LINQS
        ``.cites`` file. None gives the points in ``features`` as nodes without links, and so does a
        table without links here, if ``text``, ``columns`` or ``labels`` names its columns.
    features : str or path, optional
        A table with a row for each node, keyed by id; one document a line; a ``.npy``, ``.npz``,
        ``.mtx`` or ``.mat`` matrix whose row r is node r; a LINQS ``.content`` file, which is found
        beside its ``.cites``; an export; or the name of an attribute in a graph file.
    labels : str or path, optional
        A table of ids and labels; a single column or ``.npy`` file whose row r is node r; or the
        name of a column or attribute. A column called "label" or "class" is the default.
    format : str, optional
        What ``edges`` holds, if its name and contents do not say: "edgelist", "adjlist", "matrix",
        or a format's usual suffix, such as "net".
    directed : bool, optional
        Whether a table's links have a direction. By default they have none, unless the file says
        so or they are references. Graph files always say so themselves.
    ends : pair of str, optional
        The columns of the source and the target, which may hold lists of references. By default
        they are found by name. Without a header, columns are called "1", "2" and so on.
    header : bool, optional
        Whether the first row of ``edges`` (of ``features``, if there are no edges) names columns.
    id_column : str or bool, optional
        The column of ``features`` that holds ids. True is the first; False says row r is node r.
    columns, text : str or list of str, optional
        The numeric columns that are the features, or the text columns whose TF-IDF they are.
        Other columns become node attributes. By default every column is a numeric feature.
        Without ``features``, these are columns or node attributes of ``edges``.
    mixed : bool
        Let the columns hold categories and missing values, for ``metric="gower"``. A node's
        features are then a dict by column.
    documents : bool, optional
        Whether ``features`` has one document a line. By default it has if its lines are prose.
    stop_words : bool or list of str
        Whether texts are read without English function words, or more words to leave out.
    placeholders : list of str, optional
        The texts that stand for no text. By default, those such as "[No abstract available]".
    label_column : str, optional
        The column of ``labels`` that holds the classes. Its other columns become attributes.
    unlabeled : list of str, optional
        What stands for "no label", besides an empty cell. By default ?, NaN, N/A and null.
    missing : {"error", "drop", "keep"}
        Whether nodes without features are refused, left out with their links, or kept as they are.
        Those left out stay in the ``references`` of the nodes that link to them. The works outside
        an export are never refused.
    delimiter : str, optional
        The character between cells, in each text table that holds it. A space is any white space.
    comments : bool, optional
        Whether a line such as ``#a,b``, which has the shape of a row, is a comment.
    encoding : str, optional
        The encoding of text files other than XML, if it is neither UTF-8 nor UTF-16.

    Returns
    -------
    nx.Graph
        Nodes carry ``"features"`` and ``"label"``. Equal rows of an edge list are merged, and their
        weights add up; if rows of one pair differ, G is a multigraph. ``G.graph`` counts the rows
        that were merged or skipped, and has the vocabulary or header in ``"feature_names"``.

    Raises
    ------
    ValueError
        If a file is malformed or ambiguous, or the files do not agree on the nodes.
    OSError
        If a file cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     links, nodes = pathlib.Path(folder, "links.txt"), pathlib.Path(folder, "nodes.csv")
    ...     _ = links.write_text("007 NA"), nodes.write_text("id,x,y\\nNA,1,2\\n007,3,4")
    ...     read_network(links, nodes).nodes["007"]
    {'features': array([3., 4.])}
    """
    if edges is None and features is None:
        raise ValueError("there is nothing to read: give edges, features or both")
    one_of("missing", missing, ("error", "drop", "keep"))
    if mixed and text:
        raise ValueError("the metric gower, and mixed=True, need `features` without `text`")
    if format is not None:
        one_of("format", format, FORMATS)
        if edges is None:
            raise ValueError("`format` describes a file of links, and there is none")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\n\r'):
        raise ValueError(f"`delimiter` must be one character, not {delimiter!r}")
    if edges is None and ends is not None:
        edges = features
    paths = [edges] if isinstance(edges, str | os.PathLike) else list(edges or ())
    if edges is not None and not paths:
        raise ValueError("there is nothing to read: the list of paths is empty")
    edges = paths[0] if paths else None
    if edges is not None and format_of(edges) == ".cites":
        features = features or _content_beside(edges)
        ends = ends or ("2", "1")  # LINQS lists the cited paper first.
        header = bool(header)
    if edges and features and (is_bare_name(features) or _same_file(edges, features)):
        columns, features = columns or [str(features)] * is_bare_name(features), None
    if is_bare_name(labels):
        label_column, labels = str(labels), None

    choices = Choices(
        id_column=id_column,
        columns=_listed(columns),
        text=_listed(text),
        mixed=mixed,
        documents=documents,
        stop_words=stop_words if isinstance(stop_words, bool) else _stop_words(stop_words),
        placeholders=None if placeholders is None else _listed(placeholders),
        label_column=None if labels else label_column,
        unlabeled=None if unlabeled is None else _listed(unlabeled),
        header=header if edges is None else None,
    )
    reader = _Reader(features, Dialect(encoding, comments, delimiter), choices)
    if edges is None:
        G = nx.Graph()
        reader.read_nodes(())
    elif len(paths) > 1 or (not (ends or format) and holds_records(edges, encoding)):
        if unused := _given(ends=ends, format=format, header=header):
            raise ValueError(f"`{unused}` has no effect on exports, which name their own fields")
        G = reader.citations(paths, directed, outside=missing == "keep")
    else:
        G = reader.graph(edges, format, ends, header, directed)
    if reader.data is not None or labels is not None:
        forget_counts(G)
    if reader.data is not None:
        with reading(features or edges or ""):
            G = add_features(G, reader.data, missing, reader.counts)
    if labels is not None:
        chosen = Choices(label_column=label_column, unlabeled=choices.unlabeled)
        with reading(labels):
            found = nodes.read_labels(
                labels, reader.dialect, chosen, set(map(str, G)), reader.counts
            )
            add_labels(G, found, missing, reader.counts)
    G.graph.update(+reader.counts)
    return G


@dataclass
class _Reader:
    """Reads the links and the features, each of which helps to find the other's header."""

    features: PathLike | None
    dialect: Dialect
    choices: Choices
    data: NodeData | None = None
    counts: Counter[str] = field(default_factory=Counter)

    def graph(
        self,
        path: PathLike,
        format: str | None,
        ends: Sequence[str] | None,
        header: bool | None,
        directed: bool | None,
    ) -> nx.Graph:
        with reading(path):
            contents, sheet = open_edges(
                path, format, self.dialect, ends, header, directed, self.counts
            )
        if self.features is not None:
            self.read_nodes(_mentioned(contents, ends))
        with reading(path):
            if self.features is None and sheet is not None:
                known = _mentioned(contents, ends)
                table = nodes.node_table(sheet, self.choices, known, self.counts)
                self.data = nodes.table_data(table, self.choices, known, self.counts, optional=True)
            if isinstance(contents, nx.Graph):
                return self._own_attributes(contents) if self.data is None else contents
            links = contents if isinstance(contents, Links) else self._links(contents, ends, header)
            if self.data is None and (self.choices.names or self.choices.id_column is not None):
                raise ValueError(
                    "this file holds only links, so give `features` to choose columns from; "
                    "for a table of nodes with lists of references, name both with `ends`"
                )
            return links.graph(self.data.row_ids if self.data else [], directed, self.counts)

    def citations(self, paths: list[PathLike], directed: bool | None, *, outside: bool) -> nx.Graph:
        records = read_records(paths, self.dialect.encoding, self.counts)
        links = records.links(outside=outside)
        G = links.graph([record.id for record in records.records], directed, self.counts)
        if self.features is None:
            if unused := _given(id_column=self.choices.id_column, documents=self.choices.documents):
                raise ValueError(f"`{unused}` has no effect on an export without `features`")
            with reading(paths[0]):
                self.data = records.node_data(self.choices)
            return G
        self.read_nodes(known_ids(G))
        return add_features(G, records.node_data(Choices()), "keep", Counter())

    def read_nodes(self, known: Collection[str]) -> None:
        path, choices = self.features or "", self.choices
        chosen = choices.columns or choices.text or choices.mixed or choices.id_column is not None
        if holds_records(path, self.dialect.encoding, tables=not chosen):
            records = read_records([path], self.dialect.encoding, self.counts)
            with reading(path):
                self.data = records.node_data(choices, known)
            return
        with reading(path):
            self.data = nodes.read_features(path, self.dialect, choices, known, self.counts)

    def _links(self, cells: pd.DataFrame, ends: Sequence[str] | None, header: bool | None) -> Links:
        names = [name for name in ends or () if not name.isdecimal()]
        known = set(self.data.row_ids if self.data else ())
        if not ends and self.data is None:
            names = self.choices.names
        table = Table.from_cells(cells, 2, known, header, names, self.counts)
        if not ends and self.data is None and self.choices.names and not _has_links(table):
            self.data = nodes.table_data(table, self.choices, (), self.counts)
            return Links.from_lists([])
        source, target = end_names(table, ends)
        has_features = bool(self.choices.columns or self.choices.text)
        if not (has_references(table, source, target) or (ends and has_features and not known)):
            return edge_list_links(table, source, target)
        if self.data is None:
            choices, works = self.choices._replace(id_column=source), table.without(target)
            self.data = nodes.table_data(works, choices, (), self.counts, optional=True)
        return reference_links(table, source, target)

    def _own_attributes(self, G: nx.Graph) -> nx.Graph:
        """Take the chosen features and labels from the attributes in a graph file."""
        if self.choices.columns or self.choices.text:
            self.data = nodes.attribute_data(G, self.choices)
        elif (texts := G.graph.get(FEATURE_TEXTS)) and not nx.get_node_attributes(G, "features"):
            data = nodes.attribute_data(G, self.choices._replace(text=json.loads(texts)))
            self.data = data._replace(about={**data.about, FEATURE_TEXTS: texts})
        if name := self.choices.label_column:
            if not (labels := nx.get_node_attributes(G, name)):
                raise ValueError(f"{name} is neither a file nor an attribute of the nodes")
            set_attributes(G.nodes, {"label": labels})
        return G


def _has_links(table: Table) -> bool:
    """Whether a table's header names the ends of links, or it has lists of references."""
    with suppress(ValueError):
        source, target = end_names(table, None)
        return bool(end_columns([source, target])) or has_references(table, source, target)
    return False


def _mentioned(contents: nx.Graph | Links | pd.DataFrame, ends: Sequence[str] | None) -> set[str]:
    if isinstance(contents, nx.Graph):
        return known_ids(contents)
    return set(contents.ids) if isinstance(contents, Links) else mentioned_ids(contents, ends)


def _given(**options: object) -> str | None:
    return next((name for name, value in options.items() if value is not None), None)


def _listed(values: Collection[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _stop_words(words: Collection[str]) -> list[str]:
    if isinstance(words, str):
        raise ValueError(f"`stop_words` must be True, False or a list of words, not {words!r}")
    return list(words)


def _same_file(edges: PathLike, features: PathLike) -> bool:
    return os.path.realpath(edges) == os.path.realpath(features)


def _content_beside(cites: PathLike) -> Path | None:
    name = Path(cites).name
    content = Path(cites).with_name(".content".join(name.rsplit(".cites", 1)))
    return content if content.name != name and content.exists() else None
