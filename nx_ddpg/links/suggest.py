"""The links that a network most likely lacks."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, Literal

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.links import arcs_of
from nx_ddpg._data.solving import solving
from nx_ddpg._data.terms import read_terms
from nx_ddpg._data.titles import shown_attributes, with_ends_shown
from nx_ddpg._neighbors.paths import shared_neighbors
from nx_ddpg._solver.options import SEARCHES
from nx_ddpg._utils.arrays import Floats, Ints, Pairs
from nx_ddpg._utils.checks import one_of, positive_integer, require_memory
from nx_ddpg.links._prediction import NEIGHBORS, predict_links
from nx_ddpg.typing import ColumnTypes, FeaturesLike, Missing, Search

#: The suggestions when no number is asked for: what a person will read through.
USUAL_TOP = 100
#: The peak for each node and each of its candidates, of which there are three kinds.
BYTES_PER_CANDIDATE = 2000


def suggest_links(
    G: nx.Graph,
    features: FeaturesLike | None = None,
    *,
    top: int | None = None,
    per_node: int | None = None,
    year: str | Mapping[Any, Any] | pd.Series | None = None,
    duplicates: Literal["exclude", "include", "only"] = "exclude",
    show: str | Iterable[str] | None = None,
    feature_names: Iterable[str] | None = None,
    missing: Missing = "error",
    column_types: ColumnTypes = "auto",
    strength: str | None = "auto",
    references: str | None = "references",
    search: Search = "auto",
    nodelist: Iterable[Hashable] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """List the likeliest missing links, with the evidence for each.

    The model by which `refine_graph` judges links learns what G's look like, from the features,
    references, shared neighbours and degrees. It then ranks the pairs that G does not link.

    Parameters
    ----------
    G : graph
        Of any NetworkX class. A pair that is linked in either direction is never suggested.
    features, missing, column_types, strength, references, nodelist
        As in `smooth_features`. With ``features=None`` the links are the only evidence.
    top : int, optional
        The most rows. By default 100, or no limit if `per_node` is given.
    per_node : int, optional
        The most rows with the same ``source``. A pair may then be listed for both of its ends.
    year : str, mapping or Series, optional
        The nodes' years or dates, or the attribute that holds them. No ``target`` is then later
        than its ``source``, and a node without a year may be at either end. Without years or
        `per_node`, the ``target`` is the end with more incoming links.
    duplicates : {"exclude", "include", "only"}
        What to do with pairs whose features are nearly the same, such as two versions of a paper.
        That is a cosine above about 0.9 for texts, and far higher where many nodes are alike.
    show : str or list of str, optional
        Node attributes to add as columns: "title" gives ``source_title`` and ``target_title``.
        By default the titles, if the nodes have them.
    feature_names : list of str, optional
        As in `find_communities`.
    search, n_jobs
        As in `ddpg_graph`.
    seed : int
        The seed of the random pairs that the links are compared with.

    Returns
    -------
    DataFrame
        The likeliest first. Pairs without evidence are left out, so there may be fewer rows than
        asked for. ``attrs`` counts the unlinked ``near_duplicates``, and holds the report.

        - ``source``, ``target``, and a ``score`` from 0 to 1: roughly the chance of a link, if a
          tenth of the links were missing at random.
        - ``shared_neighbors``: the nodes linked to both ends.
        - ``similar_linked``: of each end's ten most similar nodes by links and ten by features,
          those linked to the other end, summed by their similarity.
        - With features, ``similarity``: their cosine, once scaled, and ``duplicate``.
        - If their columns have names, ``shared_terms``: the rarest that both ends have.

    Raises
    ------
    ValueError
        If the features, the years or an argument are unusable.
    MemoryError, nx.NetworkXPointlessConcept
        If too many rows are asked for, or there are no nodes.

    Notes
    -----
    Only candidates are scored: each node's best by shared neighbours, by features, by references
    and by the links of similar nodes. In a large network the busiest hubs
    and words propose none, which keeps the work linear. The search for similar nodes is quadratic
    without the extra ``large``.

    Examples
    --------
    >>> G = nx.ring_of_cliques(4, 6)
    >>> G.remove_edge(2, 3)
    >>> suggest_links(G, top=1)[["source", "target", "shared_neighbors"]].values.tolist()
    [[2, 3, 4]]
    """
    one_of("duplicates", duplicates, ("exclude", "include", "only"))
    one_of("search", search, SEARCHES)
    if features is None and (duplicates != "exclude" or missing != "error"):
        raise ValueError("`duplicates` and `missing` have no effect without features")
    per_node = None if per_node is None else positive_integer("per_node", per_node)
    top = (None if per_node else USUAL_TOP) if top is None else positive_integer("top", top)
    data = Dataset(G, features, nodelist, missing, column_types, strength, references)
    links, strengths = data.links, data.strengths
    n, shown, times = len(G), shown_attributes(G, show), _times(G, year)
    count = max(NEIGHBORS, min(per_node or math.ceil((top or 0) / n), n))
    what = f"{count:,} suggestions for each of {n:,} nodes"
    require_memory(BYTES_PER_CANDIDATE * count * n, what, "lower `top` or per_node")

    with solving(n_jobs):
        report, terms = dict(data.report), read_terms(data, feature_names)
        pairs, scores, similar, similarity, is_duplicate = predict_links(data, count, search, seed)

    columns: dict[str, np.ndarray] = {"similar_linked": similar}
    rows: Ints = np.argsort(-scores, kind="stable")
    rows = rows[~np.isin(pairs.keys(n), links.keys(n))[rows]]  # Links of strength 0.
    if features is not None:
        columns |= {"similarity": similarity, "duplicate": is_duplicate}
        report["near_duplicates"] = int(is_duplicate.sum())
        if duplicates != "include":
            rows = rows[is_duplicate[rows] == (duplicates == "only")]
    rows, arcs = _listed(G, rows, pairs, times, per_node, top)
    nodes, shared = np.fromiter(G, object, n), shared_neighbors(arcs, links.take(strengths > 0), n)
    table = pd.DataFrame(
        {"source": nodes[arcs.i], "target": nodes[arcs.j]}
        | {"score": scores[rows], "shared_neighbors": shared}
        | {name: values[rows] for name, values in columns.items()}
    )
    if terms and terms.named:
        table["shared_terms"] = terms.shared(arcs)
    table = with_ends_shown(table, G, shown)
    table.attrs.update(report)
    return table


def _listed(
    G: nx.Graph, rows: Ints, pairs: Pairs, times: Floats, per_node: int | None, top: int | None
) -> tuple[Ints, Pairs]:
    """Give the ranked pairs their directions, and keep as many as were asked for."""
    if per_node:
        ends = np.column_stack(pairs.take(rows))
        rows, arcs = rows.repeat(2), Pairs(ends.ravel(), ends[:, ::-1].ravel())
        allowed = np.flatnonzero(~(times[arcs.i] < times[arcs.j]))
        ranks = pd.Series(allowed).groupby(arcs.i[allowed]).cumcount().to_numpy()
        chosen = allowed[ranks < per_node][:top]
        return rows[chosen], arcs.take(chosen)
    i, j = pairs.take(rows[:top])
    cited = np.bincount(arcs_of(G).j, minlength=len(G))
    swap = (times[i] < times[j]) | (~(times[i] > times[j]) & (cited[i] > cited[j]))
    return rows[:top], Pairs(np.where(swap, j, i), np.where(swap, i, j))


def _times(G: nx.Graph, year: str | Mapping[Any, Any] | pd.Series | None) -> Floats:
    """Return numbers that sort as the nodes' years or dates do, and NaN for a node without one."""
    if year is None:
        return np.full(len(G), np.nan)
    if not isinstance(year, str | Mapping | pd.Series):
        raise TypeError("year must name a node attribute, or map nodes to years")
    by_node = dict(G.nodes(data=year)) if isinstance(year, str) else dict(year.items())
    values = pd.Series([by_node.get(node) for node in G], dtype=object)
    values = values[values.notna() & (values != "")]
    if values.empty:
        raise ValueError("no node has a value for `year`; check its name or its keys")
    times = pd.to_numeric(values.map(lambda v: v if isinstance(v, Real) else str(v)), "coerce")
    if times.isna().any():
        times = pd.to_datetime(values.map(str), errors="coerce", format="ISO8601", utc=True)
    if len(unread := values[times.isna()]):
        raise ValueError(
            f"`year` must be a number or a date such as 2020-12-31, but node "
            f"{list(G)[unread.index[0]]!r} has {unread.iloc[0]!r}"
        )
    return times.rank().reindex(range(len(G))).to_numpy()
