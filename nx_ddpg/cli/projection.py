"""The verb that projects points and embeds graphs."""

from inspect import signature
from typing import Any

import click

import nx_ddpg as nd
from nx_ddpg.cli import options
from nx_ddpg.cli.job import Job, verb
from nx_ddpg.cli.options import IMAGES, TABLES, option


@verb(
    (*TABLES, ".npy", *IMAGES),
    (),
    option("-k", "--n-components", type=int, help="Coordinates per node.  [default: 2]"),
    option(
        "--regularization",
        type=options.NumberOrWord(float, auto="auto"),
        help="How much to favour large variance; 0 for not at all (slpp, lpp).  [default: auto]",
    ),
    option("--max-rank", type=int, help="Principal directions to search within (slpp, lpp)."),
    option("--landmarks", type=int, help="The points whose arcs count (slpp).  [default: auto]"),
    *options.metric("sqeuclidean"),
    *options.SAMPLE_DEPENDENT,
    options.N_JOBS,
)
@click.option(
    "--method",
    "name",
    type=click.Choice(["slpp", "lpp", "mpme"]),
    default="slpp",
    help="slpp projects points, lpp a graph's features, and mpme embeds a graph.  [default: slpp]",
)
def project(job: Job, name: str) -> None:
    """Give each point or node a few coordinates.

    SOURCE is as for learn with slpp, and as for refine with lpp and mpme.

    \b
    Examples:
      nx-ddpg project digits -o digits.csv -o digits.png
      nx-ddpg project digits.graphml --method lpp -k 10 -o digits.npy
    """
    from nx_ddpg._data.labels import as_labels

    call: Any = {"slpp": nd.slpp, "lpp": nd.lpp, "mpme": nd.mpme_embedding}[name]
    if unsupported := [key for key in job.method if key not in signature(call).parameters]:
        raise ValueError(f"`{unsupported[0]}` does not go with --method {name}")
    source, outputs = job.start(points=name == "slpp", numeric=True)
    decided = {}
    if name == "mpme":
        embedding = call(source.graph, **job.method)
    else:
        found = call(source.graph, features=source.features, **job.method)
        embedding = found.embedding
        decided = {"regularization": found.regularization, "rank": found.rank}
        decided |= {"landmarks": found.landmarks} if found.landmarks else {}
    outputs.table(embedding.rename(columns=lambda k: f"component_{k + 1}"))
    outputs.array(embedding.to_numpy())
    labels = source.labels and as_labels(source.graph, source.labels).by_node
    outputs.picture(lambda: nd.plotting.draw_projection(embedding, labels))
    nodes, k = embedding.shape
    facts = {"nodes": nodes, "n_components": k, "method": name, **decided}
    settings = "".join(f"   {key}: {value:g}" for key, value in decided.items())
    outputs.summary([f"Nodes: {nodes:,}   components: {k}   method: {name}{settings}"], facts)
