"""Label propagation on a DDPG as a semi-supervised classifier."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from nx_ddpg._data.dataset import Dataset
from nx_ddpg._data.labels import as_labels, class_sizes, minus_one_markers
from nx_ddpg._data.solving import solving
from nx_ddpg._utils.arrays import Floats, Ints, Matrix
from nx_ddpg.estimators._base import DDPGEstimator
from nx_ddpg.labels._blend import classify
from nx_ddpg.labels._calibration import with_ties
from nx_ddpg.labels._graphs import PLAIN
from nx_ddpg.labels._propagation import Diffusion, winners
from nx_ddpg.labels._rules import UNLABELLED
from nx_ddpg.labels.result import evidence_table
from nx_ddpg.typing import Auto, MatrixLike, MetricLike

RULE = "method", "alpha", "laplacian"


@dataclass(kw_only=True, repr=False, eq=False)
class DDPGClassifier(ClassifierMixin, DDPGEstimator):
    """Semi-supervised classification: learn DDPGs on all points, and propagate the few labels.

    It takes the keywords of `ddpg_matrix`, with ``random_state`` for ``seed``, and these.

    Parameters
    ----------
    metric : str or callable
        "auto" lets the labels choose among several graphs and kernels, as `classify_nodes` does.
        Naming a metric, or changing any setting of the graph or the rule, asks for one graph: by
        default that of "sqeuclidean".
    method, alpha, laplacian
        As in `propagate_labels`.
    priors : array-like or "auto", optional
        As in `propagate_labels`, with the sizes in the order of `classes_`.
    unlabeled : list, optional
        The values of ``y`` that mean no label, besides None and NaN. By default -1, unless ``y``
        holds only -1 and 1. An empty list makes -1 a class.

    Attributes
    ----------
    classes_ : ndarray
        The classes, in the order of the scores' columns.
    transduction_ : ndarray
        The label of each fitted point, or -1 where no labelled point reaches it (NaN if -1 is a
        class).
    label_distributions_ : ndarray of shape (n_samples, n_classes)
        The fitted points' scores. A row is zero where no labelled point reaches.
    probabilities_, confidence_ : ndarray
        Their calibrated probabilities, and that of each one's label.
    method_, alpha_
        The rule that was used.
    unlabeled_ : tuple
        The values of ``y`` that were read as no label, besides None and NaN.
    evidence_ : DataFrame or None
        The weight that each graph got, if the labels chose.
    affinity_matrix_, report_, metric_map_
        As in `DDPGAffinity`. If the labels chose, they belong to the plain or the learned graph,
        whichever suits them better. New points are placed under its metric.

    Notes
    -----
    `predict` always gives a class. It averages the probabilities of the five nearest fitted points
    that have a label, weighted by the inverse of their dissimilarity. A point equal to a fitted one
    takes that point's.

    With ``metric="precomputed"``, it takes the dissimilarities from new points to the fitted ones.
    With ``metric="gower"``, new points are read with the fitted ranges, and a new category differs
    from all the fitted ones.

    Examples
    --------
    >>> model = DDPGClassifier().fit([[0], [1], [2], [10], [11], [12]], [7, -1, -1, -1, -1, 8])
    >>> model.transduction_, model.predict([[3], [9]])
    (array([7, 7, 7, 8, 8, 8]), array([7, 8]))
    """

    metric: MetricLike = "auto"
    method: str = "auto"
    alpha: float | None = None
    laplacian: str = "normalized"
    priors: Sequence[float] | Floats | Auto | None = None
    unlabeled: Collection[Hashable] | None = None

    def fit(self, X: MatrixLike, y: ArrayLike) -> Self:
        """Label every point. In ``y``, None, NaN and by default -1 mean unlabelled."""
        X, given = self._features(X, fitting=True), column_or_1d(y, warn=True)
        check_consistent_length(X, given)
        known, labels, self.unlabeled_ = _labelled(given, self.unlabeled)
        seeds = np.full(len(given), UNLABELLED)
        self.classes_, seeds[known] = np.unique(labels, return_inverse=True)
        with solving(self.n_jobs):
            chooses = self._ddpg_params().keys() - {"seed", "n_jobs", "search"} | set(RULE)
            if all(getattr(self, name) == getattr(DDPGClassifier, name) for name in chooses):
                classes = self._blend(X, seeds)
            else:
                classes = self._propagate(X, seeds)
        self.confidence_ = self.probabilities_.max(axis=1)
        self._reached = np.flatnonzero(classes != UNLABELLED)
        names = self.classes_
        if len(self._reached) < len(given):
            names = names if names.dtype.kind in "if" else names.astype(object)
            names = np.append(names, np.nan if self._minus_one_is_a_class() else -1)
        self.transduction_ = names[classes]
        return self

    def _blend(self, X: Matrix, seeds: Ints) -> Ints:
        priors, data = self._priors(), Dataset.of(None, X, None)
        blend = classify(data, 0, seeds, self.search, None if isinstance(priors, str) else priors)
        self.evidence_: pd.DataFrame | None = evidence_table(blend.accuracies, blend.weights)
        is_plain = not blend.graphs or blend.weights[PLAIN] > 0.5
        self._learn(X, "cosine" if sparse.issparse(X) else "sqeuclidean" if is_plain else "learned")
        P, labels = blend.assessment.probabilities, blend.labels
        if isinstance(priors, np.ndarray):
            P = with_ties(P, labels)
        self.label_distributions_ = self.probabilities_ = P
        self.method_, self.alpha_ = "blend", blend.alpha
        return winners(P)

    def _propagate(self, X: Matrix, seeds: Ints) -> Ints:
        priors = self._priors()
        self._learn(X, "sqeuclidean" if self.metric == "auto" else self.metric)
        rule = self.method, self.alpha, self.laplacian
        found = Diffusion(self.affinity_matrix_, seeds, *rule, priors)
        classes = winners(found.scores)
        # An estimator's label must be its likeliest class.
        self.probabilities_ = with_ties(found.assessment.probabilities, classes.clip(0))
        self.label_distributions_, self.evidence_ = found.scores, None
        self.method_, self.alpha_, _ = found.rule
        return classes

    def _minus_one_is_a_class(self) -> bool:
        return not {-1, "-1"}.isdisjoint(self.classes_.tolist())

    def _priors(self) -> Floats | str | None:
        classes = self.classes_.tolist()
        if self.priors is None or isinstance(self.priors, str):
            return class_sizes(self.priors, classes)
        if np.shape(self.priors) != self.classes_.shape:
            raise ValueError(f"priors must list a size for each of the classes {self.classes_}")
        return class_sizes(dict(zip(classes, self.priors, strict=True)), classes)

    def predict_proba(self, X: MatrixLike) -> Floats:
        """Return calibrated probabilities, mixed from the nearest fitted points with a label."""
        check_is_fitted(self)
        return self._interpolation(self._features(X), self._reached) @ self.probabilities_

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Return the class of highest probability."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the labelled points, so that a search can use a partial ``y``."""
        predicted, given = self.predict(X), column_or_1d(y, warn=True)
        check_consistent_length(predicted, given, sample_weight)
        unlabeled = self.unlabeled
        if unlabeled is None:  # The fitted classes decide, since a fold may hold only -1 and 1.
            unlabeled = () if self._minus_one_is_a_class() else (-1, "-1")
        known, labels, _ = _labelled(given, unlabeled)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(predicted[known] == labels, weights=weights))


def _labelled(
    y: np.ndarray, unlabeled: Collection[Hashable] | None
) -> tuple[Ints, np.ndarray, tuple[Hashable, ...]]:
    """Return the rows of y that hold a label, those labels, and the values read as none."""
    if unlabeled is None:
        unlabeled = minus_one_markers(y[pd.notna(y)].tolist())
    given = as_labels(nx.empty_graph(len(y)), y, unlabeled)
    if not given.by_node:
        raise ValueError("y has no labels: every entry is -1, None, NaN or in `unlabeled`")
    known = np.fromiter(given.by_node, np.intp)
    labels = y[known]
    if y.dtype == object and len(known) < len(y):  # A None turns numbers into objects.
        labels = pd.Series(labels).infer_objects().to_numpy()
    check_classification_targets(labels)
    return known, labels, given.unlabeled
