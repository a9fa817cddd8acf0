"""Whether to say on standard error what a wait is for."""

import sys
import threading
from collections.abc import Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")

#: Seconds before a progress bar appears.
PROGRESS_DELAY = 1.0
#: Set while the ``nx-ddpg`` command runs, which explains a wait even to a log file.
in_command = threading.Event()


def is_interactive() -> bool:
    """Return whether standard error goes to a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


def progress_bar(label: str, steps: Iterable[Any] | None = None, **options: Any) -> Any:
    from tqdm import tqdm

    layout = label + " {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    return tqdm(steps, delay=PROGRESS_DELAY, leave=False, bar_format=layout, **options)


def with_progress(label: str, steps: Iterable[Item], total: int | None = None) -> Iterable[Item]:
    """Return the steps. On a terminal or in a notebook, a bar follows them if they take long."""
    return progress_bar(label, steps, total=total) if is_interactive() else steps
