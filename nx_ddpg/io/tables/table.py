"""A table with named columns, whose cells are read as ids, numbers or attribute values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
import pandas as pd

from nx_ddpg._utils.arrays import Floats
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.tables.delimited import SPREADSHEET_ERROR
from nx_ddpg.io.tables.headers import TITLE_ROWS, header_row, is_title, normalized

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,14})?(\.[0-9]+)?(?<=[0-9])([eE][-+]?[0-9]+)?")
#: Whole numbers as pandas and ``np.savetxt`` write them once they have become floats.
_WHOLE_FLOAT = re.compile(r"[0-9]+\.0+|[0-9]\.[0-9]{18}e\+[01][0-9]")
#: A spreadsheet's error, a long id that it has rounded, or the fence around pasted text.
_NO_ID = re.compile(rf"{SPREADSHEET_ERROR.pattern}|\d([.,]\d+)?E\+\d\d|```.*")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


class Table(NamedTuple):
    """Cells indexed by line number. Without a header the columns are named "1", "2", ...."""

    cells: pd.DataFrame
    has_header: bool
    #: Whether the file, and not the user, said if it has a header.
    is_guessed: bool = False

    @classmethod
    def from_cells(
        cls,
        cells: pd.DataFrame,
        id_columns: int,
        known: Container[str],
        header: bool | None,
        names: Sequence[str],
        counts: Counter[str],
    ) -> Self:
        """Find the header, which holds the user's ``names``, and count the skipped rows."""
        if isinstance(cells.columns[0], str):
            return cls(cells, True)
        row = _row_naming(cells, names) if header is not False else -1
        if row is None:
            row = header_row(cells, id_columns, known)
            row = max(row or 0, 0) if header or names else row
        if row is None:
            raise ValueError(
                f"cannot tell whether line {cells.index[0]} ({abbreviated(cells.iloc[0])}) "
                "is a header; "
                + (
                    "give it a header that calls the ids 'id'"
                    if known and id_columns == 1
                    else "say so with `header`"
                )
            )
        if row < 0:
            return cls(cells.rename(columns=str), False, header is None)
        _check_titles(cells, row, known)
        body = _under_header(cells.iloc[row], cells.iloc[row + 1 :])
        counts.update(title_rows=row, repeated_headers=len(cells) - row - 1 - len(body))
        return cls(body, True)

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def without(self, *names: str | None) -> Self:
        present = [name for name in names if name in self.cells]
        return self._replace(cells=self.cells.drop(columns=present)) if present else self

    def find(self, *wanted: str) -> str | None:
        """Return the first column that has one of these names, in any letter case."""
        return next(
            (name for word in wanted for name in self.names if normalized(name) == word), None
        )

    def column(self, name: str) -> str:
        """Return the column that the user means, or say which there are."""
        if (found := name if name in self.names else self.find(normalized(name))) is None:
            raise ValueError(f"there is no column {name!r}, only {abbreviated(self.names)}")
        return found

    def texts(self, name: str) -> list[str]:
        """Return a column as text, with "" where a cell is empty."""
        return list(map(cell_text, self.cells[name].tolist()))

    def ids(self, *names: str) -> tuple[np.ndarray, list[str]]:
        """Return each cell's position among the distinct ids of these columns, and those ids."""
        columns = self.cells[list(names)]
        cells = columns.to_numpy(None if (columns.dtypes == np.int64).all() else object)
        try:
            codes, distinct = pd.factorize(cells.ravel())
        except TypeError:
            raise ValueError(f"{abbreviated(names)} must hold plain ids, not lists") from None
        if cells.dtype != object:
            return codes.reshape(cells.shape), list(map(str, distinct.tolist()))
        texts = [*map(cell_text, distinct.tolist()), *[""] * bool((codes < 0).any())]
        codes, spelled = codes.reshape(cells.shape), np.array(texts, dtype=object)
        for column in codes.T:  # Floating point may have changed one column and not the other.
            used = np.unique(column)
            spelled[used] = whole_numbers([texts[at] for at in used.tolist()])
        merged, ids = pd.factorize(spelled)
        positions = merged[codes]
        invalid = np.array([not text or bool(_NO_ID.fullmatch(text)) for text in ids], bool)
        for row, column in np.argwhere(invalid[positions]):
            self.refuse(row, names[column], "is not an id; correct the cell or remove the row")
        return positions, ids.tolist()

    def numbers(self, name: str, advice: str = "") -> Floats:
        """Return a column of finite numbers, with decimal points or decimal commas."""
        cells = self.cells[name]
        try:
            plain = cells.to_numpy(None if cells.dtype.kind in "if" else object)
            numbers = plain.astype(np.float64, copy=False)
        except (TypeError, ValueError, OverflowError):
            numbers = self._parse_numbers(name)
        for row in np.flatnonzero(~np.isfinite(numbers)):
            self.refuse(row, name, f"is not a plain, finite number{advice}")
        return numbers

    def _parse_numbers(self, name: str) -> Floats:
        texts = [text.replace("\N{MINUS SIGN}", "-") for text in self.texts(name)]
        if {text.lower() for text in texts} <= {"true", "false"}:
            return np.array([text.lower() == "true" for text in texts], dtype=np.float64)
        commas = [row for row, text in enumerate(texts) if "," in text]
        for row in [row for row in commas if "." in texts[row]]:
            self.refuse(row, name, "is not a plain number; save it without thousands marks")
        if commas and not any("." in text for text in texts):
            if all(_THOUSANDS.fullmatch(texts[row]) for row in commas):
                self.refuse(commas[0], name, "may mark decimals or thousands; use a decimal point")
            texts = [text.replace(",", ".") for text in texts]
        return np.array([_number(text) for text in texts])

    def values(self, name: str) -> list[Any]:
        """Return a column as attribute values: numbers if all are, and None where it is empty."""
        column = self.cells[name]
        if not all(isinstance(cell, str) for cell in column):
            return column.astype(object).where(column.notna(), None).tolist()
        texts = self.texts(name)
        filled = set(texts) - {""}
        kind = (
            int if are_integers(filled) else float if all(map(_DECIMAL.fullmatch, filled)) else str
        )
        return [kind(text) if text else None for text in texts]

    def refuse(self, row: Any, name: str, problem: str) -> NoReturn:
        cell = self.cells[name].iloc[[row]].tolist()[0]
        shown = repr(cell[:40] if isinstance(cell, str) else cell)
        index = self.cells.index
        raise ValueError(f"{index.name or 'line'} {index[row]}, column {name!r}: {shown} {problem}")


def are_integers(texts: Iterable[str]) -> bool:
    """Whether all are integers that are written back just as they stand, unlike 007."""
    return all(map(_INTEGER.fullmatch, texts))


def as_nodes(ids: Sequence[str]) -> list[Hashable]:
    return list(map(int, ids) if are_integers(ids) else ids)


def nodes_by_text(nodes: Iterable[Hashable]) -> dict[str, Hashable]:
    """Return each node under the text that stands for it in a table."""
    found: dict[str, Hashable] = {}
    for node in nodes:
        if (other := found.setdefault(str(node), node)) is not node:
            raise ValueError(f"nodes {other!r} and {node!r} are the same in a table; use GraphML")
    return found


def whole_numbers(texts: list[str]) -> list[str]:
    """Write 7.0 as 7, if the whole column went through floating point."""
    filled = [text for text in texts if text]
    if all(
        _WHOLE_FLOAT.fullmatch(text) and float(text) % 1 == 0 and float(text) < 2**53
        for text in filled
    ):
        return [text and str(int(float(text))) for text in texts]
    return texts


def _row_naming(cells: pd.DataFrame, names: Sequence[str]) -> int | None:
    wanted = set(map(normalized, names))
    top = enumerate(cells.iloc[: TITLE_ROWS * bool(names)].to_numpy())
    return next((k for k, row in top if wanted <= set(map(normalized, row))), None)


def _check_titles(cells: pd.DataFrame, header: int, known: Container[str]) -> None:
    if not header:
        return
    grid = cells.to_numpy()
    width, ids = sum(map(bool, grid[header])), set(grid[header + 1 :, :2].flat)
    for line, row in zip(cells.index, grid[:header].tolist(), strict=False):
        if row[0] in known or not is_title(row, width, ids):
            raise ValueError(
                f"line {line} may be a row, but stands above the header on line "
                f"{cells.index[header]}; move it below, or start it with # if it is a title"
            )


def _under_header(header: pd.Series, body: pd.DataFrame) -> pd.DataFrame:
    names = [cell_text(name) for name in header]
    last_filled = body.iloc[:, -1] != ""
    if not names[-1] and last_filled.all() and all(names[:-1]):
        names = ["", *names[:-1]]  # R writes no name above its row names.
    elif not names[-1] and last_filled.any():
        raise ValueError(
            f"line {last_filled.idxmax()} has more cells than the header; "
            "put quotes around cells that hold the separator"
        )
    # Drop repeats of the header, which concatenated files have.
    grid = body.to_numpy()
    repeats = grid[:, 0] == header.iloc[0]
    repeats[repeats] = (grid[repeats] == header.to_numpy()).all(axis=1)
    used = [bool(name) or any(grid[:, k]) for k, name in enumerate(names)]
    body = body.set_axis(names, axis=1)
    if repeats.any() or not all(used):
        body = body.loc[~repeats, used]
    if repeated := [name for name, count in Counter(body.columns).items() if count > 1]:
        raise ValueError(
            f"the header on line {header.name} repeats {abbreviated(repeated)}; rename one"
        )
    return body


def is_list(cell: Any) -> bool:
    return isinstance(cell, list | np.ndarray)


def cell_text(cell: Any) -> str:
    """Return a cell as text, which is "" for a missing value."""
    if not isinstance(cell, str):
        if is_list(cell):
            return " ".join(map(cell_text, cell))
        cell = "" if pd.isna(cell) is True else str(cell)
    return unicodedata.normalize("NFC", cell.strip())


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
