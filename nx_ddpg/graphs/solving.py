"""What the calls that solve for a DDPG share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import networkx as nx

from nx_ddpg.convert.points import Points
from nx_ddpg.geometry.base import Metric
from nx_ddpg.geometry.metrics import MetricLike, make_metric
from nx_ddpg.parallel import workers
from nx_ddpg.solver.monitor import NotConverged


@contextmanager
def solving(n_jobs: int | None) -> Iterator[None]:
    """Set the number of workers, and report a solve that does not converge as NetworkX does."""
    try:
        with workers(n_jobs):
            yield
    except NotConverged as error:
        raise nx.ExceededMaxIterations(str(error)) from None


def metric_of(points: Points, metric: MetricLike, params: dict[str, Any] | None) -> Metric:
    if not points.nodes:
        raise nx.NetworkXPointlessConcept("there are no nodes to learn a graph on")
    return make_metric(points.matrix, metric, params)
