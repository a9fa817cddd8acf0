"""References as Web of Science and Scopus write them, and the keys by which works are compared.

Web of Science:  Alpha A, 2019, J EX, V12, P101, DOI 10.1000/s1
Scopus, old:     Alpha, A., Beta, B., The title (2019) J Ex, 12 (3), pp. 101-110
Scopus, new:     Alpha A.; Beta B., The title, J Ex, 12, 3, pp. 101-110, (2019)
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nx_ddpg.io.records.record import Record

#: A semicolon, other than that within a DOI such as ...3.0.CO;2-X or an entity such as &amp;.
_SEPARATOR = re.compile(r";(?!(?<=\.\w\w;)2\b|epub\])(?<!&amp;)(?<!&[lg]t;)", re.IGNORECASE)
_WOS = re.compile(
    r"(?:([^,]*)(?:, [^,\d]{1,20})?, )?([12]\d{3})(?:, ([^,]*)|$)"
    r"(?:, V(\w[^,]*))?(?:, (?:[Pp]|ARTN |UNSP )(\w+))?"
)
_YEAR = re.compile(r"\(([12]\d{3})\)")
_INITIALS = r"(?:[^\W\d_a-z][a-z]?\.[ -]?)+(?:,? Jr\.?)?"
_AUTHOR = rf"[^,;:()\d]{{2,40}}?,? {_INITIALS}"
#: A piece that is only a name: "Alpha A.", "Alpha, Ann" or "OECD".
_NAME = re.compile(r"[^,;:/\d]{1,40}(?<!\.)(?:, [^,;:/\d]{1,25})?|[^,;:/\d]{1,40}\.")
_AUTHORS = re.compile(rf"(?:(?>{_AUTHOR}(?:[,;] ?|$)))+(?:(?i:et al)\.,? ?)?")
_VOLUME = re.compile(r", (\d+)(?: ?\([^)]*\))?(?=[,.]|$)")
_PAGE = re.compile(r", (?:pp?\.|art\. no\.) ?(\w+)", re.IGNORECASE)
_TRAILING_INITIALS = re.compile(r"(?: [A-Z]{2,3}|(?:[ .-]+[A-Z])+\.?)(?: (?i:jr)\.?)?$")
_WORD, _MARKUP = re.compile(r"[^\W_]+"), re.compile(r"</?\w+>|&amp;")
_PARTICLES = re.compile(r"^(?:van|von|de[rnl]?|l[ae]|d[aio])+(?=..)")
#: Words that an abbreviated name leaves out, or cuts to one letter.
_MINOR_WORDS = frozenset(
    re.split(" ", "an and at by for in of on the to with journal proceedings proc transactions")
    + re.split(" ", "trans bulletin bull quarterly conference conf symposium amp")
)
#: Letters whose stroke is no combining mark, and those marks.
_UNACCENTED = str.maketrans("øłđı", "oldi") | dict.fromkeys(range(0x300, 0x370))
#: A title is sought among so many parts of a reference, since authors and title hold commas too.
TITLE_STARTS, TITLE_PARTS = 3, 6


class Citation(NamedTuple):
    """What a reference or a record says of a work, spelled for comparison. Any may be empty."""

    surname: str = ""
    year: str = ""
    volume: str = ""
    page: str = ""
    #: The `abbreviation` of the journal, or of a book's title.
    source: str = ""
    #: The text in which the title stands, near the start and between commas.
    rest: str = ""

    @property
    def place(self) -> str | None:
        """The first author, year, volume and first page, if all are known."""
        surname, year, volume, page, _, _ = self
        return f"{surname} {year} {volume} {page}" if surname and year and volume and page else None

    @property
    def outlet(self) -> str | None:
        """The first author, year, source and any volume: all there is to a book or an e-journal."""
        known = self.surname and self.year and self.source
        return f"{self.surname} {self.year} {self.volume} in {self.source}" if known else None

    def titles(self) -> Iterator[str]:
        """Yield the texts that may be the title, as `squeezed` spells them."""
        parts = list(map(squeezed, self.rest.split(",")[: TITLE_STARTS + TITLE_PARTS]))
        for start in range(TITLE_STARTS):
            for stop in range(start + 1, min(start + TITLE_PARTS, len(parts)) + 1):
                yield "".join(parts[start:stop])


def split_references(text: str) -> list[str]:
    """Split a cell. Scopus also puts semicolons between a reference's authors, and in titles."""
    pieces = [piece for piece in map(str.strip, _SEPARATOR.split(text)) if piece]
    if 2 * sum(map(bool, map(_WOS.match, pieces))) > len(pieces) or not _YEAR.search(text):
        return pieces
    references, held = [], []
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        held.append(piece)
        ends = _YEAR.search(piece) or (not _NAME.fullmatch(piece) and _AUTHORS.match(following))
        if ends or not following:
            references.append("; ".join(held))
            held = []
    return references


def parse_reference(text: str) -> Citation:
    if found := _WOS.match(text):
        author, year, source, volume, page = found.groups("")
        if "(" not in text or not _YEAR.search(text, 0, found.end()):
            source = "" if source.startswith("DOI ") else abbreviation(source)
            return Citation(_cited_surname(author), year, number(volume), number(page), source)
    if not (dates := list(_YEAR.finditer(text))):
        return Citation()
    authors = _AUTHORS.match(text)
    start = authors.end() if authors else 0
    is_new = dates[-1].end() == len(text)
    date = dates[-1] if is_new else dates[0]
    before, after = text[start : date.start()], text[date.end() :]
    details = before if is_new else after
    volume_at, page_at = _VOLUME.search(details), _PAGE.search(details)
    parts = details[: volume_at.start() if volume_at else None].split(",")
    return Citation(
        _cited_surname(re.split("[,;]", text[: date.start()], maxsplit=1)[0]),
        date[1],
        number(volume_at[1]) if volume_at else "",
        number(page_at[1]) if page_at else "",
        abbreviation(parts[-1] if volume_at else parts[0]),
        f"{before},{after}",
    )


def citation_of(record: Record) -> Citation:
    name = record.authors[0] if record.authors else ""
    if "," not in name and not _TRAILING_INITIALS.search(name):
        name = name.rpartition(" ")[2]  # The given names come first.
    year, source = str(record.year or ""), abbreviation(record.venue)
    surname = _surname(_TRAILING_INITIALS.sub("", name.partition(",")[0]))
    return Citation(surname, year, number(record.volume), number(record.page), source)


@lru_cache(1 << 16)
def _cited_surname(name: str) -> str:
    """In a reference the surname comes first, and initials or given names follow."""
    return _surname(_TRAILING_INITIALS.sub("", name))


def _surname(name: str) -> str:
    """Van Eck may be filed under either word."""
    return _PARTICLES.sub("", squeezed(name))


@lru_cache(1 << 16)
def abbreviation(name: str) -> str:
    """Return what a journal's name and its abbreviations share: two letters of the first words."""
    major = [word[:2] for word in words(name) if len(word) > 1 and word not in _MINOR_WORDS]
    return "".join(major[:3])


@lru_cache(1 << 16)
def number(text: str) -> str:
    """Spell a volume or a page one way, even if a spreadsheet has made it a decimal."""
    return text.lstrip("0").removesuffix(".0").lower()


def words(text: str) -> list[str]:
    """Return the words without case, accents and markup."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.casefold()).translate(_UNACCENTED)
    return _WORD.findall(_MARKUP.sub("", text.casefold()))


def squeezed(text: str) -> str:
    return "".join(words(text))
