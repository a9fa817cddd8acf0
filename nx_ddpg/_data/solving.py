"""The context in which a public call runs a solver."""

from collections.abc import Iterator
from contextlib import contextmanager

import networkx as nx

from nx_ddpg._utils.checks import NotConverged
from nx_ddpg._utils.parallel import workers


@contextmanager
def solving(n_jobs: int | None) -> Iterator[None]:
    """Set the number of workers, and report a solve that does not converge as NetworkX does."""
    try:
        with workers(n_jobs):
            yield
    except NotConverged as error:
        raise nx.ExceededMaxIterations(str(error)) from None
