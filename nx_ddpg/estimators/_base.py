"""What the estimators share. They are dataclasses, so each parameter is declared once."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from nx_ddpg._data.frames import as_pandas, check_container
from nx_ddpg._data.metrics import as_params
from nx_ddpg._data.mixed import GOWER, as_table, naming_gower
from nx_ddpg._data.points import as_matrix
from nx_ddpg._utils.arrays import Ints, Matrix
from nx_ddpg._utils.parallel import workers
from nx_ddpg.estimators._interpolation import interpolation
from nx_ddpg.graphs.ddpg import ddpg_matrix
from nx_ddpg.projection.linear import Projection, learn_metric
from nx_ddpg.typing import Auto, MatrixLike, MetricLike, MetricParams, Search, Seed, Solver


@dataclass(kw_only=True, repr=False, eq=False)
class Estimator(BaseEstimator):
    metric: MetricLike = "sqeuclidean"
    metric_params: MetricParams | None = None
    n_jobs: int | None = None

    def _matrix(self, X: MatrixLike, *, fitting: bool = False) -> Matrix:
        check_container(type(X))
        fewest = 2 if fitting else 1
        if not fitting and isinstance(X, pd.DataFrame):  # Wrong names come before wrong values.
            validate_data(self, X, reset=False, skip_check_array=True)
        try:
            rules: dict[str, Any] = {"accept_sparse": "csr", "ensure_min_samples": fewest}
            return as_matrix(validate_data(self, X, reset=fitting, **rules))
        except (TypeError, ValueError):
            if isinstance(table := as_pandas(X), pd.DataFrame):
                as_matrix(table)  # Its error names the column, unlike scikit-learn's.
            raise

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.metric != GOWER
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags


@dataclass(kw_only=True, repr=False, eq=False)
class DDPGEstimator(Estimator):
    """An estimator with the keywords of `ddpg_matrix`."""

    lam: float | Auto = "auto"
    degree: float | None = None
    n_neighbors: int | Auto | None = "auto"
    search: Search = "auto"
    scale: float | None = None
    keep_connected: bool = False
    tol: float = 1e-3
    solver: Solver = "auto"
    max_iter: int = 3000
    seed: Seed = 0
    #: scikit-learn's name for the seed.
    random_state: Seed = None

    def _ddpg_params(self) -> dict[str, Any]:
        params = {field.name: getattr(self, field.name) for field in fields(DDPGEstimator)}
        if (state := params.pop("random_state")) is not None:
            if params["seed"] not in (0, state):
                raise ValueError("random_state and seed are the same setting; give only one")
            params["seed"] = state
        return params

    def _features(self, X: MatrixLike, *, fitting: bool = False) -> Matrix:
        """Return the features as the metric takes them: a matrix, or for Gower's a table."""
        if self.metric != GOWER:
            with naming_gower(self.metric):
                return self._matrix(X, fitting=fitting)
        table = as_table(X)
        if len(table) < (fewest := 2 if fitting else 1):
            raise ValueError(f"X has {len(table)} sample(s), and needs {fewest} or more")
        validate_data(self, table, reset=fitting, skip_check_array=True)
        return table.reset_index(drop=True)

    def _learn(self, X: Matrix, metric: MetricLike) -> None:
        params: dict[str, Any] = self._ddpg_params() | {"metric": metric}
        self.metric_map_: Projection | None = None
        if metric == "learned":
            self.metric_map_, params["metric"] = learn_metric(X, n_jobs=self.n_jobs), "sqeuclidean"
        self.X_ = X.copy()
        self._points, self._metric = self._mapped(self.X_), params["metric"]
        self.affinity_matrix_, self.report_ = ddpg_matrix(self._points, **params)
        self.n_iter_ = self.report_["evaluations"]
        if metric == "learned":
            self.report_["metric"] = metric

    def _mapped(self, X: Matrix) -> Matrix:
        return X if self.metric_map_ is None else self.metric_map_.transform(X).to_numpy()

    def _interpolation(self, X: Matrix, among: Ints) -> sparse.csr_array:
        # New points must not change how a table's columns were read.
        params = self.report_["metric_params"] if self.metric == GOWER else self.metric_params
        with workers(self.n_jobs):
            return interpolation(
                self._points, self._mapped(X), among, self._metric, as_params(params)
            )
