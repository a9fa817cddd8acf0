"""What a caller can ask of a solve, and what it gets back."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.problem import Candidates
from nx_ddpg._utils.arrays import Floats, Pairs
from nx_ddpg._utils.checks import one_of, positive_integer, positive_number

SOLVERS = "auto", "exact", "sampled"
SEARCHES = "auto", "exact"
#: Outside this range of λ*, products of weights leave float64.
LAM_RANGE = 1e-30, 1e30


@dataclass(frozen=True)
class Options:
    """The keywords of `nx_ddpg.ddpg_graph` that reach the solver, checked."""

    lam: float | str = "auto"
    degree: float | None = None
    scale: float | None = None
    keep_connected: bool = False
    tol: float = 1e-3
    solver: str = "auto"
    max_iter: int = 3000
    seed: Any = 0
    search: str = "auto"

    def __post_init__(self) -> None:
        if isinstance(self.lam, str):
            if self.lam != "auto":
                raise ValueError(f"lam must be a positive number or 'auto', not {self.lam!r}")
        elif not LAM_RANGE[0] <= positive_number("lam", self.lam) <= LAM_RANGE[1]:
            raise ValueError(f"lam must lie between {LAM_RANGE[0]} and {LAM_RANGE[1]}")
        elif self.degree is not None:
            raise ValueError("lam and degree both set the graph's density; give only one")
        for name in ("degree", "scale"):
            if getattr(self, name) is not None:
                positive_number(name, getattr(self, name))
        positive_number("tol", self.tol)
        positive_integer("max_iter", self.max_iter)
        one_of("solver", self.solver, SOLVERS)
        one_of("search", self.search, SEARCHES)


class Solution(NamedTuple):
    """The edges, their weights α in (0, 1], and a report of Python scalars."""

    pairs: Pairs
    weights: Floats
    report: dict[str, Any]


class Solver(Protocol):
    """A DDPG problem with λ* left open. Each solve starts from the one before."""

    #: The candidates in hand. They include each node's nearest.
    candidates: Candidates

    def solve(self, lam: float, tol: float, monitor: Monitor) -> Solution: ...

    def estimate(self, lam: float, total: float, monitor: Monitor) -> int:
        """Solve only to this total residual, and return about how many edges the optimum has."""


def solution_of(candidates: Candidates, weights: Floats, lam: float, **report: Any) -> Solution:
    """Turn the variables w into edges of weight ``α = λ* w``, exactly 1 where saturated."""
    edges = weights > 0
    return Solution(candidates.pairs.take(edges), weights[edges] / (1 / lam), report)
