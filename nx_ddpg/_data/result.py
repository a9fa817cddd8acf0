"""A network to refine or rewire. The result's edges keep every value that its links had."""

import json
from collections.abc import Hashable, Iterator
from itertools import chain
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from nx_ddpg._data import dissimilarities
from nx_ddpg._data.attributes import DISTANCE, check_weight_name, unused_name
from nx_ddpg._data.build import assemble, check_edges_fit, gc_paused
from nx_ddpg._data.links import link_attributes
from nx_ddpg._data.points import Points
from nx_ddpg._data.report import DISSIMILARITIES, EdgeNames, Report, report_of
from nx_ddpg._metrics.base import Metric
from nx_ddpg._solver.options import Solution
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Pairs

#: The edge attribute that lists the links behind an edge, each with its own attributes.
MERGED = "merged_links"
ORIGIN, REJECTED = "origin", "rejected"
#: The weight of a rejected link that holds a component together: labels cross it as a last resort.
HELD_WEIGHT = 0.002

_JSON_SCALARS = str, int, float, np.integer, np.floating, np.bool_, type(None)


class Network:
    """G's points and links. The links become edges with a weight and a distance.

    Rewired edges also get an origin. An attribute whose name the edges need moves to a name that no
    link of G has.
    """

    def __init__(self, G: nx.Graph, links: Pairs, weight: str, *, rewired: bool) -> None:
        self.G, self.links, self.points = G, links, Points(list(G), None, G)
        check_weight_name(weight)
        if weight == MERGED or weight == (ORIGIN if rewired else REJECTED):
            raise ValueError(f"weight cannot be {weight!r}, which the edges need for another use")
        self.nodes, self.adjacent = list(G), dict(G.adjacency())
        self.is_directed, self.is_multigraph = G.is_directed(), G.is_multigraph()
        self.weight, self.rewired, self.previous = weight, rewired, report_of(G).edges
        given = set(chain.from_iterable(link_attributes(G)))
        taken = given | {weight, "weight", ORIGIN, MERGED}
        needed = DISTANCE, ORIGIN, MERGED, REJECTED
        self.moved = {name: unused_name(name, taken) for name in needed}
        self.moved[weight] = unused_name("weight", taken)
        former = self.previous.former_weights + (self.moved[weight],) * (weight in given)
        self.names = EdgeNames(weight, former, rewired or self.previous.origin)

    def result(
        self,
        solution: Solution,
        candidates: Pairs,
        record: dict[str, Floats],
        metric: Metric,
        held: Pairs | None = None,
    ) -> nx.Graph:
        """Return the solution as a graph, with the rejected links that are ``held``.

        ``record`` has columns by candidate, among them the dissimilarities as "values".
        """
        (pairs, weights, report), links, n = solution, self.links, len(self.nodes)
        rejected = None
        if held is not None:
            solved, pairs = weights, pairs.union(held, n)
            rejected = np.isin(pairs.keys(n), held.keys(n))
            weights = np.full(pairs.size, HELD_WEIGHT)
            weights[~rejected] = solved
        keys = candidates.keys(n)
        distances = metric.distances(record["values"][np.searchsorted(keys, pairs.keys(n))])
        given = np.ones(pairs.size, bool)
        if self.rewired:
            check_edges_fit(pairs.size, "lower n_neighbors or lam")
            given = np.isin(pairs.keys(n), links.keys(n), assume_unique=True)
            report["links_added"] = int((~given).sum())
        kept, self_loops = int(given.sum()), nx.number_of_selfloops(self.G)
        report |= {
            "links_given": links.size,
            "links_kept": kept,
            "links_removed": links.size - kept,
            "links_merged": self.G.number_of_edges() - self_loops - links.size,
            "self_loops_dropped": self_loops,
            DISSIMILARITIES: dissimilarities.encode(self.nodes, candidates, record),
        }
        return self._graph(pairs, weights, distances, given, rejected, Report(report, self.names))

    @gc_paused()
    def _graph(
        self,
        pairs: Pairs,
        weights: Floats,
        distances: Floats,
        given: Mask,
        rejected: Mask | None,
        report: Report,
    ) -> nx.Graph:
        directed = self.is_directed and not self.rewired
        ends, owners, two_way = self._arcs(pairs.take(given), directed)
        nodes, adjacent = self.nodes, self.adjacent
        records = [
            self._merge([(i, j), (j, i)][: 1 + both])
            if both or self.is_multigraph
            else dict(adjacent[nodes[i]][nodes[j]])
            for i, j, both in zip(*ends.T.tolist(), two_way.tolist(), strict=True)
        ]
        self._set(records, self.weight, weights[given][owners].tolist())
        self._set(records, DISTANCE, distances[given][owners].tolist())
        if rejected is not None:
            self._set(records, REJECTED, rejected[owners].tolist())
        if self.rewired:
            known = self.previous.origin
            unmarked = [one for one in records if not (known and _is_origin(one.get(ORIGIN)))]
            self._set(unmarked, ORIGIN, ["given"] * len(unmarked))
        records += [
            {self.weight: value, DISTANCE: distance, ORIGIN: "added"}
            for value, distance in _rows(~given, weights, distances)
        ]
        edges = np.vstack([ends, np.column_stack(pairs)[~given]])
        return assemble(self.points, edges, records, report, directed)

    def _arcs(self, pairs: Pairs, directed: bool) -> tuple[Ints, Ints, Mask]:
        """Return the ends of the result's edges, the pair of each, and which merge both ways."""
        ends = np.column_stack(pairs)
        if not self.is_directed:
            return ends, np.arange(pairs.size), np.zeros(pairs.size, bool)
        arcs = np.column_stack([ends, ends[:, ::-1]]).reshape(-1, 2)
        tails, heads = (map(self.nodes.__getitem__, side) for side in arcs.T.tolist())
        exists = np.array([v in self.adjacent[u] for u, v in zip(tails, heads, strict=True)], bool)
        two_way = (exists[::2] & exists[1::2]) & (not directed)
        exists[1::2] &= ~two_way
        owners = np.flatnonzero(exists) // 2
        return arcs[exists], owners, two_way[owners]

    def _links(self, arcs: list[tuple[int, int]]) -> Iterator[dict[str, Any]]:
        """Yield each link along these arcs as an entry of `MERGED`."""
        for i, j in arcs:
            u, v = self.nodes[i], self.nodes[j]
            entry, ends = self.adjacent[u][v], {"source": _id(u), "target": _id(v)}
            for key, data in entry.items() if self.is_multigraph else [(None, entry)]:
                yield ends | ({} if key is None else {"key": key}) | {"attributes": dict(data)}

    def _merge(self, arcs: list[tuple[int, int]]) -> dict[str, Any]:
        """Merge the links: the first to have an attribute gives its value, and weights add up."""
        links = list(self._links(arcs))
        record: dict[str, Any] = {}
        for link in links:
            for name, value in link["attributes"].items():
                record.setdefault(name, value)
        for name in {self.weight, *self.previous.former_weights}:
            values = [link["attributes"][name] for link in links if name in link["attributes"]]
            if len(values) > 1 and all(isinstance(value, Real) for value in values):
                record[name] = sum(values)
        own_keys = {link.get("key") for link in links} - {None, *range(len(links))}
        if own_keys or (len(links) > 1 and record):
            self._set([record], MERGED, [_json_if_lossless(links)])
        return record

    def _set(self, records: list[dict[str, Any]], name: str, values: list[Any]) -> None:
        for record, value in zip(records, values, strict=True):
            if name in record:
                record[self.moved[name]] = record[name]
            record[name] = value


def _rows(chosen: Mask, *columns: np.ndarray) -> Iterator[tuple[Any, ...]]:
    return zip(*(column[chosen].tolist() for column in columns), strict=True)


def _is_origin(value: Any) -> bool:
    return isinstance(value, str) and value in ("given", "added")


def _json_if_lossless(links: list[dict[str, Any]]) -> str | list[dict[str, Any]]:
    """Return the links as JSON text, which any file can hold, unless that would alter a value."""
    lossless = all(
        isinstance(name, str) and isinstance(value, _JSON_SCALARS)
        for link in links
        for name, value in [("key", link.get("key")), *link["attributes"].items()]
    )
    return json.dumps(links, ensure_ascii=False, default=_number) if lossless else links


def _id(node: Hashable) -> Hashable:
    return node if isinstance(node, _JSON_SCALARS) else str(node)


def _number(value: np.generic) -> Any:
    return float(value) if isinstance(value, np.floating) else value.item()
