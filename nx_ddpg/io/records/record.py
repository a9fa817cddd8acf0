"""A work or a page, whatever format it came in."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Record:
    #: The database's own id, or the page's name. It is empty if the file gives none.
    id: str = ""
    title: str = ""
    abstract: str = ""
    authors: list[str] = field(default_factory=list)
    year: int | None = None
    venue: str = ""
    keywords: list[str] = field(default_factory=list)
    #: Bare, and in lower case.
    doi: str = ""
    volume: str = ""
    #: The first page, or else the article's number.
    page: str = ""
    #: What it cites, as the file spells it, or the names of the pages that it links to.
    references: list[str] = field(default_factory=list)
    #: The keys of its ids in any database. Records that share one are the same work.
    keys: list[str] = field(default_factory=list)
    #: All other fields, under the file's names. A page has its plain ``text`` here.
    others: dict[str, Any] = field(default_factory=dict)
