"""Rerun the papers' experiments: print their tables, and draw their pictures in the current folder.

Name some experiments to rerun only those.
"""

import argparse
from pathlib import Path

from benchmarks.papers import faces, figures, projections, table_two

EXPERIMENTS = {
    "table": table_two.run,
    "moons": lambda: figures.moons(Path("three-moons.png")),
    "wiki": lambda: figures.wiki(Path("wiki-adjacency.png")),
    "letter": lambda: figures.letter(Path("letter-time.png")),
    "faces": lambda: faces.run(Path("faces.png")),
    "projections": projections.run,
}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(EXPERIMENTS))
    for name in parser.parse_args().names or EXPERIMENTS:
        print(EXPERIMENTS[name](), end="\n\n", flush=True)
