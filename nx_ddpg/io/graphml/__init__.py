"""GraphML from which a graph comes back as it was.

A stored file opens in every later release, and one of a newer format than the reader's is refused.

**Format 2** is plain GraphML with two XML processing instructions, which other programs skip.
``<?nx-ddpg-none KEY?>`` stands in place of a ``<data>`` element whose value is None, and
``<?nx-ddpg {...}?>`` holds a JSON manifest, in which empty members are left out. GEXF has the same
instruction. GML has the manifest after the graph, cut into ``nx_ddpg`` strings.

============ ==================================================================================
member       meaning
============ ==================================================================================
``format``   The number 2.
``json_ids`` Some node is not a string that XML can hold, so every id is JSON: ``7``, ``"7"``,
             ``{"tuple":[0,1]}``.
``edge_key`` The graph is a multigraph, and this edge attribute holds its keys.
``drawing``  The node columns that hold the drawing.
``columns``  For ``graph``, ``node`` and ``edge``: each attribute's name in the file, and its kind.
``graph``    In GEXF and GML: the graph's attributes, as JSON text.
``node_id``  In GML: the node attribute that holds the ids.
============ ==================================================================================

An attribute's kind is ``boolean``, ``long``, ``double`` or ``string`` if that holds all its values,
``number`` for integers among floats, and ``json`` otherwise. In JSON, None, booleans, numbers,
strings and lists stand for themselves, and other values are tagged:

===================== ========================================================================
value                 stored as
===================== ========================================================================
tuple, set, frozenset ``{"tuple": [items]}``, and likewise ``set`` and ``frozenset``
dict                  ``{"dict": [[key, value], ...]}``
array                 ``{"array": [dtype, shape, flat values]}``
sparse matrix         ``{"sparse": [dtype, shape, indptr, indices, data]}``, in CSR order
date, datetime        ``{"date": "2020-02-29"}``, ``{"datetime": "2020-02-29T12:00:00"}``
bytes                 ``{"bytes": base64}``
===================== ========================================================================

**Format 1**, of release 0.1.0, has ``<desc>`` elements instead, on which Cytoscape's parser fails.
To open such a file there, read it and write it again.

============= ==================== ==========================================================
``<desc>`` in text                 meaning
============= ==================== ==========================================================
``<graphml>`` ``nx-ddpg format 1`` ``, json ids`` and ``, multigraph`` may follow. The edges'
                                   keys are in ``multigraph key``.
``<key>``     ``nx-ddpg json``     The values of this string key are JSON.
``<key>``     ``nx-ddpg none``     This boolean key, ``<name> is None``, marks where
                                   ``<name>`` is None.
============= ==================== ==========================================================
"""

from nx_ddpg.io.graphml.reader import read_graphml
from nx_ddpg.io.graphml.writer import write_graphml

__all__ = ["read_graphml", "write_graphml"]
