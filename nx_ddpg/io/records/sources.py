"""Which format a file or a folder holds, and its records."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nx_ddpg.io.paths import PathLike, format_of, reading, text_head, text_lines
from nx_ddpg.io.records import rows, schemas, tagged
from nx_ddpg.io.records.bibtex import bibtex_fields
from nx_ddpg.io.records.openalex import openalex_fields, work_fields
from nx_ddpg.io.records.record import Record
from nx_ddpg.io.records.schemas import Fields, Schema
from nx_ddpg.io.tables.nested import PARQUET_FORMATS
from nx_ddpg.io.tables.workbooks import WORKBOOK_FORMATS, read_sheets

DUMP, NOTES = "MediaWiki", "Markdown notes"
#: The characters from which a format is told: room for a preamble, or for a work's first fields.
HEAD = 2**16

Parser = Callable[[Iterable[str], Counter[str]], Iterator[Fields]]
#: What the start of a text holds, the suffixes that promise it, and how it is read.
_TEXTS: list[tuple[str, tuple[str, ...], Schema, Parser]] = [
    (r"\A\s*FN .*\s+VR |^PT [A-Z]\s*\n\w\w ", (".ciw",), schemas.WEB_OF_SCIENCE, tagged.wos_fields),
    (r"^TY  - ", (".ris",), schemas.RIS, tagged.ris_fields),
    (r"^PMID- +\d", (".nbib",), schemas.PUBMED, tagged.pubmed_fields),
    (r"^ *@\w+ *\{[^\n]*,\s*[\w-]+\s*=", (".bib", ".bibtex"), schemas.BIBTEX, bibtex_fields),
    (
        r'\A\s*[\[{](?![\s\S]*"(?:nodes|elements)"\s*:)(?=[\s\S]*"id"\s*:)'
        r'[\s\S]*(?:"referenced_works"\s*:|"id"\s*:\s*"https:\\?/\\?/openalex\.org\\?/W)',
        (),
        schemas.OPENALEX,
        openalex_fields,
    ),
]


class Source(NamedTuple):
    path: PathLike
    format: str
    #: None for a wiki.
    schema: Schema | None = None
    fields: Callable[[Counter[str]], Iterator[Fields]] | None = None
    is_table: bool = False

    def records(self, counts: Counter[str]) -> list[Record]:
        assert self.schema
        assert self.fields
        with reading(self.path):
            listed = list(map(self.schema.record, self.fields(counts)))
            found = [r for r in listed if r.title or r.abstract or r.doi or r.keys or r.references]
            counts["empty_records"] += len(listed) - len(found)
            if not found:
                raise ValueError(f"this {self.format} export holds no records")
        return found


def holds_records(path: PathLike, encoding: str | None, *, tables: bool = True) -> bool:
    """Whether a path is a folder, a wiki's dump or an export, which with ``tables`` may be one."""
    source = source_of(path, encoding)
    return (tables or not source.is_table) if source else Path(path).expanduser().is_dir()


def find_sources(paths: Sequence[PathLike], encoding: str | None) -> tuple[list[Source], list[str]]:
    """Return what the paths hold, and the names of a folder's files that are no exports."""
    sources, skipped = [], []
    for path in paths:
        if not (folder := Path(path).expanduser()).is_dir():
            sources.append(source_of(path, encoding) or _refuse(path, encoding))
            continue
        files = sorted(file for file in folder.glob("[!.]*") if file.is_file())
        found = {file: source_of(file, encoding) for file in files if format_of(file) != ".md"}
        batches = list(filter(None, found.values()))
        if sum(1 for _ in folder.rglob("*.md")) > len(batches):
            sources.append(Source(path, NOTES))
        elif not batches:
            raise ValueError(f"{path}: this folder holds neither exports nor Markdown notes")
        else:
            sources += batches
            skipped += [one.name for one in sorted(folder.glob("[!.]*")) if not found.get(one)]
    return sources, skipped


def source_of(path: PathLike, encoding: str | None) -> Source | None:
    """Return the export that a file is, or None if it is some other file."""
    if not os.path.isfile(os.path.expanduser(path)):  # A pipe can be read only once.
        return None
    with reading(path):
        if (suffix := format_of(path)) in WORKBOOK_FORMATS:
            return _workbook(path)
        if suffix in PARQUET_FORMATS:
            return _parquet(path)
        head = text_head(path, encoding, HEAD)

    def parsed(parser: Parser, counts: Counter[str]) -> Iterator[Fields]:
        return parser(text_lines(path, encoding), counts)

    if re.match(r"\s*<", head):
        return Source(path, DUMP) if re.search(r"<mediawiki[\s>]", head) else None
    if not re.match(r"\s*[\[{]", head) and (header := rows.find_header(head.split("\n"))):
        fields = partial(parsed, partial(rows.delimited_fields, header))
        return Source(path, header.schema.name, header.schema, fields, is_table=True)
    for pattern, _, schema, parser in _TEXTS:
        if re.search(pattern, head, re.MULTILINE):
            fields = partial(parsed, parser)
            return Source(path, schema.name, schema, fields, is_table=parser is openalex_fields)
    if any(suffix in suffixes for _, suffixes, *_ in _TEXTS):
        _refuse(path, encoding)
    return None


def _refuse(path: PathLike, encoding: str | None) -> Source:
    with reading(path):
        lines = enumerate(text_head(path, encoding, HEAD).split("\n"), 1)
        number, line = next(((at, text) for at, text in lines if text.strip()), (1, ""))
        raise ValueError(
            f"line {number}, {line[:40]!r}, does not start an export of Web of Science, Scopus, "
            "OpenAlex, Lens or PubMed, nor RIS, BibTeX or a MediaWiki dump"
        )


def _workbook(path: PathLike) -> Source | None:
    for cells in read_sheets(path, rows.TITLE_ROWS).cells.values():
        for skipped, names in enumerate(cells.to_numpy().tolist()):
            if schema := rows.schema_of(names):
                fields = partial(_sheet_fields, path, rows.Header(schema, skipped))
                return Source(path, schema.name, schema, fields, is_table=True)
        break  # A workbook whose first sheet is something else may hold links and nodes.
    return None


def _sheet_fields(path: PathLike, header: rows.Header, counts: Counter[str]) -> Iterator[Fields]:
    cells, *others = read_sheets(path).cells.values()
    counts["sheets_skipped"] += len(others)
    numbered = zip(cells.index, cells.to_numpy().tolist(), strict=True)
    return rows.row_fields(header, numbered, counts)


def _parquet(path: PathLike) -> Source | None:
    with suppress(ImportError):  # Reading it as a table says what to install.
        from pyarrow import parquet

        if schema := rows.schema_of(parquet.read_schema(path).names):

            def fields(counts: Counter[str]) -> Iterator[Fields]:
                batches = parquet.ParquetFile(path).iter_batches(1000)
                return (work_fields(row) for batch in batches for row in batch.to_pylist())

            return Source(path, schema.name, schema, fields, is_table=True)
    return None
