"""The records of some exports or wikis, as one table of nodes and the links between them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from nx_ddpg._data.attributes import with_attributes
from nx_ddpg._data.feature_names import encode_names
from nx_ddpg._data.titles import shortened
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.ids import id_key, id_keys
from nx_ddpg.io.links import Links
from nx_ddpg.io.paths import PathLike
from nx_ddpg.io.records.merging import merge_records
from nx_ddpg.io.records.record import Record
from nx_ddpg.io.records.resolving import resolve_references
from nx_ddpg.io.records.sources import DUMP, NOTES, Source, find_sources
from nx_ddpg.io.tables.labels import attribute_columns, label_column
from nx_ddpg.io.tables.nodes import FEATURE_TEXTS, Choices, NodeData, table_features
from nx_ddpg.io.tables.table import Table

#: The attributes that every format gives the same name.
PARTS = "title", "abstract", "authors", "year", "venue", "keywords", "doi", "references"
#: Those whose words are the features. Only a wiki's pages have the last.
TEXTS = "title", "abstract", "keywords", "text"
#: The characters of a title that name a record without an id.
NAME_WIDTH = 60


class Records(NamedTuple):
    records: list[Record]
    #: What the graph's attributes say about the reading.
    about: dict[str, str]
    #: The part that each of the databases' own field names has become.
    renamed: dict[str, str]

    def links(self, *, outside: bool) -> Links:
        """Return the citations among the records, and perhaps those of works ``outside`` them."""
        is_node = None if outside else {record.id for record in self.records}.__contains__
        cited = ([record.id, *filter(is_node, record.references)] for record in self.records)
        return Links.from_lists(cited, directed=True)

    def node_data(self, choices: Choices, known: Collection[str] = ()) -> NodeData:
        """``known`` holds the ids that another file's links use, which may be DOIs."""
        table, about = self._table(), dict[str, Any](self.about)
        numeric, text = (
            [
                table.column(name if name in table.names else self.renamed.get(name, name))
                for name in names
            ]
            for names in (choices.columns, choices.text)
        )
        if not numeric and not text:
            text = [name for name in TEXTS if name in table.names]
        features = None
        if numeric or text:
            features, words = table_features(table, numeric, text, choices)
            about |= words
        if text and choices.stop_words is True and choices.placeholders is None:
            about[FEATURE_TEXTS] = encode_names(text)
        wanted = choices.label_column
        label = label_column(table, wanted and self.renamed.get(wanted, wanted))
        attributes = {name: table.values(name) for name in table.names if name != "label"}
        for name in set(PARTS) & attributes.keys():  # A title such as 1984 stays text.
            attributes[name] = [getattr(record, name) or None for record in self.records]
        if "references" in attributes:
            attributes["references"] = [record.references for record in self.records]
        if label:
            attributes |= attribute_columns(table, [], label, choices.unlabeled)
        linked = set(id_keys(known))
        ids = [
            one.doi if id_key(one.id) not in linked and id_key(one.doi) in linked else one.id
            for one in self.records
        ]
        return NodeData(ids, features, attributes, about)

    def _table(self) -> Table:
        names = dict.fromkeys(name for record in self.records for name in record.others)
        others = {name: [one.others.get(name) for one in self.records] for name in names}
        for name, cells in others.items():
            if all(isinstance(cell, str | None) for cell in cells):  # Then they may be numbers.
                others[name] = [cell or "" for cell in cells]
        parts = {name: [getattr(one, name) or None for one in self.records] for name in PARTS}
        parts = {name: cells for name, cells in parts.items() if any(cells)}
        columns = dict.fromkeys(parts) | with_attributes(others, parts)
        index = pd.Index([record.id for record in self.records], name="record")
        series = {name: pd.Series(cells, index, object) for name, cells in columns.items()}
        return Table(pd.DataFrame(series, index), True)


def read_records(paths: Sequence[PathLike], encoding: str | None, counts: Counter[str]) -> Records:
    """Read the paths, merge the records of each work, and find the works that they cite."""
    sources, skipped = find_sources(paths, encoding)
    counts["files_skipped"] += len(skipped)
    formats = dict.fromkeys(source.format for source in sources)
    notes = [f"Not read, as they are no exports: {abbreviated(skipped)}"] * bool(skipped)
    about = {"formats": ", ".join(formats)}
    if formats.keys() & {DUMP, NOTES}:
        records = _pages(sources, encoding, counts)
    else:
        records, merged = _works(sources, counts, notes)
        about["merged_records"] = merged
    counts["records"] += len(records) + counts["duplicate_records"]
    counts["references_listed"] += sum(len(record.references) for record in records)
    about["export_notes"] = "\n".join(notes)
    renamed = {
        name: part
        for source in sources
        for part in PARTS * bool(source.schema)
        for name in getattr(source.schema, part)[:1]
    }
    return Records(records, {name: text for name, text in about.items() if text}, renamed)


def _pages(sources: list[Source], encoding: str | None, counts: Counter[str]) -> list[Record]:
    from nx_ddpg.io.records.mediawiki import read_dumps
    from nx_ddpg.io.records.notes import read_notes

    if all(source.format == DUMP for source in sources):
        pages = read_dumps([source.path for source in sources], counts)
    elif len(sources) == 1:
        pages = read_notes(sources[0].path, encoding, counts)
    else:
        raise ValueError("a wiki is read by itself: give one folder of notes, or one dump's parts")
    if not pages:
        raise ValueError(f"{sources[0].path}: this wiki has no articles")
    names = {page.id for page in pages}
    counts.update(
        "matched_by_name" if name in names else "references_outside"
        for page in pages
        for name in page.references
    )
    return pages


def _works(
    sources: list[Source], counts: Counter[str], notes: list[str]
) -> tuple[list[Record], str]:
    """Return the works, and JSON text that lists each merge as its two ids and its rule."""
    records: list[Record] = []
    lacking: dict[tuple[str, str], list[str]] = defaultdict(list)
    for source in sources:
        records += (found := source.records(counts))
        if source.schema and not any(record.references for record in found):
            lacking["references", source.schema.advice].append(Path(source.path).name)
        if not any(record.abstract for record in found):
            lacking["abstracts", "export all fields"].append(Path(source.path).name)
    notes += [f"No {what} in {abbreviated(files)}: {how}" for (what, how), files in lacking.items()]
    works, merges = merge_records(records)
    counts["duplicate_records"] += len(merges)
    taken = Counter[str]()
    for work in works:
        name = _name(work)
        taken[key := id_key(name)] += 1
        work.id = name if taken[key] == 1 else f"{name} ({taken[key]})"
    resolve_references(works, counts)
    listed = [[_name(kept), _name(merged), rule] for kept, merged, rule in merges]
    return works, encode_names(listed) if listed else ""


def _name(record: Record) -> str:
    """Return the record's id, or else its DOI, or else its title and year."""
    title = shortened(record.title, NAME_WIDTH) or "Untitled"
    return record.id or record.doi or (f"{title}, {record.year}" if record.year else title)
