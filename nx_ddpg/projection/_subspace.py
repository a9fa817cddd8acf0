"""Linear projections that keep linked points close: the eigenproblem of LPP and SLPP."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from nx_ddpg._features.linear_map import LinearMap, fix_signs
from nx_ddpg._metrics.vectors import divided_rows
from nx_ddpg._utils.arrays import Floats
from nx_ddpg.projection._frames import NEGLIGIBLE, Frame, whitening

#: The automatic regularisation. Accuracy is about flat from 1 to 3.
AUTO_STRENGTH = 2.0
#: Principal directions that are searched beyond twice those wanted. The ridge shuts out the rest.
SPARE_RANK = 32
#: The least γ that counts towards the ridge, which so stays positive where linked points coincide.
LEAST_GAMMA = 1e-3


class Problem(NamedTuple):
    """How many directions are wanted, and the regularisation ρ under which they are sought."""

    n_components: int
    strength: float

    @property
    def power(self) -> float:
        """Each node's arcs are divided by this power of their sum. It is 0 in the papers."""
        return min(self.strength, 1.0)

    def relevant_rank(self, features: int) -> int:
        """Return how many principal directions matter: the weaker the ridge, the more."""
        rank = 2 * self.n_components + SPARE_RANK
        return features if rank >= self.power * features else math.ceil(rank / self.power)


class Sums(NamedTuple):
    """All that LPP needs of a graph with symmetric weights A, for coordinates Z."""

    #: A's row sums.
    degrees: Floats
    #: ``ZᵀAZ``.
    linked: Floats


def graph_sums(W: sparse.csr_array, Z: Floats, power: float) -> Sums:
    """Divide each row of W by a power of its sum, and return the sums for ``A = W + Wᵀ``."""
    W = divided_rows(W, W.sum(axis=1) ** power)
    form = Z.T @ (W @ Z)
    return Sums(W.sum(axis=0) + W.sum(axis=1), form + form.T)


def smoothest_directions(frame: Frame, sums: Sums, problem: Problem) -> LinearMap:
    """Solve ``(ZᵀLZ + rI) a = γ ZᵀDZ a`` for the least γ.

    Directions that no linked point varies along are left out.
    """
    weighted = frame.coordinates * np.sqrt(sums.degrees)[:, None]
    mass = weighted.T @ weighted
    whiten = whitening(mass)
    count, rank = problem.n_components, whiten.shape[1]
    if rank < count:
        raise ValueError(
            f"n_components is {count}, but the features of the linked points vary in only "
            f"{rank} independent direction{'s' * (rank != 1)}"
        )
    whitened = np.eye(rank) - whiten.T @ sums.linked @ whiten
    if problem.strength:
        ridge = problem.strength * _roughness(whitened, whiten.T @ mass)[min(count, rank - 1)]
        gamma, vectors = _with_ridge(mass, mass - sums.linked, ridge, count)
        vectors *= (gamma[0] / gamma) ** (problem.power / 2)
    else:
        gamma, vectors = linalg.eigh(whitened, subset_by_index=(0, count - 1))
        vectors = whiten @ vectors
    components = fix_signs(frame.axes.matmat(vectors)).T
    return LinearMap(frame.mean, components, np.maximum(gamma, 0), rank)


def _roughness(whitened: Floats, unwhiten: Floats) -> Floats:
    """Return the eigenvalues of ``ZᵀLZ``, largest first.

    They come from its square root, which keeps the small ones among columns of unlike units.
    """
    gamma, vectors = np.linalg.eigh(whitened)
    return linalg.svdvals((vectors * np.sqrt(np.maximum(gamma, LEAST_GAMMA))).T @ unwhiten) ** 2


def _with_ridge(mass: Floats, laplacian: Floats, ridge: float, count: int) -> tuple[Floats, Floats]:
    """Return the least γ, and their directions scaled to ``aᵀ mass a = 1``.

    They are found as the largest ``1 / (1 + γ)``, which is bounded even if a matrix is singular.
    """
    total = mass + laplacian + np.diag(ridge + NEGLIGIBLE * mass.diagonal())
    shares, vectors = linalg.eigh(mass, total, subset_by_index=(len(mass) - count, len(mass) - 1))
    vectors = (vectors / np.sqrt(shares))[:, ::-1]
    rough = np.maximum((vectors * (laplacian @ vectors)).sum(axis=0), 0)
    return rough + ridge * (vectors**2).sum(axis=0), vectors
