"""Metrics by name."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

from nx_ddpg._data.mixed import GOWER, TableGower
from nx_ddpg._data.report import to_json
from nx_ddpg._metrics import given, vectors
from nx_ddpg._metrics.base import Metric
from nx_ddpg._metrics.city_block import manhattan
from nx_ddpg._metrics.correlation import correlation
from nx_ddpg._metrics.discrete import Jaccard, hamming
from nx_ddpg._metrics.extent import mean_dissimilarity
from nx_ddpg._metrics.separable import ChiSquared, Minkowski
from nx_ddpg._neighbors.geodesic import Geodesic
from nx_ddpg._solver.learned_metric import learned_map
from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg._utils.checks import one_of, positive_integer, positive_number
from nx_ddpg.typing import MetricLike, MetricParams

#: The report's name for a metric that is a function starts with this.
CALLABLE = "callable "


class BoundMetric(NamedTuple):
    metric: Metric
    #: The arguments that give this metric again, including those that were chosen automatically.
    report: dict[str, Any]


def as_params(params: MetricParams | None) -> dict[str, Any]:
    try:
        return dict(json.loads(params) if isinstance(params, str) else params or {})
    except (TypeError, ValueError):
        raise ValueError(f"metric_params must be a dict or its JSON text, not {params!r}") from None


def metric_report(bound: Metric, metric: MetricLike, params: dict[str, Any]) -> dict[str, str]:
    """Return the metric's name, and its parameters as JSON text if it has any."""
    for function in metric, params.get("kernel"):
        if callable(function):
            return {"metric": CALLABLE + getattr(function, "__name__", type(function).__name__)}
    if metric == "gaussian" and isinstance(bound, vectors.Gaussian):
        params = {"h": bound.h}
    elif isinstance(bound, TableGower):
        params = bound.readings
    return {"metric": str(metric)} | ({"metric_params": to_json(params)} if params else {})


def make_metric(X: Matrix, metric: MetricLike, params: Mapping[str, Any] | None = None) -> Metric:
    """Bind a metric, named or callable, to the rows of X."""
    params = params or {}
    if callable(metric):
        return given.Function(X, partial(metric, **params))
    if one_of("metric", metric, [*METRICS, GOWER]) == GOWER:
        return TableGower(X, params)
    build = METRICS[metric]
    try:
        signature(build).bind(X, **params)
    except TypeError as error:
        raise ValueError(f"metric_params do not suit metric {metric!r}: {error}") from None
    vectors.check_magnitude(X)
    return build(X, **params)


def _minkowski(X: Matrix, p: float = 2) -> Metric:
    if positive_number("p", p) < 1:
        raise ValueError(f"p must be at least 1, not {p!r}")
    return vectors.SquaredEuclidean(X) if p == 2 else Minkowski(X, p)


def _gaussian(X: Matrix, h: float | None = None) -> Metric:
    if h is None:
        h = mean_dissimilarity(vectors.Euclidean(X)) or 1.0
    return vectors.Gaussian(X, positive_number("h", h))


def _kernel(X: Matrix, kernel: MetricLike = "rbf", **params: Any) -> Metric:
    if callable(kernel):
        return given.Function(X, partial(_kernel_distance, partial(kernel, **params)))
    if kernel == "precomputed":
        return given.precomputed_kernel(X)
    if kernel == "rbf" and params.keys() <= {"gamma"}:  # It ranks pairs as their distance does.
        gamma = 1 / X.shape[1] if params.get("gamma") is None else params["gamma"]
        return vectors.Gaussian(X, (2 * positive_number("gamma", gamma)) ** -0.5)
    return given.Kernel(X, kernel, params)


def _kernel_distance(kernel: Callable[[Floats, Floats], float], x: Floats, y: Floats) -> float:
    return kernel(x, x) + kernel(y, y) - 2 * kernel(x, y)


def _geodesic(X: Matrix, n_neighbors: int = 15) -> Metric:
    return Geodesic(X, positive_integer("n_neighbors", n_neighbors))


def _learned(X: Matrix) -> Metric:
    return vectors.SquaredEuclidean(learned_map(X).apply(X))


METRICS: dict[str, Callable[..., Metric]] = {
    "sqeuclidean": vectors.SquaredEuclidean,
    "euclidean": vectors.Euclidean,
    "manhattan": manhattan,
    "minkowski": _minkowski,
    "gaussian": _gaussian,
    "kernel": _kernel,
    "cosine": vectors.Cosine,
    "correlation": correlation,
    "chi2": ChiSquared,
    "jaccard": Jaccard,
    "hamming": hamming,
    "geodesic": _geodesic,
    "learned": _learned,
    "precomputed": given.precomputed,
}
