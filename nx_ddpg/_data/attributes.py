"""The attributes of a result: what the user gave is never overwritten."""

from collections.abc import Container, Hashable, Mapping
from typing import Any

#: The edge attribute that holds an edge's length. The weight is a similarity.
DISTANCE = "distance"


def unused_name(name: str, taken: Container[Hashable]) -> str:
    """Return the first of name, original_<name>, original_<name>_2, ... that is not taken."""
    if name not in taken:
        return name
    candidate, number = f"original_{name}", 1
    while candidate in taken:
        number += 1
        candidate = f"original_{name}_{number}"
    return candidate


def check_weight_name(weight: Any) -> None:
    if not isinstance(weight, str):
        raise ValueError(f"weight must name the edge attribute to write, not {weight!r}")
    if weight == DISTANCE:
        raise ValueError(f"weight cannot be {DISTANCE!r}, which holds each edge's length")


def with_attributes(given: Mapping[Any, Any], new: Mapping[str, Any]) -> dict[Any, Any]:
    """Return both sets of attributes. A given one whose name is needed moves to an unused name."""
    attributes = dict(given)
    for name in new:
        if name in given:
            attributes[unused_name(name, {*attributes, *new})] = attributes.pop(name)
    return {**attributes, **new}
