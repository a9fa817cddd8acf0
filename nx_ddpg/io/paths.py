"""Files by name: their format, their compression, and replacing them safely."""

import bz2
import errno
import gzip
import io
import json
import lzma
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

from nx_ddpg.io.limits import LONGEST_LINE, read_bytes

PathLike: TypeAlias = str | os.PathLike[str]

#: Files that were joined have one each.
BOM = "\N{BOM}"

_COMPRESSORS: dict[str, Callable[..., Any]] = {
    # Level 6 is the gzip program's own default; Python's 9 takes several times as long.
    ".gz": partial(gzip.open, compresslevel=6),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_UNREAD = (".xls", ".ods", ".pkl", ".pickle", ".zip", ".gt", ".dot", ".gv", ".gdf", ".xgmml")
#: A name with one of these is a file's, even if there is no such file. Columns have dots too.
_FILE_SUFFIXES = {
    *_UNREAD,
    *(".csv", ".tsv", ".txt", ".dat", ".parquet", ".pq", ".json", ".jsonl", ".xlsx", ".npy"),
    *(".npz", ".mtx", ".mat", ".graphml", ".xml", ".gexf", ".gml", ".net", ".sif", ".adjlist"),
    *(".edges", ".edgelist", ".cites", ".content", ".ris", ".bib", ".nbib", ".ciw"),
}


def format_of(path: PathLike) -> str:
    """Return the suffix that names a file's format: ``".csv"`` for ``links.CSV.gz``."""
    name = Path(Path(path).name.lower())
    return name.with_suffix("").suffix if is_compressed(name) else name.suffix


def is_compressed(path: PathLike) -> bool:
    return Path(path).suffix.lower() in _COMPRESSORS


def is_bare_name(name: object) -> bool:
    """Whether an argument names a column or an attribute, rather than a file."""
    if not isinstance(name, str) or os.path.isfile(os.path.expanduser(name)):
        return False
    suffix = format_of(name)
    return not (
        suffix in _FILE_SUFFIXES or is_compressed(name) or (suffix and os.path.dirname(name))
    )


def open_file(path: PathLike, mode: str, **options: Any) -> IO[Any]:
    """Open a file, through the compressor that its suffix names."""
    opener = _COMPRESSORS.get(Path(path).suffix.lower(), open)
    return opener(Path(path).expanduser(), mode, **options)


def read_text(path: PathLike, encoding: str | None) -> str:
    if format_of(path) in _UNREAD:
        raise ValueError(f"{format_of(path)} files are not read; save it as CSV, .xlsx or GraphML")
    with open_file(path, "rb") as file:
        return decode(file, encoding)


def decode(file: IO[bytes], encoding: str | None) -> str:
    """Return a file's text, with plain line ends."""
    with _as_text(io.BytesIO(read_bytes(file)), encoding) as stream:
        text = stream.read()
    if "\0" in text:
        raise ValueError("not text, as it holds NUL bytes; if it is UTF-16, say so with `encoding`")
    return text.replace(BOM, "")


def text_lines(path: PathLike, encoding: str | None) -> Iterator[str]:
    """Yield the lines of a file that may be too large to hold."""
    with open_file(path, "rb") as file, _as_text(file, encoding) as stream:
        while line := stream.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                raise ValueError(f"a line has over {LONGEST_LINE:,} characters; split the file")
            yield line.replace(BOM, "")


def text_head(path: PathLike, encoding: str | None, size: int) -> str:
    """Return the start of any file, to tell its format by."""
    with open_file(path, "rb") as file, _as_text(file, encoding, "replace") as stream:
        return stream.read(size).replace(BOM, "")


@contextmanager
def _as_text(file: IO[bytes], encoding: str | None, errors: str = "strict") -> Iterator[IO[str]]:
    """Without an encoding, it is UTF-8, or the UTF-16 that a byte-order mark announces."""
    encoding = encoding or json.detect_encoding(file.read(4))
    file.seek(0)
    try:
        yield io.TextIOWrapper(file, encoding, errors)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"not {encoding} text ({error}); "
            "save it as UTF-8, or name its encoding with `encoding`, such as cp1252"
        ) from None


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Put the file's name at the start of any error about its contents."""
    try:
        yield
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"{path}: {error}") from error
    except RecursionError:
        raise ValueError(f"{path}: its values are nested too deeply") from None


@contextmanager
def writing(path: PathLike, mode: str = "wb", **options: str) -> Iterator[IO[Any]]:
    """Open a file for writing. It replaces ``path`` only on success."""
    with replacing(path) as draft, open_file(draft, mode, **options) as file:
        yield file


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, which takes the place of ``path`` only on success."""
    target = writable(path)
    if target.exists() and not target.is_file():
        yield target  # A device or a pipe has no contents to protect, and must not be replaced.
        return
    target = target.resolve()
    # On Windows, a file from one of tempfile's folders would keep that folder's private ACL.
    folder = target.with_name(f".nx-ddpg-{secrets.token_hex(8)}")
    folder.mkdir()
    try:
        draft = folder / Path(path).name
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def writable(path: PathLike) -> Path:
    """Return the path, or raise the error that writing to it would."""
    target = Path(path).expanduser()
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(target.parent))
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    return target
