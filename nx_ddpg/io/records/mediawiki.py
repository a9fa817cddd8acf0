"""MediaWiki's XML dumps and exports, as a stream of pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

from nx_ddpg.io.formats.xml_text import refuse_entity
from nx_ddpg.io.limits import MAX_DEPTH, blocks
from nx_ddpg.io.paths import PathLike, open_file, reading
from nx_ddpg.io.records.record import Record
from nx_ddpg.io.records.wikitext import MAIN, Article, Site

#: Exports before version 0.6 name a redirect's target only in its text.
_REDIRECT = re.compile(r"\s*#REDIRECT[\s:]*\[\[([^|\]]+)", re.IGNORECASE)


@dataclass(slots=True)
class _Page:
    title: str = ""
    namespace: str = ""
    redirect: str = ""
    #: The time and the id of its newest revision.
    version: tuple[str, int] = ("", 0)
    markup: str = ""


def read_dumps(paths: Sequence[PathLike], counts: Counter[str]) -> list[Record]:
    """Return the articles in the parts of one wiki's dump."""
    site = Site()
    versions: dict[str, tuple[str, int]] = {}
    #: An article, or the name that a redirect leads to.
    pages: dict[str, Article | str] = {}
    for path in paths:
        with reading(path), open_file(path, "rb") as file:
            for page in _Dump(site).pages(file):
                if not _is_main(page, site):
                    counts["pages_skipped"] += 1
                    continue
                if page.title in versions:
                    counts["duplicate_records"] += 1
                if page.version >= versions.get(page.title, page.version):
                    versions[page.title], pages[page.title] = page.version, _contents(page, site)
    articles = {name: page for name, page in pages.items() if isinstance(page, Article)}
    counts["redirects"] += len(pages) - len(articles)
    return [_record(name, article, pages) for name, article in articles.items()]


def _is_main(page: _Page, site: Site) -> bool:
    return (page.namespace or site.split(page.title)[0]) == MAIN


def _contents(page: _Page, site: Site) -> Article | str:
    """Return the article, or a redirect's target, which is empty if it is not an article's name."""
    written = _REDIRECT.match(page.markup)
    if target := page.redirect or (written and written[1]):
        namespace, name = site.split(target)
        return name if namespace == MAIN else ""
    return Article(page.markup, site)


def _record(name: str, article: Article, pages: dict[str, Article | str]) -> Record:
    links = [*article.links, *filter(pages.__contains__, article.interwiki_links)]
    targets = dict.fromkeys(_destination(link, pages) for link in links)
    return Record(
        id=name,
        title=name,
        keywords=article.categories,
        references=[target for target in targets if target not in (name, "")],
        others={"text": article.text},
    )


def _destination(name: str, pages: dict[str, Article | str]) -> str:
    """Follow redirects to their end, or to where they start to go round in a loop."""
    seen = set()
    while name not in seen and isinstance(target := pages.get(name), str):
        seen.add(name)
        name = target
    return name


class _Dump:
    """Parses one file, and holds only the newest revision of the pages in one block of it."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.open: list[tuple[str, dict[str, str]]] = []
        self.text: list[str] = []
        self.page = _Page()
        self.revision: dict[str, str] = {}
        self.finished: list[_Page] = []

    def pages(self, file: IO[bytes]) -> Iterator[_Page]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.text.append
        parser.EntityDeclHandler = refuse_entity
        try:
            for block in blocks(file):
                parser.Parse(block)
                yield from self.finished
                self.finished.clear()
            if self.open:
                raise EOFError
            parser.Parse(b"", True)
            yield from self.finished
        except expat.ExpatError as error:
            raise ValueError(f"not well-formed XML ({error})") from None
        except EOFError:
            line = parser.CurrentLineNumber
            raise ValueError(f"cut off at or after line {line}; download it again") from None
        except (ValueError, LookupError, OSError) as error:  # bz2 raises OSError for damage.
            raise ValueError(f"line {parser.CurrentLineNumber}: {error}") from None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open and tag != "mediawiki":
            raise ValueError(f"the document is <{tag}>, not <mediawiki>")
        if len(self.open) > MAX_DEPTH:
            raise ValueError("elements are nested too deeply")
        self.open.append((tag, attributes))
        self.text.clear()

    def _end(self, tag: str) -> None:
        _, attributes = self.open.pop()
        text = "".join(self.text)
        self.text.clear()
        match self.open[-1][0] if self.open else "", tag:
            case "revision", "text" if "deleted" in attributes:
                pass
            case "revision", "text" if not text and attributes.get("bytes", "0") != "0":
                raise ValueError("a stub dump has no text or links; use the pages-articles dump")
            case "revision", _:
                self.revision[tag] = text
            case "page", "revision":
                self._end_revision()
            case "page", "title":
                self.page.title = text.strip()
            case "page", "ns":
                self.page.namespace = text.strip()
            case "page", "redirect":
                self.page.redirect = attributes.get("title", "")
            case "mediawiki", "page":
                self._end_page()
            case "siteinfo", "dbname":
                self._name_site(text)
            case "siteinfo", "case":
                self.site.capitalizes = text.strip() == "first-letter"
            case _, "namespace" if "key" in attributes:
                self.site.namespaces[text.strip().casefold()] = attributes["key"]

    def _end_revision(self) -> None:
        revision, self.revision = self.revision, {}
        version = revision.get("timestamp", ""), int(revision.get("id") or 0)
        if "text" in revision and version >= self.page.version:
            self.page.version, self.page.markup = version, revision["text"]

    def _end_page(self) -> None:
        if not self.page.title:
            raise ValueError("a page has no title")
        self.finished.append(self.page)
        self.page = _Page()

    def _name_site(self, name: str) -> None:
        if self.site.name not in ("", name):
            raise ValueError(f"{name} is another wiki than {self.site.name}; read each on its own")
        self.site.name = name
