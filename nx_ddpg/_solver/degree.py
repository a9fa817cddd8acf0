"""The λ* that gives a mean degree. The degree grows with λ*, between two limits."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from nx_ddpg._solver.engines.base import PrecisionError
from nx_ddpg._solver.options import LAM_RANGE, Solution

#: The mean degree is met to within this share.
ACCURACY = 0.01
#: The usual growth of log(edges) with log(λ*), until two solves have measured it.
SLOPE = 0.35
#: Counts are noisy, so one secant changes the slope by at most this factor.
SLOPE_CHANGE = 2.5
#: The most that one stride multiplies λ* by, downwards and upwards. Denser graphs cost more.
STRIDES = 0.01, 8.0
#: Beyond this factor on the first λ*, the degree has stopped moving.
REACH = 1e9
#: The total residuals of the estimates that come before the first solve.
ESTIMATES = 0.05, 0.01, 0.003, 0.003, 0.003
#: They stay within this factor of the first λ*.
ROUGH_REACH = 1e3
#: They end early once one of the closest kind is within this share.
NEAR = 0.02


class Trial(NamedTuple):
    lam: float
    edges: int


def solve_for_degree(
    estimate: Callable[[float, float], int],
    solve: Callable[[float], Solution],
    n: int,
    degree: float,
    first: float,
) -> Solution:
    """Close in from the ``first`` λ* by secants, through rough solves and then full ones."""
    wanted = degree * n / 2
    secant = Secant(wanted)
    lam = _rough_lam(estimate, secant, first)
    sides: dict[bool, Solution] = {}  # The closest solutions so far, by whether they are too dense.
    while True:
        try:
            found = solve(lam)
        except PrecisionError:
            if True not in sides:
                raise
            raise _out_of_reach(degree, 2 * sides[True].pairs.size / n) from None
        if abs(found.pairs.size - wanted) <= max(ACCURACY * wanted, 0.5):
            return found
        too_dense = found.pairs.size > wanted
        sides[too_dense] = found
        lam = secant.next_lam(Trial(lam, found.pairs.size))
        if len(sides) == 1:
            unbounded = too_dense and found.weights.min() < 1 / REACH
            if unbounded or not max(first / REACH, LAM_RANGE[0]) < lam < first * REACH:
                raise _out_of_reach(degree, 2 * found.pairs.size / n)
            continue
        low, high = sides[False].report["lam"], sides[True].report["lam"]
        if high < (1 + ACCURACY) * low:  # Tied pairs enter together, so the degree can jump.
            return min(sides.values(), key=lambda side: abs(side.pairs.size - wanted))
        if not 0.05 < math.log(lam / low) / math.log(high / low) < 0.95:
            lam = math.sqrt(low * high)


def _rough_lam(estimate: Callable[[float, float], int], secant: "Secant", first: float) -> float:
    """Return the λ* that estimates lead to, unless they run towards a limit."""
    lam = first
    with suppress(PrecisionError):
        for total in ESTIMATES:
            trial = Trial(lam, estimate(lam, total))
            lam = secant.next_lam(trial)
            if not max(first / ROUGH_REACH, LAM_RANGE[0]) < lam < first * ROUGH_REACH:
                return trial.lam
            if total == ESTIMATES[-1] and abs(trial.edges - secant.wanted) < NEAR * secant.wanted:
                break
        return lam
    return first


class Secant:
    """Takes log(edges) to be linear in log(λ*)."""

    def __init__(self, wanted: float) -> None:
        self.wanted, self.slope = wanted, SLOPE
        self.last: Trial | None = None

    def next_lam(self, trial: Trial) -> float:
        if self.last and self.last.lam != trial.lam:
            rise = math.log((trial.edges + 1) / (self.last.edges + 1))
            slope = rise / math.log(trial.lam / self.last.lam)
            self.slope = float(np.clip(slope, self.slope / SLOPE_CHANGE, self.slope * SLOPE_CHANGE))
        self.last = trial
        stride = math.log((self.wanted + 1) / (trial.edges + 1)) / self.slope
        return trial.lam * math.exp(np.clip(stride, *np.log(STRIDES)))


def _out_of_reach(degree: float, closest: float) -> ValueError:
    if closest > degree:
        return ValueError(
            f"degree={degree:g} is out of reach: the sparsest graph has mean degree {closest:.3g}; "
            "ask for more, or give fewer candidates or a smaller scale"
        )
    return ValueError(
        f"degree={degree:g} is out of reach: the candidates allow a mean degree of {closest:.3g}; "
        "ask for less, or give more candidates"
    )
