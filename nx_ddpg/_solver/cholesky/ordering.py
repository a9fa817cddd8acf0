"""An order of elimination that keeps the factor sparse."""

import numpy as np
from scipy import sparse

from nx_ddpg._utils.arrays import Ints

try:
    import pymetis
except ImportError:  # It is installed only where it has wheels.
    pymetis = None  # type: ignore[assignment]

#: Passes that improve each separator. The usual ten take 40% longer and save 5% of the flops.
REFINEMENTS = 1


def fill_reducing_order(graph: sparse.csr_array) -> Ints:
    """Return the nodes of a symmetric pattern, first to be eliminated first."""
    return _superlu_order(graph) if pymetis is None else _nested_dissection(graph)


def _nested_dissection(graph: sparse.csr_array) -> Ints:
    index = pymetis.zero_copy_dtype()
    adjacency = pymetis.CSRAdjacency(graph.indptr.astype(index), graph.indices.astype(index))
    order, _ = pymetis.nested_dissection(adjacency, options=pymetis.Options(niter=REFINEMENTS))
    return np.asarray(order, np.intp)


def _superlu_order(graph: sparse.csr_array) -> Ints:
    """Take SuperLU's minimum degree order from an incomplete factorisation that drops all fill."""
    from scipy.sparse.linalg import spilu

    n = graph.shape[0]
    dominant = sparse.csc_array(graph.astype(bool) + sparse.eye_array(n) * n**2)
    dominant.indices, dominant.indptr = sparse.safely_cast_index_arrays(dominant)
    factors = spilu(dominant, 1, 1, permc_spec="MMD_AT_PLUS_A", options={"SymmetricMode": True})
    return np.argsort(factors.perm_c)
