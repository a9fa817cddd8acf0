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
    from nx_ddpg.cli.inputs import Source

SEEDS_PER_CLASS = click.option(
    "--seeds-per-class",
    type=click.IntRange(min=1),
    help="For evaluation, use only this many labels of each class, and score on the others.",
)
PRIORS = option(
    "--prior",
    "priors",
    multiple=True,
    metavar="CLASS=SHARE",
    callback=options.parse_settings,
    help="The share of the nodes that a class is known to have.",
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
    PRIORS,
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
    PRIORS,
    *PREPARATION,
    options.SEARCH,
    options.N_JOBS,
)
@SEEDS_PER_CLASS
@SEED
def classify(job: Job, seeds_per_class: int | None, seed: int) -> None:
    """Label every node from the links, the features and a few labels.

    SOURCE is as for refine: exports, a wiki, an edge list, a graph file or a data set. Or it is
    a table without links. A blank is no label.

    \b
    Examples:
      nx-ddpg classify links.csv --features papers.csv --text abstract --labels topic -o all.csv
      nx-ddpg classify papers.csv --text title --text abstract --labels decision -o all.csv
    """
    _label(job, seeds_per_class, seed, with_features=True)


@verb(TABLES, (SHOW,), WEIGHT)
def audit(job: Job) -> None:
    """Rank the given labels, the likeliest mistake first.

    SOURCE is as for propagate. A label is disputed if the others support it unusually little.

    \b
    Example:
      nx-ddpg audit refined.graphml --labels known.csv -o suspects.csv
    """
    from nx_ddpg._utils.checks import abbreviated
    from nx_ddpg.cli.summaries import file_facts, file_lines

    source, outputs = job.start()
    G = source.graph
    if source.labels is None:
        raise ValueError("no node has a label; give some with `labels`")
    table = nd.audit_labels(G, source.labels, unlabeled=_unlabeled(job, source), **job.method)
    outputs.table(table)
    disputed = table.index[table["suggested"].notna() & (table["suggested"] != table["label"])]
    facts = {**file_facts(G), "nodes": len(G), "labels": len(table), "disputed": len(disputed)}
    lines = [*file_lines(facts), "Labels: {labels:,}   disputed: {disputed:,}".format(**facts)]
    if len(disputed):
        lines.append(f"Check first: {abbreviated(disputed)}")
    outputs.summary(lines, facts)


@verb(TABLES, (SHOW,), WEIGHT, options.REFERENCES)
@click.option("-n", type=click.IntRange(min=1), default=10, help="How many.  [default: 10]")
@click.option("--target", metavar="CLASS", help="List the likeliest of this class, to screen.")
def suggest_seeds(job: Job, n: int, target: str | None) -> None:
    """Choose the nodes to label next, or the papers to read next.

    SOURCE is as for classify, and needs no labels. The table has an empty column to fill in. With
    --target it also holds the labels so far, so it is the next round's --labels.

    \b
    Examples:
      nx-ddpg suggest-seeds refined.graphml --labels known.csv -n 20 -o next.csv
      nx-ddpg suggest-seeds savedrecs.txt --labels round1.csv --target include -o round2.csv
    """
    import pandas as pd

    from nx_ddpg._data.frames import node_index
    from nx_ddpg._data.labels import as_labels
    from nx_ddpg._data.report import origin_of
    from nx_ddpg._data.solving import solving
    from nx_ddpg._data.titles import title_of
    from nx_ddpg.cli.summaries import PRINTED_ROWS, file_facts, file_lines, printed
    from nx_ddpg.labels.seeds import next_nodes

    source, outputs = job.start()
    G, features, name = source.graph, source.optional_features, source.labels
    known = as_labels(G, name, _unlabeled(job, source)).by_node if name else {}
    if target is None and origin_of(G) in ("learned", "refined", "rewired"):
        features = None  # A learned graph's edges already say what its features do.
    label = None if target is None else _class_named(target, known)
    if label is not None and len(known) < len(G):
        n = min(n, len(G) - len(known))
    reading = job.method | (job.inference if features else {})
    with solving(None):
        nodes, screening = next_nodes(G, known, n, features, label, (), **reading)
    rows = dict.fromkeys(nodes) | ({} if label is None else known)
    outputs.table(pd.DataFrame({"label": list(rows.values())}, node_index(rows), dtype=object))

    facts = {**file_facts(G), "nodes": len(G), "seeds": len(known), "suggested": n}
    lines = [*file_lines(facts), f"Seeds: {len(known):,}"]
    if screening:
        facts["found"] = list(known.values()).count(label)
        lines[-1] += f"   {printed(str(label))}: {facts['found']:,}"
        left = screening.remaining()
        facts["remaining"] = left and round(left)
        lines.append(
            "It takes two of each class to estimate how many remain"
            if left is None
            else f"Estimated to remain: roughly {left:,.0f} of the other {len(G) - len(known):,}"
        )
    lines += ["Label next:", *(f"  {printed(title_of(G, u), 90)}" for u in nodes[:PRINTED_ROWS])]
    outputs.summary(lines, facts)


def _label(job: Job, seeds_per_class: int | None, seed: int, *, with_features: bool) -> None:
    import pandas as pd

    from nx_ddpg._data.labels import as_labels
    from nx_ddpg.cli.summaries import labelling_summary

    source, outputs = job.start()
    if source.labels is None:
        raise ValueError("no node has a label; give some with `labels`")
    G = source.graph
    known, unlabeled = as_labels(G, source.labels, _unlabeled(job, source))
    seeds = known if seeds_per_class is None else _draw_seeds(known, seeds_per_class, seed)
    method: dict[str, Any] = dict(job.method, unlabeled=())
    if "priors" in method:
        method["priors"] = {_class_named(text, known): p for text, p in method["priors"].items()}
    found = (
        nd.classify_nodes(G, source.optional_features, seeds, **method, **job.inference)
        if with_features
        else nd.propagate_labels(G, seeds, **method)
    )
    table = pd.DataFrame({"label": found.labels, "confidence": found.confidence})
    outputs.table(table, found.probabilities.rename(columns="probability_{}".format))
    outputs.graph(G, found, formats=WHOLE_GRAPHS)

    lines, facts = labelling_summary(G, found)
    facts["unlabeled"] = ",".join(map(str, job.files.get("unlabeled", unlabeled)))
    if "unlabeled" not in job.files and unlabeled:
        lines.append("The label -1 was read as no label; --unlabeled '' makes it a class")
    elif "unlabeled" not in job.files and "-1" in map(str, found.scores):
        lines.append("The label -1 was read as a class; --unlabeled=-1 makes it no label")
    predicted = dict(found.labels.items())
    if right := [bool(predicted[node] == known[node]) for node in known if node not in seeds]:
        facts["accuracy"] = sum(right) / len(right)
        lines.append(f"Accuracy on the {len(right):,} labels held back: {facts['accuracy']:.1%}")
    outputs.summary(lines, facts)


def _class_named(text: str, known: dict[Hashable, Hashable]) -> Hashable:
    """Return the class that is spelled so, in any letter case, or else the text."""
    classes = dict.fromkeys(known.values())
    spelled = {str(c).casefold(): c for c in classes} | {str(c): c for c in classes}
    return spelled.get(text, spelled.get(text.casefold(), text))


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
