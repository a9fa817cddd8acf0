"""A file's column for each attribute: its simplest type, and a name that no importer reserves."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from nx_ddpg._data.attributes import unused_name
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.io.formats.xml_text import FORBIDDEN

Record: TypeAlias = Mapping[str, Any]
#: Turns one value into the text of a file.
Writer: TypeAlias = Callable[[Any], str]
#: Lower-case names that an importer gives a meaning, each with the kinds that suit that meaning.
Reserved: TypeAlias = dict[str, Collection[str]]

NUMERIC = ("long", "double", "number")
#: Parameters of NetworkX's methods, to which its readers pass attributes as keywords.
_KEYWORDS = ("self", "node_for_adding", "u_of_edge", "v_of_edge", "u_for_edge", "v_for_edge")
#: Cytoscape's own columns. Text attributes may use "name" and "interaction".
CYTOSCAPE: Reserved = {"suid": (), "selected": (), "shared name": (), "name": ("string",)}
CYTOSCAPE_EDGES: Reserved = {**CYTOSCAPE, "shared interaction": (), "interaction": ("string",)}


class Column(NamedTuple):
    """What a file calls an attribute, and how its values are written.

    ``kind`` is boolean, long, double, number (integers among floats), string or json.
    """

    name: str
    kind: str


def reserve(*names: str) -> Reserved:
    """Return names that no attribute may have, whatever its kind."""
    return dict.fromkeys(names, ())


def _xml_name(attribute: str) -> str:
    return FORBIDDEN.sub("_", attribute).strip() or "unnamed"


def plan_columns(
    domain: str,
    records: Iterable[Record],
    reserved: Reserved,
    spell: Callable[[str], str] = _xml_name,
) -> dict[str, Column]:
    """Return a column for each attribute of the graph, of its nodes or of its edges.

    Gephi and Cytoscape ignore the case of names, so no two columns differ in case alone.
    """
    kinds = _attribute_kinds(records)
    if invalid := [attribute for attribute in kinds if not isinstance(attribute, str)]:
        raise ValueError(
            f"a file cannot hold the {domain} attribute name {invalid[0]!r}; rename it"
        )
    reserved = reserved | reserve(*_KEYWORDS)
    taken = {*reserved, *(spell(attribute).lower() for attribute in kinds)}
    names: dict[str, str] = {}
    used: set[str] = set()
    # Of "Weight" and "weight", the second keeps its name.
    for attribute in sorted(kinds, key=lambda attribute: attribute != spell(attribute).lower()):
        name, kind = spell(attribute), kinds[attribute]
        if (domain, attribute) == ("node", "label") and "class" not in taken:
            name = "class"
        elif name.lower() in used or kind not in reserved.get(name.lower(), [kind]):
            name = unused_name(name.lower(), taken)
        names[attribute] = name
        used.add(name.lower())
        taken.add(name.lower())
    return {attribute: Column(names[attribute], kind) for attribute, kind in kinds.items()}


_INTEGERS = (int, np.integer)
#: Types whose kind does not depend on the value.
_KINDS: dict[type, str] = {
    NoneType: "none",
    **dict.fromkeys([bool, np.bool_], "boolean"),
    **dict.fromkeys([float, np.float16, np.float32, np.float64], "double"),
}


def _attribute_kinds(records: Iterable[Record]) -> dict[str, str]:
    found: dict[str, set[str]] = defaultdict(set)
    for record in records:
        for name, value in record.items():
            found[name].add(_KINDS.get(type(value)) or _kind(value))
    return {name: _common_kind(kinds - {"none"}) for name, kinds in found.items()}


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return "string" if value.isprintable() or not FORBIDDEN.search(value) else "json"
    if isinstance(value, _INTEGERS) and -(2**63) <= value < 2**63:
        return "integer" if -(2**53) <= value <= 2**53 else "long"  # A double holds an "integer".
    return "json"


def _common_kind(kinds: set[str]) -> str:
    if kinds and kinds <= {"integer", "long"}:
        return "long"
    if kinds == {"integer", "double"}:
        return "number"
    return next(iter(kinds)) if len(kinds) == 1 else "json"


def value_writer(start: str, spell: Callable[[Any], Any], end: str, none: str = "") -> Writer:
    return lambda value: none if value is None else f"{start}{spell(value)}{end}"


def record_text(record: Record, writers: Mapping[str, Writer], owner: str, *ends: Any) -> str:
    """Return the text of all the values of one node or edge, naming any that cannot be stored."""
    text = ""
    for name, value in record.items():
        try:
            text += writers[name](value)
        except TypeError as error:
            owner = f"{owner} {abbreviated(ends)}".strip()
            raise TypeError(f"attribute {name!r} of {owner}: {error}; convert it") from None
    return text
