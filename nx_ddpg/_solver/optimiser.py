"""Newton steps under a model of the Hessian while they gain much, and then projected L-BFGS."""

import math
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from nx_ddpg._solver.engines.base import Engine, PrecisionError
from nx_ddpg._solver.lbfgs import MEMORY, Step, lbfgs_step
from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.newton import newton_step
from nx_ddpg._solver.problem import Problem
from nx_ddpg._utils.arrays import Floats, Mask, dot
from nx_ddpg._utils.parallel import one_blas_thread

#: From this total residual on, it is plain which pairs may be edges.
ROUGH = 0.03
#: A step is accepted if the slope at its end is below this share of the descent at its start.
#: By the trapezoid rule, the objective has then fallen, unless it is far from quadratic.
END_SLOPE = 0.9
#: The relative error of a sum of many logarithms.
LOG_DET_ROUND_OFF = 1e-12
#: The least and the greatest factor that shortens a refused step.
BACKTRACK = 0.2, 0.6
#: Newton steps go on while each leaves at most this share of the total residual.
NEWTON_RATE = 0.55
#: Above this total residual, which then says little, a few are taken whatever they gain.
FAR, SURE_STEPS = 0.15, 2


class Point(NamedTuple):
    weights: Floats
    resistances: Floats
    #: The largest of any pair, round-off included.
    residual: float
    #: ``log det(I + L)`` and its error. NaN unless the engine is exact.
    log_det: float
    error: float

    def take(self, chosen: Mask) -> Self:
        """Leave out pairs without weight."""
        return self._replace(weights=self.weights[chosen], resistances=self.resistances[chosen])


def evaluate(problem: Problem, engine: Engine, weights: Floats, monitor: Monitor) -> Point:
    monitor.count()
    round_off = 0.0 if math.isnan(engine.log_det) else problem.round_off(weights)
    if round_off > monitor.tol / 2:
        raise PrecisionError
    R = engine.resistances(weights)
    monitor.reached(problem.residual(weights, R) + round_off)
    error = problem.n * round_off + LOG_DET_ROUND_OFF * engine.log_det
    return Point(weights, R, monitor.residual, engine.log_det, error)


def approach(
    problem: Problem, engine: Engine, start: Floats, total: float, monitor: Monitor
) -> Point:
    """Return the first point whose total residual is within ``total``."""
    points = descent(problem, engine, evaluate(problem, engine, start, monitor), monitor)
    return next(p for p in points if problem.total_residual(p.weights, p.resistances) <= total)


def minimise(problem: Problem, engine: Engine, point: Point, tol: float, monitor: Monitor) -> Point:
    """Return the first point whose residual is within ``tol``, and that has no spurious edge."""
    while True:
        point = next(p for p in descent(problem, engine, point, monitor) if p.residual <= tol)
        spurious = problem.spurious(point.weights, point.resistances, tol)
        if not spurious.any():
            return point
        removal = np.where(spurious, problem.lower - point.weights, 0)
        point, _ = _line_search(problem, engine, monitor, point, removal)


def descent(problem: Problem, engine: Engine, point: Point, monitor: Monitor) -> Iterator[Point]:
    """Yield this point and ever better ones, each right after its evaluation.

    Newton steps find out quickly which weights end at a bound. Their model misses the flat
    directions between nearly parallel pairs, which L-BFGS then learns.
    """
    search = partial(_line_search, problem, engine, monitor)
    history: deque[Step] = deque(maxlen=MEMORY)
    totals: list[float] = []
    while True:
        yield point
        totals.append(problem.total_residual(point.weights, point.resistances))
        if _stalled(totals):
            break
        direction = newton_step(problem, point.weights, point.resistances)
        if not dot(point.resistances - problem.costs, direction) > 0:
            break
        point, step = search(point, direction)
        history.append(step)

    gains = np.ones(problem.n)
    while True:
        with one_blas_thread():
            direction = lbfgs_step(problem, point.weights, point.resistances, history, gains)
        point, step = search(point, direction)
        history.append(step)
        yield point


def _stalled(totals: list[float]) -> bool:
    """Judge the Newton steps by the total residuals before and after each."""
    if len(totals) < 2 or (len(totals) <= SURE_STEPS + 1 and totals[-2] > FAR):
        return False
    return totals[-1] > NEWTON_RATE * totals[-2]


def _line_search(
    problem: Problem, engine: Engine, monitor: Monitor, point: Point, direction: Floats
) -> tuple[Point, Step]:
    """Backtrack along the segment to the projected step, on which the objective is convex."""
    weights = problem.clip(point.weights + direction)
    gradient = problem.costs - point.resistances
    while True:
        trial = evaluate(problem, engine, weights, monitor)
        s, y = weights - point.weights, point.resistances - trial.resistances
        fall, curvature = -dot(gradient, s), dot(s, y)
        rose = dot(problem.costs, s) > trial.log_det - point.log_det + trial.error + point.error
        if (curvature <= (1 + END_SLOPE) * fall and not rose) or not s.any():
            return trial, Step(s, y)
        share = fall / curvature if curvature > 0 and not rose else 0
        weights = point.weights + np.clip(share, *BACKTRACK) * s
