"""What refinement or rewiring did to each link, and why."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data import dissimilarities as record
from nx_ddpg._data.comparison import PREPARED, compare
from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.links import arcs_of, links_of, positions_in
from nx_ddpg._data.metrics import CALLABLE
from nx_ddpg._data.points import check_not_empty
from nx_ddpg._data.report import DISSIMILARITIES, report_of
from nx_ddpg._data.result import HELD_WEIGHT
from nx_ddpg._data.terms import read_terms
from nx_ddpg._data.titles import shown_attributes, with_ends_shown
from nx_ddpg._data.weights import arc_matrix
from nx_ddpg._neighbors.paths import paired_products, shared_neighbors
from nx_ddpg._solver.problem import FOREST_WEIGHT, PROHIBITIVE, costs_of
from nx_ddpg._utils.arrays import Floats, Ints, Mask, Pairs
from nx_ddpg.links._model import Verdict, judge
from nx_ddpg.typing import FeaturesLike, MetricLike, MetricParams

#: A pair is called so only if less than this share of the pairs is more similar.
SIMILAR, FAIRLY_SIMILAR = 0.5, 0.9


def explain_edges(
    G: nx.Graph,
    H: nx.Graph,
    features: FeaturesLike | None = None,
    *,
    metric: MetricLike = "auto",
    metric_params: MetricParams | None = None,
    nodelist: Iterable[Hashable] | None = None,
    weight: str | None = None,
    show: str | Iterable[str] | None = None,
    shared_terms: bool = False,
    feature_names: Iterable[str] | None = None,
) -> pd.DataFrame:
    """List the links that were kept, removed or added on the way from G to H, and why.

    Parameters
    ----------
    G : graph
        The network as given.
    H : graph
        What `refine_graph` or `rewire_graph` made of it.
    features, nodelist : optional
        As in `refine_graph`, to compute the dissimilarities anew. By default they are read from
        H's report, which a copy, a pickle and a GraphML file all keep.
    metric, metric_params : optional
        How to compare `features`. "auto" is the way that H was made. If that was by a function,
        which a report cannot hold, the dissimilarities are read from the report.
    weight : str, optional
        The edge attribute of H to read. By default the one that holds its learned weights.
    show : str or list of str, optional
        Node attributes to add as columns: "title" gives ``source_title`` and ``target_title``.
        By default the titles, if the nodes have them.
    shared_terms : bool
        Add a column of the rarest words or other terms that both ends have in `features`.
    feature_names : list of str, optional
        As in `find_communities`.

    Returns
    -------
    DataFrame
        A row for each pair of nodes that G or H links, the most suspect first. So the first rows
        are the likeliest false links. For the likeliest missing ones, see `suggest_links`.

        - ``source``, ``target``: the ends, in the direction of a link of G if there is one.
        - ``status``: "kept", "removed" or "added".
        - ``rejected``: whether it scored below ``reject``. A rejected link is "kept" if it holds
          its component together.
        - ``reason``: why, in words. The notes list the reasons.
        - ``score``: the share of random pairs that it outscores, and ``evidence``: a sentence that
          says on what grounds. After `rewire_graph` or a named metric, features play no part.
        - ``dissimilarity``, and ``weight`` in H, which is 0 for a removed link.
        - ``shared_neighbors``: the nodes linked to both ends, in G or H.
        - ``suspicion``: ``1 - score``. In those two cases it is the percentile rank of the
          dissimilarity, from 0 to 1, divided by ``1 + shared_neighbors``.

    Raises
    ------
    ValueError
        If the graphs differ in their nodes, or the dissimilarities need `features`.

    Notes
    -----
    Each pair gets the first reason that is true of it.

    looks like chance; looks like chance, but holds the network together
        It is rejected, and is absent or held at weight 0.002.
    unlike chance
        It outscores ``reject``, and has just the weight that ``link_trust`` grants such a link.
    taken on trust
        Nothing could be rejected and it has just the weight that ``link_trust`` grants, or it has
        an end that cannot be compared.
    holds the network together
        It is held at weight 0.3 by ``keep_connected``.
    similar; fairly similar
        It is linked, within half of the ``scale``, and in the table's most similar half, or nine
        tenths.
    weakly similar
        It is linked, and within the ``scale``.
    dissimilar, but linked; too dissimilar
        It is at the ``scale`` or beyond it, or its cosine is not positive.
    the ends have nearer neighbours; one end has a nearer neighbour
        It was removed, and both ends, or one, have an edge of less dissimilarity.
    not similar enough
        It was removed, though neither end has such an edge.

    Examples
    --------
    >>> from nx_ddpg import refine_graph
    >>> G = nx.ring_of_cliques(6, 8)
    >>> H = refine_graph(G, {node: np.eye(6)[node // 8] for node in G}, keep_connected=False)
    >>> explain_edges(G, H).loc[0, ["status", "reason"]].tolist()
    ['removed', 'looks like chance']
    """
    links, position, n = links_of(G), positions_in(G, H), len(G)
    check_not_empty(G)
    shown, nodelist = shown_attributes(G, show), None if nodelist is None else list(nodelist)
    if shared_terms and features is None:
        raise ValueError("shared_terms needs features")
    if feature_names is not None and not shared_terms:
        raise ValueError("feature_names has no effect without shared_terms")
    report, names = report_of(H)
    if metric not in ("auto", report.get("metric")):
        report = report | {"scale": np.inf}  # H's scale is in another metric's unit.
    edges, weights = _weighted_pairs(H, position, weight or names.weight or "weight")
    pairs = links.union(edges, n)
    keys = pairs.keys(n)
    given, stays = np.isin(keys, links.keys(n)), np.isin(keys, edges.keys(n))
    weight_in_H = np.zeros(pairs.size)
    weight_in_H[np.searchsorted(keys, edges.keys(n))] = weights

    if features is None and (metric != "auto" or metric_params or nodelist is not None):
        raise ValueError("metric, metric_params and nodelist have no effect without features")
    text, stored = report.get(DISSIMILARITIES), None
    if text:
        stored = record.look_up(text, list(H), Pairs(*np.argsort(position)[np.array(pairs)]))
    reading = {k: report[k] for k in ("missing", "column_types") if k in report}
    data = Dataset(G, None, strength=report.get("strength"), references=report.get("references"))
    if features is None or (metric == "auto" and report.get("metric", "").startswith(CALLABLE)):
        if stored is None:
            raise ValueError(
                "H's report lacks the dissimilarities of some links: H was not made from this G, "
                "or one of them has changed; pass features, and metric too if H was made with a "
                "function"
            )
        dissimilarity = stored["values"]
    else:
        named = metric not in ("auto", "cosine", PREPARED)
        smoothing = 0 if named else report.get("smoothing", 0)
        if metric == "auto":
            metric = report.get("metric", PREPARED if report.get("smoothed") else "cosine")
            metric_params = metric_params or report.get("metric_params")
        described = replace(
            data, features=features, nodelist=nodelist, **({} if named else reading)
        )
        dissimilarity = compare(described, metric, metric_params, smoothing).dissimilarities(pairs)

    judged = stored if stored and "scores" in stored else judge(data, pairs).columns()
    rejected = (judged["scores"] < report.get("reject", 0)) & (weight_in_H <= HELD_WEIGHT)
    if metric != "auto":
        report = report | {"metric": metric}
    arcs, nodes = arcs_of(G), np.fromiter(G, object, n)
    backwards = given & ~np.isin(keys, arcs.take(arcs.i < arcs.j).keys(n))
    table = pd.DataFrame(
        {
            "source": nodes[np.where(backwards, pairs.j, pairs.i)],
            "target": nodes[np.where(backwards, pairs.i, pairs.j)],
            "status": np.select([~given, stays], ["added", "kept"], "removed"),
            "rejected": rejected,
            "reason": _reasons(pairs, weight_in_H, data, dissimilarity, rejected, report),
            "score": judged["scores"],
            "evidence": _sentences(judged, pairs, data),
            "dissimilarity": dissimilarity,
            "weight": weight_in_H,
            "shared_neighbors": shared_neighbors(pairs, pairs, n),
        }
    )
    percentile = table["dissimilarity"].rank(method="max", pct=True)
    table["suspicion"] = percentile / (1 + table["shared_neighbors"])
    if judged is stored:
        table["suspicion"] = 1 - table["score"]
    if shared_terms:
        types = report.get("column_types", "auto")
        terms = read_terms(Dataset(G, features, nodelist, "infer", types), feature_names)
        table["shared_terms"] = terms and terms.shared(pairs)
    table = with_ends_shown(table, G, shown)
    return table.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)


def _weighted_pairs(H: nx.Graph, position: Ints, weight: str) -> tuple[Pairs, Floats]:
    """Return H's pairs, renumbered by ``position``. Both directions of a pair have one weight."""
    W = arc_matrix(H, weight).tocoo()
    keys, first = np.unique(Pairs(position[W.row], position[W.col]).keys(len(H)), return_index=True)
    pairs = Pairs.from_keys(keys, len(H))
    return pairs.take(pairs.i != pairs.j), W.data[first][pairs.i != pairs.j]


def _sentences(judged: dict[str, Floats], pairs: Pairs, data: Dataset) -> list[str]:
    """Say for each pair what its score rests on."""
    links = Pairs(*sparse.triu(data.A).coords)
    counts = {"neighbour": shared_neighbors(pairs, links, data.n)}
    if data.cited is not None:
        counts["outside reference"] = paired_products(data.cited.sign(), pairs).astype(int)
    shared = [
        [f"{k or 'no'} shared {name}{'s' * (k != 1)}" for k in column.tolist()]
        for name, column in counts.items()
    ]
    shares = np.floor(100 * np.array([judged[name] for name in Verdict._fields[:3]])).clip(max=99)
    sentences = []
    for (score, own, around), *parts in zip(shares.T.tolist(), *shared, strict=True):
        grounds = " and ".join(parts) + "."
        if not math.isnan(own):
            grounds += (
                f" The ends are more alike than {own:.0f}% of random pairs in their own features,"
                f" and than {around:.0f}% in those of their neighbourhoods."
            )
        sentences.append(f"Outscores {score:.0f}% of random pairs, with {grounds}")
    return sentences


def _reasons(
    pairs: Pairs,
    weights: Floats,
    data: Dataset,
    values: Floats,
    rejected: Mask,
    report: dict[str, Any],
) -> np.ndarray:
    """Return the first reason that is true of each pair."""
    scale, trust = report.get("scale", np.inf), report.get("link_trust", 0)
    if report.get("metric") in ("cosine", PREPARED):
        scale = min(scale, 1)  # From there the cosine is not positive.
    costs, stays = costs_of(values, scale), weights > 0
    percentile = np.searchsorted(np.sort(values), values) / max(len(values), 1)

    def at(floor: Floats | float) -> Mask:
        return stays & np.isclose(weights, floor, rtol=1e-9, atol=0)

    strengths, full = (data.on_pairs(pairs, of_links) for of_links in (data.strengths, data.shares))
    unknown = (report.get("metric") == PREPARED) & np.isclose(values, 2 / (1 + strengths))
    nearest = np.full(np.max(pairs, initial=0) + 1, np.inf)
    for ends in pairs.take(stays):
        np.minimum.at(nearest, ends, values[stays])
    has_nearer = nearest[np.array(pairs)] < values
    cases = {
        "looks like chance": rejected & ~stays,
        "looks like chance, but holds the network together": rejected,
        "unlike chance": at(trust * full) & (report.get("reject", 0) > 0),
        "taken on trust": at(trust * full) | at((2 * trust - 1) * full) | (unknown & at(full)),
        "holds the network together": at(FOREST_WEIGHT),
        "similar": stays & (costs <= 1) & (percentile < SIMILAR),
        "fairly similar": stays & (costs <= 1) & (percentile < FAIRLY_SIMILAR),
        "weakly similar": stays & (costs < PROHIBITIVE),
        "dissimilar, but linked": stays,
        "too dissimilar": costs >= PROHIBITIVE,
        "the ends have nearer neighbours": has_nearer.all(axis=0),
        "one end has a nearer neighbour": has_nearer.any(axis=0),
    }
    return np.select(list(cases.values()), list(cases), "not similar enough")
