"""Whether to say on standard error what a wait is for."""

import sys
import threading

#: Set while the ``nx-ddpg`` command runs, which explains a wait even to a log file.
in_command = threading.Event()


def is_interactive() -> bool:
    """Return whether standard error goes to a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
