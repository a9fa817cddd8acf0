"""What the verbs ``suggest-links`` and ``communities`` do."""

import nx_ddpg as nd
from nx_ddpg._data.titles import printable, shortened, title_of
from nx_ddpg.cli.jobs import _inference, _start, check_side_table
from nx_ddpg.cli.options import Job
from nx_ddpg.cli.outputs import PICTURES, TABLES, WHOLE_GRAPHS
from nx_ddpg.cli.summaries import file_facts, file_lines
from nx_ddpg.io.export import write_table
from nx_ddpg.io.node_attributes import set_attributes
from nx_ddpg.io.tables.table import nodes_by_text

#: The rows that the terminal shows, and the characters of a text in them.
PRINTED_ROWS, PRINTED_WIDTH = 10, 45


def suggest_links(job: Job) -> None:
    source, outputs = _start(job, TABLES)
    G = source.graph
    nodes_by_text(G)  # Raises if two nodes would be written alike.
    features = source.optional_features
    table = nd.suggest_links(G, features, show=outputs.show, **job.method, **_inference(job))
    for path in outputs.ending_in(TABLES):
        write_table(table, path)
        outputs.written.append(path)
    facts = {**file_facts(G), "nodes": len(G), "suggestions": len(table), **table.attrs}
    lines = [*file_lines(facts), f"Nodes: {len(G):,}   suggestions: {len(table):,}"]
    for u, v, score in table[["source", "target", "score"]].head(PRINTED_ROWS).to_numpy():
        ends = (_printed(title_of(G, end, outputs.show or ())) for end in (u, v))
        lines.append(f"  {score:.2f}  {' -> '.join(ends)}")
    if (count := facts.get("near_duplicates")) and "duplicates" not in job.method:
        lines.append(f"Pairs of near-duplicates left out: {count:,}; see --duplicates only")
    outputs.summary(lines, facts)


def communities(job: Job, summary: str | None, links_only: bool) -> None:
    check_side_table(job, "summary", summary)
    source, outputs = _start(job, TABLES + WHOLE_GRAPHS + PICTURES)
    G, features = source.graph, None if links_only else source.optional_features
    found = nd.find_communities(
        G, features, **job.method, **({} if links_only else _inference(job))
    )
    names = found.labels.map(found.summary["name"])
    table = found.labels.to_frame().assign(community_name=names)
    outputs.table(table)
    set_attributes(G.nodes, {name: column.dropna().to_dict() for name, column in table.items()})
    outputs.graph(G, "community_name" if len(found.summary) else None, formats=WHOLE_GRAPHS)
    if summary:
        readable = found.summary.assign(
            terms=found.summary["terms"].map(", ".join),
            typical=[
                "; ".join(title_of(G, u, outputs.show or ()) for u in some)
                for some in found.summary["typical"]
            ],
        )
        write_table(readable.reset_index(), summary)
        outputs.written.append(summary)

    facts = {**file_facts(G), **found.report, "nodes": len(G), "communities": len(found.summary)}
    facts["unplaced"] = int(names.isna().sum())
    line = "Nodes: {nodes:,}   communities: {communities:,}   in none: {unplaced:,}   by: {method}"
    lines = [*file_lines(facts), line.format(**facts)]
    for size, name in found.summary[["size", "name"]].head(PRINTED_ROWS).to_numpy():
        lines.append(f"{size:>9,}  {_printed(name)}")
    outputs.summary(lines, facts)


def _printed(text: str) -> str:
    return shortened(printable(text), PRINTED_WIDTH)
