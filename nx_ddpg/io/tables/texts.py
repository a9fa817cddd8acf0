"""Features from words: the TF-IDF of texts, and the counts of lists of words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count, filterfalse
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nx_ddpg._data.boilerplate import without_boilerplate
from nx_ddpg._data.points import as_matrix
from nx_ddpg._data.text import stop_list, words_of
from nx_ddpg._features.words import tf_idf
from nx_ddpg._utils.notices import with_progress
from nx_ddpg.io.tables.table import Table, cell_text

#: What databases write in place of a text.
_PLACEHOLDER = re.compile(
    r"(?i)\W*(n/?a|nan|null|none|no (abstract|title)( is)?( available| provided)?"
    r"|(abstract )?(not |un)available)\W*"
)


class Words(NamedTuple):
    matrix: sparse.csr_array
    vocabulary: list[str]
    #: The texts that counted as none, each with its number of cells.
    placeholders: Counter[str]


def text_features(
    table: Table,
    names: Sequence[str],
    stop_words: bool | Collection[str],
    placeholders: Collection[str] | None,
) -> Words:
    """Return the TF-IDF of these columns' words. A row without any is all zeros."""
    columns, ignored = [], Counter[str]()
    for name in names:
        texts = table.texts(name)
        blank = set(filter(_PLACEHOLDER.fullmatch, texts) if placeholders is None else placeholders)
        ignored.update(text for text in texts if text and text in blank)
        columns.append(["" if text in blank else without_boilerplate(text) for text in texts])
    if not any(map(any, columns)):
        held = f", apart from {next(iter(ignored))!r}" if ignored else ""
        raise ValueError(f"the column {' and '.join(map(repr, names))} is empty{held}")
    is_skipped = stop_list(stop_words).__contains__
    rows = with_progress("Counting words", zip(*columns, strict=True), len(columns[0]))
    documents = (chain.from_iterable(map(words_of, parts)) for parts in rows)
    words = word_counts(filterfalse(is_skipped, document) for document in documents)
    return Words(as_matrix(tf_idf(words.matrix)), words.vocabulary, ignored)


def word_counts(documents: Iterable[Iterable[Any]]) -> Words:
    """Count each document's words. scikit-learn takes longer to import than this takes to run."""
    numbers: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        rows = [np.fromiter(map(numbers.__getitem__, words), np.int32) for words in documents]
        vocabulary = sorted(numbers)
    except TypeError:
        raise ValueError("a list of words must hold only texts, or only whole numbers") from None
    if not vocabulary:
        raise ValueError("there are no words, apart from single letters and `stop_words`")
    columns = np.argsort([numbers[word] for word in vocabulary])[np.concatenate(rows)]
    starts = np.cumsum([0, *map(len, rows)])
    counts = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(numbers)))
    counts.sum_duplicates()
    return Words(as_matrix(counts), list(map(str, vocabulary)), Counter())


def is_prose(lines: list[str]) -> bool:
    """Whether lines are documents: mostly words, of varying number, in no regular columns."""
    lines = [line for line in lines if line.strip() and line[0] not in "#%"]
    words = [line.split() for line in lines]
    if len(set(map(len, words))) < 2 or median(map(len, words)) < 3:
        return False
    if any(all(mark in line for line in lines[: len(lines) // 2 + 1]) for mark in "\t;|"):
        return False
    # A table's header has commas and hardly a space, and the rows below have as many commas.
    if 0 < lines[0].count(",") <= min(line.count(",") for line in lines) and ", " not in lines[0]:
        return False
    return median(sum(word.isalpha() for word in row) / len(row) for row in words) > 0.5


def documents(text: str, keyed: bool | None, known: Collection[str]) -> dict[str, list[str]]:
    """Return the columns ``text`` and, if each line starts with one, ``id``."""
    lines = text.removesuffix("\n").split("\n")
    pairs = [[*line.split(maxsplit=1), ""][:2] for line in lines if line.strip()]
    firsts = [cell_text(first) for first, _ in pairs]
    if keyed is None:
        linked = sum(first in known for first in set(firsts)) > min(len(known), len(firsts)) / 2
        keyed = linked or all(re.search(r"\d", first) for first in firsts)
    if keyed:
        return {"id": firsts, "text": [rest for _, rest in pairs]}
    while lines and not lines[-1].strip() and str(len(lines) - 1) not in known:
        lines.pop()
    return {"text": lines}
