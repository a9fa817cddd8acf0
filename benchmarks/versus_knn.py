"""The default DDPG beside k-NN graphs: ``python -m benchmarks.versus_knn``.

It prints the accuracy of the same propagation on every point set.
"""

import pandas as pd

import nx_ddpg as nd
from benchmarks import data
from benchmarks.attributed import propagated
from benchmarks.harness import table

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


if __name__ == "__main__":
    print(markdown(summary({name: measure(name) for name in data.POINT_SETS})))
