"""Whether a table has a header, and what its column names mean."""

import re
from collections.abc import Collection, Container, Sequence
from itertools import product

import numpy as np
import pandas as pd

from nx_ddpg.io.sheets import SAMPLE_ROWS

_ENDS = [
    *product(["source", "src"], ["target", "dst", "dest", "destination", "tgt", "trg"]),
    *[("from", "to"), ("start", "end"), ("citing", "cited"), ("id1", "id2")],
    *[("node1", "node2"), ("nodea", "nodeb"), ("fromnode", "tonode")],
]
_IDS = {"", "id", "node", "name", "index", "key", "vertex", "paper", "doi", "unnamed0", "nodeid"}
_ID_ENDING = re.compile(r".*([_ .-](?i:id)|[a-z]I[Dd])")
_NUMBER = re.compile(r"(?i)[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf|nan|n/?a|")
#: Rows searched for a header below a title.
TITLE_ROWS = 10
#: A run of 0, 1, 2, ... this long is how pandas names columns, and hardly a coincidence.
NUMBERED_COLUMNS = 4


def plain(name: str) -> str:
    """Return a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def end_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the positions of the columns whose names say that they hold the ends of links."""
    words = [re.sub(r"(?<=..)(paper|node)?id$", "", plain(name)) for name in names]
    for source, target in _ENDS:
        if source in words and target in words:
            return words.index(source), words.index(target)
    return None


def names_ids(name: str) -> bool:
    return plain(name) in _IDS or bool(_ID_ENDING.fullmatch(name))


def _names_nodes(name: str) -> bool:
    return plain(name) in ("id", "node", "nodeid", "label", "class") or bool(
        _ID_ENDING.fullmatch(name)
    )


def header_row(cells: pd.DataFrame, id_columns: int, known: Container[str]) -> int | None:
    """Return the position of the header, -1 if there is none, or None if the table does not say.

    The first ``id_columns`` columns hold ids: two in an edge list. ``known`` holds ids that
    another file uses.
    """
    top = [[cell.strip() for cell in row] for row in cells.to_numpy()[:SAMPLE_ROWS].tolist()]
    for position, row in enumerate(top[:TITLE_ROWS]):
        named = end_columns(row) or (id_columns < 2 and any(map(_names_nodes, row)))
        if named and row[0] not in known:
            width = sum(map(bool, row))
            titles = all(sum(map(bool, above)) < width for above in top[:position])
            set_apart = cells.index[position] > position + 1
            if titles or set_apart:
                return position
            if id_columns == 2:
                return None
    verdict = _is_header(top[0], top[1:], cells.iloc[1:, :id_columns].to_numpy(), known)
    return None if verdict is None else 0 if verdict else -1


def _is_header(
    first: list[str], below: list[list[str]], ids_below: np.ndarray, known: Container[str]
) -> bool | None:
    """Judge a first row whose names are not the usual ones by how it differs from the others."""
    ids, values = first[: ids_below.shape[1]], first[ids_below.shape[1] :]
    columns = list(zip(*below, strict=True))
    if len(ids) == 1 and names_ids(ids[0]) and ids[0] not in known:
        return True
    if not first[0] and any(first):
        return True
    numbered = len(first) >= NUMBERED_COLUMNS and first == [str(n) for n in range(len(first))]
    if numbered and len(ids) < 2:
        return not ids or None
    if any(cell in known or cell.isdecimal() or (ids_below == cell).any() for cell in ids):
        return False
    if any(not _numeric([cell]) and _numeric(c) for cell, c in zip(first, columns, strict=False)):
        return True
    if any(_numeric([cell]) for cell in values):
        return None if known and _counts_up(values) else False
    if any(cell in c for cell, c in zip(values, columns[len(ids) :], strict=False)):
        return False
    # Every node needs features, so ids that have none are names. Labels may be for other nodes.
    return True if known and len(ids) == 2 else None


def _numeric(cells: Collection[str]) -> bool:
    return any(cells) and all(map(_NUMBER.fullmatch, cells))


def _counts_up(cells: list[str]) -> bool:
    """Whether cells are whole numbers that rise by one, as years and column numbers do."""
    return (
        len(cells) > 1
        and all(map(str.isdecimal, cells))
        and set(np.diff(list(map(int, cells)))) == {1}
    )
