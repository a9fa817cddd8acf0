"""Whether a table has a header, and what its column names mean."""

import re
from collections.abc import Collection, Container, Sequence
from itertools import chain, product, zip_longest

import numpy as np
import pandas as pd

from nx_ddpg.io.tables.delimited import SAMPLE_SIZE

_ENDS = [
    *product(["source", "src"], ["target", "dst", "dest", "destination", "tgt", "trg"]),
    *[("from", "to"), ("start", "end"), ("citing", "cited"), ("id1", "id2")],
    *[("node1", "node2"), ("nodea", "nodeb"), ("fromnode", "tonode"), ("vertex1", "vertex2")],
]
#: A word in the name of a source's column, and the word in its place for the target.
_COUNTERPARTS = {"1": "2", "a": "b", "head": "tail", "start": "end", "src": "dst"}
_COUNTERPARTS |= {"from": "to", "source": "target", "citing": "cited"}
LABEL_NAMES = ("label", "class")
_IDS = {"id", "node", "name", "index", "key", "vertex", "paper", "doi", "unnamed0", "nodeid", "eid"}
_ID_ENDING = re.compile(r".*([_ .-](?i:id)|[a-z]I[Dd])")
_NUMBER = re.compile(r"(?i)[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf|nan|n/?a|")
#: Rows searched for a header below a title.
TITLE_ROWS = 10
#: A run of 0, 1, 2, ... this long is how pandas names columns, and hardly a coincidence.
NUMBERED_COLUMNS = 4


def normalized(name: str) -> str:
    """Return a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def end_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the positions of the columns whose names say that they hold the ends of links."""
    words = list(map(_end_word, names))
    for source, target in _ENDS:
        if source in words and target in words:
            return words.index(source), words.index(target)
    return None


def paired_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the first column and its counterpart, such as page_id_from and page_id_to."""
    words = [[w.lower() for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name)] for name in names]
    others: dict[tuple[str, str], int] = {}
    for other, name in enumerate(words[1:], 1):
        changes = [pair for pair in zip_longest(words[0], name) if pair[0] != pair[1]]
        if len(changes) == 1:
            others[changes[0]] = other
    if others.keys() & {("1", "3"), ("a", "c")}:  # A series, such as x1, x2 and x3.
        return None
    return next(((0, others[pair]) for pair in others if pair in _COUNTERPARTS.items()), None)


def is_end_name(name: str) -> bool:
    return _end_word(name) in chain.from_iterable(_ENDS)


def _end_word(name: str) -> str:
    return re.sub(r"(?<=..)(paper|node)?id$", "", normalized(name))


def is_id_name(name: str) -> bool:
    return not name or normalized(name) in _IDS or bool(_ID_ENDING.fullmatch(name))


def _has_usual_names(row: list[str], id_columns: int) -> bool:
    if end_columns(row) or id_columns == 2:
        return bool(end_columns(row))
    usual = [bool(name) and (is_id_name(name) or normalized(name) in LABEL_NAMES) for name in row]
    return usual[0] or (any(usual) and not any(is_numeric([cell]) for cell in row))


def header_row(cells: pd.DataFrame, id_columns: int, known: Container[str]) -> int | None:
    """Return the position of the header, -1 if there is none, or None if the table does not say.

    The first ``id_columns`` columns hold ids: two in an edge list. ``known`` holds ids that
    another file uses.
    """
    top = [[cell.strip() for cell in row] for row in cells.to_numpy()[:SAMPLE_SIZE].tolist()]
    for position, row in enumerate(top[:TITLE_ROWS]):
        if _has_usual_names(row[:SAMPLE_SIZE], id_columns) and row[0] not in known:
            width = sum(map(bool, row))
            if id_columns == 2 or all(sum(map(bool, above)) < width for above in top[:position]):
                return position
    # A title fills only its first cell.
    start = next((k for k, row in enumerate(top) if any(row[1:]) or row[0] in known), 0)
    ids_below = cells.iloc[start + 1 :, :id_columns].to_numpy()
    verdict = _is_header(top[start], top[start + 1 :], ids_below, known)
    return None if verdict is None else start if verdict else -1


def is_title(row: list[str], width: int, ids: Container[str]) -> bool:
    """Whether a row above a header of this width is surely not one of the table's own."""
    filled = list(filter(None, row))
    if any(cell in ids for cell in filled[:2]):
        return False
    return len(filled) == 1 or (len(filled) != width and not is_numeric(filled))


def _is_header(
    first: list[str], below: list[list[str]], ids_below: np.ndarray, known: Container[str]
) -> bool | None:
    """Whether a first row without usual names is a header, by how it differs from the rest."""
    ids, values = first[: ids_below.shape[1]], first[ids_below.shape[1] :]
    columns = list(zip(*below, strict=True))
    if not first[0] and any(first):
        return True
    numbered = len(first) >= NUMBERED_COLUMNS and first == [str(n) for n in range(len(first))]
    if numbered and len(ids) < 2:
        return not ids or None
    if any(cell in known or cell.isdecimal() or (ids_below == cell).any() for cell in ids):
        return False
    if any(
        not is_numeric([cell]) and is_numeric(c) for cell, c in zip(first, columns, strict=False)
    ):
        return True
    if any(is_numeric([cell]) for cell in values):
        named = not is_numeric(first[:1]) and len(first) > NUMBERED_COLUMNS
        return None if (known or named) and _counts_up(first[1:] if named else values) else False
    if any(cell in c for cell, c in zip(values, columns[len(ids) :], strict=False)):
        return False
    # Every linked node has features, so two unknown ids in an edge list are column names.
    return True if known and len(ids) == 2 else None


def is_numeric(cells: Collection[str]) -> bool:
    return any(cells) and all(map(_NUMBER.fullmatch, cells))


def _counts_up(cells: list[str]) -> bool:
    """Whether cells are whole numbers that rise by one, as years and column numbers do."""
    return (
        len(cells) > 1
        and all(map(str.isdecimal, cells))
        and set(np.diff(list(map(int, cells)))) == {1}
    )
