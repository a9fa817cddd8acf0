"""Timing, peak memory and tables for the benchmarks."""

import gc
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

GIB = 2**30


def timed(call):
    """Return the seconds that one call takes, and its result."""
    gc.collect()
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def best_time(call, repeats=5):
    """Return the least seconds over several calls, so that warming up is left out."""
    return min(timed(call)[0] for _ in range(repeats))


def peak_memory():
    """Return the most bytes that this process has held so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def in_fresh_process(function, *args):
    """Run a module-level function in a new interpreter. Return its result and peak bytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, function, *args).result()


def _with_peak(function, *args):
    return function(*args), peak_memory()


def table(header, rows):
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def run_cases(header, cases):
    """Print a table of the rows that each case yields, or of those named on the command line."""
    by_name = {case.__name__: case for case in cases}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"unknown cases {sorted(unknown)}; choose from {list(by_name)}")
    print(table(header, []))
    for name in sys.argv[1:] or by_name:
        for row in by_name[name]():
            print("| " + " | ".join(row) + " |", flush=True)
