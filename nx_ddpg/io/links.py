"""The links of a table or a list, before they are matched with the nodes of other files."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple, Self

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.bulk import add_edges
from nx_ddpg._utils.arrays import Ints, Mask
from nx_ddpg.io.ids import id_keys
from nx_ddpg.io.tables.table import as_nodes


class Links(NamedTuple):
    ids: list[str]
    #: Each link's source and target, as positions in ``ids``.
    ends: Ints
    #: Each link's attributes.
    records: list[dict[str, Any]]
    #: What the file says, which holds unless the user says otherwise.
    directed: bool = False
    #: Attributes of the nodes, with a value for each id.
    node_columns: Mapping[str, Sequence[Any]] = {}

    @classmethod
    def from_lists(cls, lists: Iterable[Sequence[str]], directed: bool = False) -> Self:
        """Link the first id of each list to the others. An id on its own is a node."""
        lists = list(lists)
        codes, ids = pd.factorize(np.fromiter(chain.from_iterable(lists), object))
        lengths = np.fromiter(map(len, lists), np.intp)
        starts = lengths.cumsum() - lengths
        ends = np.column_stack([codes[starts].repeat(lengths - 1), np.delete(codes, starts)])
        return cls(ids.tolist(), ends, [{} for _ in range(len(ends))], directed)

    def graph(self, known: Sequence[str], directed: bool | None, counts: Counter[str]) -> nx.Graph:
        """Return the graph. The ``known`` ids are its first nodes, whether linked or not.

        A DOI or a database's id is one node however it is spelled, under its first spelling.
        """
        directed = self.directed if directed is None else directed
        texts = np.array([*known, *self.ids], dtype=object)
        rows = pd.factorize(np.array(id_keys(texts), dtype=object))[0]
        nodes, rows = as_nodes(list(texts[np.unique(rows, True)[1]])), rows[len(known) :]
        ends = rows[self.ends]
        tails, heads = ends.T if directed else (ends.min(axis=1), ends.max(axis=1))
        kept, parallel = _merge_repeats(tails * len(nodes) + heads, self.records)
        counts["rows_merged"] += len(ends) - int(kept.sum()) - len(parallel)
        records = list(compress(self.records, kept.tolist()))
        if parallel:
            G = nx.empty_graph(nodes, nx.MultiDiGraph if directed else nx.MultiGraph)
            keyed: list[Any] = [{0: record} for record in records]
            add_edges(G, ends[kept], keyed)
            G.add_edges_from((*(nodes[end] for end in ends[k]), self.records[k]) for k in parallel)
        else:
            G = nx.empty_graph(nodes, nx.DiGraph if directed else nx.Graph)
            add_edges(G, ends[kept], records)
        for name, values in self.node_columns.items():
            nx.set_node_attributes(
                G, {nodes[r]: v for r, v in zip(rows, values, strict=True)}, name
            )
        return G


def _merge_repeats(pairs: Ints, records: list[dict[str, Any]]) -> tuple[Mask, list[int]]:
    """Return which rows are the first of their pair, and the later rows that differ from those.

    A row that repeats an earlier one, attributes and all, adds its weight to that one's.
    """
    index = pd.Index(pairs)
    is_first, first_rows = ~index.duplicated(), dict[tuple[int, str], int]()
    if is_first.all() or not any(records):
        return is_first, []
    repeated = np.flatnonzero(index.isin(pairs[~is_first]))
    for row, pair in zip(repeated.tolist(), pairs[repeated].tolist(), strict=True):
        first = first_rows.setdefault((pair, repr(records[row])), row)
        if first != row and "weight" in records[row]:
            records[first]["weight"] += records[row]["weight"]
    return is_first, [row for row in first_rows.values() if not is_first[row]]
