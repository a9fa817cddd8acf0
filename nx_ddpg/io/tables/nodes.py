"""Files about nodes: their features, their labels and whatever else a table says of them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.feature_names import FEATURE_NAMES, FEATURE_SOURCES, FEATURE_TYPE, encode_names
from nx_ddpg._data.points import as_matrix
from nx_ddpg._utils.arrays import Matrix
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.formats.matlab import read_matlab
from nx_ddpg.io.formats.matrices import MATRIX_FORMATS, read_matrix
from nx_ddpg.io.ids import any_shared, id_keys
from nx_ddpg.io.paths import PathLike, format_of, open_file, read_text
from nx_ddpg.io.tables import texts
from nx_ddpg.io.tables.cells import STRUCTURED_FORMATS, read_cells, read_head, read_numeric_rows
from nx_ddpg.io.tables.delimited import Dialect, text_cells
from nx_ddpg.io.tables.features import holds_vectors, holds_word_lists, numeric_features
from nx_ddpg.io.tables.headers import LABEL_NAMES, is_id_name, is_numeric, normalized
from nx_ddpg.io.tables.labels import (
    attribute_columns,
    caption_column,
    label_column,
    one_label_a_line,
)
from nx_ddpg.io.tables.mixed_rows import records
from nx_ddpg.io.tables.nested import VALUE
from nx_ddpg.io.tables.table import Table, are_integers

#: The graph attribute that lists the attributes whose words are an export's features, as JSON text.
#: A file that has it needs no vectors, since they can be made again.
FEATURE_TEXTS = "feature_texts"
#: From this many rows on, a first column of distinct whole numbers may well hold ids.
MIN_ID_ROWS = 10
#: Scopus's and Web of Science's ids come first, since the latter's column ID holds keywords.
_ID_NAMES = ("utuniquewosid", "eid", "id", "node", "nodeid")


class Choices(NamedTuple):
    """What to take from a table of nodes. See ``read_network``."""

    id_column: str | bool | None = None
    columns: Sequence[str] = ()
    text: Sequence[str] = ()
    documents: bool | None = None
    stop_words: bool | Collection[str] = True
    placeholders: Collection[str] | None = None
    label_column: str | None = None
    unlabeled: Sequence[str] | None = None
    header: bool | None = None
    mixed: bool = False

    @property
    def names(self) -> list[str]:
        """The columns that were asked for by name, which a header must then hold."""
        named = [*self.columns, *self.text, self.label_column, self.id_column]
        return [name for name in named if isinstance(name, str) and not name.isdecimal()]


class NodeData(NamedTuple):
    #: None if row r is node r.
    ids: list[str] | None
    features: Matrix | None
    #: A value for each row, None where there is none.
    attributes: dict[str, list[Any]]
    #: What the graph's attributes say about the features.
    about: Mapping[str, Any] = {}

    @property
    def row_ids(self) -> list[str]:
        if self.ids is not None:
            return self.ids
        rows = len(self.attributes["label"]) if self.features is None else self.features.shape[0]
        return list(map(str, range(rows)))


def read_features(
    path: PathLike, dialect: Dialect, choices: Choices, known: Collection[str], counts: Counter[str]
) -> NodeData:
    """Read features. ``known`` holds the ids that links use, and is empty for a point cloud."""
    suffix = format_of(path)
    if suffix in (*MATRIX_FORMATS, ".mat"):
        if choices.text or choices.columns or choices.label_column:
            raise ValueError("a matrix has no named columns to choose from")
        return (
            _matlab(path) if suffix == ".mat" else NodeData(None, as_matrix(read_matrix(path)), {})
        )
    if suffix == ".content":
        table = Table(read_cells(path, dialect, counts).rename(columns=str), False)
        key, *words, label = table.names
        features = sparse.csr_array(numeric_features(table, words))
        return NodeData(_ids(table, key), features, {"label": table.texts(label)})
    if suffix not in STRUCTURED_FORMATS:
        if _holds_documents(path, dialect, choices):
            keyed = None if choices.id_column is None else bool(choices.id_column)
            cells = pd.DataFrame(texts.documents(read_text(path, dialect.encoding), keyed, known))
            cells.index += 1
            chosen = choices._replace(text=["text"], id_column="id" in cells)
            return table_data(Table(cells, True), chosen, known, counts)
        plain = not choices.text and not choices.mixed
        if plain and (data := _plain_numbers(path, dialect, choices, known, counts)):
            return data
    table = node_table(read_cells(path, dialect, counts), choices, known, counts)
    return table_data(table, choices, known, counts)


def node_table(
    cells: pd.DataFrame, choices: Choices, known: Collection[str], counts: Counter[str]
) -> Table:
    keyed = bool(known) and choices.id_column is not False
    return Table.from_cells(cells, int(keyed), known, choices.header, choices.names, counts)


def table_data(
    table: Table,
    choices: Choices,
    known: Collection[str],
    counts: Counter[str],
    *,
    optional: bool = False,
) -> NodeData:
    """Return what a table says of its nodes. If features are ``optional``, it may have none."""
    if table.cells.empty:
        raise ValueError("the table has no rows below its header")
    if choices.columns and choices.text:
        raise ValueError("features come from `columns` or from `text`, not both")
    key = _id_column(table, choices, known)
    table = _without_repeats(table, key, counts)
    label = label_column(table, choices.label_column)
    rest = [name for name in table.names if name not in (key, label, "")]
    numeric, text = (list(map(table.column, names)) for names in (choices.columns, choices.text))
    features, about = None, dict[str, Any]()
    if not numeric and not text:
        caption = caption_column(table)
        numeric = [name for name in rest if name != caption]
        if numeric == [VALUE] and not holds_vectors(table, VALUE):
            numeric, text = ([], numeric) if texts.is_prose(table.texts(VALUE)) else (numeric, [])
    else:
        optional = False
    try:
        features, about = table_features(table, numeric, text, choices)
    except ValueError:
        # Columns that all start with numbers were meant as features.
        if not optional or (numeric and all(is_numeric(table.texts(name)[:1]) for name in numeric)):
            raise
        numeric = []
    used = set(numeric)
    rest = [name for name in rest if name not in used]
    attributes = attribute_columns(table, rest, label, choices.unlabeled)
    return NodeData(None if key is None else _ids(table, key), features, attributes, about)


def attribute_data(G: nx.Graph, choices: Choices) -> NodeData:
    """Return the features that the chosen attributes of a graph's nodes hold."""
    names = [*choices.columns, *choices.text]
    if absent := [name for name in names if not nx.get_node_attributes(G, name)]:
        present = dict.fromkeys(name for data in G.nodes.values() for name in data)
        raise ValueError(f"no node has {absent[0]!r}, only {abbreviated(present) or 'ids'}")
    rows = {
        node: [data.get(name) for name in names]
        for node, data in G.nodes.items()
        if choices.mixed or all(data.get(name) is not None for name in choices.columns)
    }
    index = pd.Index(list(map(repr, rows)), name="node")
    table = Table(pd.DataFrame(list(rows.values()), index, names, object), True)
    features, about = table_features(table, list(choices.columns), list(choices.text), choices)
    if names == ["features"] and FEATURE_NAMES in G.graph:
        about = {key: G.graph[key] for key in (FEATURE_NAMES, FEATURE_TYPE) if key in G.graph}
    return NodeData(list(map(str, rows)), features, {}, about)


def read_labels(
    path: PathLike, dialect: Dialect, choices: Choices, known: Collection[str], counts: Counter[str]
) -> NodeData:
    suffix, lines, own = format_of(path), 0, Counter[str]()
    if suffix == ".mat":
        cells = pd.DataFrame({"label": _matlab(path).attributes.get("label", [])}, dtype=object)
    elif suffix in MATRIX_FORMATS:
        cells = pd.DataFrame({"label": np.ravel(read_matrix(path))})
    elif suffix in STRUCTURED_FORMATS:
        cells = read_cells(path, dialect, own)
    else:
        text = read_text(path, dialect.encoding)
        cells, lines = text_cells(text, dialect, own), text.removesuffix("\n").count("\n") + 1
    if cells.empty:
        raise ValueError("the file has no labels")
    if cells.shape[1] == 1:
        table, key = one_label_a_line(cells, lines, known, own), None
        label = label_column(table, None)
    else:
        table = node_table(cells, choices, known, own)
        key = _id_column(table, choices._replace(id_column=True), known)
        table = _without_repeats(table, key, own)
        others = table.without(key, "", caption_column(table)).names
        label = label_column(table, choices.label_column) or (
            others[0] if len(others) == 1 else None
        )
        if label is None:
            raise ValueError(
                f"which of {abbreviated(table.without(key).names)} holds the labels? "
                "Name it with `label_column`"
            )
    counts.update(own)
    attributes = attribute_columns(table, table.without(key).names, label, choices.unlabeled)
    return NodeData(None if key is None else _ids(table, key), None, attributes)


def table_features(
    table: Table, numeric: list[str], text: list[str], choices: Choices
) -> tuple[Matrix, dict[str, Any]]:
    if choices.mixed and numeric:
        return records(table, numeric), {}
    if text:
        words = texts.text_features(table, text, choices.stop_words, choices.placeholders)
    elif len(numeric) == 1 and holds_word_lists(table, numeric[0]):
        words = texts.word_counts(table.cells[numeric[0]])
    else:
        matrix = numeric_features(table, numeric)
        named = table.has_header and matrix.shape[1] == len(numeric)
        return matrix, {FEATURE_NAMES: encode_names(numeric)} if named else {}
    about = {
        FEATURE_NAMES: encode_names(words.vocabulary),
        FEATURE_TYPE: "word",
        FEATURE_SOURCES: text and encode_names(text),
        "empty_texts": int((np.diff(words.matrix.indptr) == 0).sum()),
        "placeholder_texts": words.placeholders.total(),
        "placeholders": words.placeholders and encode_names(words.placeholders),
    }
    return words.matrix, {name: value for name, value in about.items() if value}


def _holds_documents(path: PathLike, dialect: Dialect, choices: Choices) -> bool:
    if choices.documents is not None:
        return choices.documents
    if choices.text or choices.columns or choices.names or choices.mixed:
        return False
    if format_of(path) in (".csv", ".tsv"):
        return False
    with suppress(ValueError, LookupError):  # Reading the whole file names the cause.
        return texts.is_prose(read_head(path, dialect).split("\n"))
    return False


def _plain_numbers(
    path: PathLike, dialect: Dialect, choices: Choices, known: Collection[str], counts: Counter[str]
) -> NodeData | None:
    """Read a long table of plain numbers at the speed of pandas. Return None for any other."""
    own = Counter[str]()
    with suppress(ValueError, LookupError):
        head = node_table(text_cells(read_head(path, dialect), dialect, own), choices, known, own)
        chosen = set(map(head.column, choices.columns)) or set(head.names)
        chosen -= {head.names[0], label_column(head, choices.label_column)}
        chosen -= {_id_column(head, choices._replace(id_column=choices.id_column or True), known)}
        numeric = [name in chosen for name in head.names]
        if len(head.cells) >= MIN_ID_ROWS:
            cells = read_numeric_rows(path, dialect, head.cells, numeric)
            if cells is not None:
                data = table_data(head._replace(cells=cells), choices, known, own)
                counts.update(own)
                return data
    return None


def _matlab(path: PathLike) -> NodeData:
    with open_file(path, "rb") as file:
        records = list(read_matlab(file, links=False).nodes.values())
    names = dict.fromkeys(name for data in records for name in data)
    columns = {name: [data.get(name) for data in records] for name in names}
    return NodeData(None, as_matrix(columns.pop("features")), columns)


def _id_column(table: Table, choices: Choices, known: Collection[str]) -> str | None:
    if choices.id_column is False:
        return None
    if isinstance(choices.id_column, str):
        return table.column(choices.id_column)
    first = table.names[0]
    named = "UT" if {"UT", "TI"} <= set(table.names) else table.find(*_ID_NAMES)
    if named is None and first == "" and len(table.names) > 2 and is_id_name(table.names[1]):
        named = table.names[1]  # The row numbers of pandas or R come first.
    if known:
        usual = [name for name in table.names if is_id_name(name) or name == "DI"]
        ordered = [name for name in (named, first, *usual) if name is not None]
        linked = (name for name in ordered if any_shared(table.texts(name), known))
        if named is None or not are_integers(known):  # Numbers would match by chance.
            return next(linked, named or next(iter(usual), first))
    if named is not None or choices.id_column or is_id_name(first):
        return first if named is None else named
    requested = [*choices.columns, *choices.text, choices.label_column or "", *LABEL_NAMES]
    if normalized(first) in map(normalized, requested) or holds_vectors(table, first):
        return None
    cells = table.texts(first)
    if len(set(cells)) < len(cells):
        return None
    if len(cells) >= MIN_ID_ROWS and are_integers(cells):
        raise ValueError(f"column {first!r} may hold ids or a feature; say which with `id_column`")
    words = all(any(c.isalpha() and c not in "eE" for c in text) or text in "eE" for text in cells)
    return first if words else None


def _without_repeats(table: Table, key: str | None, counts: Counter[str]) -> Table:
    """Drop the rows that repeat an earlier one whole, as joined exports do."""
    if key is None or not (shared := pd.Index(table.texts(key)).duplicated(keep=False)).any():
        return table
    shared[shared] = table.cells[shared].map(str).duplicated()
    counts["repeated_nodes"] += int(shared.sum())
    return table._replace(cells=table.cells[~shared])


def _ids(table: Table, key: str) -> list[str]:
    positions, distinct = table.ids(key)
    ids = [distinct[position] for position in positions.ravel()]
    first_row: dict[str, int] = {}
    for row, node in enumerate(id_keys(ids)):
        if (first := first_row.setdefault(node, row)) != row:
            table.refuse(row, key, f"already has line {table.cells.index[first]}; keep one of them")
    if ids and ids[-1].lower() in ("total", "totals", "grand total"):
        table.refuse(
            -1, key, "looks like a row of totals; remove it, or move it up if it is a node"
        )
    return ids
