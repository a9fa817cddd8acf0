"""The notes of format 1, which stand in ``<desc>`` elements. Users' stored files rely on them."""

import re

from nx_ddpg.io.formats.manifest import Manifest, newer_format

#: Describes a string key whose values are JSON.
JSON_KEY = "nx-ddpg json"
#: Describes a boolean key, named ``<attribute><NONE_SUFFIX>``, that marks an attribute as None.
NONE_KEY = "nx-ddpg none"
NONE_SUFFIX = " is None"


def manifest(description: str) -> Manifest | None:
    """Parse the description of a document, such as ``nx-ddpg format 1, json ids, multigraph``."""
    first, *notes = description.strip().split(", ")
    if not (stamp := re.fullmatch(r"nx-ddpg format (\d+)", first)):
        return None
    if int(stamp[1]) > 1:
        raise newer_format(stamp[1])
    return Manifest("json ids" in notes, "multigraph key" if "multigraph" in notes else None)
