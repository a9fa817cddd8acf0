"""Ids and values as XML text, for GraphML and GEXF."""

import re
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_ddpg.io.json_values import to_json

#: Characters that XML 1.0 cannot carry, even as references.
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPECIAL_IN_ATTRIBUTES = re.compile('[&<>"\t\n\r]')
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}  # As Java programs read them.


def escape_attribute(text: str) -> str:
    """Return text fit for an XML attribute, with its white space preserved."""
    return _SPECIAL_IN_ATTRIBUTES.sub(lambda found: f"&#{ord(found[0])};", text)


def escape_content(text: str) -> str:
    """Return text fit for an XML element."""
    if "&" in text or "<" in text or ">" in text:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("\r", "&#13;")


def _double(value: Any) -> str:
    text = repr(float(value))
    return _NOT_FINITE.get(text, text)


def _number(value: Any) -> str:
    return str(int(value)) if isinstance(value, int | np.integer) else _double(value)


def formatter(kind: str, escape: Callable[[str], str]) -> Callable[[Any], Any]:
    """Return the function that spells the values of a column of this kind."""
    formatters: dict[str, Callable[[Any], Any]] = {
        "boolean": lambda value: "true" if value else "false",
        "long": int,
        "double": _double,
        "number": _number,
        "string": escape,
        "json": lambda value: escape(to_json(value)),
    }
    return formatters[kind]


def parse_boolean(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "false", "1", "0"):
        raise ValueError(f"{text!r} is neither true nor false")
    return word in ("true", "1")


def _parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        if "0x" not in text:
            raise
        return float.fromhex(text)  # As graph-tool writes them.


def _parse_integer(text: str) -> int:
    return int(text.strip().removesuffix(".0"))


def _list_parser(parse: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    def items(text: str) -> list[Any]:
        text = text.strip().removeprefix("[").removesuffix("]")
        pieces = re.findall(r'"[^"]*"|[^|\s][^|]*' if "|" in text else r'"[^"]*"|[^,\s][^,]*', text)
        return [parse(piece.strip().strip('"')) for piece in pieces]

    return items


#: Parsers for the types that GraphML and GEXF declare, in lower case. Any other type is text.
PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["boolean", "bool"], parse_boolean),
    **dict.fromkeys(["int", "long", "integer", "short", "byte", "biginteger"], _parse_integer),
    **dict.fromkeys(["float", "double", "bigdecimal"], _parse_float),
}
PARSERS |= {
    f"{prefix}{name}": _list_parser(parse)
    for name, parse in {**PARSERS, "string": str}.items()
    for prefix in ("list", "vector_")
}


def refuse_entity(name: str, *_: Any) -> None:
    raise ValueError(f"the XML entity {name!r} is refused, as entities can expand without limit")


def xml_type(kind: str) -> str:
    return {"number": "double", "json": "string"}.get(kind, kind)


class Ids(NamedTuple):
    """How the nodes of a graph are spelled in XML attributes."""

    text: Callable[[Any], Any]
    are_json: bool


def node_ids(G: nx.Graph) -> Ids:
    """Strings are their own ids. If any node is something else, all ids are JSON."""
    types = set(map(type, G))
    # Gephi skips a node whose id is empty.
    if types <= {str, np.str_} and "" not in G and not any(map(FORBIDDEN.search, G)):
        escaped = {node: text for node in G if (text := escape_attribute(node)) != node}
        return Ids(lambda node: escaped.get(node, node), are_json=False)
    if all(kind is int or issubclass(kind, np.integer) for kind in types):
        return Ids(int, are_json=True)
    return Ids({node: _json_id(node) for node in G}.__getitem__, are_json=True)


def _json_id(node: Hashable) -> str:
    try:
        return escape_attribute(to_json(node))
    except TypeError as error:
        raise TypeError(f"node {node!r}: {error}; rename it") from None
