"""Features from words: the TF-IDF of texts, and the counts of lists of words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse
from statistics import median
from typing import Any, NamedTuple

from scipy import sparse

from nx_ddpg._data.points import as_matrix
from nx_ddpg._features.words import tf_idf
from nx_ddpg.io.tables.table import Table, cell_text

_WORD = re.compile(r"\w\w+")
#: What databases write in place of a text.
_PLACEHOLDER = re.compile(
    r"(?i)\W*(n/?a|nan|null|none|no (abstract|title)( is)?( available| provided)?"
    r"|(abstract )?(not |un)available)\W*"
)
#: Any text is a placeholder if this many rows, and this share of them, repeat it ...
MIN_REPEATS, MIN_REPEATED_SHARE = 5, 0.01
#: ... in a column where this share of the texts occur once. Journals and keywords repeat by nature.
MIN_UNIQUE_SHARE = 0.8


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
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    columns, ignored = [], Counter[str]()
    for name in names:
        texts = table.texts(name)
        blank = _placeholders(texts) if placeholders is None else set(placeholders)
        ignored.update(text for text in texts if text and text in blank)
        columns.append(["" if text in blank else text for text in texts])
    if not any(map(any, columns)):
        held = f", apart from {next(iter(ignored))!r}" if ignored else ""
        raise ValueError(f"the column {' and '.join(map(repr, names))} is empty{held}")
    if isinstance(stop_words, bool):
        stop_words = ENGLISH_STOP_WORDS if stop_words else ()
    is_skipped = {word.lower() for word in stop_words}.__contains__
    documents = (_WORD.findall(" ".join(parts).lower()) for parts in zip(*columns, strict=True))
    words = word_counts(filterfalse(is_skipped, document) for document in documents)
    return Words(as_matrix(tf_idf(words.matrix)), words.vocabulary, ignored)


def word_counts(documents: Iterable[Iterable[Any]]) -> Words:
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(analyzer=list)
    try:
        counts = vectorizer.fit_transform(documents)
    except TypeError:
        raise ValueError("a list of words must hold only texts, or only whole numbers") from None
    except ValueError:
        raise ValueError("there are no words, apart from single letters and `stop_words`") from None
    return Words(as_matrix(counts), list(map(str, vectorizer.get_feature_names_out())), Counter())


def _placeholders(texts: list[str]) -> set[str]:
    counts = Counter(filter(None, texts))
    often = max(MIN_REPEATS, MIN_REPEATED_SHARE * len(texts))
    is_prose = sum(count == 1 for count in counts.values()) >= MIN_UNIQUE_SHARE * len(counts)
    return {
        text
        for text, count in counts.items()
        if (is_prose and count >= often) or _PLACEHOLDER.fullmatch(text)
    }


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
