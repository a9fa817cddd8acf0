"""Maximum posterior manifold embedding: the coordinates that a DDPG implies."""

from __future__ import annotations

import networkx as nx
import numpy as np
import pandas as pd

from nx_ddpg._data.frames import node_index
from nx_ddpg._data.points import check_not_empty
from nx_ddpg._data.report import report_of
from nx_ddpg._data.weights import weight_matrix
from nx_ddpg._features.linear_map import fix_signs
from nx_ddpg._utils.checks import positive_integer
from nx_ddpg.projection._spectrum import lowest_eigenpairs


def mpme_embedding(
    G: nx.Graph, n_components: int = 2, *, weight: str | None = "weight"
) -> pd.DataFrame:
    """Give each node coordinates, from the edges alone.

    This is maximum posterior manifold embedding (MPME): kernel PCA of ``K = (I + L(w))⁻¹``, the
    covariance of latent points that a DDPG defines. The coordinates are the lowest non-constant
    eigenvectors of the Laplacian ``L(w)``, each scaled by ``1 / √(1 + γ)`` for its eigenvalue γ.
    Here ``w`` is the edge weights, divided by the report's λ* if they are those of a DDPG.

    With c connected components, the first c − 1 coordinates only separate them, largest first. To
    draw such a graph, embed each component on its own, or learn it with ``keep_connected=True``.

    Parameters
    ----------
    G : networkx graph
        Any graph with non-negative weights. A directed one counts as ``W + Wᵀ``.
    n_components : int
        Dimensions of the embedding.
    weight : str or None
        The edge attribute that holds the weights. None counts every edge as 1.

    Returns
    -------
    DataFrame
        A row per node. The largest entry of each column is positive. Since n nodes span n − 1
        dimensions, any further columns are zero.

    Raises
    ------
    ValueError
        If a weight or ``n_components`` is invalid.
    networkx.NetworkXPointlessConcept
        If G has no nodes.
    networkx.ExceededMaxIterations
        If the eigenvectors do not converge.

    Notes
    -----
    Up to 600 nodes the eigenvectors come from LAPACK. Larger graphs use LOBPCG under a multigrid
    preconditioner, until each residual is below 10⁻⁴ of its eigenvalue.

    Examples
    --------
    >>> Y = mpme_embedding(nx.path_graph(4), 2)
    >>> Y[0].round(2).tolist()
    [0.52, 0.21, -0.21, -0.52]
    >>> pos = dict(zip(Y.index, Y.to_numpy()))  # For nx.draw(G, pos).
    """
    n_components = positive_integer("n_components", n_components)
    W = weight_matrix(G, weight)
    check_not_empty(G)
    report, names = report_of(G)
    lam = report.get("lam", 1) if weight == names.weight else 1
    count = min(n_components, len(G) - 1)
    values, vectors, converged = lowest_eigenpairs(W, count)
    if not converged:
        raise nx.ExceededMaxIterations(
            "the Laplacian's eigenvectors did not converge; its weights may span too many orders "
            "of magnitude"
        )
    coordinates = np.zeros((len(G), n_components))
    coordinates[:, :count] = fix_signs(vectors) / np.sqrt(1 + values / lam)
    return pd.DataFrame(coordinates, node_index(G), copy=False)
