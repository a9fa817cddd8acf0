"""Refusing a file that would cost far more than its contents are worth."""

from collections.abc import Iterator
from typing import IO

from nx_ddpg._utils.checks import require_memory

#: Deeper than any real attribute, and far below Python's limit on recursion.
MAX_DEPTH = 100
#: Nodes that a file may declare without saying anything about them. They take 0.3 GiB.
MAX_BARE_NODES = 10**6
#: Blank lines, or empty cells, beyond what the contents explain: a few spreadsheets' worth.
MAX_BLANKS = 2**22
#: Indentation and empty cells may take this many times the room of the contents.
MAX_PADDING = 100
BLOCK_BYTES = 2**20
#: Room for a JSON document of about 30,000 works on one line.
LONGEST_LINE = 2**29


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the bytes of a text file, unless it is nearly all white space."""
    size = lines = contents = 0
    while block := file.read(BLOCK_BYTES):
        size += len(block)
        lines += max(block.count(b"\n"), block.count(b"\r"))
        contents += len(block.translate(None, b" \t\r\n\0"))
        if lines > MAX_BLANKS + contents or size > MAX_PADDING * (MAX_BLANKS // 10 + contents):
            raise ValueError("the file has millions of blank lines or spaces; remove them")
        yield block


def read_bytes(file: IO[bytes]) -> bytes:
    """Return a whole text file, if there is room to parse it."""
    parts = []
    for block in blocks(file):
        parts.append(block)
        require_memory(4 * len(parts) * BLOCK_BYTES, "parsing this file", "split it")
    return b"".join(parts)


def check_declared(nodes: int, entries: int) -> None:
    """Refuse a declared number of nodes that the file's entries come nowhere near."""
    if nodes > MAX_BARE_NODES + 2 * entries:
        raise ValueError(
            f"the file declares {nodes:,} nodes but has only {entries:,} entries; correct its size"
        )


def check_grid(rows: int, columns: int, size: int) -> None:
    """Refuse a table that one very long row would fill with empty cells."""
    if rows * columns > MAX_BLANKS + 4 * size:
        raise ValueError(f"a row has about {columns:,} cells, and most have far fewer")
    require_memory(32 * rows * columns, "this table", "save it as Parquet or .npy")
