"""The phrases of some texts: runs of content words, and the authors' keywords."""

import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex
from scipy import sparse

from nx_ddpg._data.boilerplate import without_boilerplate
from nx_ddpg._data.text import UNSPACED, stop_list, without_markup, words_of
from nx_ddpg._utils.arrays import Floats, Ints

#: The most words of a phrase, or letters in a script without spaces.
LONGEST = 4
#: A text of more words than this is no title, and a phrase in it counts for this much.
TITLE_WORDS, PASSING_MENTION = 40, 0.25
#: How well a single word names a subject, beside a phrase, and how much better a keyword does.
SINGLE_WORD, KEYWORD = 0.3, 2.0
#: The same for one that never ends a run of content words, such as "supply" or "based".
FRAGMENT = 0.25
#: The gain of each word after the second, so that a phrase beats its parts.
LONGER = 1.05

#: A letter of a script without spaces.
LETTER = regex.compile(rf"[{UNSPACED}]")
_SPACED = rf"[\w--[{UNSPACED}]]+"
#: A word with its hyphens, a letter of a script without spaces, or a mark.
_TOKEN = regex.compile(rf"(?V1){_SPACED}(?:[-‐&'’]{_SPACED})*|\S\p{{M}}*")
_ASCII_TOKEN = re.compile(r"\w+(?:[-&']\w+)*|\S")
#: A short word in capitals, or one with a capital inside. A long one in capitals is only shouted.
_ACRONYM = regex.compile(
    r"(?:[\p{Lu}\d&]{1,6}s?|\w*\p{Ll}\p{Lu}\w*)(?:-[\p{Ll}\d]+|-[\p{Lu}\d]{1,6})*"
)
_PLURAL = regex.compile(r"(?<=\w\w)(?:ies|y|(?<![sui])s)$|['’]s$")


class Phrases(NamedTuple):
    #: A row for each document: 1 if the phrase is in its title or keywords, and less if elsewhere.
    matrix: sparse.csr_array
    #: How well each would serve as a name, whatever it stands for.
    fitness: Floats
    #: Each place where a phrase stands: its ``phrase``, and its ``start`` and ``length`` in tokens.
    places: pd.DataFrame
    tokens: list[str]

    def spelled(self, phrases: Ints) -> dict[int, str]:
        """Return the commonest spelling of each of these phrases."""
        places = self.places[self.places["phrase"].isin(phrases)]
        spans = zip(places["start"].tolist(), places["length"].tolist(), strict=True)
        texts = [_joined(self.tokens[start : start + length]) for start, length in spans]
        counts = places[["phrase"]].assign(text=texts).groupby(["phrase", "text"]).size()
        return dict(counts.sort_values(kind="stable").index)


def read_phrases(
    documents: Sequence[Sequence[object]], vocabulary: Collection[str] | None
) -> Phrases:
    """Read each document's fields, of which a text is prose and a list holds keywords."""
    parts = pd.DataFrame(
        [
            (row, _tokens(text), listed)
            for row, fields in enumerate(documents)
            for field in fields
            for listed in [isinstance(field, list)]
            for text in (field if isinstance(field, list) else [field])
            if isinstance(text, str)
        ]
        or [(0, ["."], False)],
        columns=["document", "tokens", "listed"],
    )
    sizes = parts["tokens"].map(len).to_numpy()
    part = np.repeat(np.arange(len(parts)), sizes)
    written = list(chain.from_iterable(parts["tokens"]))
    codes, words = _in_lower_case(written, part)
    stems = pd.factorize(words.map(_stem))[0][codes]
    is_content = _is_content(words, vocabulary)[codes]

    places = _repeated_runs(stems, is_content, part)
    start, length, phrase = (places[name].to_numpy() for name in ("start", "length", "phrase"))
    count, within = int(phrase.max(initial=-1)) + 1, part[start]

    def share(of_places: np.ndarray) -> Floats:
        return np.bincount(phrase, of_places, count) / np.bincount(phrase, minlength=count)

    is_keyword = share(parts["listed"].to_numpy()[within] & (length == sizes[within] - 1)) > 0
    gaps = np.r_[0, np.cumsum(~is_content)]
    is_unbroken = share(gaps[start + length] == gaps[start]) > 0
    fitness = np.sqrt(share(~is_content[start + length])).clip(FRAGMENT)
    fitness *= np.where(is_keyword, KEYWORD, is_unbroken)
    fitness *= np.where(share(length == 1), SINGLE_WORD, LONGER ** share(length - 2))

    weights = pd.Series(np.where(sizes[within] > TITLE_WORDS, PASSING_MENTION, 1))
    cells = weights.groupby(parts["document"].to_numpy()[within] * count + phrase).max()
    at = np.divmod(cells.index.to_numpy(), max(count, 1))
    matrix = sparse.csr_array((cells.to_numpy(), at), (len(documents), count))
    return Phrases(matrix, fitness, places, words.to_numpy()[codes].tolist())


def _tokens(text: str) -> list[str]:
    text = without_markup(without_boilerplate(text))
    return [*(_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text), "."]


def _in_lower_case(tokens: list[str], part: Ints) -> tuple[Ints, pd.Index]:
    """Number the words. They lose their capitals, unless they are spelled like DNA or mRNA."""
    codes, written = pd.factorize(np.array(tokens, object))
    lower, words = pd.factorize(np.array([word.lower() for word in written], object))
    # A text that is all in capitals says nothing of how its words are spelled.
    has_lower = np.array([word != word.upper() for word in written])
    counts = np.bincount(codes, (np.bincount(part, has_lower[codes]) > 0)[part])
    totals = np.bincount(lower, counts)
    for at in np.flatnonzero(counts > totals[lower] / 2):
        if _ACRONYM.fullmatch(written[at]):
            words[lower[at]] = written[at]
    return lower[codes], pd.Index(words, object)


def _stem(word: str) -> str:
    return _PLURAL.sub("", word.casefold()).replace("-", "")


def _is_content(words: pd.Index, vocabulary: Collection[str] | None) -> np.ndarray:
    """Mark the words that are no function words, and that the features did not leave out."""
    function_words = stop_list(True)
    allowed = None if vocabulary is None else function_words.union(vocabulary)

    def is_content(word: str) -> bool:
        if LETTER.match(word):
            return True
        has_letter = word.lower() not in function_words and any(map(str.isalpha, word))
        return has_letter and (allowed is None or allowed.issuperset(words_of(word)))

    return np.fromiter(map(is_content, words), bool)


def _repeated_runs(stems: Ints, is_content: np.ndarray, part: Ints) -> pd.DataFrame:
    """Return the places of the n-grams that recur, and start and end with a content word."""
    start = np.flatnonzero(is_content)
    gram, found, count = np.zeros(len(start), np.int64), [], 0
    for length in range(1, LONGEST + 1):
        last = start + length - 1  # Each part ends with a mark, so this is within the tokens.
        gram = pd.factorize(gram * len(stems) + stems[last])[0]
        recurs = np.bincount(gram)[gram] > 1
        ends = recurs & is_content[last]
        phrase, distinct = pd.factorize(gram[ends])
        found.append(
            pd.DataFrame({"start": start[ends], "length": length, "phrase": phrase + count})
        )
        count += len(distinct)
        goes_on = recurs & (np.append(part, -1)[last + 1] == part[start])
        start, gram = start[goes_on], gram[goes_on]
    return pd.concat(found, ignore_index=True)


def _joined(tokens: list[str]) -> str:
    return ("" if all(map(LETTER.match, tokens)) else " ").join(tokens)
