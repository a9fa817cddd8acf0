"""Tables with a row for each link."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nx_ddpg._utils.arrays import Ints
from nx_ddpg.io.links import Links
from nx_ddpg.io.tables.delimited import SAMPLE_SIZE
from nx_ddpg.io.tables.headers import (
    TITLE_ROWS,
    end_columns,
    is_end_name,
    normalized,
    paired_columns,
)
from nx_ddpg.io.tables.table import Table

#: Source, target, weight and time. A wider table without a header is some kind of matrix.
MOST_UNNAMED_COLUMNS = 4
#: In a shorter list, a first row may give the numbers of nodes and links by chance.
MIN_COUNTED_LINKS = 10
#: KONECT's first line: the kind of network, and what its weights are.
KONECT = re.compile(r"% *(bip|sym|asym)[ \t]+(\w+)\s*\n")

_WEIGHT_NAMES = "weight", "weights", "edgeweight", "linkweight"
_INTEGER, _WEIGHT = r"(?:0|[1-9][0-9]{0,17}+)", r"[0-9]++(?:\.[0-9]*+)?+(?:[eE][-+]?[0-9]{1,2})?+"
#: Comments, perhaps a header, and the delimiters of the first row.
_PLAIN_START = re.compile(r"((?:[#%].*\n)*+)(?:([A-Za-z].*)\n)?(?=\d+([ \t,])\d+(\3)?)")


def mentioned_ids(cells: pd.DataFrame, ends: Sequence[str] | None) -> set[str]:
    """Return what may be ids in an edge list, leaving out a first row that may be a header."""
    grid, columns = cells.to_numpy(), [0, 1][: cells.shape[1]]
    for row in [cells.columns, *grid[:TITLE_ROWS]]:
        names = [str(name).strip() for name in row]
        if ends and set(ends) <= set(names):
            columns = [names.index(end) for end in ends]
            break
        if not ends and (found := end_columns(names)):
            columns = list(found)
            break
    rows = grid[1:] if len(grid) > 1 else grid
    return {cell.strip() for cell in set(map(str, rows[:, columns].flat))}


def end_names(table: Table, ends: Sequence[str] | None) -> tuple[str, str]:
    """Return the columns of the source and the target, which are never guessed among several."""
    _check_shape(table)
    if ends is not None:
        if len(ends) != 2 or isinstance(ends, str) or len(set(map(table.column, ends))) != 2:
            raise ValueError(f"`ends` must name two different columns, not {ends!r}")
        return table.column(ends[0]), table.column(ends[1])
    if not table.has_header:
        _check_unnamed(table)
        return "1", "2"
    names = [name for name in table.names if name and name != table.find(*_WEIGHT_NAMES)]
    found = end_columns(names)
    # After two other columns, "start" and "end" are more likely times.
    if found and not (normalized(names[found[0]]) == "start" and min(found) > 1):
        return names[found[0]], names[found[1]]
    if found := (0, 1) if len(names) == 2 else paired_columns(names):
        return names[found[0]], names[found[1]]
    listed = ", ".join(map(repr, table.names))
    raise ValueError(f"cannot tell which columns hold the ends ({listed}); name two with `ends`")


def edge_list_links(table: Table, source: str, target: str, *, signed: bool = False) -> Links:
    ends, ids = table.ids(source, target)
    _check_headers(table, ends, ids)
    others = [name for name in table.names if name not in (source, target, "")]
    directed = _directions(table)
    if directed is not None:
        others.remove(str(table.find("type")))
    records = _records(table, others, signed)
    if directed is None or not directed.any():
        return Links(ids, ends, records)
    both_ways = np.flatnonzero(~directed & (ends[:, 0] != ends[:, 1]))
    records += [dict(records[row]) for row in both_ways]
    return Links(ids, np.vstack([ends, ends[both_ways, ::-1]]), records, directed=True)


def plain_links(text: str, counts: Counter[str]) -> Links | None:
    """Read a long list of whole-number ids and weights without making strings, or return None."""
    if not (start := _PLAIN_START.match(text)) or text.count("\n") < SAMPLE_SIZE:
        return None
    comments, header, mark, weighted = start.groups()
    columns = [("1", np.int64), ("2", np.int64), ("weight", np.float64)][: 2 + bool(weighted)]
    names = header.split(mark) if header else []
    if names and (end_columns(names) != (0, 1) or names[2:] != ["weight"] * bool(weighted)):
        return None
    row = mark.join([_INTEGER, _INTEGER, _WEIGHT][: len(columns)])
    if not re.compile(rf"(?:{row}(?:\n|\Z))++\n*+").fullmatch(text, start.end()):
        return None
    cells = pd.DataFrame(
        np.loadtxt(io.StringIO(text[start.end() :]), columns, delimiter=mark, ndmin=1)
    )
    cells.index += start[0].count("\n") + 1
    counts["comment_lines"] += comments.count("\n")
    return edge_list_links(Table(cells, True, is_guessed=not header), "1", "2")


def konect_links(cells: pd.DataFrame, kind: str) -> Links:
    """In a bipartite network each side counts from 1, so its nodes become L1, ... and R1, ...."""
    table = Table(cells.rename(columns=str).rename(columns={"4": "time"}), False)
    _check_shape(table)
    if kind == "bip":
        table.ids("1", "2")  # Raises if an id is empty.
        table.cells["1"], table.cells["2"] = "L" + table.cells["1"], "R" + table.cells["2"]
    links = edge_list_links(table, "1", "2", signed=True)
    sides = {"bipartite": [int(node[0] == "R") for node in links.ids]} if kind == "bip" else {}
    return links._replace(directed=kind == "asym", node_columns=sides)


def _directions(table: Table) -> np.ndarray | None:
    """Return whether each link is directed, if the table has Gephi's column ``Type``."""
    if (name := table.find("type")) is None:
        return None
    kinds = np.array([text.lower() for text in table.texts(name)], object)
    usual = np.isin(kinds, ["directed", "undirected"])
    if not usual.any():
        return None
    for row in np.flatnonzero(~usual & (kinds != "")):
        table.refuse(row, name, "is neither Directed nor Undirected")
    return (kinds == "directed") | ((kinds == "") & ("undirected" not in kinds))


def _records(table: Table, names: list[str], signed: bool) -> list[dict[str, Any]]:
    weight = table.find(*_WEIGHT_NAMES) if table.has_header else _unnamed_weight(table)
    if weight in names:
        weights = table.numbers(weight)
        for row in np.flatnonzero((weights < 0) & (not signed)):
            table.refuse(row, weight, "is negative, which a weight cannot be")
        records: list[dict[str, Any]] = [{"weight": value} for value in weights.tolist()]
    else:
        records = [{} for _ in range(len(table.cells))]
    for name in [name for name in names if name != weight]:
        for record, value in zip(records, table.values(name), strict=True):
            if value is not None:
                record[name] = value
    return records


def _unnamed_weight(table: Table) -> str | None:
    """A third column is the weight, unless it is all words."""
    starts = (cell.lstrip("+-.")[:1] for cell in table.cells.get("3", ()))
    return "3" if any(map(str.isdecimal, starts)) else None


def _check_shape(table: Table) -> None:
    if len(table.names) < 2:
        raise ValueError(
            "an edge list needs two columns, separated by commas, tabs, semicolons or spaces; "
            "name any other separator with `delimiter`"
        )
    if table.cells.empty:
        raise ValueError("the table has no rows below its header")
    if table.has_header:
        return
    widths = table.cells.to_numpy().astype(bool).sum(axis=1)
    usual = np.bincount(widths).argmax()
    for row in np.flatnonzero(widths != usual):
        raise ValueError(
            f"line {table.cells.index[row]} has {widths[row]} cells where most have {usual}; give "
            "each link one row, with quotes around ids that hold the separator, or set `format` "
            "to adjlist if each row lists a node's neighbours"
        )


def _check_unnamed(table: Table) -> None:
    """Refuse a table without a header whose first two columns may well not be the ends."""
    if len(table.names) > MOST_UNNAMED_COLUMNS:
        raise ValueError(
            f"there are {len(table.names)} columns and no header; number the two that hold ids "
            "with `ends`, or set `format` to matrix or adjlist"
        )
    if len(table.names) == 3 and not _unnamed_weight(table):
        first, second, third = (set(table.cells[name]) for name in table.names)
        if first & third and not second & (first | third):
            raise ValueError("the links seem to run from column 1 to 3; say which with `ends`")


def _check_headers(table: Table, ends: Ints, ids: list[str]) -> None:
    """Refuse rows that describe the file, and would otherwise be taken for links."""
    words = [k for k, text in enumerate(ids) if not text.isdecimal() and is_end_name(text)]
    for row in np.flatnonzero(np.isin(ends, words).all(axis=1)):
        if end_columns([ids[end] for end in ends[row]]) and np.isin(ends, ends[row]).sum() == 2:
            raise ValueError(
                f"line {table.cells.index[row]} looks like a header, below other rows; "
                "give the file one header, at its top"
            )
    nodes, links = (ids[end] for end in ends[0])
    counted = links == str(len(ends) - 1) and len(ends) > MIN_COUNTED_LINKS
    if counted and nodes == str(len(np.unique(ends[1:]))) and table.is_guessed:
        raise ValueError(
            f"line {table.cells.index[0]} may count the nodes and links; say with `header` "
            "whether to skip it"
        )
