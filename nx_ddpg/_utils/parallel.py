"""Independent tasks, run on threads or on the joblib backend that the caller configured."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial
from numbers import Integral
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  # Loads SciPy's BLAS, so that the thread controller finds it.
from threadpoolctl import ThreadpoolController

from nx_ddpg._utils.notices import with_progress

Result = TypeVar("Result")


#: A BLAS or LAPACK call of this many flops gains from threads. Smaller ones lose.
THREADED_FLOPS = 3e8

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_limiting = threading.Lock()


@contextmanager
def workers(n_jobs: int | None) -> Iterator[ThreadPoolExecutor]:
    """Allow ``n_jobs`` workers, counted as joblib does. None keeps the surrounding setting.

    Threads are reused until the outermost such context ends.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a non-zero integer or None, not {n_jobs!r}")
    with ExitStack() as held:
        held.callback(_n_jobs.reset, _n_jobs.set(n_jobs or _n_jobs.get()))
        if (pool := _pool.get()) is None:  # It starts a thread only when none is idle.
            pool = held.enter_context(ThreadPoolExecutor(sys.maxsize))
            held.callback(_pool.reset, _pool.set(pool))
        yield pool


def _requested_jobs() -> int:
    """Return the call's ``n_jobs``, or else that of ``joblib.parallel_config``, or else all."""
    from joblib.parallel import get_active_backend

    # With a configured hint, joblib would answer 1 whatever the configured number.
    _, configured = get_active_backend(prefer=None, require=None)
    return _n_jobs.get() or configured or -1


def parallel_map(
    function: Callable[[Any, Any], Result], shared: Any, tasks: Sequence[Any], label: str = ""
) -> list[Result]:
    """Return ``function(shared, task)`` for each task, in parallel if there are several.

    Callers cut their work into blocks of a fixed size, so small inputs are a single task. A
    ``label`` gives a long run on threads a progress bar.
    """
    if len(tasks) < 2:
        return [function(shared, task) for task in tasks]

    from joblib.parallel import Parallel, delayed, get_active_backend

    backend, n_jobs = get_active_backend(prefer="threads")[0], _requested_jobs()
    n_workers = backend.effective_n_jobs(n_jobs)
    run = partial(_run_batch, function, shared, n_jobs=max(n_workers // len(tasks), 1))
    if getattr(backend, "uses_threads", False):  # joblib itself would poll only every 10 ms.
        results = run_in_threads(run, [[[task]] for task in tasks], n_workers, label)
    else:  # Each batch carries a copy of `shared`, so there are only a few for each worker.
        size = -(-len(tasks) // (4 * n_workers))
        batches = (tasks[start : start + size] for start in range(0, len(tasks), size))
        results = Parallel(n_jobs)(map(delayed(run), batches))
    return [result for batch in results for result in batch]


def _run_batch(
    function: Callable[[Any, Any], Result], shared: Any, tasks: Sequence[Any], n_jobs: int
) -> list[Result]:
    with workers(n_jobs):  # Tasks that start threads themselves stay within their share.
        return [function(shared, task) for task in tasks]


def local_threads() -> int:
    """Return how many threads of this machine may work at once, given affinity and quotas."""
    from joblib import cpu_count

    n_jobs, cores = _requested_jobs(), cpu_count()
    return min(n_jobs, cores) if n_jobs > 0 else max(cores + 1 + n_jobs, 1)


def run_in_threads(
    function: Callable[[Any], Result],
    queues: Sequence[Sequence[Any]],
    n_threads: int,
    label: str = "",
) -> list[Result]:
    """Apply the function to the steps of each queue in order, with the queues in parallel.

    The calling thread takes part. An interrupt or an error waits only for the running steps.
    """
    waiting = iter(
        with_progress(label, enumerate(queues), len(queues)) if label else enumerate(queues)
    )
    abandoned, taking = threading.Event(), threading.Lock()
    results: list[list[Result]] = [[] for _ in queues]

    def take() -> Any:
        with taking:
            return next(waiting, None)

    def work() -> None:
        try:
            while not abandoned.is_set() and (taken := take()):
                place, queue = taken
                results[place] = [function(step) for step in queue if not abandoned.is_set()]
        except BaseException:
            abandoned.set()
            raise

    with one_blas_thread(), workers(None) as pool:
        helpers = [pool.submit(work) for _ in range(min(n_threads, len(queues)) - 1)]
        try:
            work()
            for helper in helpers:
                helper.result()
        finally:
            abandoned.set()
            wait(helpers)
    return [result for finished in results for result in finished]


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The limit is the process's, so only one caller at a time sets it."""
    with ExitStack() as held:
        if _limiting.acquire(blocking=False):
            held.callback(_limiting.release)
            held.enter_context(_controller().limit(limits=1, user_api="blas"))
        yield


def blas_threads(allowed: bool) -> AbstractContextManager[None]:
    return nullcontext() if allowed else one_blas_thread()
