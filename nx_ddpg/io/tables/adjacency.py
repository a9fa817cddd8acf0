"""Text with a row for each node: adjacency lists, SIF, adjacency tables and lists of references."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from nx_ddpg._data.weights import adjacency_graph
from nx_ddpg.io.ids import id_key, id_keys
from nx_ddpg.io.links import Links
from nx_ddpg.io.tables.edge_lists import MOST_UNNAMED_COLUMNS
from nx_ddpg.io.tables.headers import TITLE_ROWS, end_columns, is_id_name, is_numeric
from nx_ddpg.io.tables.table import Table, cell_text, is_list

#: What may separate the references in a cell, in order of preference.
LIST_SEPARATORS = "|;, "
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"\[\]()]+)""")


def is_adjacency_list(text: str) -> bool:
    """Whether rows of whole numbers vary in length as no edge list's do, one row to a node."""
    firsts, lengths = set(), set()
    for line in re.finditer(r"\S.*", text):
        words = line[0].split()
        if words[0] in firsts or not all(map(str.isdecimal, words)):
            return False
        firsts.add(words[0])
        lengths.add(len(words))
    return len(lengths) > 2 and max(lengths) > MOST_UNNAMED_COLUMNS


def adjacency_list_links(text: str, delimiter: str | None) -> Links:
    """Read rows of a node and its neighbours. A colon may follow the node."""
    marks = (mark for mark in ";," if mark in text and not re.search(r"\w \w", text))
    delimiter = delimiter or next(marks, " ")
    rows = (_words(re.sub(r"^(\s*[^\s:]+):(?!\S)", rf"\1{delimiter}", line), delimiter)
            for line in re.findall(r".*\S.*", text))  # fmt: skip
    return _listed([row for row in rows if row])


def sif_links(text: str) -> Links:
    """Read Cytoscape's rows of a node, a relation and targets. With any tab, spaces are text."""
    delimiter = "\t" if "\t" in text else " "
    lists, relations = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if len(words := _words(line, delimiter)) == 2:
            raise ValueError(f"line {number} needs a source, a relation and a target")
        if words:
            lists.append([words[0], *words[2:]])
            relations += [{"interaction": words[1]} for _ in words[2:]]
    return _listed(lists)._replace(records=relations)


def _words(line: str, delimiter: str) -> list[str]:
    words = re.findall(r'"[^"]*"|\S+', line) if delimiter == " " else line.split(delimiter)
    return [text for word in words if (text := cell_text(word).strip('"'))]


def _listed(lists: list[list[str]]) -> Links:
    if not lists:
        raise ValueError("the file has no rows")
    return Links.from_lists(lists)


def adjacency_table(cells: pd.DataFrame, surely: bool, counts: Counter[str]) -> Links | None:
    """Return the links of a square table of numbers, or None if the cells are something else."""
    titles = int(cells.iloc[:TITLE_ROWS, 1:].to_numpy().astype(bool).any(axis=1).argmax())
    cells = cells.iloc[titles:]
    square = len(cells) - cells.shape[1] in (0, 1) and cells.shape[1] > 1
    table = (_named_rows(cells) or _unnamed_rows(cells, surely)) if square else None
    if table is None:
        if surely:
            raise ValueError("an adjacency table needs one row and one column for each node")
        return None
    counts["title_rows"] += titles
    G = adjacency_graph(np.column_stack(list(map(table.numbers, table.names))))
    ends = np.array(G.edges, np.intp).reshape(-1, 2)
    return Links(table.names, ends, [data for *_, data in G.edges(data=True)], G.is_directed())


def _named_rows(cells: pd.DataFrame) -> Table | None:
    """Return the entries, if the first row and the first column name the same nodes."""
    top, side = ([cell_text(cell) for cell in part] for part in (cells.iloc[0], cells.iloc[1:, 0]))
    if not top[-1] and sorted(top[:-1]) == sorted(side):
        top = ["", *top[:-1]]  # R writes no name above its row names.
    if sorted(top[1:]) != sorted(side) or len(side) < 2 or is_numeric(top[:1]):
        return None
    if not all(side) or len(set(side)) < len(side):
        raise ValueError("each row of an adjacency table needs a name of its own")
    entries = cells.iloc[1:, 1:].set_axis(top[1:], axis=1)
    return Table(entries[side].where(entries[side] != "", "0"), True)


def _unnamed_rows(cells: pd.DataFrame, surely: bool) -> Table | None:
    """Return the entries, if they are numbers that look more like a matrix than like links."""
    n = cells.shape[1]
    ids = list(map(cell_text, cells.iloc[0] if len(cells) > n else range(n)))
    table = Table(cells.iloc[-n:].set_axis(ids, axis=1), True)
    if len(set(ids)) < n or surely:
        return table if len(set(ids)) == n else None
    flat = list(table.cells.to_numpy().flat)
    if n < 3 or end_columns(ids) or not all(flat) or not is_numeric(flat):
        return None
    matrix = np.column_stack(list(map(table.numbers, ids)))
    if matrix.diagonal().any() and (matrix != matrix.T).any() and matrix.max() > 1:
        return None
    if n <= MOST_UNNAMED_COLUMNS:
        if len(cells) > n:
            return None
        raise ValueError("this may be a matrix or an edgelist; say which with `format`")
    return table


def has_references(table: Table, source: str, target: str) -> bool:
    """Whether each row is a node, with a list of the nodes that it links to."""
    cells = table.cells[target]
    if cells.dtype == object and is_list(cells.dropna().iloc[:1].squeeze()):
        return True
    if not table.has_header or end_columns([source, target]):
        return False
    ids, texts = table.texts(source), table.texts(target)
    inside = set(ids)
    distinct, keyed = len(inside) == len(ids), is_id_name(source) and not is_id_name(target)
    if keyed and any(re.search(r"[|;]|^\[", text) or (distinct and not text) for text in texts):
        return True
    lists = (re.findall(r"[^|;, '\"\[\]]+", text) for text in set(texts) - inside)
    return distinct and any(len(inside.intersection(items)) > 1 for items in lists)


def reference_links(table: Table, source: str, target: str) -> Links:
    positions, ids = table.ids(source)
    cells, inside = table.cells[target].tolist(), set(id_keys(ids))
    texts = [cell for cell in cells if isinstance(cell, str)]

    def matches(mark: str) -> int:
        return sum(id_key(part.strip()) in inside for text in texts for part in text.split(mark))

    present = [mark for mark in LIST_SEPARATORS if any(mark in text for text in texts)]
    mark = max(present, key=matches, default="|")
    lists = (_references(cell, mark, inside) for cell in cells)
    rows = zip(positions.ravel(), lists, strict=True)
    return Links.from_lists(([ids[row], *targets] for row, targets in rows), directed=True)


def _references(cell: Any, mark: str, inside: set[str]) -> list[str]:
    if is_list(cell):
        if any(isinstance(item, dict) or is_list(item) for item in cell):
            raise ValueError(f"references must be plain ids, not {str(cell)[:60]}")
        items = cell
    elif id_key(text := cell_text(cell)) in inside:
        items = [text]
    elif text.startswith(("[", "c(")):  # As pandas and R write a list.
        items = map("".join, _LIST_ITEM.findall(text.removeprefix("c")))
    else:
        items = [] if text in ("NA", "nan", "None", "null") else text.split(mark)
    return list(filter(None, map(cell_text, items)))
