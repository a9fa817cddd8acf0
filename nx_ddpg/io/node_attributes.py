"""Adding node attributes without overwriting the user's own."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

from nx_ddpg._data.attributes import unused_name
from nx_ddpg.io.json_values import to_json

Nodes: TypeAlias = Mapping[Hashable, dict[str, Any]]
#: For each attribute's name, its values by node.
Attributes: TypeAlias = Mapping[str, Mapping[Hashable, Any]]


def set_attributes(nodes: Nodes, new: Attributes) -> None:
    """Set attributes in place. One whose values would change is kept as ``original_<name>``."""
    present = set().union(*nodes.values())
    taken = present | set(new)
    for name, values in new.items():
        holders = (
            {node: data for node, data in nodes.items() if name in data} if name in present else {}
        )
        if not all(_same(data[name], values.get(node)) for node, data in holders.items()):
            original = unused_name(name, taken)
            for data in holders.values():
                data[original] = data.pop(name)
        for node, value in values.items():
            if node in nodes:
                nodes[node][name] = value


def _same(old: Any, new: Any) -> bool:
    try:
        return to_json(old) == to_json(new)
    except TypeError:
        return False
