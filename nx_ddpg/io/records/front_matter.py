"""The fields at the top of a Markdown note: YAML front matter, or Logseq's properties."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from nx_ddpg.io.limits import MAX_DEPTH

_YAML = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PROPERTIES = re.compile(r"(?:[\w-]+::(?: .*)?(?:\n|\Z))+")
#: A field's name, and all that follows until the next line that starts one.
_FIELD = re.compile(r"^(\w[^:\n]*)::?(.*(?:\n(?!\w[^:\n]*:).*)*)", re.MULTILINE)
#: Aliases may make the fields this many times as long as their text.
_MAX_GROWTH = 20
#: The faster parser, libyaml, recurses without limit, so it gets only text too short to nest far.
_MAX_FOR_LIBYAML = 1000


class FrontMatter(NamedTuple):
    values: dict[str, Any]
    #: The same, with every scalar as it was typed: the tag 007 is not 7, nor the title No false.
    texts: dict[str, Any]
    is_valid: bool = True


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """Return a note's fields and its body."""
    if found := _PROPERTIES.match(text):
        fields = {name: value.strip() for name, value in _FIELD.findall(found[0])}
        return FrontMatter(fields, dict(fields)), text[found.end() :]
    if (found := _YAML.match(text)) and (front := _loaded(found[1]) or _salvaged(found[1])):
        return front, text[found.end() :]
    return FrontMatter({}, {}), text


def strings(value: Any) -> Iterator[str]:
    """Yield the scalars in one of ``texts``."""
    match value:
        case str():
            yield value
        case [[str(name)]]:  # What YAML makes of a link without quotes.
            yield f"[[{name}]]"
        case list() | dict():
            for item in value.values() if isinstance(value, dict) else value:
                yield from strings(item)


def _loaded(text: str) -> FrontMatter | None:
    import yaml

    is_fast = yaml.__with_libyaml__ and len(text) <= _MAX_FOR_LIBYAML
    loader = yaml.CSafeLoader if is_fast else yaml.SafeLoader
    try:
        node = yaml.compose(text, loader) or yaml.MappingNode("tag:yaml.org,2002:map", [])
        if not isinstance(node, yaml.MappingNode) or not _fits(node, _MAX_GROWTH * len(text) + 1):
            return None
        values = yaml.constructor.SafeConstructor().construct_document(node)
        texts = yaml.constructor.BaseConstructor().construct_document(node)
        return FrontMatter({str(name): value for name, value in values.items()}, texts)
    # PyYAML lets the errors of int(), date() and their like through.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        return None


def _fits(root: Any, room: int) -> bool:
    """Whether a YAML node stays small and shallow once its aliases are written out."""
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        room -= 1 + len(node.value)
        if room < 0 or depth > MAX_DEPTH:
            return False
        if node.id == "mapping":
            stack += [(child, depth + 1) for pair in node.value for child in pair]
        elif node.id == "sequence":
            stack += [(child, depth + 1) for child in node.value]
    return True


def _salvaged(text: str) -> FrontMatter | None:
    """Read invalid YAML field by field, and keep the bad ones as text."""
    text = re.sub(r"(?m)^#.*", "", text).strip()
    if not _FIELD.match(text):
        return None  # It is prose between two rules.
    front = FrontMatter({}, {}, is_valid=False)
    for found in _FIELD.finditer(text):
        typed = {found[1]: found[2].strip()}
        values, texts, _ = _loaded(found[0]) or FrontMatter(typed, typed)
        front.values.update(values)
        front.texts.update(texts)
    return front
