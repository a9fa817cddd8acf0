"""Earlier communities, carried over to a network that has changed."""

from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_ddpg._data.communities import COMMUNITY, community_names
from nx_ddpg._data.labels import as_labels
from nx_ddpg._utils.arrays import Ints, Mask
from nx_ddpg.communities._partition import UNPLACED, by_size, membership

#: A node leaves its community only for one to which it is tied this many times as strongly.
LOYALTY = 3.0
#: A group is a new community if its share of earlier nodes is below this part of the usual one.
NOVEL = 0.5
#: Rounds in which nodes follow their neighbours, once all have a community.
ROUNDS = 3


class Start(NamedTuple):
    #: Each node's earlier community, or `UNPLACED`.
    labels: Ints
    is_new: Mask
    #: The earlier nodes that the network no longer has.
    gone: int
    #: Every earlier community, with its name if that is known.
    names: dict[int, str | None]

    def changes(self, labels: Ints) -> dict[str, int]:
        now = set(labels.tolist()) - {UNPLACED}
        return {
            "nodes_new": int(self.is_new.sum()),
            "nodes_gone": self.gone,
            "nodes_moved": int(((labels != self.labels) & (self.labels != UNPLACED)).sum()),
            "communities_new": len(now - self.names.keys()),
            "communities_gone": len(self.names.keys() - now),
        }


def read_start(G: nx.Graph, start: Any) -> Start:
    """Read a result, a graph that stores one, or community numbers in any form of labels."""
    source, start = (start, COMMUNITY) if isinstance(start, nx.Graph) else (G, start)
    names, start = community_names(source, start) or {}, getattr(start, "labels", start)
    if isinstance(start, str):
        start = nx.get_node_attributes(source, start)
    elif not isinstance(start, Mapping | pd.Series):
        start = as_labels(G, start, ()).by_node
    given: dict[Hashable, Any] = {node: c for node, c in start.items() if pd.notna(c)}
    if not given:
        raise ValueError(f"`start` holds no communities; a graph has them in {COMMUNITY!r}")
    for number in set(given.values()):
        if not (
            isinstance(number, Real) and float(number).is_integer() and float(number) >= UNPLACED
        ):
            raise ValueError(f"`start` must number its communities from 0, but has {number!r}")
    by_text = {str(node): number for node, number in given.items()}  # A file may turn 7 into "7".
    earlier = np.array([given.get(node, by_text.get(str(node), np.nan)) for node in G], float)
    labels, is_new = np.nan_to_num(earlier, nan=UNPLACED).astype(int), np.isnan(earlier)
    if (labels == UNPLACED).all():
        raise ValueError("none of the graph's nodes has a community in `start`")
    numbers = sorted(set(map(int, given.values())) - {UNPLACED})
    gone = max(len(given) - int((~is_new).sum()), 0)
    return Start(labels, is_new, gone, {number: names.get(number) for number in numbers})


def updated(W: sparse.csr_array, earlier: Ints, fresh: Ints, unused: int, k: int | None) -> Ints:
    """Keep the earlier communities, and add those of a fresh partition that are novel.

    New ones are numbered from ``unused``. Other nodes join the community with most of their ties.
    """
    is_old, groups = earlier != UNPLACED, membership(fresh)
    sizes, kept = groups.sum(axis=1).clip(1), np.unique(earlier[is_old])
    if k is None:
        novel = np.flatnonzero(groups @ is_old / sizes < NOVEL * is_old.mean())
        founders = np.isin(fresh, novel) & ~is_old
    elif k < len(kept):
        raise ValueError(f"n_communities is {k:,}, but `start` has {len(kept):,} to keep")
    else:  # Those that take the least from any earlier community.
        shared = groups @ membership(earlier).T
        novel = np.argsort(
            (shared / shared.sum(axis=0).clip(1)).max(axis=1).toarray(), kind="stable"
        )
        founders = np.isin(fresh, novel[: k - len(kept)])
    labels = _settled(W, np.where(founders, unused + fresh, earlier))
    # New nodes that no community reaches make their own, or with k join one of their group.
    hosts = unused + np.arange(len(sizes))
    if k is not None:
        members = membership(labels)
        hosts = ((groups @ members.T).toarray() + members.sum(axis=1).clip(max=0.5)).argmax(axis=1)
    labels = np.where((labels == UNPLACED) & (fresh != UNPLACED), hosts[fresh], labels)
    is_novel = labels >= unused
    return np.where(is_novel, unused + by_size(np.where(is_novel, labels, UNPLACED)), labels)


def _settled(W: sparse.csr_array, anchors: Ints) -> Ints:
    labels, loyal, rounds = anchors, membership(anchors).T, 0
    W = W - sparse.diags_array(W.diagonal())
    while rounds < ROUNDS:
        ties = W @ membership(labels, loyal.shape[1]).T
        ties += (LOYALTY - 1) * ties * loyal + 1e-12 * loyal
        before, labels = labels, np.where(ties.sum(axis=1) > 0, ties.argmax(axis=1), UNPLACED)
        rounds += np.array_equal(before == UNPLACED, labels == UNPLACED)
    # No community is dissolved.
    return np.where(np.isin(anchors, labels) | (anchors == UNPLACED), labels, anchors)
