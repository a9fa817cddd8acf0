"""What each verb does: load, call the library, write, and print a summary."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from inspect import signature
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import nx_ddpg as nd
from nx_ddpg._data.feature_names import feature_names
from nx_ddpg._data.labels import as_labels
from nx_ddpg._data.titles import shown_attributes
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.cli.inputs import Source, load
from nx_ddpg.cli.options import Job
from nx_ddpg.cli.outputs import (
    GRAPHS,
    IMAGES,
    MAPS,
    PICTURES,
    TABLES,
    WHOLE_GRAPHS,
    Outputs,
    stored_positions,
)
from nx_ddpg.cli.summaries import (
    file_facts,
    file_lines,
    graph_facts,
    graph_lines,
    link_lines,
    solve_line,
)
from nx_ddpg.io.export import write_table
from nx_ddpg.io.tables.table import nodes_by_text

#: From nearly a tree to nearly saturated, for data of any scale.
SPARSITY_LAMS = (1e-3, 1e-2, 0.1, 1, 10)


def _start(
    job: Job, formats: Collection[str], *, points: bool = False, numeric: bool = False
) -> tuple[Source, Outputs]:
    outputs = Outputs(**job.out)
    outputs.check(formats, job.inputs)
    mixed = job.method.get("metric") == "gower" and not numeric
    source = load(job.sources, job.files, points=points, mixed=mixed)
    outputs.source, outputs.show = source.graph, shown_attributes(source.graph, outputs.show)
    return source, outputs


def check_side_table(job: Job, option: str, path: str | None) -> None:
    """Raise unless the table that an option other than -o asks for can be written."""
    if path:
        Outputs([path]).check(TABLES, job.inputs)
        if os.path.abspath(path) in map(os.path.abspath, job.out.get("paths", ())):
            raise ValueError(f"{path} is given for both -o and `{option}`; choose another name")


def _check_show(job: Job, needed: str = "an html map") -> None:
    if "show" in job.out and not Outputs(**job.out).ending_in(MAPS):
        raise ValueError(f"`show` has no effect without {needed}")


def from_points(build: Callable[..., nx.Graph], job: Job, *, solved: bool) -> None:
    _check_show(job)
    source, outputs = _start(job, GRAPHS + PICTURES, points=True)
    G = build(source.graph, source.features, **job.method)
    outputs.graph(G, source.labels)
    facts = graph_facts(G, source.labels)
    outputs.summary(
        [*file_lines(facts), *graph_lines(facts), *([solve_line(facts)] if solved else [])], facts
    )


def from_network(build: Callable[..., nx.Graph], job: Job, explain: str | None) -> None:
    check_side_table(job, "explain", explain)
    if not explain:
        _check_show(job, "`explain` or an html map")
    source, outputs = _start(job, GRAPHS + PICTURES)
    if build is nd.refine_graph and nx.is_empty(source.graph):
        notes = source.graph.graph.get("export_notes", "").splitlines()
        why = "".join(f" {note}." for note in notes if note.startswith("No references"))
        raise ValueError(
            f"the {len(source.graph):,} nodes have no links among them to refine.{why} To link "
            "them by their features, run: nx-ddpg rewire"
        )
    H = build(source.graph, source.optional_features, **job.method, **_inference(job))
    outputs.graph(H, source.labels, before=source.graph)
    if explain:
        words = bool(outputs.show and source.optional_features and feature_names(source.graph))
        features = source.optional_features if words else None
        table = nd.explain_edges(source.graph, H, features, show=outputs.show, shared_terms=words)
        write_table(table, explain)
        outputs.written.append(explain)
    facts = graph_facts(H, source.labels, source.graph)
    lines = *file_lines(facts), *link_lines(facts), *graph_lines(facts), solve_line(facts)
    outputs.summary(lines, facts)


def _inference(job: Job) -> dict[str, Any]:
    return {"missing": "infer"} if job.files.get("missing") == "infer" else {}


def label(job: Job, seeds_per_class: int | None, seed: int, *, with_features: bool) -> None:
    source, outputs = _start(job, TABLES + WHOLE_GRAPHS + PICTURES)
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
            G, source.optional_features, seeds, unlabeled=(), **method, **_inference(job)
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


def _unlabeled(job: Job, source: Source) -> set[Hashable] | None:
    """Return the labels that ``--unlabeled`` spells, which a graph file may hold as numbers."""
    if "unlabeled" not in job.files:
        return None
    labels = set(as_labels(source.graph, str(source.labels), ()).by_node.values())
    texts = job.files["unlabeled"]
    return labels & {*texts, *pd.to_numeric(texts, errors="coerce")}


def _draw_seeds(
    known: dict[Hashable, Hashable], per_class: int, seed: int
) -> dict[Hashable, Hashable]:
    nodes, seeds, drawn = list(known), {}, Counter[Hashable]()
    for row in np.random.default_rng(seed).permutation(len(nodes)):
        label = known[nodes[row]]
        if drawn[label] < per_class:
            seeds[nodes[row]] = label
            drawn[label] += 1
    return seeds


def project(job: Job, name: str) -> None:
    call: Any = {"slpp": nd.slpp, "lpp": nd.lpp, "mpme": nd.mpme_embedding}[name]
    if unsupported := [key for key in job.method if key not in signature(call).parameters]:
        raise ValueError(f"`{unsupported[0]}` does not go with --method {name}")
    source, outputs = _start(job, (*TABLES, ".npy", *IMAGES), points=name == "slpp", numeric=True)
    decided = {}
    if name == "mpme":
        embedding = call(source.graph, **job.method)
    else:
        found = call(source.graph, features=source.features, **job.method)
        embedding = found.embedding
        decided = {"regularization": found.regularization, "rank": found.rank}
    outputs.table(embedding.rename(columns=lambda k: f"component_{k + 1}"))
    outputs.array(embedding.to_numpy())
    labels = source.labels and as_labels(source.graph, source.labels).by_node
    outputs.picture(lambda: nd.plotting.draw_projection(embedding, labels))
    nodes, k = embedding.shape
    facts = {"nodes": nodes, "n_components": k, "method": name, **decided}
    settings = "".join(f"   {key}: {value:g}" for key, value in decided.items())
    outputs.summary([f"Nodes: {nodes:,}   components: {k}   method: {name}{settings}"], facts)


def plot(job: Job, kind: str, before: str | None) -> None:
    _check_show(job)
    source, outputs = _start(
        job, PICTURES if kind == "graph" else IMAGES, points=kind == "sparsity"
    )
    G = source.graph
    if kind == "sparsity":
        method: dict[str, Any] = {"lams": SPARSITY_LAMS, **job.method}
        graphs = nd.ddpg_path(G, features=source.features, **method)
        outputs.picture(lambda: nd.plotting.draw_sparsity(graphs))
        lines = [f"lam {H.graph['lam']:g}: {H.number_of_edges():,} edges" for H in graphs]
        return outputs.summary(lines, {"nodes": len(G)})

    predicted = None if "labels" in job.files else Source(G, label_name="predicted").labels
    labels = predicted or source.labels
    if kind == "adjacency":
        outputs.picture(lambda: nd.plotting.draw_adjacency(G, labels))
    else:
        given = None if before is None else _on_nodes_of(G, load([before], {}).graph)
        positions: dict[Hashable, Any] = stored_positions(G)
        if outputs.start is not None or len(positions) < len(G):
            positions = outputs.place(G)
        outputs.drawing(G, labels, positions, given)
    facts = graph_facts(G, labels)
    return outputs.summary([*file_lines(facts), *graph_lines(facts)], facts)


def _on_nodes_of(G: nx.Graph, given: nx.Graph) -> nx.Graph:
    """Return the given links on G's nodes. An edge list lacks the nodes that have no link."""
    node_of = nodes_by_text(G)
    if unknown := [node for node in given if str(node) not in node_of]:
        raise ValueError(f"nodes {abbreviated(unknown)} of `before` are not in the graph")
    links = nx.empty_graph(G)
    links.add_edges_from((node_of[str(u)], node_of[str(v)]) for u, v in given.edges())
    return links
