"""One GraphML key for each attribute, of the plainest type that holds all its values."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from types import NoneType
from typing import Any, NamedTuple

import numpy as np

from nx_ddpg.io.graphml.format import JSON_KEY, NONE_KEY, NONE_SUFFIX
from nx_ddpg.io.values import to_json

#: Characters that XML 1.0 cannot carry, even as references.
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile('[&<>"\t\n\r]')
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}  # As Java programs read them.


def escape(text: str) -> str:
    """Return text fit for an XML attribute or element, with its white space preserved."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", text)


def _double(value: Any) -> str:
    text = repr(float(value))
    return _NOT_FINITE.get(text, text)


def _json(value: Any) -> str:
    return to_json(value).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


_WRITERS: dict[str, Callable[[Any], Any]] = {
    "boolean": lambda value: "true" if value else "false",
    "long": int,
    "double": _double,
    "string": escape,
    "json": _json,
}


class Key(NamedTuple):
    """A declared attribute. ``element`` returns the ``<data>`` element for one of its values."""

    declaration: str
    element: Callable[[Any], str]


def declare_keys(domain: str, records: Iterable[Mapping[Any, Any]]) -> dict[str, Key]:
    """Return a key for each attribute of the graph, of its nodes or of its edges."""
    kinds: dict[Any, set[str]] = defaultdict(set)
    for record in records:
        for name, value in record.items():
            kinds[name].add(_KINDS.get(type(value)) or _kind(value))
    for name in kinds:
        if not isinstance(name, str) or FORBIDDEN.search(name):
            raise ValueError(f"GraphML cannot hold the {domain} attribute name {name!r}; rename it")
    # Not d0, d1, ... as is customary: Gephi takes the keys d3 and d7 for captions.
    return {
        name: _key(f"{domain[0]}{number}", domain, name, found)
        for number, (name, found) in enumerate(kinds.items())
    }


#: Types whose kind does not depend on the value.
_KINDS: dict[type, str] = {
    NoneType: "none",
    **dict.fromkeys([bool, np.bool_], "boolean"),
    **dict.fromkeys([float, np.float16, np.float32, np.float64], "double"),
}


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return "json" if FORBIDDEN.search(value) else "string"
    if isinstance(value, int | np.integer) and -(2**63) <= value < 2**63:
        return "integer" if -(2**53) <= value <= 2**53 else "long"  # A double holds an "integer".
    return "json"


def _common_type(kinds: set[str]) -> str:
    if kinds <= {"integer", "long"}:
        return "long"
    if kinds <= {"integer", "double"}:
        return "double"
    return next(iter(kinds)) if len(kinds) == 1 else "json"


def _key(key_id: str, domain: str, name: str, kinds: set[str]) -> Key:
    kind = _common_type(kinds - {"none"} or {"json"})
    write = _WRITERS[kind]

    def declaration(key_id: str, name: str, kind: str, note: str = "") -> str:
        start = f'<key id="{key_id}" for="{domain}" attr.name="{escape(name)}" attr.type="{kind}"'
        return f"{start}><desc>{note}</desc></key>\n" if note else f"{start}/>\n"

    def element(value: Any) -> str:
        if value is None and kind != "json":
            return f'<data key="{key_id}_none">true</data>'
        return f'<data key="{key_id}">{write(value)}</data>'

    def number(value: Any) -> str:
        """The same, with fewer calls, for the weights that make up most of a file."""
        if type(value) is float and value - value == 0:
            return f'<data key="{key_id}">{value!r}</data>'
        return element(value)

    if kind == "json":
        return Key(declaration(key_id, name, "string", JSON_KEY), element)
    marker = declaration(f"{key_id}_none", name + NONE_SUFFIX, "boolean", NONE_KEY)
    return Key(
        declaration(key_id, name, kind) + marker * ("none" in kinds),
        number if kind == "double" else element,
    )
