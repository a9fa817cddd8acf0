"""Which work each reference means: one of the records, or one outside the set."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from nx_ddpg._utils.notices import with_progress
from nx_ddpg.io.ids import dois_in, id_key, work_key
from nx_ddpg.io.records.citations import Citation, citation_of, parse_reference, squeezed
from nx_ddpg.io.records.record import Record

#: From this many letters on, a title and a year name a work whoever is cited as its author.
TELLING_LETTERS = 30
#: What databases write for a reference that they could not read. It is not one work.
_UNNAMED = re.compile(
    r"(?:\W*anonymous\W*)?(?:no title captured|\*\*[\w -]+\*\*|undefined)?\W*", re.IGNORECASE
)


class Match(NamedTuple):
    #: The ids of the records that the reference means: one, unless it has several DOIs.
    ids: tuple[str, ...]
    #: The count that it adds to.
    rule: str


def resolve_references(records: list[Record], counts: Counter[str]) -> None:
    """Replace each record's references by one name for each work that it cites.

    That is the id of a record, or else the work's DOI, or else one of the ways that it is cited.
    """
    index, outside = _Index(records), _Outside()
    names: dict[str, str | Match] = {}
    texts = dict.fromkeys(chain.from_iterable(record.references for record in records))
    # Those with a DOI come first, so that it can name the others. Sorting ignores the file order.
    ordered = sorted(sorted(texts), key=lambda text: "10." not in text)
    for text in with_progress("Matching references", ordered):
        if " " not in text and (match := index.by_id(text)):
            names[text] = match
        elif not _UNNAMED.fullmatch(text):
            dois, citation = dois_in(text) if "10." in text else [], parse_reference(text)
            names[text] = index.find(dois, citation) or outside.name(text, dois, citation)

    for record in records:
        found = list(map(names.get, record.references))
        rules: dict[str, str] = {}
        for name in filter(None, found):
            if isinstance(name, str):
                rules.setdefault(name, "references_outside")
            else:
                rules |= {cited: name.rule for cited in name.ids if cited not in rules}
        counts["unnamed_references"] += found.count(None)
        counts["self_references"] += rules.pop(record.id, None) is not None
        counts.update(rules.values())
        record.references = list(rules)


class _Entry(NamedTuple):
    id: str
    doi: str
    citation: Citation


class _Index:
    """The records, by everything that a reference may say of them."""

    def __init__(self, records: list[Record]) -> None:
        self.ids = {key: one.id for one in records for key in (id_key(one.id), *one.keys)}
        self.entries: dict[str | None, list[_Entry]] = defaultdict(list)
        #: Each first author and year.
        self.authors: set[tuple[str, str]] = set()
        for record in records:
            citation = citation_of(record)
            self.authors.add(citation[:2])
            keys = {record.doi, citation.place, citation.outlet}
            keys |= {citation._replace(volume="").outlet, f"{record.year} {squeezed(record.title)}"}
            for key in filter(None, keys):
                self.entries[key].append(_Entry(record.id, record.doi, citation))

    def by_id(self, text: str) -> Match | None:
        cited = self.ids.get(id_key(text))
        return None if cited is None else Match((cited,), "matched_by_id")

    def find(self, dois: list[str], citation: Citation) -> Match | None:
        """Try the rules, the surest first. One that fits several records decides nothing."""
        if (
            not citation.rest
            and self.entries.keys().isdisjoint(dois)
            and citation[:2] not in self.authors
        ):
            return None  # As for most references.
        if proven := [found[0].id for doi in dois if len(found := self._at(doi)) == 1]:
            return Match(tuple(proven), "matched_by_doi")
        for rule, entries in self._candidates(dois, citation):
            if len(entries) == 1:
                return Match((entries[0].id,), rule)
        return None

    def _candidates(self, dois: list[str], cited: Citation) -> Iterator[tuple[str, list[_Entry]]]:
        def fits(entry: _Entry) -> bool:
            """Whether nothing tells them apart, other than a slip in the volume."""
            theirs = entry.citation
            if dois and entry.doi and entry.doi not in dois:
                return False
            if cited.page and theirs.page:
                return cited.page == theirs.page
            return cited.volume == theirs.volume or not (cited.volume and theirs.volume)

        if found := self._at(cited.place):  # An article may have a second DOI, from JSTOR.
            same = [one for one in found if one.citation.source == cited.source]
            yield "matched_by_page", same or list(filter(fits, found))
        for title in cited.titles() if cited.rest else ():
            if title and (found := self._at(f"{cited.year} {title}")):
                is_telling = len(title) >= TELLING_LETTERS
                found = [one for one in found if is_telling or one.citation[0] == cited.surname]
                yield "matched_by_title", list(filter(fits, found))
        # A reference that gives a title, and not this record's, is to another work.
        if not cited.rest and (found := self._at(cited.outlet)):
            yield "matched_by_source", list(filter(fits, found))

    def _at(self, key: str | None) -> list[_Entry]:
        return self.entries.get(key, [])


class _Outside:
    """Gives the spellings of a work outside the set one name."""

    def __init__(self) -> None:
        #: None where a key fits several works.
        self.names: dict[str, str | None] = {}

    def name(self, text: str, dois: list[str], citation: Citation) -> str:
        if citation.page:
            key = citation.place or ((outlet := citation.outlet) and f"{outlet} {citation.page}")
        else:  # Without a page, only its title tells it from the author's others in that volume.
            key = None if citation.volume and citation.rest else citation.outlet
        if not dois:
            return self.names.setdefault(key or work_key(text) or squeezed(text), text) or text
        name = next(filter(None, map(self.names.get, dois)), dois[0])
        for doi in dois:
            self.names.setdefault(doi, name)
        if key and self.names.setdefault(key, name) != name:
            self.names[key] = None
        return name
