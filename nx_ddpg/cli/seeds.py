"""What the verbs ``audit`` and ``suggest-seeds`` do."""

from collections.abc import Hashable

import networkx as nx
import pandas as pd

import nx_ddpg as nd
from nx_ddpg._data.frames import node_index
from nx_ddpg._data.labels import as_labels
from nx_ddpg._utils.checks import abbreviated
from nx_ddpg.cli.jobs import _start, _unlabeled
from nx_ddpg.cli.options import Job
from nx_ddpg.cli.outputs import TABLES, Outputs
from nx_ddpg.cli.summaries import file_facts, file_lines


def audit(job: Job) -> None:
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


def suggest(job: Job, n: int) -> None:
    G, known, outputs = _load(job)
    nodes = nd.suggest_seeds(G, known, n, unlabeled=(), **job.method)
    outputs.table(pd.DataFrame({"label": None}, node_index(nodes)))
    facts = {**file_facts(G), "nodes": len(G), "seeds": len(known), "suggested": n}
    lines = [*file_lines(facts), f"Seeds: {len(known):,}", f"Label next: {abbreviated(nodes)}"]
    outputs.summary(lines, facts)


def _load(job: Job) -> tuple[nx.Graph, dict[Hashable, Hashable], Outputs]:
    source, outputs = _start(job, TABLES)
    G, name = source.graph, source.labels
    return G, as_labels(G, name, _unlabeled(job, source)).by_node if name else {}, outputs
