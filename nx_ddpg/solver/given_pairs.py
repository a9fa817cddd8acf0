"""The optimum over a fixed set of candidate pairs."""

from nx_ddpg.arrays import Floats
from nx_ddpg.solver.engines.choice import exact_engine
from nx_ddpg.solver.monitor import Monitor
from nx_ddpg.solver.optimiser import minimise
from nx_ddpg.solver.options import Options, Solution, solution_of
from nx_ddpg.solver.problem import Candidates


class GivenPairsSolver:
    def __init__(self, candidates: Candidates, options: Options) -> None:
        self.candidates = candidates
        self._engine = exact_engine(candidates.pairs, candidates.n)
        self._weights: Floats | None = None

    def solve(self, lam: float, tol: float, monitor: Monitor) -> Solution:
        problem = self.candidates.problem(lam)
        start = problem.starting_point() if self._weights is None else self._weights
        weights, _, residual = minimise(problem, self._engine, start, tol, monitor)
        self._weights = weights
        return solution_of(
            self.candidates,
            weights,
            lam,
            residual=residual,
            objective=problem.objective(weights, self._engine.log_det),
            engine=self._engine.name,
        )
