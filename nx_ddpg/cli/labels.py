"""The verbs that label nodes, check their labels, and choose the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.job import Job, verb
from nx_ddpg.cli.options import (
    GRAPH_FILE,
    PICTURES,
    PREPARATION,
    SHOW,
    TABLES,
    WEIGHT,
    WHOLE_GRAPHS,
    option,
)

if TYPE_CHECKING:
    import networkx as nx

    from nx_ddpg.cli.inputs import Source
    from nx_ddpg.cli.outputs import Outputs

SEEDS_PER_CLASS = click.option(
    "--seeds-per-class",
    type=click.IntRange(min=1),
    help="For evaluation, use only this many labels of each class, and score on the others.",
)
SEED = click.option("--seed", type=int, default=0, help="The seed that draws those labels.")


@verb(
    TABLES + WHOLE_GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    option(
        "--method",
        type=click.Choice(["auto", "lgc", "harmonic", "poisson"]),
        help="The rule of propagation.  [default: auto]",
    ),
    option("--alpha", type=float, help="How far labels spread, between 0 and 1."),
    option(
        "--laplacian",
        type=click.Choice(["normalized", "unnormalized"]),
        help="The Laplacian that the rule uses.  [default: normalized]",
    ),
    option(
        "--prior",
        "priors",
        multiple=True,
        metavar="CLASS=SHARE",
        callback=options.parse_settings,
        help="The share of the nodes that a class is known to have.",
    ),
    WEIGHT,
)
@SEEDS_PER_CLASS
@SEED
def propagate(job: Job, seeds_per_class: int | None, seed: int) -> None:
    """Label every node from the labels of a few.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set.

    \b
    Examples:
      nx-ddpg propagate refined.graphml --labels known.csv -o predicted.csv
      nx-ddpg propagate digits.graphml --seeds-per-class 5
    """
    _label(job, seeds_per_class, seed, with_features=False)


@verb(
    TABLES + WHOLE_GRAPHS + PICTURES,
    (*GRAPH_FILE, SHOW),
    *PREPARATION,
    options.SEARCH,
    options.N_JOBS,
)
@SEEDS_PER_CLASS
@SEED
def classify(job: Job, seeds_per_class: int | None, seed: int) -> None:
    """Label every node from the links, the features and a few labels.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set. The
    summary says how well the features, the links and both predict the labels.

    \b
    Examples:
      nx-ddpg classify links.csv --features papers.csv --text abstract --labels topic -o all.csv
      nx-ddpg classify cora --seeds-per-class 20
    """
    _label(job, seeds_per_class, seed, with_features=True)


@verb(TABLES, (SHOW,), WEIGHT)
def audit(job: Job) -> None:
    """Rank the given labels, the likeliest mistake first.

    SOURCE is as for propagate. A label is disputed if the other labels suggest another class.

    \b
    Example:
      nx-ddpg audit refined.graphml --labels known.csv -o suspects.csv
    """
    from nx_ddpg._utils.checks import abbreviated
    from nx_ddpg.cli.summaries import file_facts, file_lines

    G, known, outputs = _load(job)
    if not known:
        raise ValueError("no node has a label; give some with `labels`")
    table = nd.audit_labels(G, known, unlabeled=(), **job.method)
    outputs.table(table)
    disputed = table.index[table["suggested"].notna() & (table["suggested"] != table["label"])]
    facts = {**file_facts(G), "nodes": len(G), "labels": len(table), "disputed": len(disputed)}
    lines = [*file_lines(facts), "Labels: {labels:,}   disputed: {disputed:,}".format(**facts)]
    if len(disputed):
        lines.append(f"Check first: {abbreviated(disputed)}")
    outputs.summary(lines, facts)


@verb(TABLES, (SHOW,), WEIGHT)
@click.option("-n", type=click.IntRange(min=1), default=10, help="How many.  [default: 10]")
def suggest_seeds(job: Job, n: int) -> None:
    """Choose the nodes to label next.

    SOURCE is as for propagate, and needs no labels. The table has an empty column to fill in.

    \b
    Example:
      nx-ddpg suggest-seeds refined.graphml --labels known.csv -n 20 -o next.csv
    """
    import pandas as pd

    from nx_ddpg._data.frames import node_index
    from nx_ddpg._utils.checks import abbreviated
    from nx_ddpg.cli.summaries import file_facts, file_lines

    G, known, outputs = _load(job)
    nodes = nd.suggest_seeds(G, known, n, unlabeled=(), **job.method)
    outputs.table(pd.DataFrame({"label": None}, node_index(nodes)))
    facts = {**file_facts(G), "nodes": len(G), "seeds": len(known), "suggested": n}
    lines = [*file_lines(facts), f"Seeds: {len(known):,}", f"Label next: {abbreviated(nodes)}"]
    outputs.summary(lines, facts)


def _label(job: Job, seeds_per_class: int | None, seed: int, *, with_features: bool) -> None:
    import pandas as pd

    from nx_ddpg._data.labels import as_labels
    from nx_ddpg.cli.summaries import file_facts, file_lines

    source, outputs = job.start()
    if source.labels is None:
        raise ValueError("no node has a label; give some with `labels`")
    G = source.graph
    known, unlabeled = as_labels(G, source.labels, _unlabeled(job, source))
    seeds = known if seeds_per_class is None else _draw_seeds(known, seeds_per_class, seed)
    method = dict(job.method)
    if "priors" in method:
        classes = {str(label): label for label in known.values()}
        method["priors"] = {classes.get(text, text): p for text, p in method["priors"].items()}
    found = (
        nd.classify_nodes(
            G, source.optional_features, seeds, unlabeled=(), **method, **job.inference
        )
        if with_features
        else nd.propagate_labels(G, seeds, unlabeled=(), **method)
    )
    outputs.table(pd.DataFrame({"label": found.labels, "confidence": found.confidence}))
    outputs.graph(G, found, formats=WHOLE_GRAPHS)

    unreached = int(found.labels.isna().sum())
    facts: dict[str, Any] = {
        **file_facts(G),
        "nodes": len(G),
        "seeds": len(seeds),
        "classes": found.scores.shape[1],
        "unreached": unreached,
        "predicted": len(G) - len(seeds) - unreached,
        "method": found.method,
        "alpha": found.alpha,
        "unlabeled": ",".join(map(str, job.files.get("unlabeled", unlabeled))),
    }
    lines = [
        *file_lines(facts),
        "Seeds: {seeds:,}   classes: {classes:,}".format(**facts),
        "Predicted: {predicted:,}   reached by no seed: {unreached:,}".format(**facts),
    ]
    if isinstance(found, nd.Classification):
        facts |= found.report
        for name, (accuracy, weight) in found.evidence.iterrows():
            facts |= {f"{name}_accuracy": accuracy, f"{name}_weight": weight}
            tested = "untested" if pd.isna(accuracy) else f"right on {accuracy:.0%} of the seeds"
            lines.append(f"Evidence from {name}: weight {weight:.0%}, {tested}")
    else:
        lines.append(f"Method: {found.method}, alpha {found.alpha:.3g}")
    if "unlabeled" not in job.files and unlabeled:
        lines.append("The label -1 was read as no label; --unlabeled '' makes it a class")
    elif "unlabeled" not in job.files and "-1" in map(str, found.scores):
        lines.append("The label -1 was read as a class; --unlabeled=-1 makes it no label")
    facts["estimated_accuracy"] = found.accuracy
    facts["estimated_accuracy_low"], facts["estimated_accuracy_high"] = found.accuracy_interval or (
        None,
        None,
    )
    if found.accuracy_interval:
        interval = "95% interval {:.0%} to {:.0%}".format(*found.accuracy_interval)
        lines.append(f"Accuracy estimated from the seeds: {found.accuracy:.0%} ({interval})")
    elif len(seeds) < len(G):
        lines.append("The seeds are too few to estimate the accuracy")
    predicted = dict(found.labels.items())
    if right := [bool(predicted[node] == known[node]) for node in known if node not in seeds]:
        facts["accuracy"] = sum(right) / len(right)
        lines.append(f"Accuracy on the {len(right):,} labels held back: {facts['accuracy']:.1%}")
    outputs.summary(lines, facts)


def _load(job: Job) -> tuple[nx.Graph, dict[Hashable, Hashable], Outputs]:
    from nx_ddpg._data.labels import as_labels

    source, outputs = job.start()
    G, name = source.graph, source.labels
    return G, as_labels(G, name, _unlabeled(job, source)).by_node if name else {}, outputs


def _unlabeled(job: Job, source: Source) -> set[Hashable] | None:
    """Return the labels that ``--unlabeled`` spells, which a graph file may hold as numbers."""
    import pandas as pd

    from nx_ddpg._data.labels import as_labels

    if "unlabeled" not in job.files:
        return None
    labels = set(as_labels(source.graph, str(source.labels), ()).by_node.values())
    texts = job.files["unlabeled"]
    return labels & {*texts, *pd.to_numeric(texts, errors="coerce")}


def _draw_seeds(
    known: dict[Hashable, Hashable], per_class: int, seed: int
) -> dict[Hashable, Hashable]:
    import numpy as np

    nodes, seeds, drawn = list(known), {}, Counter[Hashable]()
    for row in np.random.default_rng(seed).permutation(len(nodes)):
        label = known[nodes[row]]
        if drawn[label] < per_class:
            seeds[nodes[row]] = label
            drawn[label] += 1
    return seeds
