"""One record for each work, from overlapping batches and several databases.

A wrong merge is worse than a duplicate. So records are merged if they share something that names a
work, and nothing else about them says that they are two.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from nx_ddpg.io.records.citations import Citation, citation_of, words
from nx_ddpg.io.records.record import Record

#: A shorter title, such as "Editorial", does not name a work even with its author and year.
TELLING_WORDS = 3
#: Databases spell symbols and subtitles differently, so titles that share this much are alike.
SHARED_WORDS = 0.6


class Merge(NamedTuple):
    kept: Record
    merged: Record
    rule: str


class _Work:
    """A record, and what it is compared by."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.describe()

    def describe(self) -> None:
        self.citation: Citation = citation_of(self.record)
        self.title = words(self.record.title)


def merge_records(records: list[Record]) -> tuple[list[Record], list[Merge]]:
    """Return the records that are left, in their order. Each has gained what its copies had."""
    works, merges = list(map(_Work, records)), []
    for rule, keys_of, agree in _RULES:
        seen: dict[Hashable, list[_Work]] = defaultdict(list)
        left = []
        for work in works:
            keys = list(filter(None, keys_of(work)))
            earlier = (other for key in keys for other in seen[key] if agree(other, work))
            if (kept := next(earlier, work)) is work:
                left.append(work)
            else:
                _absorb(kept.record, work.record)
                kept.describe()
                merges.append(Merge(kept.record, work.record, rule))
            for key in keys:
                if kept not in seen[key]:
                    seen[key].append(kept)
        works = left
    return [work.record for work in works], merges


def _absorb(kept: Record, copy: Record) -> None:
    for name in "id", "title", "abstract", "authors", "year", "venue", "doi", "volume", "page":
        setattr(kept, name, getattr(kept, name) or getattr(copy, name))
    for name in "references", "keys":
        setattr(kept, name, list(dict.fromkeys(getattr(kept, name) + getattr(copy, name))))
    known = set(map(str.casefold, kept.keywords))
    kept.keywords += [word for word in copy.keywords if word.casefold() not in known]
    kept.others |= {name: value for name, value in copy.others.items() if name not in kept.others}


def _differ(a: str, b: str) -> bool:
    return bool(a and b and a != b)


def _titles_agree(a: _Work, b: _Work) -> bool:
    if a.title == b.title:
        return True
    short, long = sorted((a.title, b.title), key=len)
    shared = len(set(short) & set(long)) >= SHARED_WORDS * len(set(long))
    return (shared or short == long[: len(short)]) and not _differ(a.citation.page, b.citation.page)


def _share_an_id(a: _Work, b: _Work) -> bool:
    return a.record.id == b.record.id or not _differ(a.record.doi, b.record.doi)


def _share_a_doi(a: _Work, b: _Work) -> bool:
    """The chapters of a book may all have its DOI."""
    x, y = a.citation, b.citation
    if _differ(x.surname, y.surname):
        return a.title == b.title and not _differ(x.page, y.page)
    if _listed_apart(a, b):
        return a.title == b.title
    return _titles_agree(a, b) or (x.place is not None and x.place == y.place)


def _listed_apart(a: _Work, b: _Work) -> bool:
    """Whether one database has given them two ids."""
    databases = [{key.partition(":")[0] for key in work.record.keys} for work in (a, b)]
    return bool(databases[0] & databases[1])


def _share_a_place(a: _Work, b: _Work) -> bool:
    return not (_differ(a.record.doi, b.record.doi) or _listed_apart(a, b)) and _titles_agree(a, b)


def _share_a_title(a: _Work, b: _Work) -> bool:
    """A talk and the later article may have the same title, author and year."""
    x, y = a.citation, b.citation
    same_page = x.page and x.page == y.page
    if _differ(x.volume, y.volume) or _differ(x.page, y.page) or not _share_a_place(a, b):
        return False
    return bool(same_page or not _differ(x.source, y.source))


def _title_keys(work: _Work) -> list[Hashable]:
    surname, year, *_ = work.citation
    is_telling = surname and year and len(work.title) >= TELLING_WORDS
    return [(surname, year, "".join(work.title))] if is_telling else []


def _content_keys(work: _Work) -> list[Hashable]:
    return [] if work.record.keys else [(work.citation, *work.title)]


_RULES: list[tuple[str, Callable[[_Work], Iterable[Hashable]], Callable[[_Work, _Work], bool]]] = [
    ("id", lambda work: work.record.keys, _share_an_id),
    ("equal fields", _content_keys, lambda a, b: a.record == b.record),
    ("DOI", lambda work: [work.record.doi], _share_a_doi),
    ("author, year, volume and page", lambda work: [work.citation.place], _share_a_place),
    ("author, year and title", _title_keys, _share_a_title),
]
