"""Each job as a function, an estimator and a verb, in seconds: ``python -m benchmarks.interfaces``.

All run warm in this process. A verb also reads its file and writes a table or a map.
"""

import contextlib
import io
import tempfile

import numpy as np
import pandas as pd

import nx_ddpg as nd
from benchmarks import inputs
from benchmarks.exports import write_export
from benchmarks.harness import best_time, table
from nx_ddpg.cli import main

SIZES = 500, 10_000


def verb(line):
    def run():
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            main(line.split(), standalone_mode=False)

    return run


def jobs(n):
    write_export("export.txt", n)
    G, (X, y) = nd.read_network("export.txt"), inputs.mixture(n, 30)
    seeds = {node: "ab"[row % 50 < 10] for row, node in enumerate(list(G)[:100])}
    pd.Series(seeds, name="label").rename_axis("id").to_csv("seeds.csv")
    few = np.where(np.arange(n) < 100, y, -1)
    pd.DataFrame(X).add_prefix("x").assign(label=few).to_csv("table.csv", index=False)
    labelled = "export.txt --labels seeds.csv -o out.csv"
    return {
        "read an export": (lambda: nd.read_network("export.txt"), None, None),
        "refine": (
            lambda: nd.refine_graph(G, "features"),
            None,
            verb("refine export.txt -o out.csv"),
        ),
        "classify": (
            lambda: nd.classify_nodes(G, "features", seeds),
            None,
            verb(f"classify {labelled}"),
        ),
        "screen": (
            lambda: nd.suggest_seeds(G, seeds, 10, "features", "b"),
            None,
            verb(f"suggest-seeds {labelled} --target b"),
        ),
        "topics and a map": (
            lambda: nd.plotting.draw_map(G, nd.find_communities(G, "features")).to_html(),
            None,
            verb("communities export.txt -o map.html"),
        ),
        "classify a table": (
            lambda: nd.classify_nodes(None, X, few),
            lambda: nd.DDPGClassifier().fit(X, few),
            verb("classify table.csv --labels label -o out.csv"),
        ),
        "the learned metric": (
            lambda: nd.ddpg_graph(X, metric="learned"),
            lambda: nd.DDPGAffinity(metric="learned").fit_transform(X),
            verb("learn table.csv --metric learned -o out.csv"),
        ),
        "SLPP": (
            lambda: nd.slpp(X),
            lambda: nd.SLPP().fit(X),
            verb("project table.csv -o out.csv"),
        ),
    }


if __name__ == "__main__":
    rows = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for n in SIZES:
            for name, calls in jobs(n).items():
                cells = (f"{best_time(call, 2):.2f}" if call else "-" for call in calls)
                rows.setdefault(name, [name]).append(" / ".join(cells))
    print(table(["job", *(f"{n:,} nodes" for n in SIZES)], rows.values()))
