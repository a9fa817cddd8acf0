"""A polars frame or series gives what the pandas one does."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import nx_ddpg as nd
from nx_ddpg.io.formats.appearance import node_positions
from tests.test_contract import X, build, every_constructor, network

COLUMNS = dict(zip("abcd", X.T, strict=True)) | {"count": np.arange(40) % 3, "flag": X[:, 0] > 0}
PANDAS, POLARS = pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS)
G = nx.convert_node_labels_to_integers(network())
LABELS = ["yes", "no", "no", "yes"] + [None] * 36


@every_constructor
def test_features(name):
    expected = nx.to_dict_of_dicts(build(name, G, PANDAS))
    assert nx.to_dict_of_dicts(build(name, G, POLARS)) == expected


def test_features_of_other_calls():
    pd.testing.assert_frame_equal(nd.smooth_features(G, POLARS), nd.smooth_features(G, PANDAS))
    pd.testing.assert_frame_equal(nd.lpp(G, POLARS).embedding, nd.lpp(G, PANDAS).embedding)
    pd.testing.assert_frame_equal(nd.slpp(POLARS).embedding, nd.slpp(PANDAS).embedding)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(["yes", "no"])])
def test_labels(dtype):
    found = nd.propagate_labels(G, pl.Series(LABELS, dtype=dtype))
    pd.testing.assert_frame_equal(found.scores, nd.propagate_labels(G, pd.Series(LABELS)).scores)


def test_priors_from_value_counts():
    classes = ["yes"] * 9 + ["no"]
    ours, theirs = (
        nd.propagate_labels(G, LABELS, priors=library.Series(classes).value_counts()).scores
        for library in (pl, pd)
    )
    pd.testing.assert_frame_equal(ours, theirs)


def test_positions():
    np.testing.assert_array_equal(node_positions(G, POLARS), X[:, :2])


@pytest.mark.parametrize("metric", ["sqeuclidean", "gower"])
@pytest.mark.parametrize("labels", [LABELS, [1, 0, 0, 1] + [None] * 36])
def test_classifier(metric, labels):
    model = nd.DDPGClassifier(metric=metric, priors=[1, 2]).fit(PANDAS, pd.Series(labels))
    other = nd.DDPGClassifier(metric=metric, priors=pl.Series([1, 2]))
    other.fit(POLARS, pl.Series(labels))
    assert list(other.feature_names_in_) == list(COLUMNS)
    np.testing.assert_array_equal(other.predict(POLARS), model.predict(PANDAS))
    assert other.score(POLARS, pl.Series(labels)) == 1


@pytest.mark.parametrize("estimator", [nd.DDPGAffinity, nd.LPP, nd.SLPP])
def test_transformers(estimator):
    ours, theirs = (estimator().fit(P[:30]).transform(P[30:]) for P in (POLARS, PANDAS))
    assert abs(ours - theirs).max() < 1e-9


def test_an_enum_is_an_ordered_category():
    frame = pl.DataFrame({"size": pl.Series(["S", "L", None], dtype=pl.Enum(["S", "M", "L"]))})
    assert nd.knn_graph(frame, metric="gower").graph["metric_params"] == '{"size": ["S", "M", "L"]}'
