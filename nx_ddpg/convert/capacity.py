"""Whether a graph fits in memory as NetworkX objects."""

import psutil

#: An edge's attribute dict, its float, its two adjacency entries and the arrays it is built from.
EDGE_BYTES = 400


def check_edges_fit(edges: float, remedy: str) -> None:
    """Refuse, before anything is allocated, a graph that would take over half of the memory."""
    needed, memory = edges * EDGE_BYTES, psutil.virtual_memory().total
    if needed > memory / 2:
        raise MemoryError(
            f"this graph would have about {edges:.2g} edges, which take {needed / 2**30:,.0f} GiB "
            f"in NetworkX, on a machine with {memory / 2**30:,.0f} GiB; {remedy}"
        )
