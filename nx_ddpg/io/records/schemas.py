"""What each database calls the parts of a record."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from nx_ddpg.io.ids import dois_in, work_key
from nx_ddpg.io.records.citations import split_references
from nx_ddpg.io.records.record import Record

#: A record's fields by name. Each is a text, a list of them, or a value from JSON.
Fields: TypeAlias = dict[str, Any]
Names: TypeAlias = tuple[str, ...]

#: What stands for no abstract or no author.
_NOTHING = re.compile(r"\[(?:No [\w ]+ available|Anonymous)\]", re.IGNORECASE)
#: A spreadsheet may have given it a thousands mark.
_YEAR = re.compile(r"\b[12][,.\s]?\d{3}")
#: An id within a longer text, such as the address of a record.
_EMBEDDED_ID = re.compile(r"2-s2\.0-\d+|https?://(?:www\.)?lens\.org/[\dX-]+")


def _at_semicolons(text: str) -> list[str]:
    return text.split(";")


def _scopus_authors(text: str) -> list[str]:
    """Older exports put commas between authors, and newer ones an id after each full name."""
    return re.split(r" \(\d+\);?|;" if re.search(r";|\(\d", text) else r"(?<=\.), (?!Jr)", text)


def _openalex_items(text: str) -> list[str]:
    """The website puts bars between items, and pandas and R write lists in their own ways."""
    return re.findall(r"[^\s|;,'\"\[\]()]+", text.removeprefix("c("))


class Schema(NamedTuple):
    """For each part, the fields that may hold it, of which the first that is filled counts."""

    name: str
    #: How to get references from this database.
    advice: str
    id: Names
    title: Names
    abstract: Names
    authors: Names
    year: Names
    venue: Names
    keywords: Names
    doi: Names
    volume: Names
    page: Names
    references: Names = ()
    pmid: Names = ()
    split_authors: Callable[[str], list[str]] = _at_semicolons
    split_keywords: Callable[[str], list[str]] = _at_semicolons
    split_references: Callable[[str], list[str]] = split_references

    def record(self, fields: Fields) -> Record:
        """Take the parts out of the fields. Dates, volumes, pages and PMIDs also stay in them."""
        record = Record(
            id=_text(_take(fields, self.id)),
            title=_text(_take(fields, self.title)),
            abstract=_text(_take(fields, self.abstract)),
            authors=_items(_take(fields, self.authors), self.split_authors),
            year=next((int(y[0] + y[-3:]) for y in _found(_YEAR, fields, self.year)), None),
            venue=_text(_take(fields, self.venue)),
            keywords=_items(_take(fields, self.keywords), self.split_keywords),
            volume=next(iter(_found(r"[\w.]+", fields, self.volume)), ""),
            page=next(iter(_found(r"\w+", fields, self.page)), ""),
            references=_items(_take(fields, self.references), self.split_references),
        )
        record.references = list(map(sys.intern, record.references))  # Most are cited again.
        for name in self.doi:
            if not record.doi and (dois := dois_in(_text(fields.get(name, "")))):
                record.doi = dois[0]
                if isinstance(fields[name], str):
                    del fields[name]
        ids = [record.id, *(f"pmid:{pmid}" for pmid in _found(r"\d+", fields, self.pmid))]
        ids += _found(_EMBEDDED_ID, fields, ("UR", "url", "Link"))
        record.keys = [key for key in map(work_key, ids) if key and not key.startswith("doi:")]
        if not work_key(record.id) and (named := list(filter(work_key, ids))):
            if record.id:
                fields[self.id[0]] = record.id
            record.id = named[0].removeprefix("pmid:")
        if fields.get("year") == str(record.year):
            del fields["year"]
        record.others = {
            name: "; ".join(map(str, value)) if isinstance(value, list) else value
            for name, value in fields.items()
        }
        return record


def _take(fields: Fields, names: Names) -> Any:
    """Remove and return the first value that is there. Copies of it under other names go too."""
    value = next((fields[name] for name in names if name in fields), "")
    for name in names:
        if fields.get(name) == value:
            del fields[name]
    return value


def _text(value: Any) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return "" if _NOTHING.fullmatch(text) else text.replace("\xa0", " ").strip()


def _items(value: Any, split: Callable[[str], list[str]]) -> list[str]:
    items = map(str.strip, map(str, value) if isinstance(value, list) else split(_text(value)))
    return [item for item in items if item]


def _found(pattern: str | re.Pattern[str], fields: Fields, names: Names) -> Iterable[str]:
    searches = (re.search(pattern, _text(fields[name])) for name in names if name in fields)
    return (found[0] for found in searches if found)


#: The tags of its text files and of bibliometrix's table, and the columns of its Excel files.
WEB_OF_SCIENCE = Schema(
    "Web of Science",
    'export "Full Record and Cited References" as plain text, tab-delimited text or BibTeX',
    id=("UT", "UT (Unique WOS ID)", "UT (Unique ID)"),
    title=("TI", "Article Title"),
    abstract=("AB", "Abstract"),
    authors=("AU", "Authors", "AF", "BA", "CA"),
    year=("PY", "Publication Year", "EY", "EA", "Early Access Date"),
    venue=("SO", "Source Title"),
    keywords=("DE", "Author Keywords"),
    doi=("DI", "DOI"),
    volume=("VL", "Volume"),
    page=("BP", "Start Page", "AR", "Article Number", "PP"),
    references=("CR", "Cited References"),
    pmid=("PM", "Pubmed Id"),
)
SCOPUS = Schema(
    "Scopus",
    'export CSV, and tick "Include references"',
    id=("EID",),
    title=("Title", "Titles"),
    abstract=("Abstract",),
    authors=("Author full names", "Authors"),
    year=("Year",),
    venue=("Source title", "Abbreviated Source Title"),
    keywords=("Author Keywords",),
    doi=("DOI",),
    volume=("Volume",),
    page=("Page start", "Art. No."),
    references=("References",),
    pmid=("PubMed ID",),
    split_authors=_scopus_authors,
)
OPENALEX = Schema(
    "OpenAlex",
    "OpenAlex's website exports none; its API's JSON has them, as referenced_works",
    id=("id",),
    title=("title", "display_name"),
    abstract=("abstract",),
    authors=("authorships.author.display_name", "authorships.raw_author_name"),
    year=("publication_year", "publication_date"),
    venue=("primary_location.source.display_name", "host_venue.display_name"),
    keywords=("keywords.display_name",),
    doi=("doi", "ids.doi"),
    volume=("biblio.volume",),
    page=("biblio.first_page",),
    references=("referenced_works",),
    pmid=("ids.pmid",),
    split_authors=re.compile(r"\|").split,
    split_keywords=re.compile(r"\|").split,
    split_references=_openalex_items,
)
LENS = Schema(
    "Lens",
    'export CSV with the field "References"',
    id=("Lens ID",),
    title=("Title",),
    abstract=("Abstract",),
    authors=("Author/s",),
    year=("Publication Year", "Date Published"),
    venue=("Source Title",),
    keywords=("Keywords",),
    doi=("DOI",),
    volume=("Volume",),
    page=("Start Page",),
    references=("References",),
    pmid=("PMID",),
)
#: The tags of its own format, and the columns of its CSV.
PUBMED = Schema(
    "PubMed",
    "PubMed exports none; Web of Science, Scopus, OpenAlex and Lens do",
    id=(),
    title=("TI", "BTI", "Title"),
    abstract=("AB", "OAB"),
    authors=("FAU", "AU", "CN", "Authors"),
    year=("DP", "DEP", "Publication Year"),
    venue=("JT", "TA", "BTI", "Journal/Book"),
    keywords=("OT", "MH"),
    doi=("DOI",),
    volume=("VI",),
    page=("PG",),
    pmid=("PMID",),
    split_authors=re.compile(r", |\.$").split,
)
RIS = Schema(
    "RIS",
    "RIS seldom holds them; export plain text from Web of Science, or CSV from Scopus or Lens",
    id=("AN", "ID"),
    title=("TI", "T1", "CT", "BT"),
    abstract=("AB", "N2"),
    authors=("AU", "A1"),
    year=("PY", "Y1", "DA"),
    venue=("T2", "JF", "JO", "JA", "J2"),
    keywords=("KW",),
    doi=("DO", "DI", "M3", "L3"),
    volume=("VL",),
    page=("SP", "C7"),
    references=("References", "CR"),
)
#: The usual fields, and those that Web of Science and Scopus add.
BIBTEX = Schema(
    "BibTeX",
    'in Web of Science, export "Full Record and Cited References"; in Scopus, export CSV',
    id=("unique-id", "key"),
    title=("title",),
    abstract=("abstract",),
    authors=("author",),
    year=("year", "date", "earlyaccessdate"),
    venue=("journal", "journaltitle", "booktitle"),
    keywords=("author_keywords", "keywords"),
    doi=("doi",),
    volume=("volume",),
    page=("pages", "article-number", "art_number"),
    references=("cited-references", "references"),
    pmid=("pmid", "pubmed_id"),
    split_authors=re.compile(r"\sand\s").split,
    split_keywords=lambda text: text.split(";" if ";" in text else ","),
)
