"""Where a verb's results go: files by their suffix, and a summary to the terminal."""

import json
import math
import os
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import Any

import click
import networkx as nx
import numpy as np
import pandas as pd

import nx_ddpg as nd
from nx_ddpg._data.attributes import unused_name
from nx_ddpg._data.communities import COMMUNITY, community_names
from nx_ddpg._data.report import needs_features
from nx_ddpg._data.titles import with_node_columns
from nx_ddpg.cli.options import GRAPHS, IMAGES, MAPS, PICTURES, TABLES, WHOLE_GRAPHS
from nx_ddpg.io import export
from nx_ddpg.io.network import read_network
from nx_ddpg.io.paths import format_of, is_compressed, replacing, writable, writing
from nx_ddpg.io.tables.nodes import FEATURE_TEXTS
from nx_ddpg.io.tables.table import nodes_by_text
from nx_ddpg.typing import FeaturesLike, LabelsLike

#: Sharp on a dense screen or a page, and still a small file.
DOTS_PER_INCH = 150


@dataclass
class Outputs:
    paths: Sequence[str] = ()
    layout: bool | None = None
    start: str | None = None
    omit_features: bool | None = None
    as_json: bool = False
    #: The node attributes that tables and maps get, and the graph that has them.
    show: Sequence[str] | None = None
    source: nx.Graph = field(default_factory=nx.Graph)
    written: list[str] = field(default_factory=list)
    #: The features that a layout uses, and the heading of a map.
    features: str | list[str] | None = None
    heading: str | None = None
    #: The graph in the file ``start``.
    earlier: nx.Graph | None = None

    def check(
        self, formats: Collection[str], inputs: Iterable[str | None], *, updates: bool = False
    ) -> None:
        """Raise, before any work is done, if an output could not be written.

        A verb that ``updates`` communities has a use for ``start`` even without a layout.
        """
        sources = [path for path in inputs if path and os.path.exists(path)]
        for path in self.paths:
            suffix = format_of(path)
            if suffix not in formats or (is_compressed(path) and suffix in (*PICTURES, ".npz")):
                raise ValueError(f"cannot write {path}; end its name in {', '.join(formats)}")
            if writable(path).exists() and any(os.path.samefile(path, other) for other in sources):
                raise ValueError(f"{path} is also an input; choose another name")
            for suffixes, module, extra in (
                (IMAGES, "matplotlib", "plot"),
                (".parquet", "pyarrow", "parquet"),
            ):
                if suffix in suffixes and not find_spec(module):
                    raise ImportError(f"{path} needs {module}: pip install 'nx-ddpg[{extra}]'")
        if self.start is not None:
            self.earlier = read_network(self.start)
            if updates and community_names(self.earlier, COMMUNITY) is not None:
                return
            laid_out = self.layout is not False and self.ending_in(WHOLE_GRAPHS)
            if not (laid_out or self.ending_in(PICTURES)):
                raise ValueError("`start` goes with a graph file's layout, a picture or a map")
            if not stored_positions(self.earlier):
                raise ValueError(f"{self.start} holds no positions; write it with --layout")

    def ending_in(self, formats: Collection[str]) -> list[str]:
        return [path for path in self.paths if format_of(path) in formats]

    def graph(
        self,
        G: nx.Graph,
        labels: LabelsLike | None,
        *,
        before: nx.Graph | None = None,
        formats: Collection[str] = GRAPHS,
    ) -> None:
        """Write G as files and pictures. ``labels`` is an attribute's name or a propagation."""
        positions = cache(lambda: self.place(G))
        layout, omit = self.layout, self.omit_features
        if layout is None:
            has_topics = community_names(G, labels) is not None
            is_for_viewing = before is not None or "records" in G.graph or has_topics
            layout = self.start is not None or (is_for_viewing and not stored_positions(G))
        for path in self.ending_in(formats):
            placed = layout and format_of(path) in WHOLE_GRAPHS
            left_out = export.write_graph(
                G,
                path,
                features=FEATURE_TEXTS not in G.graph if omit is None else not omit,
                positions=positions() if placed else None,
                labels=labels if placed or not isinstance(labels, str) else None,
            )
            self.written.append(path)
            if left_out:
                click.echo(f"Not in {path}: {'; '.join(left_out)}. GraphML holds all.", err=True)
        if self.ending_in(PICTURES):
            self.drawing(G, labels, positions(), before)

    def place(self, G: nx.Graph) -> dict[Hashable, np.ndarray]:
        stored = {} if self.earlier is None else stored_positions(self.earlier)
        earlier = {str(node): xy for node, xy in stored.items()}
        start = (
            {node: earlier[str(node)] for node in G if str(node) in earlier} if earlier else None
        )
        features = "auto" if self.features == "features" else self.features
        features = features if needs_features(G) else None
        return nd.plotting.layout(G, features=features, start=start)

    def drawing(
        self,
        G: nx.Graph,
        labels: LabelsLike | None,
        positions: FeaturesLike,
        before: nx.Graph | None,
    ) -> None:
        """Write G as images and maps, with the changes from ``before`` marked."""
        if before is None:
            self.picture(lambda: nd.plotting.draw_graph(G, labels, positions=positions))
        else:
            self.picture(
                lambda: nd.plotting.draw_refinement(before, G, labels, positions=positions)[0]
            )
        if paths := self.ending_in(MAPS):
            figure = nd.plotting.draw_map(
                G, labels, before=before, positions=positions, show=self.show, heading=self.heading
            )
            for path in paths:
                nd.plotting.write_map(figure, path)
            self.written += paths

    def table(self, table: pd.DataFrame, last: pd.DataFrame | None = None) -> None:
        """Write a table by node, with the shown attributes before the ``last`` columns."""
        for path in self.ending_in(TABLES):
            nodes_by_text(table.index)  # Raises if two nodes would be written alike.
            rows = table.reset_index(names="node")
            rows = with_node_columns(rows, self.source, self.show or (), {"": table.index})
            if last is not None:
                names = [unused_name(name, rows.columns) for name in last]
                rows = pd.concat([rows, last.set_axis(rows.index).set_axis(names, axis=1)], axis=1)
            self.rows(rows, path)

    def rows(self, table: pd.DataFrame, path: str) -> None:
        export.write_table(table, path)
        self.written.append(path)

    def array(self, array: np.ndarray) -> None:
        for path in self.ending_in([".npy"]):
            with writing(path) as file:
                np.save(file, array)
            self.written.append(path)

    def picture(self, draw: Callable[[], Any]) -> None:
        """Save the figure of the axes that ``draw`` returns, if any image was asked for."""
        if not (paths := self.ending_in(IMAGES)):
            return
        from matplotlib import pyplot

        pyplot.switch_backend("agg")
        figure = draw().figure
        for path in paths:
            with replacing(path) as draft:
                figure.savefig(draft, dpi=DOTS_PER_INCH)
            self.written.append(path)
        pyplot.close(figure)

    def summary(self, lines: Iterable[str], facts: dict[str, Any]) -> None:
        if self.as_json:
            plain = {name: value for name, value in facts.items() if _is_json(value)}
            tables = {
                name: json.loads(value.to_json(orient="records"))
                for name, value in facts.items()
                if isinstance(value, pd.DataFrame)
            }
            click.echo(json.dumps(plain | tables | {"written": self.written}))
            return
        for line in lines:
            click.echo(line)
        click.echo(
            f"Wrote {', '.join(self.written)}" if self.written else "Nothing written; add -o FILE."
        )


def stored_positions(G: nx.Graph) -> dict[Hashable, list[float]]:
    """Return the attributes ``x`` and ``y`` of the nodes that have them."""
    given = {node: [data.get("x"), data.get("y")] for node, data in G.nodes.items()}
    return {node: xy for node, xy in given.items() if all(isinstance(v, float) for v in xy)}


def _is_json(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int | None)
