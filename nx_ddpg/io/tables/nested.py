"""JSON, JSON Lines and Parquet as tables. A nested field becomes the column ``outer.inner``."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.limits import check_grid
from nx_ddpg.io.paths import PathLike
from nx_ddpg.io.tables.delimited import grid_of
from nx_ddpg.io.tables.table import cell_text

JSON_FORMATS = (".json", ".jsonl", ".ndjson", ".cyjs")
PARQUET_FORMATS = (".parquet", ".pq")
#: The column that holds the values of a JSON object whose keys are ids.
VALUE = "value"
#: OpenAlex gives an abstract as each word's positions.
INVERTED_ABSTRACT = "abstract_inverted_index"
_NOT_SPACE = re.compile(r"\S")


def parse_json(text: str) -> Any:
    """Return a JSON document, or the list of the documents that follow each other in JSON Lines."""
    decoder, documents, end = json.JSONDecoder(object_pairs_hook=_object), [], 0
    while start := _NOT_SPACE.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise ValueError(f"not valid JSON ({error})") from None
        documents.append(document)
    return documents[0] if len(documents) == 1 else documents


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs) and (lost := [k for k, value in pairs if members[k] != value]):
        raise ValueError(f"an object gives {abbreviated(lost)} more than one value; keep one")
    return members


def json_cells(document: Any) -> pd.DataFrame:
    """Return a table of a list of records or of rows, or of an object whose keys are ids."""
    records = _records(document)
    if not records:
        raise ValueError("the file has no rows")
    if all(isinstance(record, list) for record in records):
        return grid_of({k: list(map(cell_text, row)) for k, row in enumerate(records, 1)})
    if not all(isinstance(record, dict) for record in records):
        records = [{VALUE: record} for record in records]
    rows = [dict(flattened(record)) for record in records]
    check_grid(len(rows), len(set().union(*rows)), 10 * sum(map(len, rows)))
    return with_abstracts(pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object))


def _records(document: Any) -> list[Any]:
    if isinstance(document, list):
        pages = [_page(item) for item in document if isinstance(item, dict) and "results" in item]
        if len(pages) == len(document) and all(pages):
            return [record for page in pages for record in page]
        return document
    if not isinstance(document, dict):
        raise ValueError("the file holds a single value, not a table")
    if "id" in document and not isinstance(document["id"], list | dict):
        return [document]
    return _page(document) or [
        {"id": key, **value, **({"id": key, "original_id": value["id"]} if "id" in value else {})}
        if isinstance(value, dict)
        else {"id": key, VALUE: value}
        for key, value in document.items()
    ]


def _page(document: dict[str, Any]) -> list[Any]:
    """Return the one list of records in an object such as an API's ``{"meta": , "results": }``."""
    lists = [value for value in document.values() if isinstance(value, list) and value]
    return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else []


def flattened(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and name != INVERTED_ABSTRACT:
            yield from flattened(value, f"{prefix}{name}.")
        elif value is not None or not prefix:
            yield f"{prefix}{name}", value


def parquet_cells(path: PathLike) -> pd.DataFrame:
    try:
        cells = pd.read_parquet(path, engine="pyarrow")
    except ImportError:
        raise ImportError("Parquet needs pyarrow: pip install 'nx-ddpg[parquet]'") from None
    if cells.index.name is not None or not pd.api.types.is_integer_dtype(cells.index):
        cells = cells.reset_index()
    cells = with_abstracts(cells.set_axis(range(1, len(cells) + 1)).rename(columns=str))
    for name in [name for name, dtype in cells.dtypes.items() if dtype == "object"]:
        if any(isinstance(cell, dict) for cell in cells[name]):
            fields = [dict(flattened(cell or {}, f"{name}.")) for cell in cells.pop(name)]
            cells = cells.join(pd.DataFrame(fields, cells.index, dtype=object))
    return cells


def with_abstracts(cells: pd.DataFrame) -> pd.DataFrame:
    """Put the column ``abstract`` in place of OpenAlex's inverted index."""
    if INVERTED_ABSTRACT not in cells or "abstract" in cells:
        return cells
    try:
        abstracts = [abstract_of(index) for index in cells[INVERTED_ABSTRACT]]
    except (TypeError, ValueError):
        return cells
    return cells.drop(columns=INVERTED_ABSTRACT).assign(abstract=abstracts)


def abstract_of(index: Any) -> str:
    if isinstance(index, str) and index:
        index = json.loads(index)
    if not isinstance(index, dict | list):
        return ""
    words = ((word, places) for word, places in dict(index).items() if places is not None)
    return " ".join(word for _, word in sorted((at, w) for w, places in words for at in places))
