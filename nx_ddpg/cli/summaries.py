"""The summary of a result: a dictionary for ``--json``, and lines of text for the terminal."""

from __future__ import annotations

import json
import re
from textwrap import shorten
from typing import TYPE_CHECKING, Any

import networkx as nx
import pandas as pd

import nx_ddpg as nd
from nx_ddpg._data.feature_names import FEATURE_NAMES
from nx_ddpg._data.links import links_of
from nx_ddpg._data.report import DISSIMILARITIES, INDEX
from nx_ddpg._data.titles import printable, shortened
from nx_ddpg.io.counts import COUNTS, FILE_FACTS, MATCHES
from nx_ddpg.io.formats.appearance import node_labels

if TYPE_CHECKING:
    from nx_ddpg.communities.find import Communities
    from nx_ddpg.labels.result import Propagation

#: The rows that the terminal shows, and the characters of a text in them.
PRINTED_ROWS, PRINTED_WIDTH = 10, 45
#: The merges of records, and the classes, that the terminal shows.
LISTED_MERGES = 5
PRINTED_CLASSES = 30


def graph_facts(G: nx.Graph, labels: str | None, before: nx.Graph | None = None) -> dict[str, Any]:
    count = (
        nx.number_weakly_connected_components if G.is_directed() else nx.number_connected_components
    )
    hidden = DISSIMILARITIES, INDEX, FEATURE_NAMES
    facts = {key: value for key, value in G.graph.items() if key not in hidden}
    facts |= {"nodes": len(G), "edges": G.number_of_edges(), "components": count(G)}
    if labels is not None:
        facts["same_class_share"] = _same_class_share(G, labels)
        if before is not None:
            facts["same_class_share_before"] = _same_class_share(before, labels)
    return facts


def _same_class_share(G: nx.Graph, labels: str) -> float | None:
    """Return the share of linked pairs, among those labelled, whose classes agree."""
    classes = node_labels(G, labels)
    nodes, pairs = list(G), links_of(G)
    ends = ((nodes[i], nodes[j]) for i, j in zip(pairs.i.tolist(), pairs.j.tolist(), strict=True))
    agree = [bool(classes[u] == classes[v]) for u, v in ends if u in classes and v in classes]
    return sum(agree) / len(agree) if agree else None


def file_facts(G: nx.Graph) -> dict[str, Any]:
    return {name: G.graph[name] for name in FILE_FACTS if name in G.graph}


def file_lines(facts: dict[str, Any]) -> list[str]:
    """Say what reading the files left out or merged."""
    lines = [f"{text}: {facts[name]:,}" for name, text in COUNTS.items() if facts.get(name)]
    if facts.get("placeholder_texts") and "placeholders" in facts:
        lines[-1] += f" ({shorten(facts['placeholders'][1:-1], 60)})"
    return _record_lines(facts) + lines if "formats" in facts else lines


def _record_lines(facts: dict[str, Any]) -> list[str]:
    """Say how the records of exports were merged, and their references matched."""
    merged = facts.get("duplicate_records", 0)
    lines = [f"Read {facts['formats']}", f"Records: {facts['records']:,}   duplicates: {merged:,}"]
    merges = json.loads(facts.get("merged_records", "[]"))
    for kept, other, rule in merges[:LISTED_MERGES]:
        lines.append(printable(f"  {other} merged into {kept}, by {rule}"))
    if len(merges) > LISTED_MERGES:
        lines.append("  The graph's attribute merged_records and --json list all merges")
    if listed := facts.get("references_listed"):
        inside = listed - facts.get("references_outside", 0)
        lines.append(f"References: {listed:,}   matched to a record: {inside:,}")
        lines += [f"  by {rule}: {facts[key]:,}" for key, rule in MATCHES.items() if key in facts]
    return lines + list(map(printable, facts.get("export_notes", "").splitlines()))


def graph_lines(facts: dict[str, Any]) -> list[str]:
    lines = ["Nodes: {nodes:,}   edges: {edges:,}   components: {components:,}".format(**facts)]
    if facts.get("metric") == "gower":
        lines.append("Columns read as (a number is a range): {metric_params}".format(**facts))
    if (share := facts.get("same_class_share")) is not None:
        before = facts.get("same_class_share_before")
        was = "" if before is None else f" (was {before:.0%})"
        lines.append(f"Edges within a class: {share:.0%}{was}")
    return lines


def link_lines(facts: dict[str, Any]) -> list[str]:
    line = "Links given: {links_given:,}   kept: {links_kept:,}   removed: {links_removed:,}"
    lines = [(line + "   added: {links_added:,}" * ("links_added" in facts)).format(**facts)]
    if facts.get("reject"):
        line = "Rejected for outscoring under {reject:.0%} of random pairs: {links_rejected:,}"
        held = ", of which {links_held:,} stay at weight 0.002 to hold components together"
        lines.append((line + held * bool(facts["links_held"])).format(**facts))
    if "smoothing" in facts and facts.get("nodes_without_features") == facts["nodes"]:
        lines.append("The nodes have no features, so the links were the only evidence")
    elif facts.get("link_trust") == 1 and not (facts.get("links_added") or facts.get("reject")):
        lines.append("Every link was taken on trust, as when the features say nothing of them")
    merged, loops = facts["links_merged"], facts["self_loops_dropped"]
    if merged or loops:
        lines.append(
            f"Repeated or reversed links merged: {merged:,}   self-links dropped: {loops:,}"
        )
    return lines


def labelling_summary(G: nx.Graph, found: Propagation) -> tuple[list[str], dict[str, Any]]:
    classes, unreached = found.per_class, int(found.labels.isna().sum())
    seeds, (low, high) = int(classes["seeds"].sum()), found.accuracy_interval or (None, None)
    facts = file_facts(G) | {"nodes": len(G), "seeds": seeds, "classes": len(classes)}
    facts |= {"unreached": unreached, "predicted": len(G) - seeds - unreached}
    facts |= {"method": found.method, "alpha": found.alpha, "per_class": classes.reset_index()}
    facts |= {"estimated_accuracy": found.accuracy}
    facts |= {"estimated_accuracy_low": low, "estimated_accuracy_high": high}
    lines = [
        *file_lines(facts),
        "Seeds: {seeds:,}   classes: {classes:,}".format(**facts),
        "Predicted: {predicted:,}   reached by no seed: {unreached:,}".format(**facts),
    ]
    if isinstance(found, nd.Classification):
        facts |= found.report
        for name, (accuracy, weight) in found.evidence.iterrows():
            key = re.sub(r"\W+", "_", str(name))
            facts |= {f"{key}_accuracy": accuracy, f"{key}_weight": weight}
            tested = "untested" if pd.isna(accuracy) else f"right on {accuracy:.0%} of the seeds"
            lines.append(f"Evidence from {name}: weight {weight:.0%}, {tested}")
    else:
        lines.append(f"Method: {found.method}, alpha {found.alpha:.3g}")
    if found.accuracy_interval:
        interval = f"95% interval {low:.0%} to {high:.0%}"
        lines.append(f"Accuracy estimated from the seeds: {found.accuracy:.0%} ({interval})")
    elif seeds < len(G):
        lines.append("The seeds are too few to estimate the accuracy")
    shown = classes.head(PRINTED_CLASSES).rename(lambda name: printed(str(name)))
    formats = dict.fromkeys(["precision", "recall"], "{:.0%}".format) | {
        "expected": "{:.0f}".format
    }
    lines += shown.rename_axis(None).to_string(formatters=formats, na_rep="-").splitlines()
    if len(classes) > len(shown):
        lines.append(f"and {len(classes) - len(shown):,} more classes, which --json lists")
    return lines, facts


def community_summary(
    G: nx.Graph, found: Communities, table: pd.DataFrame
) -> tuple[list[str], dict[str, Any]]:
    facts = {**file_facts(G), **found.report, "nodes": len(G), "communities": len(table)}
    facts |= {"unplaced": int((found.labels < 0).sum()), "summary": table}
    line = "Nodes: {nodes:,}   communities: {communities:,}   in none: {unplaced:,}   by: {method}"
    if "nodes_new" in facts:
        line += "\nNodes new: {nodes_new:,}   gone: {nodes_gone:,}   moved: {nodes_moved:,}"
        line += "\nCommunities new: {communities_new:,}   gone: {communities_gone:,}"
    shown = table.head(PRINTED_CLASSES).rename(columns={"community": "", "median_year": "year"})
    numbers = shown[[name for name in ("", "size", "new", "year") if name in shown]]
    rows = numbers.to_string(index=False, na_rep="-").splitlines()
    names = ["name", *map(printable, shown["name"])]
    lines = [*file_lines(facts), line.format(**facts)]
    lines += map("  ".join, zip(rows, names, strict=True)) if len(table) else []
    if len(table) > len(shown):
        lines.append(f"and {len(table) - len(shown):,} more, which --summary lists")
    return lines, facts


def solve_line(facts: dict[str, Any]) -> str:
    line = (
        "lam: {lam:.4g}   residual: {residual:.1e}   evaluations: {evaluations}   engine: {engine}"
    )
    return line.format(**facts)


def printed(text: str, width: int = PRINTED_WIDTH) -> str:
    return shortened(printable(text), width)
