"""Exports with a tag at the start of each field: Web of Science's plain text, RIS and PubMed's."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from rispy import RisParser

from nx_ddpg.io.records.schemas import Fields

#: Web of Science puts each item of these fields on a line of its own. Other fields are wrapped.
_WOS_LISTS = frozenset({"AU", "AF", "BA", "BF", "CA", "GP", "BE", "CR", "C1"})
#: What stands around the records, and is no loss.
_FRAME = re.compile(r"\s*$|FN |VR |EF\s*$|\d+\.\s*$")
#: A tag as an editor may have respelled it, which rispy would take for more of the last field.
_RIS_TAG = re.compile(r"^([A-Z][A-Z0-9])[ \xa0]{2}[-–—][ \xa0]", re.MULTILINE)
_PUBMED_TAG = re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: |$)")
_WOS_FIELD, _WOS_TAG = re.compile(r"\n(?!  |\n)"), re.compile(r"[A-Z][A-Z0-9](?:\s|$)")


class _EveryTag(dict[str, str]):
    """Has rispy keep each tag under its own name, with all of its lines."""

    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


class _PubMedParser(RisParser):
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str, str]:
        return line[:4].strip(), line[5:].strip()


def wos_fields(lines: Iterable[str], counts: Counter[str]) -> Iterator[Fields]:
    for first, record in _records(lines, "PT ", r"ER\s*$", counts):
        fields: Fields = {}
        for field in _WOS_FIELD.split(record.rstrip())[:-1]:  # rispy takes five times as long.
            if not _WOS_TAG.match(field):
                line = first + record.count("\n", 0, record.index("\n" + field) + 1)
                raise ValueError(f"line {line} starts with neither a tag nor an indent")
            if items := list(filter(None, map(str.strip, field[3:].split("\n")))):
                fields.setdefault(field[:2], []).extend(items)
        yield {tag: text if tag in _WOS_LISTS else " ".join(text) for tag, text in fields.items()}


def ris_fields(lines: Iterable[str], counts: Counter[str]) -> Iterator[Fields]:
    for _, record in _records(lines, "TY  -", r"ER\s+-|ER\s*$", counts):
        tagged = _RIS_TAG.sub(r"\1  - ", record).rstrip().split("\n")
        fields: Fields = _parsed(RisParser, [*tagged[:-1], "ER  -"])
        notes = "\n".join(fields.pop("N1", []))
        # Scopus ends its notes with the references, one a line.
        notes, *cited = re.split(r"(?m)^References: ", notes, maxsplit=1)
        fields["N1"] = notes.splitlines()
        if cited:
            fields["References"] = cited[0].replace("\n", " ")
        yield _unwrapped(fields, lists={"AU", "A1", "KW", "CR"})


def pubmed_fields(lines: Iterable[str], counts: Counter[str]) -> Iterator[Fields]:
    """PubMed marks no record's end, but closes each article's with its source, the tag SO."""
    for first, record in _records(lines, "PMID-", None, counts):
        unfolded: list[str] = []
        for number, line in enumerate(record.split("\n"), first):
            if _PUBMED_TAG.match(line):
                unfolded.append(line.rstrip())
            elif not line[:1].strip():
                unfolded[-1] = f"{unfolded[-1]} {line.strip()}"
            else:
                raise ValueError(f"line {number} starts with neither a tag nor an indent")
        fields: Fields = _parsed(_PubMedParser, [*unfolded, "ER"])
        counts["incomplete_records"] += "SO" not in fields and "BTI" not in fields
        ids = [*fields.get("LID", ()), *fields.get("AID", ())]
        fields["DOI"] = next((text for text in ids if text.endswith("[doi]")), "")
        yield _unwrapped(fields, lists={"AU", "FAU", "CN", "OT", "MH"})


def _records(
    lines: Iterable[str], start: str, end: str | None, counts: Counter[str]
) -> Iterator[tuple[int, str]]:
    """Yield each record's first line number and its text. rispy would drop one that is cut off."""
    first, record, marks = 0, list[str](), ("E", start[0])
    for number, line in enumerate(lines, 1):
        if record and line[:1] not in marks:  # Most lines, so they are dealt with first.
            record.append(line)
        elif line.startswith(start):
            if record and end:
                break
            if record:
                yield first, "".join(record)
            first, record = number, [line]
        elif record:
            record.append(line)
            if end and line.startswith("ER") and re.match(end, line):
                yield first, "".join(record)
                record = []
        elif end and re.match(end, line):
            raise ValueError(f"line {number} ends a record that has no start, {start.strip()!r}")
        elif not _FRAME.match(line):
            counts["stray_lines"] += 1
    if record and end:
        raise ValueError(
            f"the record that starts on line {first} is cut off, as it has no ER; export it again"
        )
    if record:
        yield first, "".join(record)


def _parsed(parser: type[RisParser], lines: list[str]) -> dict[str, list[str]]:
    every = _EveryTag()
    reader = parser(mapping=every, list_tags=every, delimiter_tags_mapping={}, ignore=[])  # type: ignore[arg-type]
    fields = reader.parse_lines(iter(lines))[0]  # type: ignore[arg-type]
    listed = ((tag, [text] if isinstance(text, str) else text) for tag, text in fields.items())
    return {tag: filled for tag, texts in listed if (filled := list(filter(None, texts)))}


def _unwrapped(fields: Fields, lists: set[str]) -> Fields:
    """Join the lines of a title or an abstract by spaces, and other repeated tags by semicolons."""
    for tag, value in fields.items():
        if tag not in lists and isinstance(value, list):
            mark = " " if tag in ("TI", "T1", "AB", "N2") else "; "
            fields[tag] = mark.join(dict.fromkeys(value))
    return {tag: value for tag, value in fields.items() if value}
