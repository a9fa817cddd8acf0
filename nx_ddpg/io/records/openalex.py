"""OpenAlex's works as JSON: the API's pages, a list of works, or one work a line."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from nx_ddpg.io.records.schemas import Fields
from nx_ddpg.io.tables.nested import INVERTED_ABSTRACT, abstract_of, flattened, parse_json


def openalex_fields(lines: Iterable[str], counts: Counter[str]) -> Iterator[Fields]:
    for line, document in _documents(iter(lines)):
        for work in _works(document):
            if not isinstance(work, dict) or "id" not in work:
                raise ValueError(f"the JSON from line {line} on holds something other than works")
            try:
                yield work_fields(work)
            except (AttributeError, TypeError) as error:
                problem = f"the work {work['id']} is not as OpenAlex writes it ({error})"
                raise ValueError(f"line {line}: {problem}") from None


def work_fields(work: dict[str, Any]) -> Fields:
    """Return the fields under the names of the website's columns. Nested lists become JSON text."""
    fields = {name: value for name, value in flattened(work) if value not in (None, "", [])}
    if index := fields.pop(INVERTED_ABSTRACT, None):
        fields.setdefault("abstract", abstract_of(index))
    authors = [
        (one.get("author") or {}).get("display_name") or one.get("raw_author_name")
        for one in fields.get("authorships", ())
    ]
    keywords = [one.get("display_name") or one.get("keyword") for one in fields.get("keywords", ())]
    for name, value in fields.items():
        if isinstance(value, list) and isinstance(value[0], dict):
            fields[name] = json.dumps(value, separators=(",", ":"), default=str)
    named = {"authorships.author.display_name": authors, "keywords.display_name": keywords}
    return fields | {name: list(filter(None, items)) for name, items in named.items() if items}


def _documents(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Yield a document at a time while each fills a line, which spares memory, then the rest."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                document = json.loads(line)
            except json.JSONDecodeError:
                document = parse_json("".join(["\n" * (number - 1), line, *lines]))
            yield number, document


def _works(document: Any) -> Iterator[Any]:
    if isinstance(document, list):
        for item in document:
            yield from _works(item)
    elif isinstance(document, dict) and isinstance(document.get("results"), list):
        yield from document["results"]
    else:
        yield document
