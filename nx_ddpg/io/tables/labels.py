"""The classes of nodes, in a column of a table or in a file of their own."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nx_ddpg._data.attributes import with_attributes
from nx_ddpg.io.tables.headers import LABEL_NAMES, normalized
from nx_ddpg.io.tables.mixed_rows import MISSING
from nx_ddpg.io.tables.table import Table, are_integers, whole_numbers

#: The column of captions in Gephi's tables of nodes.
CAPTION = "Label"
#: Longer classes are words, which people type in any letter case.
LONGEST_CODE = 2


def caption_column(table: Table) -> str | None:
    """Return Gephi's ``Label``, unless its values repeat as those of classes do."""
    if not {"Id", CAPTION} <= set(table.names):
        return None
    captions = list(filter(None, table.texts(CAPTION)))
    return CAPTION if 2 * len(set(captions)) > len(captions) or not captions else None


def label_column(table: Table, wanted: str | None) -> str | None:
    if wanted:
        return table.column(wanted)
    return table.without(caption_column(table)).find(*LABEL_NAMES)


def attribute_columns(
    table: Table, names: Sequence[str], label: str | None, unlabeled: Sequence[str] | None
) -> dict[str, list[Any]]:
    """Return the values of these columns, with the classes in ``label`` under "label"."""
    columns = {name: table.values(name) for name in names if name not in (label, "")}
    if label is None:
        return columns
    return with_attributes(columns, {"label": _classes(table, label, unlabeled)})


def one_label_a_line(
    cells: pd.DataFrame, lines: int, nodes: Collection[str], counts: Counter[str]
) -> Table:
    """Return a row for each node from a single column. An empty line is a node without a label."""
    column, n = cells.iloc[:, 0], len(nodes)
    top, last = str(column.iloc[0]), column.index[-1]
    unique = top not in column.to_numpy()[1:] and not any(map(str.isdecimal, top))
    named = normalized(top) in LABEL_NAMES or (unique and n + 1 in (last, len(column)))
    if isinstance(cells.columns[0], int) and named:
        start, column = column.index[0], column.iloc[1:]
    else:
        start = 0
    if len(column) != n:
        if not last <= start + n <= lines or counts["comment_lines"]:
            raise ValueError(f"{len(column)} labels for {n} nodes; give a table of ids and labels")
        column = column.reindex(np.arange(n) + start + 1, fill_value="")
    return Table(column.to_frame("label"), True)


def _classes(table: Table, name: str, unlabeled: Sequence[str] | None) -> list[Any]:
    texts = table.texts(name)
    blank = MISSING if unlabeled is None else {"", *(str(word).lower() for word in unlabeled)}
    classes = [text for text in dict.fromkeys(texts) if text.lower() not in blank]
    if unlabeled is None and "NA" in classes:
        classes.remove("NA")
        if not are_integers(whole_numbers(classes)):
            problem = "may be a class or a missing label; list the missing ones in `unlabeled`"
            table.refuse(texts.index("NA"), name, problem)
    for text in classes:
        if len(parts := re.split(r" *[;|] *", text)) > 1 and not set(parts).isdisjoint(classes):
            table.refuse(texts.index(text), name, "holds several classes; keep one for each node")
    # Short codes, such as the genotypes Aa and AA, may differ only in case.
    first = {text.casefold(): text for text in reversed(classes) if len(text) > LONGEST_CODE}
    spelled = whole_numbers([first.get(text.casefold(), text) for text in classes])
    label = dict(zip(classes, map(int if are_integers(spelled) else str, spelled), strict=True))
    return list(map(label.get, texts))
