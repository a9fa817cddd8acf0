"""The terms that set each community apart, and the name that they make."""

from collections.abc import Iterable
from itertools import product

import networkx as nx
import numpy as np
from scipy import sparse

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.feature_names import feature_names, feature_sources
from nx_ddpg._data.points import attribute_names
from nx_ddpg._data.terms import LISTED_TERMS, contrast, read_terms
from nx_ddpg._data.text import words_of
from nx_ddpg._data.titles import TITLES
from nx_ddpg._utils.arrays import Ints, ranks_in_groups
from nx_ddpg.communities._partition import UNPLACED, membership
from nx_ddpg.communities._phrases import LETTER, Phrases, read_phrases

#: The terms and the characters that fit a legend.
NAME_TERMS, NAME_WIDTH = 3, 60
#: The attributes that name communities if the features cannot.
TEXTS = *TITLES, "abstract", "keywords", "text"
#: The characters that are read in all, and the least and the most nodes of a community that give
#: them. More hardly change its commonest phrases.
READ_CHARACTERS, READ_NODES = 4_000_000, (60, 500)
#: The phrases of a community among which its terms are chosen.
CANDIDATES = 40
#: Words that start with so many equal letters count as forms of one word.
COMMON_ROOT = 5


def telling_terms(
    data: Dataset, labels: Ints, names: Iterable[str] | None, seed: int
) -> tuple[list[list[str]], bool]:
    """Return each community's terms, the most telling first, and whether a person can read them."""
    G, terms = data.G, None
    is_read = names is None and attribute_names(data.features) == ["features"]
    if not (is_read and (fields := feature_sources(G)) and (vocabulary := feature_names(G))):
        fields, vocabulary, terms = list(TEXTS), None, read_terms(data, names)
    if not (terms and terms.named):
        rows = _sample(data, labels, fields, seed)
        phrases = read_phrases(_documents(G, rows, fields), vocabulary)
        if any(found := _best_phrases(phrases, labels[rows])):
            return found, True
        terms = terms or read_terms(data, names)
    if terms is None:
        return [[] for _ in range(labels.max() + 1)], False
    return terms.telling(membership(labels)), terms.named


def name_of(terms: list[str]) -> str:
    """Join the first terms, as far as they fit."""
    names = [", ".join(terms[:count]) for count in range(NAME_TERMS, 0, -1)]
    return next((name for name in names if len(name) <= NAME_WIDTH), names[-1])


def _sample(data: Dataset, labels: Ints, fields: list[str], seed: int) -> Ints:
    rows = np.random.default_rng(seed).permutation(data.order[labels[data.order] != UNPLACED])
    first = _documents(data.G, rows[:100], fields)
    count = READ_CHARACTERS * len(first) / len(str(first)) / max(labels.max() + 1, 1)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return rows[ranks_in_groups(labels[rows]) < np.clip(count, *READ_NODES)]


def _documents(G: nx.Graph, rows: Ints, fields: Iterable[str]) -> list[list[object]]:
    def read(name: str, value: object) -> object:
        is_list = isinstance(value, str) and "keyword" in name.lower()
        return str(value).split(";") if is_list else value

    nodes = list(G.nodes.values())
    return [[read(name, nodes[row].get(name)) for name in fields] for row in rows]


def _best_phrases(phrases: Phrases, labels: Ints) -> list[list[str]]:
    """Hand out the phrases, best first: each to one community, and no word twice to the same."""
    if not len(labels):
        return []
    members = membership(labels)
    scores = contrast(members, phrases.matrix)
    repeated = (members @ phrases.matrix.sign() > 1).astype(float)
    scores = sparse.coo_array(scores * repeated * phrases.fitness)
    order = np.lexsort((-scores.data, scores.row))
    order = order[(ranks_in_groups(scores.row[order]) < CANDIDATES) & (scores.data[order] > 0)]
    spelled = phrases.spelled(scores.col[order])
    ranked = zip(
        -scores.data[order],
        map(spelled.__getitem__, scores.col[order]),
        scores.row[order],
        strict=True,
    )
    chosen: list[list[str]] = [[] for _ in range(members.shape[0])]
    taken = set()
    for _, text, community in sorted(ranked):
        terms = chosen[community]
        if text in taken or len(terms) == LISTED_TERMS or len(text) < 2:
            continue
        if not any(_overlap(text, term) for term in terms):
            terms.append(text)
            taken.add(text)
    return chosen


def _overlap(first: str, second: str) -> bool:
    """Whether two phrases have a word in common, in any form, or one abbreviates the other."""
    if set(LETTER.findall(first)) & set(second):
        return True
    ours, theirs = words_of(first), words_of(second)
    for short, long in (ours, theirs), (theirs, ours):
        if "".join(word[0] for word in long) in short:
            return True
    for a, b in product([*ours, "".join(ours)], [*theirs, "".join(theirs)]):
        root = min(max(min(len(a), len(b)) - 1, 3), COMMON_ROOT)  # Endings may differ by a letter.
        if a[:root] == b[:root]:
            return True
    return False
