"""What a verb's SOURCE stands for: a named data set, or the user's files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx

from nx_ddpg._data.points import attribute_names
from nx_ddpg.io.counts import forget_counts
from nx_ddpg.io.formats.drawing import has_captions
from nx_ddpg.io.formats.graph_files import GRAPH_READERS
from nx_ddpg.io.formats.matrices import labelled_nodes
from nx_ddpg.io.network import read_network
from nx_ddpg.io.paths import format_of, is_bare_name
from nx_ddpg.io.records.sources import holds_records

NETWORKS = ("wiki", "cora", "citeseer")
POINT_CLOUDS = ("digits", "letter")


class Source(NamedTuple):
    """A graph (without edges, for points) and the attributes of its features and labels."""

    graph: nx.Graph
    feature_names: str | list[str] = "features"
    label_name: str | None = "label"

    @property
    def features(self) -> str | list[str]:
        if (names := self.optional_features) is None:
            raise ValueError("the nodes have no features; give them with `features`")
        return names

    @property
    def optional_features(self) -> str | list[str] | None:
        absent = self.feature_names == "features" and not self._has("features")
        return None if absent else self.feature_names

    @property
    def labels(self) -> str | None:
        return self.label_name if self.label_name and self._has(self.label_name) else None

    def _has(self, name: str) -> bool:
        return any(value is not None for _, value in self.graph.nodes(data=name))


def load(
    sources: Sequence[str], files: dict[str, Any], *, points: bool = False, mixed: bool = False
) -> Source:
    """Load a network, or with ``points`` anything that has features. Files shadow data sets."""
    source, *more = sources
    if not more and not Path(source).is_file() and source in NETWORKS + POINT_CLOUDS:
        if files:
            raise ValueError(f"`{next(iter(files))}` goes with files, not the data set {source}")
        if source in POINT_CLOUDS and not points:
            raise ValueError(f"{source} has no links; make a graph with: nx-ddpg learn {source}")
        return Source(_data_set(source))
    if is_bare_name(source) and not Path(source).expanduser().is_dir():
        names = ", ".join(POINT_CLOUDS + NETWORKS)
        raise ValueError(f"{source} is neither a file nor one of the data sets {names}")

    options = dict(files)
    if "columns" in options:
        options["columns"] = [name for names in options["columns"] for name in names.split(",")]
    if "stop_word" in options:
        if options.get("stop_words") is False:
            raise ValueError("`stop_word` adds to the words that --no-stop-words turns off")
        options["stop_words"] = options.pop("stop_word")
    if options.get("id_column") in ("none", "1"):
        options["id_column"] = options["id_column"] == "1"
    if options.get("missing") == "infer":
        options["missing"] = "keep"
    if more or holds_records(source, options.get("encoding"), tables=not options.get("ends")):
        return Source(read_network(sources, mixed=mixed, **options))
    if format_of(source) in GRAPH_READERS and not (
        points and format_of(source) in (".mtx", ".mat")
    ):
        return _graph_file(source, options, mixed)
    if points and "features" not in options and format_of(source) != ".cites":
        return Source(read_network(None, source, mixed=mixed, **options))
    return Source(read_network(source, mixed=mixed, **options))


def _graph_file(path: str, options: dict[str, Any], mixed: bool) -> Source:
    """Load a graph file, in which features and labels may name attributes of its nodes."""
    named = {}
    for option, field in ("features", "feature_names"), ("labels", "label_name"):
        from_table = option == "labels" and "features" in options
        if is_bare_name(options.get(option)) and not from_table:
            named[field] = options.pop(option)
    if "features" not in options and "columns" in options:
        named["feature_names"] = options.pop("columns")
    source = Source(read_network(path, mixed=mixed and "features" in options, **options), **named)
    if not options.keys() & {"features", "text", "labels"}:
        forget_counts(source.graph)
    if not mixed and not options.keys() & {"features", "text"}:
        source = _with_numbers(source, path, options)
    if "labels" not in options and "label_name" not in named:
        # A file of ours that another program saved again has captions, and the classes in "class".
        is_class = source.labels is not None and not has_captions(source.graph.nodes)
        return source if is_class else source._replace(label_name="class")
    if "label_name" in named and source.labels is None:
        raise ValueError(f"{source.label_name} is neither a file nor an attribute of the nodes")
    return source


def _with_numbers(source: Source, path: str, options: dict[str, Any]) -> Source:
    """Read the file again if its features are numbers saved as text, or some are to be dropped."""
    names = attribute_names(source.feature_names) or []
    kinds = {type(data.get(name)) for data in source.graph.nodes.values() for name in names}
    drop = options.get("missing") == "drop"
    if str in kinds or (drop and type(None) in kinds):
        with suppress(ValueError):  # The verb takes them as they are, or says why it cannot.
            return Source(
                read_network(path, columns=names, **options), label_name=source.label_name
            )
    return source


def _data_set(name: str) -> nx.Graph:
    if name == "digits":
        from sklearn.datasets import load_digits

        X, y = load_digits(return_X_y=True)
    else:
        from nx_ddpg import datasets

        if name in NETWORKS:
            return getattr(datasets, f"load_{name}")()
        X, y = datasets.load_letter()
    return labelled_nodes(nx.Graph(name=name), X, y)
