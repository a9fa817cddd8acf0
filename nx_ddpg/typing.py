"""Type aliases for the arguments of the public calls."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse


class HasLabels(Protocol):
    """A result, such as that of `propagate_labels`."""

    @property
    def labels(self) -> pd.Series: ...


#: A row for each point.
MatrixLike: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix | pd.DataFrame
#: Points: a matrix, vectors by node, or a graph that comes with ``features``.
DataLike: TypeAlias = MatrixLike | Mapping[Any, MatrixLike] | nx.Graph
#: A graph, or a square matrix of weights whose nodes are its row numbers.
GraphLike: TypeAlias = nx.Graph | sparse.sparray | sparse.spmatrix | np.ndarray
#: The features of a graph's nodes: attribute names, vectors by node, or a matrix.
FeaturesLike: TypeAlias = str | Sequence[str] | Mapping[Any, MatrixLike] | MatrixLike
#: An attribute's name, classes by node, a class for each node in order, or a result.
LabelsLike: TypeAlias = str | Mapping[Any, Any] | pd.Series | Sequence[Any] | np.ndarray | HasLabels
#: A metric's name, or a symmetric function of two vectors.
MetricLike: TypeAlias = str | Callable[..., float]
#: Keywords for a metric, or the JSON text of them that a report holds.
MetricParams: TypeAlias = Mapping[str, Any] | str
#: One type for all columns, types by column, or the JSON text of them that a report holds.
ColumnTypes: TypeAlias = str | Mapping[Any, str]
Missing: TypeAlias = Literal["error", "infer"]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
Auto: TypeAlias = Literal["auto"]
#: The classes' relative sizes.
Priors: TypeAlias = Mapping[Any, float] | pd.Series | Auto | None
Search: TypeAlias = Literal["auto", "exact"]
Solver: TypeAlias = Literal["auto", "exact", "sampled"]
Weighting: TypeAlias = Literal["binary", "heat", "inverse", "llr"]
