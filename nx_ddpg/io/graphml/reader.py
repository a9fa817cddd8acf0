"""Reading GraphML as a stream of parser events, so that no document tree is built."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import IO, Any, NamedTuple
from xml.parsers import expat

import networkx as nx

from nx_ddpg.io.formats.assembly import assemble
from nx_ddpg.io.formats.manifest import INSTRUCTION, Manifest
from nx_ddpg.io.formats.xml_text import PARSERS, parse_boolean, refuse_entity
from nx_ddpg.io.graphml import format_1
from nx_ddpg.io.graphml.writer import NONE_INSTRUCTION
from nx_ddpg.io.json_values import from_json
from nx_ddpg.io.limits import MAX_DEPTH, blocks
from nx_ddpg.io.paths import PathLike, open_file, reading


def read_graphml(path: PathLike) -> nx.Graph:
    """Read GraphML from :func:`write_graphml`, NetworkX, Gephi, Cytoscape and other programs.

    A file from ``write_graphml`` comes back with the ids and values that it was given. In other
    files ids are strings, the keys' defaults are filled in, and nested graphs are flattened.
    Nothing in a file is ever executed or unpickled.

    Parameters
    ----------
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is decompressed.

    Returns
    -------
    nx.Graph
        Directed if any edge is, with undirected edges then running both ways. A multigraph if
        edges repeat.

    Raises
    ------
    ValueError
        If the file is not GraphML, declares XML entities, or holds hyperedges or several graphs.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     nx.write_graphml(nx.path_graph("abc"), pathlib.Path(folder, "path.graphml"))
    ...     list(read_graphml(pathlib.Path(folder, "path.graphml")).edges)
    [('a', 'b'), ('b', 'c')]
    """
    with reading(path), open_file(path, "rb") as file:
        return parse_graphml(file)


def parse_graphml(file: IO[bytes]) -> nx.Graph:
    document = _Document(file)
    if document.has_late_keys:  # Some versions of Cytoscape declare them after the graph.
        file.seek(0)
        document = _Document(file, document.declarations)
    return document.graph()


def _number(text: str) -> float:
    return int(text) if text.lstrip("-").isdecimal() else float(text)


_STORED_PARSERS = PARSERS | {"double": float, "number": _number, "json": from_json}
#: Keys that some versions of Gephi use without declaring them.
_GEPHI_TYPES = {
    **dict.fromkeys(["weight", "x", "y", "z", "size"], "double"),
    **dict.fromkeys("rgb", "int"),
}


class _Key(NamedTuple):
    #: None for drawing instructions, ours or yEd's, which are not attributes.
    name: str | None
    parse: Callable[[str], Any]


class _Document:
    """Collects the keys, nodes and edges of one file."""

    def __init__(self, file: IO[bytes], keys: Iterable[dict[str, str]] = ()) -> None:
        self.manifest = Manifest()
        #: The attribute and kind that a column stands for, by domain and by the column's name.
        self.stored: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        # By domain as well as by id, because Cytoscape gives node and edge keys the same ids.
        self.keys: dict[tuple[str, str], _Key] = {}
        self.defaults: dict[str, dict[str, Any]] = defaultdict(dict)
        self.report: dict[str, Any] = {}
        self.nodes: dict[str, dict[str, Any]] = {}
        self.edges: dict[bool, list[tuple[str, str, dict[str, Any]]]] = {False: [], True: []}
        #: Whether edges are directed by default, for the outer graph and each open one within it.
        self.directed: list[bool] = []
        #: The tag and attributes of each open element that ``<data>`` may belong to.
        self.owners: list[tuple[str, dict[str, Any]]] = []
        self.text: list[str] = []
        self.data_key = ""
        self.in_caption = False
        self.declarations: list[dict[str, str]] = []
        self.has_late_keys = False
        for key in keys:
            self._declare(key)
        self._parse(file)

    def _parse(self, file: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start_document
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.text.append
        parser.ProcessingInstructionHandler = self._instruction
        parser.EntityDeclHandler = refuse_entity
        self.parser = parser
        try:
            for block in blocks(file):
                parser.Parse(block)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise ValueError(f"not well-formed XML ({error})") from None
        except KeyError as error:
            raise ValueError(f"line {parser.CurrentLineNumber}: an element lacks {error}") from None
        except (ValueError, LookupError) as error:
            raise ValueError(f"line {parser.CurrentLineNumber}: {error}") from None
        finally:
            del self.parser

    def _instruction(self, target: str, text: str) -> None:
        if target == NONE_INSTRUCTION:
            domain, attributes = self.owners[-1]
            if (name := self.keys[domain, text].name) is not None:
                attributes[name] = None
        elif target == INSTRUCTION:
            self.manifest = manifest = Manifest.parse(text)
            self.stored.update({domain: manifest.attributes(domain) for domain in manifest.columns})

    def _start_document(self, tag: str, _: dict[str, str]) -> None:
        if tag != "graphml":
            raise ValueError(f"the document is <{tag}>, not <graphml>")
        self.owners.append(("graphml", self.report))
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, xml: dict[str, str]) -> None:
        if self.in_caption:
            self._end_caption()
        self.text.clear()
        if tag == "data":
            self.data_key = xml["key"]
        elif tag == "edge":
            self._start_edge(xml)
        elif tag == "node":
            attributes = self.nodes.setdefault(xml["id"], self.defaults["node"].copy())
            self.owners.append(("node", attributes))
        elif tag == "graph":
            self._start_graph(xml)
        elif tag in ("key", "port"):
            self.owners.append((tag, xml))
        elif tag == "y:Geometry":
            self.owners[-1][1].update({x: float(xml[x]) for x in "xy" if x in xml})
        elif tag in ("y:NodeLabel", "y:EdgeLabel"):
            self.in_caption = True
        elif tag == "hyperedge":
            raise ValueError("hyperedges are not supported")

    def _start_graph(self, xml: dict[str, str]) -> None:
        nested = len(self.owners) > 1
        if len(self.directed) > MAX_DEPTH:
            raise ValueError("graphs are nested too deeply")
        if self.directed and not nested:
            raise ValueError("a second graph starts here; save each graph in a file of its own")
        self.directed.append(xml.get("edgedefault") == "directed")
        attributes = {} if nested else self.report
        attributes.update(self.defaults["graph"])
        self.owners.append(("graph", attributes))

    def _start_edge(self, xml: dict[str, str]) -> None:
        attributes = self.defaults["edge"].copy()
        if "id" in xml:
            attributes["id"] = xml["id"]
        directed = parse_boolean(xml["directed"]) if "directed" in xml else self.directed[-1]
        self.edges[directed].append((xml["source"], xml["target"], attributes))
        self.owners.append(("edge", attributes))

    def _end(self, tag: str) -> None:
        domain, attributes = self.owners[-1]
        if tag == "data":
            name, parse = self.keys.get((domain, self.data_key)) or self._undeclared_key()
            text = "".join(self.text)
            if name is not None and (parse is str or text.strip()):
                attributes[name] = parse(text)
        elif tag == domain:
            self.owners.pop()
            if tag == "key":
                self._declare(attributes)
            elif tag == "graph" and len(self.owners) > 1:
                self.directed.pop()
        elif self.in_caption:
            self._end_caption()
        elif domain == "key":
            attributes[f"<{tag}>"] = "".join(self.text)
        elif tag == "desc" and domain == "graphml":
            self.manifest = format_1.manifest("".join(self.text)) or self.manifest
        self.text.clear()

    def _end_caption(self) -> None:
        """Keep yEd's caption, which is the text before the first child of its element."""
        self.in_caption = False
        if caption := "".join(self.text).strip():
            self.owners[-1][1].setdefault("label", caption)

    def _declare(self, xml: dict[str, str]) -> None:
        self.declarations.append(xml)
        self.has_late_keys = bool(self.directed)
        name, note = xml.get("attr.name", xml["id"]), xml.get("<desc>", "").strip()
        scope = xml.get("for", "all")
        if "yfiles.type" in xml or (scope == "node" and name in self.manifest.drawing):
            key = _Key(None, str)
        elif name in self.stored[scope]:
            attribute, kind = self.stored[scope][name]
            key = _Key(attribute, _STORED_PARSERS.get(kind, str))
        elif note == format_1.NONE_KEY:
            key = _Key(name.removesuffix(format_1.NONE_SUFFIX), lambda _: None)
        elif note == format_1.JSON_KEY:
            key = _Key(name, from_json)
        else:
            key = _Key(name, PARSERS.get(xml.get("attr.type", "string").lower(), str))
        for domain in ("graphml", "graph", "node", "edge") if scope == "all" else (scope,):
            self.keys[domain, xml["id"]] = key
            if key.name is not None and xml.get("<default>", "").strip():
                self.defaults[domain][key.name] = key.parse(xml["<default>"])

    def _undeclared_key(self) -> _Key:
        elsewhere = (key for (_, key_id), key in self.keys.items() if key_id == self.data_key)
        kind = _GEPHI_TYPES.get(self.data_key, "string")
        key = next(elsewhere, _Key(self.data_key, PARSERS.get(kind, str)))
        return self.keys.setdefault((self.owners[-1][0], self.data_key), key)

    def graph(self) -> nx.Graph:
        if not self.directed:
            raise ValueError("the file holds no graph")
        lines, arcs, names = self.edges[False], self.edges[True], None
        if self.manifest.json_ids:
            ends = chain.from_iterable(edge[:2] for edge in chain(lines, arcs))
            names = {text: from_json(text) for text in {*self.nodes, *ends}}
        key = self.manifest.edge_key
        G = assemble(self.nodes, lines, arcs, directed=self.directed[0], key=key, names=names)
        G.graph.update(self.report)
        return G
