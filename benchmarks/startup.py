"""A whole run of ``nx-ddpg refine cora``, beside a process that only imports its libraries.

Byte code and compiled kernels go to a new folder, so the first run is the first ever.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import table, timed

LIBRARIES = "click, networkx, numba, numpy, pandas, pooch, scipy.linalg, scipy.sparse.csgraph"
REPEATS = 7


def main():
    with tempfile.TemporaryDirectory() as folder:
        caches = dict.fromkeys(["NUMBA_CACHE_DIR", "PYTHONPYCACHEPREFIX"], folder)
        environment = os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}

        def seconds(*arguments):
            command = [sys.executable, *arguments]
            options = {"env": environment, "check": True, "capture_output": True}
            return timed(lambda: subprocess.run(command, **options))[0]

        imports = "-c", f"import {LIBRARIES}"
        refine = "-m", "nx_ddpg", "refine", "cora", "-o", Path(folder, "out.graphml")
        seconds(*imports)
        first = seconds(*refine)
        turns = [(seconds(*imports), seconds(*refine)) for _ in range(REPEATS)]
    importing, later = map(median, zip(*turns, strict=True))
    rows = {"importing the libraries": importing, "the first run": first, "a later run": later}
    cells = [[name, f"{time:.2f} s", f"{time / importing:.1f}×"] for name, time in rows.items()]
    print(table(["process", "time", "beside the imports"], cells))


if __name__ == "__main__":
    main()
