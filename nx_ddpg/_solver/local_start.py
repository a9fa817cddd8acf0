"""Where a solve starts: at an earlier solution, or at the optimum under the local engine."""

import sys
from itertools import islice
from typing import NamedTuple

import numpy as np

from nx_ddpg._solver.engines.local import LocalEngine
from nx_ddpg._solver.monitor import Monitor
from nx_ddpg._solver.optimiser import descent, evaluate
from nx_ddpg._solver.problem import Problem
from nx_ddpg._utils.arrays import Floats

#: From this many flops for each pair, the evaluations saved outweigh the local ones.
WARM_START_FLOPS = 5e3
#: A tighter solve gains nothing, because the local problem is only an approximation.
LOCAL_TOL = 0.005
MOST_STEPS = 8


class Previous(NamedTuple):
    """The weights of an earlier solve, and its upper bound."""

    weights: Floats
    upper: float


def start_for(problem: Problem, previous: Previous | None, flops: float) -> Floats:
    """Return where to start: an earlier solution, or a guess that is refined if flops are many."""
    if previous is not None:
        return problem.clip(np.where(previous.weights == previous.upper, np.inf, previous.weights))
    start = problem.starting_point()
    return start if flops < WARM_START_FLOPS * problem.pairs.size else local_optimum(problem, start)


def local_optimum(problem: Problem, start: Floats) -> Floats:
    engine, monitor = LocalEngine(problem.pairs, problem.n), Monitor(LOCAL_TOL, sys.maxsize)
    points = descent(problem, engine, evaluate(problem, engine, start, monitor), monitor)
    for weights, R, *_ in islice(points, 1 + MOST_STEPS):
        if problem.total_residual(weights, R) <= LOCAL_TOL:
            break
    return weights
