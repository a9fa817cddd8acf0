"""The dissimilarities and scores of a result's pairs, as one text in its report.

Removed links are no edges of the result, so their values cannot be edge attributes.
The text is JSON, and names no node:

- ``order``: the nodes' positions, sorted by name, and ``names``: a checksum of the sorted names.
- ``pairs``: the steps between the sorted keys ``i n + j``.
- ``values``: the dissimilarities as little-endian float64, in Base64.
- ``scores``, ``similarity`` and ``surroundings``, if the links were judged: the same.
"""

import base64
import json
import zlib
from collections.abc import Hashable

import numpy as np

from nx_ddpg._utils.arrays import Floats, Ints, Pairs


def encode(nodes: list[Hashable], pairs: Pairs, columns: dict[str, Floats]) -> str:
    order, names = _by_name(nodes)
    record = {
        "names": names,
        "order": order,
        "pairs": np.diff(pairs.keys(len(nodes)), prepend=0).tolist(),
    } | {name: base64.b64encode(v.astype("<f8").tobytes()).decode() for name, v in columns.items()}
    return json.dumps(record, separators=(",", ":"))


def look_up(text: str, nodes: list[Hashable], pairs: Pairs) -> dict[str, Floats] | None:
    """Return the columns for pairs of these nodes, or None unless the text has them all.

    Nodes are matched by name, in any order. Nodes that were renamed are matched by position.
    """
    record, n = json.loads(text), len(nodes)
    if len(record["order"]) != n:
        return None
    order, names = _by_name(nodes)
    position: Ints = np.arange(n)
    if names == record["names"]:
        position[order] = record["order"]
    keys = np.cumsum(record["pairs"], dtype=np.int64)
    wanted = Pairs(position[pairs.i], position[pairs.j]).keys(n)
    if not np.isin(wanted, keys).all():
        return None
    rows, columns = np.searchsorted(keys, wanted), record.keys() - {"names", "order", "pairs"}
    return {name: np.frombuffer(base64.b64decode(record[name]), "<f8")[rows] for name in columns}


def _by_name(nodes: list[Hashable]) -> tuple[list[int], int]:
    names = list(map(str, nodes))
    if len(set(names)) < len(names):
        names = list(map(repr, nodes))
    order = sorted(range(len(names)), key=names.__getitem__)
    return order, zlib.crc32(json.dumps([names[row] for row in order]).encode())
