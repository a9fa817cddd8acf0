"""A first ``nx-ddpg refine`` beside a later one: ``python -m benchmarks.startup [EXPORT ...]``.

Compiled kernels go to a new folder for each export. Made-up exports of three sizes follow.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.exports import write_export
from benchmarks.harness import best_time, table


def measure(export):
    with tempfile.TemporaryDirectory() as folder:
        command = sys.executable, "-m", "nx_ddpg", "refine", export, "-o", Path(folder, "a.graphml")
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
        first, later = best_time(run, 1), best_time(run, 2)
    return [Path(export).name, f"{first:.1f}", f"{later:.1f}", f"{first / later:.1f}"]


if __name__ == "__main__":
    rows = list(map(measure, sys.argv[1:]))
    with tempfile.TemporaryDirectory() as folder:
        for n in 2000, 5000, 10_000:
            write_export(path := Path(folder, f"{n:,} records.txt"), n)
            rows.append(measure(path))
    print(table(["export", "first run, s", "later, s", "ratio"], rows))
