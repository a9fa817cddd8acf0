"""The sample-dependent graph of Yang and Chen."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import networkx as nx

from nx_ddpg._data.build import build_graph, check_edges_fit
from nx_ddpg._data.points import as_points
from nx_ddpg._utils.checks import positive_integer, positive_number
from nx_ddpg._utils.parallel import workers
from nx_ddpg.graphs._sample_dependent import Similarity
from nx_ddpg.typing import Auto, DataLike, FeaturesLike, MetricLike, MetricParams


def sample_dependent_graph(
    data: DataLike,
    features: FeaturesLike | None = None,
    *,
    t: float | Auto = "auto",
    metric: MetricLike = "sqeuclidean",
    metric_params: MetricParams | None = None,
    self_loops: bool = False,
    max_neighbors: int | None = None,
    nodelist: Iterable[Hashable] | None = None,
    n_jobs: int | None = None,
) -> nx.DiGraph:
    """Link each point to those that are more similar to it than its average.

    With ``d_ij = φ_ij / Σ_k φ_ik`` and ``s_ij = exp(−d_ij / 2t²)``, there is an arc from i to j of
    weight ``s_ij`` where that exceeds the mean of ``s_ik`` over all points k, i included.

    Parameters
    ----------
    data, features, metric, metric_params, nodelist, n_jobs
        As in `ddpg_graph`. The metric gives the dissimilarity φ.
    t : float or "auto"
        The width of the similarity. "auto" sets ``2t² = 1 / 8n``, which keeps about one pair in
        eight, and widens it if most points would then have no arc.
    self_loops : bool
        Keep each point's arc to itself, of weight 1.
    max_neighbors : int, optional
        Keep only this many of each point's arcs to others, the strongest, with their exact weights.

    Returns
    -------
    networkx.DiGraph
        Each arc has a similarity ``weight`` in (0, 1], and a ``distance`` for shortest paths.
        ``G.graph["t"]`` is the width used.

    Raises
    ------
    ValueError, nx.NetworkXPointlessConcept
        As in `ddpg_graph`.
    MemoryError
        If the graph is too large for NetworkX. Set ``max_neighbors``.

    Notes
    -----
    Since d is about 1/n, a fixed t such as 1 joins about half of all pairs at a weight near 1.
    Among few points in many dimensions, "auto" halves its 8, down to 1/8, until most points have
    an arc. It narrows t where outliers swell the sums.

    With ``max_neighbors``, the metrics "sqeuclidean" and "cosine" cost about one neighbour search.
    Other metrics visit all pairs for the sums, in linear memory.

    If all points are equal, all are joined at weight 1. A pair that has no geodesic, or is not
    stored in a sparse precomputed matrix, gets no arc and counts in the sums as the farthest pair.

    References
    ----------
    B. Yang and S. Chen, "Sample-dependent graph construction with application to dimensionality
    reduction", Neurocomputing, 2010.

    Examples
    --------
    >>> G = sample_dependent_graph([[0], [1], [2], [10]], t=1)
    >>> list(G.edges)
    [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]
    """
    width = None if t == "auto" else positive_number("t", t)
    if max_neighbors is not None:
        max_neighbors = positive_integer("max_neighbors", max_neighbors)
    points = as_points(data, features, nodelist, metric)
    with workers(n_jobs):
        bound, report = points.bind(metric, metric_params)
        similarity = Similarity(bound, width)
        if max_neighbors is None:
            check_edges_fit(similarity.expected_arcs(), "set max_neighbors, for example to 20")
            arcs, weights, values = similarity.arcs()
        else:
            check_edges_fit(bound.n * min(bound.n, max_neighbors), "lower max_neighbors")
            arcs, weights, values = similarity.strongest_arcs(max_neighbors)
    report = {"t": similarity.t, **report}
    G = build_graph(points, arcs, weights, bound.distances(values), report, directed=True)
    if self_loops:
        G.add_edges_from(zip(G, G, strict=True), weight=1.0, distance=0.0)
    return G
