"""SLPP and LPP as transformers."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import networkx as nx
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from nx_ddpg._utils.arrays import Floats, Matrix
from nx_ddpg._utils.checks import one_of
from nx_ddpg.estimators._base import DDPGEstimator, Estimator
from nx_ddpg.graphs.classic import knn_graph
from nx_ddpg.graphs.ddpg import ddpg_graph
from nx_ddpg.projection.linear import Projection, lpp, slpp
from nx_ddpg.typing import Auto, MatrixLike


@dataclass(repr=False, eq=False)
class _Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    n_components: int = 2
    _: KW_ONLY
    regularization: float | Auto = "auto"
    max_rank: int | None = None

    def _keep(self, projection: Projection) -> Self:
        self.projection_ = projection
        self.components_, self.mean_ = projection.components, projection.mean
        self.eigenvalues_, self.regularization_ = projection.eigenvalues, projection.regularization
        self._n_features_out = len(projection.components)
        return self

    def transform(self, X: MatrixLike) -> Floats:
        """Project points, seen or unseen."""
        check_is_fitted(self)
        return self.projection_.transform(self._matrix(X)).to_numpy(copy=True)


@dataclass(kw_only=True, repr=False, eq=False)
class SLPP(_Projector):
    """Sample-dependent locality preserving projection. The parameters are those of `slpp`.

    Attributes
    ----------
    components_, mean_, eigenvalues_, regularization_
        Those fields of the `Projection`.
    projection_ : Projection
        What `slpp` returned.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> SLPP(2).fit(X[:80]).transform(X[80:]).shape
    (20, 2)
    """

    t: float | Auto = "auto"
    self_loops: bool = False
    landmarks: int | Auto = "auto"

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Find the projection. ``y`` is ignored."""
        return self._keep(slpp(self._matrix(X, fitting=True), **self.get_params(deep=False)))


@dataclass(kw_only=True, repr=False, eq=False)
class LPP(_Projector, DDPGEstimator):
    """Locality preserving projection on a graph that is learned from the points.

    Parameters
    ----------
    n_components, regularization, max_rank
        As in `lpp`.
    graph : "ddpg", "knn" or callable
        `ddpg_graph`, `knn_graph` with heat weights, or a function from X to a graph on its rows.
    n_neighbors : int or "auto"
        The neighbours of "knn", 10 for "auto", or the candidates of "ddpg".
    metric, metric_params, n_jobs
        As in `ddpg_graph`.
    lam, degree, search, scale, keep_connected, tol, solver, max_iter, seed, random_state
        As in `ddpg_graph`, for "ddpg" only.

    Attributes
    ----------
    components_, mean_, eigenvalues_, regularization_, projection_
        As in `SLPP`.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> LPP(2, graph="knn", n_neighbors=5).fit_transform(X).shape
    (100, 2)
    """

    graph: Literal["ddpg", "knn"] | Callable[[Matrix], nx.Graph] = "ddpg"

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Build the graph and find the projection. ``y`` is ignored."""
        if self.metric == "precomputed":
            raise ValueError("LPP projects features; use lpp on the graph of a precomputed matrix")
        matrix = self._matrix(X, fitting=True)
        params, rows = self._ddpg_params(), range(matrix.shape[0])
        if callable(self.graph):
            self._check_unused(params.keys() - {"n_jobs"})
            G = self.graph(matrix)
        elif one_of("graph", self.graph, ("ddpg", "knn")) == "ddpg":
            G = ddpg_graph(matrix, **params)
        else:
            used = {name: params.pop(name) for name in ("metric", "metric_params", "n_jobs")}
            if (k := params.pop("n_neighbors")) != "auto":
                used["n_neighbors"] = k
            self._check_unused(params)
            G = knn_graph(matrix, weighting="heat", **used)
        self.n_iter_ = G.graph.get("evaluations", 1)
        found = lpp(
            G,
            matrix,
            self.n_components,
            regularization=self.regularization,
            max_rank=self.max_rank,
            nodelist=rows,
        )
        return self._keep(found)

    def _check_unused(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            if getattr(self, name) != getattr(LPP, name):
                raise ValueError(f"{name} has no effect with graph={self.graph!r}; leave it out")
