"""The default DDPG beside k-NN graphs: ``python -m benchmarks.versus_knn``.

It prints the accuracy of the same propagation on every point set, and draws the README's picture.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import nx_ddpg as nd
from benchmarks import data
from benchmarks.attributed import propagated
from benchmarks.harness import table

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "versus-knn.png"
NEIGHBORS = 5, 10, 15
#: The usual choice, and the name of its column.
USUAL = "15-NN, binary"


def knn_graphs(X, metric):
    """Yield each k-NN graph's name and the graph. A narrow kernel has a third of the width."""
    for k in NEIGHBORS:
        yield f"{k}-NN, binary", nd.knn_graph(X, k, metric=metric)
        heat = nd.knn_graph(X, k, metric=metric, weighting="heat")
        yield f"{k}-NN, heat", heat
        narrow = {"weighting": "heat", "width": heat.graph["width"] / 3}
        yield f"{k}-NN, narrow heat", nd.knn_graph(X, k, metric=metric, **narrow)


def measure(name):
    """Return each graph's accuracy and mean degree on one point set."""
    X, y, metric = data.points(name)
    splits = data.per_class(y, 2 if name in ("ORL", "Yale") else 5)
    graphs = {"DDPG": nd.ddpg_graph(X, metric=metric)} | dict(knn_graphs(X, metric))
    accuracy = {kind: propagated(G, y, splits) for kind, G in graphs.items()}
    return accuracy, {kind: 2 * G.number_of_edges() / len(G) for kind, G in graphs.items()}


def summary(measured):
    """Return the table's columns by data set, from what `measure` gave for each."""
    accuracy, degree = (
        pd.DataFrame({name: pair[part] for name, pair in measured.items()}).T for part in (0, 1)
    )
    knn = accuracy.drop(columns="DDPG")
    columns = accuracy[["DDPG", USUAL, knn.mean().idxmax()]]
    return columns.assign(
        **{
            "best for the data": knn.max(axis=1),
            "DDPG's degree": degree["DDPG"],
            "15-NN's degree": degree[USUAL],
        }
    )


def markdown(results):
    rows = [*results.iterrows(), ("mean", results.mean())]
    return table(["data", *results], [[name, *(f"{x:.1f}" for x in row)] for name, row in rows])


def draw(results):
    """Draw the DDPG's gain over the usual k-NN graph, and over the best one on average."""
    tuned = results.columns[2]
    gains = results[[USUAL, tuned]].rsub(results["DDPG"], axis=0)
    gains = gains.sort_values(USUAL, ascending=False)
    figure, ax = plt.subplots(figsize=(9, 2.9), layout="constrained")
    x = np.arange(len(gains))
    for shift, column, color, label in [
        (-0.2, USUAL, "#1f5fa8", "over the unweighted 15-NN graph"),
        (0.2, tuned, "#f0a63c", "over the k-NN setting that is best on average"),
    ]:
        label = f"{label} (mean {gains[column].mean():+.1f})"
        ax.bar(x + shift, gains[column], 0.4, color=color, label=label)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_xticks(x, gains.index, rotation=30, ha="right", rotation_mode="anchor")
    ax.set_ylabel("percentage points")
    ax.set_title("Accuracy gained by the default DDPG, with the same label propagation", loc="left")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    found = summary({name: measure(name) for name in data.POINT_SETS})
    print(markdown(found))
    draw(found)
