"""What the stored format adds to plain GraphML, all in ``<desc>`` elements that others ignore.

Files that users keep must open in every later release. A change that an older reader would
misread needs a new ``VERSION``, and the reader must go on reading all the older ones.
"""

import re
from typing import NamedTuple, Self

VERSION = 1
NAMESPACE = "http://graphml.graphdrawing.org/xmlns"

#: Describes a string key whose values are JSON.
JSON_KEY = "nx-ddpg json"
#: Describes a boolean key, named ``<attribute><NONE_SUFFIX>``, that marks an attribute as None.
NONE_KEY = "nx-ddpg none"
NONE_SUFFIX = " is None"
#: The edge attribute that holds the keys of a multigraph.
EDGE_KEY = "multigraph key"


class Header(NamedTuple):
    """The description of the whole document: ``nx-ddpg format 1, json ids, multigraph``."""

    json_ids: bool = False
    multigraph: bool = False

    def __str__(self) -> str:
        notes = ["json ids"] * self.json_ids + ["multigraph"] * self.multigraph
        return ", ".join([f"nx-ddpg format {VERSION}", *notes])

    @classmethod
    def parse(cls, description: str) -> Self:
        first, *notes = description.strip().split(", ")
        if not (stamp := re.fullmatch(r"nx-ddpg format (\d+)", first)):
            return cls()
        if int(stamp[1]) > VERSION:
            raise ValueError(f"format {stamp[1]} is newer than this release reads; upgrade nx-ddpg")
        return cls("json ids" in notes, "multigraph" in notes)
