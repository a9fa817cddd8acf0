"""scikit-learn estimators over the library's functions."""

from collections.abc import Callable
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nx_ddpg.arrays import Floats, Ints, Mask, Matrix
from nx_ddpg.checks import one_of, positive_number
from nx_ddpg.convert.points import as_matrix
from nx_ddpg.geometry.interpolation import interpolation
from nx_ddpg.geometry.metrics import MetricLike
from nx_ddpg.graphs.classic import knn_graph
from nx_ddpg.graphs.ddpg import ddpg_graph, ddpg_matrix
from nx_ddpg.learning.diffusion import UNLABELLED, propagate
from nx_ddpg.learning.projection import Projection, lpp, slpp
from nx_ddpg.parallel import workers


class _Estimator(BaseEstimator):
    metric: MetricLike

    def _matrix(self, X: Any, *, fitting: bool = False) -> Matrix:
        fewest = 2 if fitting else 1
        X = validate_data(self, X, reset=fitting, accept_sparse="csr", ensure_min_samples=fewest)
        return as_matrix(X)

    def _params(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("metric", "metric_params", "n_jobs", *names)}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags


class _Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Estimator):
    def _keep(self, projection: Projection) -> Self:
        self.projection_ = projection
        self.components_, self.mean_ = projection.components, projection.mean
        self.eigenvalues_ = projection.eigenvalues
        self._n_features_out = len(projection.components)
        return self

    def transform(self, X: Any) -> Floats:
        """Project points, seen or unseen."""
        check_is_fitted(self)
        return self.projection_.transform(self._matrix(X)).to_numpy(copy=True)


class SLPP(_Projector):
    """Sample-dependent locality preserving projection. The parameters are those of `slpp`.

    Attributes
    ----------
    components_, mean_, eigenvalues_ : ndarray
        As in `projection_`.
    projection_ : Projection
        What `slpp` returned.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> SLPP(2).fit(X[:80]).transform(X[80:]).shape
    (20, 2)
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        t: Any = "auto",
        metric: MetricLike = "sqeuclidean",
        metric_params: dict[str, Any] | None = None,
        self_loops: bool = False,
        max_rank: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.t = t
        self.metric = metric
        self.metric_params = metric_params
        self.self_loops = self_loops
        self.max_rank = max_rank
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the projection. ``y`` is ignored."""
        return self._keep(slpp(self._matrix(X, fitting=True), **self.get_params(deep=False)))


class LPP(_Projector):
    """Locality preserving projection on a graph that is learned from the points.

    Parameters
    ----------
    n_components, max_rank
        As in `lpp`.
    graph : "ddpg", "knn" or callable
        `ddpg_graph`, `knn_graph` with heat weights, or a function from X to a graph on its rows.
    n_neighbors : int or "auto"
        The neighbours of "knn", 10 for "auto", or the candidates of "ddpg".
    lam, metric, metric_params, n_jobs
        As in `ddpg_graph`.

    Attributes
    ----------
    components_, mean_, eigenvalues_, projection_
        As in `SLPP`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> LPP(2, graph="knn", n_neighbors=5).fit_transform(X).shape
    (100, 2)
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        graph: str | Callable[[Matrix], nx.Graph] = "ddpg",
        n_neighbors: Any = "auto",
        lam: float | str = "auto",
        metric: MetricLike = "sqeuclidean",
        metric_params: dict[str, Any] | None = None,
        max_rank: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.graph = graph
        self.n_neighbors = n_neighbors
        self.lam = lam
        self.metric = metric
        self.metric_params = metric_params
        self.max_rank = max_rank
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the graph and find the projection. ``y`` is ignored."""
        if self.metric == "precomputed":
            raise ValueError("LPP projects features; use lpp on the graph of a precomputed matrix")
        X = self._matrix(X, fitting=True)
        if callable(self.graph):
            G = self.graph(X)
        elif one_of("graph", self.graph, ("ddpg", "knn")) == "ddpg":
            G = ddpg_graph(X, **self._params("lam", "n_neighbors"))
        else:
            given = () if self.n_neighbors == "auto" else ("n_neighbors",)
            G = knn_graph(X, weighting="heat", **self._params(*given))
        rows = range(X.shape[0])
        return self._keep(lpp(G, X, self.n_components, max_rank=self.max_rank, nodelist=rows))


class _OnDDPG(_Estimator):
    metric_params: dict[str, Any] | None
    n_jobs: int | None

    def _learn(self, X: Matrix) -> None:
        options = self._params("lam", "degree", "n_neighbors", "keep_connected", "tol", "solver")
        self.affinity_matrix_, self.report_ = ddpg_matrix(X, **options)
        self.X_ = X.copy()

    def _shares(self, X: Matrix, among: Ints) -> sparse.csr_array:
        with workers(self.n_jobs):
            return interpolation(self.X_, X, among, self.metric, self.metric_params)


class DDPGAffinity(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnDDPG):
    """Turn points into their DDPG's sparse weights, for estimators that take "precomputed".

    The parameters are those of `ddpg_graph`.

    Attributes
    ----------
    affinity_matrix_ : csr_array
        The symmetric weights among the fitted points.
    report_ : dict
        The solve's report.

    Examples
    --------
    >>> from sklearn.manifold import SpectralEmbedding
    >>> W = DDPGAffinity().fit_transform(np.arange(30)[:, None])
    >>> SpectralEmbedding(2, affinity="precomputed").fit_transform(W).shape
    (30, 2)
    """

    def __init__(
        self,
        *,
        metric: MetricLike = "sqeuclidean",
        metric_params: dict[str, Any] | None = None,
        lam: float | str = "auto",
        degree: float | None = None,
        n_neighbors: int | str | None = "auto",
        keep_connected: bool = False,
        tol: float = 1e-3,
        solver: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.metric_params = metric_params
        self.lam = lam
        self.degree = degree
        self.n_neighbors = n_neighbors
        self.keep_connected = keep_connected
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the graph. ``y`` is ignored."""
        self._learn(self._matrix(X, fitting=True))
        self._n_features_out = self.X_.shape[0]
        return self

    def transform(self, X: Any) -> sparse.csr_array:
        """Return affinities to the fitted points. An unseen point mixes its neighbours' rows."""
        check_is_fitted(self)
        X = self._matrix(X)
        if _same(X, self.X_):  # Twins have different rows, which only their position tells apart.
            return self.affinity_matrix_.copy()
        rows = self._shares(X, np.arange(self._n_features_out)) @ self.affinity_matrix_
        rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)
        return rows


class DDPGClassifier(ClassifierMixin, _OnDDPG):
    """Semi-supervised classification: learn a DDPG on all points, and propagate the few labels.

    Parameters
    ----------
    metric, metric_params, lam, degree, n_neighbors, keep_connected, tol, solver, n_jobs
        As in `ddpg_graph`.
    method, alpha, laplacian
        As in `propagate_labels`.
    priors : array-like or "auto", optional
        As in `propagate_labels`, with the sizes in the order of `classes_`.

    Attributes
    ----------
    classes_ : ndarray
    transduction_ : ndarray
        The label of each fitted point, or -1 where no labelled point reaches it (NaN if -1 is a
        class).
    label_distributions_ : ndarray of shape (n_samples, n_classes)
    confidence_ : ndarray
    method_, alpha_
        The rule that was used.
    affinity_matrix_, report_
        As in `DDPGAffinity`.

    Examples
    --------
    >>> model = DDPGClassifier().fit([[0], [1], [2], [10], [11], [12]], [7, -1, -1, -1, -1, 8])
    >>> model.transduction_, model.predict([[3], [9]])
    (array([7, 7, 7, 8, 8, 8]), array([7, 8]))
    """

    def __init__(
        self,
        *,
        metric: MetricLike = "sqeuclidean",
        metric_params: dict[str, Any] | None = None,
        lam: float | str = "auto",
        degree: float | None = None,
        n_neighbors: int | str | None = "auto",
        keep_connected: bool = False,
        tol: float = 1e-3,
        solver: str = "auto",
        method: str = "auto",
        alpha: float | None = None,
        laplacian: str = "normalized",
        priors: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.metric_params = metric_params
        self.lam = lam
        self.degree = degree
        self.n_neighbors = n_neighbors
        self.keep_connected = keep_connected
        self.tol = tol
        self.solver = solver
        self.method = method
        self.alpha = alpha
        self.laplacian = laplacian
        self.priors = priors
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Label every point. In ``y``, -1, None and NaN mean unlabelled.

        If ``y`` holds only -1 and 1, those are the two classes.
        """
        X, y = self._matrix(X, fitting=True), column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        signed = set(y[pd.notna(y)].tolist()) == {-1, 1}
        known, labels = _labelled(y, minus_one_is_a_class=signed)
        seeds = np.full(len(y), UNLABELLED)
        self.classes_, seeds[known] = np.unique(labels, return_inverse=True)
        rule: dict[str, Any]
        rule = {"method": self.method, "alpha": self.alpha, "laplacian": self.laplacian}
        priors = self._priors()
        self._learn(X)
        with workers(self.n_jobs):
            found = propagate(self.affinity_matrix_, seeds, priors=priors, **rule)
        self.label_distributions_, self.confidence_ = found.scores, found.confidence
        self.method_, self.alpha_ = found.method, found.alpha
        self._reached = np.flatnonzero(found.classes != UNLABELLED)
        names = self.classes_
        if len(self._reached) < len(y):
            names = names if names.dtype.kind in "if" else names.astype(object)
            names = np.append(names, np.nan if signed else -1)
        self.transduction_ = names[found.classes]
        return self

    def _priors(self) -> Floats | str | None:
        if self.priors is None or isinstance(self.priors, str):
            return self.priors
        if np.shape(self.priors) != self.classes_.shape:
            raise ValueError(f"priors must list a size for each of the classes {self.classes_}")
        return np.array([positive_number("each of priors", size) for size in self.priors])

    def predict_proba(self, X: Any) -> Floats:
        """Return class scores, mixed from the nearest fitted points that have a label."""
        check_is_fitted(self)
        return self._shares(self._matrix(X), self._reached) @ self.label_distributions_

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of highest score."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the labelled points, so that a search can use a partial ``y``."""
        predicted, y = self.predict(X), column_or_1d(y, warn=True)
        check_consistent_length(predicted, y, sample_weight)
        known, labels = _labelled(y, minus_one_is_a_class=-1 in self.classes_.tolist())
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == labels, weights=weights))


def _labelled(y: np.ndarray, *, minus_one_is_a_class: bool) -> tuple[Mask, np.ndarray]:
    """Return which entries of y are labels, and those labels."""
    known = pd.notna(y)
    if not minus_one_is_a_class:
        known &= ~pd.Index(y).isin([-1, "-1"])  # NumPy turns a -1 among strings into "-1".
    if not known.any():
        raise ValueError("y has no labels: every entry is -1, None or NaN")
    labels = y[known]
    if y.dtype == object and not known.all():  # Numbers that only a None had made objects.
        labels = pd.Series(labels).infer_objects().to_numpy()
    check_classification_targets(labels)
    return known, labels


def _same(A: Matrix, B: Matrix) -> bool:
    return A.shape == B.shape and not (A != B).sum()
