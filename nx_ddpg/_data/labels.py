"""Every form in which users give labels, as a class for each labelled node."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.frames import as_series
from nx_ddpg._data.points import check_row_order
from nx_ddpg._utils.arrays import Floats, Ints
from nx_ddpg._utils.checks import abbreviated, positive_number
from nx_ddpg.typing import LabelsLike, Priors

#: So many classes may be numbers such as 1.5, even with one seed each.
FEW_CLASSES = 10
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(e[-+]?\d+)?")


class UnknownNodes(nx.NodeNotFound, ValueError):
    """Labels were given for nodes that the graph lacks."""


class Labels(NamedTuple):
    #: The class of each node that has one.
    by_node: dict[Hashable, Hashable]
    #: The values that were read as no label, besides None and NaN.
    unlabeled: tuple[Hashable, ...]

    def numbered(self, nodes: Collection[Hashable]) -> tuple[list[Hashable], Ints]:
        """Return the classes, and the position of each node's class among them, or -1."""
        classes: list[Any] = list(dict.fromkeys(self.by_node.values()))
        with suppress(TypeError):  # Classes that cannot be compared stay in the order given.
            classes = sorted(classes)
        position = {label: at for at, label in enumerate(classes)}
        numbers = (position.get(self.by_node.get(node), -1) for node in nodes)
        return classes, np.fromiter(numbers, np.intp, len(nodes))


def as_labels(
    G: nx.Graph, labels: LabelsLike, unlabeled: Collection[Hashable] | None = None
) -> Labels:
    """Read a mapping or Series by node, an attribute's name, a list in node order, or a result.

    None and NaN are no label, and so are the values in ``unlabeled``. By default that is -1 if
    every node has a value: see `minus_one_markers`. In a result, -1 is a class.
    """
    if not isinstance(labels, Mapping | pd.Series) and hasattr(labels, "labels"):
        return as_labels(G, labels.labels, () if unlabeled is None else unlabeled)
    given: dict[Hashable, Hashable] = {}
    for node, label in _items(G, labels):
        if label is None or pd.isna(label) is True:
            continue
        if not pd.api.types.is_hashable(label):
            raise TypeError(f"node {node!r} has the label {label!r}, but a class must be hashable")
        if given.setdefault(node, label) != label:
            raise ValueError(f"node {node!r} has two labels, {given[node]!r} and {label!r}")
    if unknown := [node for node in given if node not in G]:
        raise UnknownNodes(f"labels name {abbreviated(unknown)}, which are not nodes of the graph")
    if isinstance(labels, str) and not given:
        raise ValueError(f"no node has a {labels!r} attribute")

    if unlabeled is None:
        unlabeled = minus_one_markers(given.values()) if len(given) == len(G) else ()
    markers: dict[Any, None]
    markers = dict.fromkeys(unlabeled if pd.api.types.is_list_like(unlabeled) else [unlabeled])
    return Labels({node: c for node, c in given.items() if c not in markers}, tuple(markers))


def numbered_seeds(
    G: nx.Graph, labels: LabelsLike, unlabeled: Collection[Hashable] | None, *, needed: bool = True
) -> tuple[list[Hashable], Ints, tuple[Hashable, ...]]:
    """Return the classes, each node's position among them or -1, and the marks of no label."""
    given = as_labels(G, labels, unlabeled)
    if needed and not given.by_node:
        reason = f", since {abbreviated(given.unlabeled)} means none (see `unlabeled`)"
        raise ValueError(f"no node has a label to propagate{reason if given.unlabeled else ''}")
    classes, seeds = given.numbered(G)
    fractions = [label for label in classes if _FRACTION.fullmatch(str(label))]
    if len(fractions) > max(FEW_CLASSES, len(given.by_node) / 2):
        raise ValueError(
            f"the labels look like measurements, not classes: {len(given.by_node):,} nodes have "
            f"{len(classes):,} values, such as {fractions[0]}; cut them into a few named ranges"
        )
    return classes, seeds, given.unlabeled


def class_sizes(priors: Priors, classes: list[Hashable]) -> Floats | str | None:
    """Return given sizes in the order of the classes, and "auto" or None as they are."""
    if isinstance(priors, str) and priors != "auto":
        raise ValueError(f"priors must be each class's share, 'auto' or None, not {priors!r}")
    if priors is None or isinstance(priors, str):
        return priors
    if not isinstance(given := as_series(priors), Mapping | pd.Series):
        raise TypeError(f"priors must map classes to their sizes, not be {type(priors).__name__}")
    sizes = dict(given.items())
    if unmatched := set(sizes) ^ set(classes):
        raise ValueError(
            f"priors and seeds must name the same classes, unlike {abbreviated(unmatched)}"
        )
    return np.array([positive_number(f"priors[{label!r}]", sizes[label]) for label in classes])


def minus_one_markers(values: Iterable[Hashable]) -> tuple[Hashable, ...]:
    """Return the -1 among the values, scikit-learn's mark for no label, unless they are -1 and 1.

    The text "-1" counts too, since NumPy and files turn a -1 among words into it.
    """
    distinct = set(values)
    if distinct in ({-1, 1}, {"-1", "1"}, {"-1", "+1"}):
        return ()
    return tuple(marker for marker in (-1, "-1") if marker in distinct)


def _items(G: nx.Graph, labels: Any) -> Iterable[tuple[Hashable, Any]]:
    if isinstance(labels, str):
        return G.nodes(data=labels)
    if isinstance(labels, Mapping | pd.Series):
        return labels.items()
    if not isinstance(labels, Sequence) and not hasattr(labels, "__array__"):
        raise TypeError(
            "labels must be a mapping or Series by node, the name of a node attribute, or an array "
            f"in node order, not {type(labels).__name__}"
        )
    if len(shape := getattr(labels, "shape", (len(G),))) != 1:
        raise ValueError(f"labels must be one class for each node, not of the shape {shape}")
    if len(labels) != len(G):
        raise ValueError(
            f"there are {len(labels):,} labels for {len(G):,} nodes; "
            "to label only some nodes, give a mapping from node to class"
        )
    check_row_order(G, "dict(zip(sorted(G, key=float), labels))", "dict(zip(G, labels))")
    return zip(G, labels.tolist() if hasattr(labels, "tolist") else labels, strict=True)
