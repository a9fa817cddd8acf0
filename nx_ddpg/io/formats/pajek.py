"""Pajek networks. NetworkX merges equal labels and misreads a second section of links."""

import re
from typing import IO, Any

import networkx as nx

from nx_ddpg.io.formats.assembly import Edge, assemble, names_by_label
from nx_ddpg.io.limits import check_declared
from nx_ddpg.io.paths import decode

_WORD = re.compile(r'"[^"]*"|\S+')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_LINK_SECTIONS = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")


def read_pajek(file: IO[bytes], encoding: str | None = None) -> nx.Graph:
    """Read one network. Nodes are named by label if labels are unique, else by number."""
    lines = decode(file, encoding).split("\n")
    network = _Network(len(lines))
    for number, line in enumerate(lines, 1):
        if (words := _WORD.findall(line)) and not words[0].startswith("%"):
            try:
                network.read(words)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    return network.graph()


class _Network:
    def __init__(self, size: int) -> None:
        self.size, self.section = size, ""
        self.about: dict[str, Any] = {}
        self.nodes: dict[int, dict[str, Any]] = {}
        self.edges: dict[bool, list[Edge]] = {False: [], True: []}
        #: The number of nodes of the first kind, in a two-mode network.
        self.first_mode = 0
        #: What the section's heading says about its links.
        self.relation: dict[str, str] = {}
        #: The entries of a matrix that have been read, and those that remain.
        self.entry = self.remaining = 0

    def read(self, words: list[str]) -> None:
        directed = self.section.startswith("*arcs")
        if words[0].startswith("*"):
            self._start(words[0].lower(), [word.strip('"') for word in words[1:]])
        elif self.section == "*vertices":
            data = self.nodes[self._node(words[0])]
            if len(words) > 1:
                data["label"] = words[1].strip('"')
            data.update(_parameters(words[2:], ["x", "y", "z"]))
        elif self.section in ("*edges", "*arcs"):
            relation = {"relation": words.pop(0)[:-1]} if words[0].endswith(":") else {}
            if len(words) < 2:
                raise ValueError("a link needs two vertices")
            data = relation | self.relation | _parameters(words[2:], ["weight"])
            self.edges[directed].append((self._node(words[0]), self._node(words[1]), data))
        elif self.section in ("*edgeslist", "*arcslist"):
            source, *targets = (self._node(word.lstrip("-")) for word in words)
            self.edges[directed] += [(source, target, dict(self.relation)) for target in targets]
        elif self.section == "*matrix":
            self._matrix_entries(words)
        else:
            raise ValueError("a Pajek network starts with *Vertices")

    def _start(self, section: str, words: list[str]) -> None:
        self._check_matrix()
        self.section = section
        if section == "*network" and not self.nodes:
            self.about["name"] = " ".join(words)
        elif section == "*vertices" and words and not self.nodes:
            count, self.first_mode = map(int, [*words, "0"][:2])
            check_declared(count, self.size)
            for node in range(1, count + 1):
                mode = {"bipartite": int(node > self.first_mode)}
                self.nodes[node] = mode if self.first_mode else {}
        elif section in _LINK_SECTIONS:
            named = words and words[0].startswith(":")
            self.relation = {"relation": words[-1].lstrip(":")} if named else {}
            count, first = len(self.nodes), self.first_mode
            self.entry = 0
            self.remaining = (section == "*matrix") * (first or count) * (count - first)
        else:
            raise ValueError(f"{section} is not read here; save one network as a .net file")

    def _matrix_entries(self, words: list[str]) -> None:
        if len(words) > self.remaining:
            raise ValueError("the matrix has too many entries")
        for at, weight in enumerate(map(float, words), self.entry):
            if weight:
                row, column = divmod(at, len(self.nodes) - self.first_mode)
                edge = row + 1, column + self.first_mode + 1, self.relation | {"weight": weight}
                self.edges[not self.first_mode].append(edge)
        self.entry, self.remaining = self.entry + len(words), self.remaining - len(words)

    def _check_matrix(self) -> None:
        if self.remaining:
            raise ValueError(f"the matrix lacks {self.remaining:,} entries")

    def _node(self, word: str) -> int:
        if not word.isdecimal() or int(word) not in self.nodes:
            raise ValueError(f"{word!r} is not a vertex from 1 to {len(self.nodes):,}")
        return int(word)

    def graph(self) -> nx.Graph:
        self._check_matrix()
        if not self.nodes:
            raise ValueError("the file has no *Vertices")
        G = assemble(self.nodes, *self.edges.values(), names=names_by_label(self.nodes))
        G.graph.update(self.about)
        return G


def _parameters(words: list[str], numbers: list[str]) -> dict[str, Any]:
    """Return the numbers that come first, and the rest, which say how to draw, as ``pajek``."""
    data: dict[str, Any] = {}
    for name, word in zip(numbers, words, strict=False):
        if not _NUMBER.fullmatch(word := word.replace(",", ".")):
            break
        data[name] = float(word)
    return data | ({"pajek": " ".join(words[len(data) :])} if len(words) > len(data) else {})
