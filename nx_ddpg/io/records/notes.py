"""A folder of Markdown notes, with their links resolved much as Obsidian does it."""

import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from nx_ddpg.io.paths import PathLike, read_text, reading
from nx_ddpg.io.records.front_matter import FrontMatter, split_front_matter, strings
from nx_ddpg.io.records.markdown import ATTACHMENT, WIKILINK, Body, Link, wikilink
from nx_ddpg.io.records.record import Record

_NOTE_SUFFIX = re.compile(r"\.(md|markdown)$", re.IGNORECASE)
_ANY_SUFFIX = re.compile(r"\.[a-z][a-z\d]{0,4}$|/$", re.IGNORECASE)
_ZETTLR_ID = re.compile(r"\b\d{14}\b")
#: Besides hidden folders: other people's packages, and Logseq's old copies of pages.
_IGNORED_FOLDERS = ("node_modules", "logseq/bak", "logseq/version-files")


class _Note(NamedTuple):
    #: From the top folder, without the suffix.
    path: str
    record: Record
    links: list[Link]
    aliases: list[str]


def read_notes(folder: PathLike, encoding: str | None, counts: Counter[str]) -> list[Record]:
    """Return the notes in a folder and in the folders below it."""
    root = Path(folder).expanduser()
    files = [path.relative_to(root).as_posix() for path in _files(root)]
    names = _ids([file for file in files if _is_note(file)])
    counts["files_skipped"] += len(files) - len(names)
    notes = []
    for file, name in names.items():
        with reading(root / file):
            front, markdown = split_front_matter(read_text(root / file, encoding or "utf-8"))
            notes.append(_note(_stem(file), name, front, Body(markdown)))
        if not front.is_valid:
            counts["bad_front_matter"] += 1
    is_github_wiki = root.resolve().suffix == ".wiki" or "_Sidebar.md" in files
    index = _Index(notes, files)
    for note in notes:
        links = map(_label_first, note.links) if is_github_wiki else note.links
        targets = dict.fromkeys(index.resolve(link, note.path) for link in links)
        note.record.references = [name for name in targets if name not in (note.record.id, "")]
    return [note.record for note in notes]


def _files(folder: Path) -> Iterator[Path]:
    """Links to folders are not followed, as they may lead in circles."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.is_symlink() or not path.is_dir():
            yield path
        elif not path.name.startswith(".") and not any(map(path.match, _IGNORED_FOLDERS)):
            yield from _files(path)


def _is_note(file: str) -> bool:
    return bool(_NOTE_SUFFIX.search(file)) and not posixpath.basename(file).startswith(".")


def _stem(path: str) -> str:
    return unicodedata.normalize("NFC", _NOTE_SUFFIX.sub("", path))


def _key(name: str) -> str:
    """Return what all spellings of a name have in common."""
    return unicodedata.normalize("NFC", name.casefold())


def _name_key(path: str) -> str:
    return _key(posixpath.basename(path))


def _ids(files: list[str]) -> dict[str, str]:
    """Give each file the first that is its own: its name, its path, or its path with the suffix."""
    paths = [_stem(file) for file in files]
    by_name, by_path = Counter(map(_name_key, paths)), Counter(paths)
    ids = {}
    for file, path in zip(files, paths, strict=True):
        if by_name[_name_key(path)] == 1:
            ids[file] = posixpath.basename(path)
        else:
            ids[file] = path if by_path[path] == 1 else file
    return ids


def _note(path: str, note_id: str, front: FrontMatter, body: Body) -> _Note:
    name = posixpath.basename(path)
    typed = {field.lower(): value for field, value in front.texts.items()}
    title = next(strings(typed.get("title")), "") or name
    others = {
        "original_text" if field == "text" else field: value
        for field, value in front.values.items()
        if field.lower() not in ("title", "tags", "tag")
    }
    tags = [tag for text in _listed(typed, "tags", "tag") for tag in re.split(r"(?:^| )#", text)]
    keywords = _distinct([*tags, *body.tags])
    record = Record(note_id, title, keywords=keywords, others={**others, "text": body.text})
    links = [wikilink(found) for text in strings(typed) for found in WIKILINK.finditer(text)]
    logseq_name = unquote(name).replace("___", "/")
    aliases = [*_listed(typed, "aliases", "alias", "id"), title, logseq_name]
    return _Note(path, record, links + body.links, aliases + _ZETTLR_ID.findall(name))


def _listed(fields: dict[str, object], *names: str) -> Iterator[str]:
    """Yield the items of fields that are lists, or else text with commas."""
    for value in map(fields.get, names):
        for item in value.split(",") if isinstance(value, str) else strings(value):
            yield WIKILINK.sub(r"\g<target>", item).strip()


def _distinct(names: Iterable[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        spellings.setdefault(_key(name), name)
    return list(spellings.values())


def _label_first(link: Link) -> Link:
    """GitHub's wikis have ``[[shown text|page]]``."""
    return Link(link.label.partition("#")[0].strip()) if link.label else link


class _Index:
    """Finds the note that a link means."""

    def __init__(self, notes: list[_Note], files: list[str]) -> None:
        #: The notes whose paths end in these folders and this name.
        self.endings: dict[str, list[_Note]] = defaultdict(list)
        self.paths = {_key(note.path): note.record.id for note in notes}
        self.exact_paths = {note.path: note.record.id for note in notes}
        self.aliases: dict[str, str] = {}
        for note in sorted(notes, key=lambda note: len(note.path)):
            parts = _key(note.path).split("/")
            for start in range(len(parts)):
                self.endings["/".join(parts[start:])].append(note)
            for alias in note.aliases:
                self.aliases.setdefault(_key(alias), note.record.id)
        self.attachments = {_name_key(file) for file in files if not _is_note(file)}
        self.unwritten: dict[str, str] = {}

    def resolve(self, link: Link, source: str) -> str:
        """Return a note's id, the name of one not yet written, or "" if it leads to no note."""
        if not link.target or "://" in link.target:
            return ""
        target, folder = _stem(link.target), posixpath.dirname(source)
        beside = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        name = beside if target.startswith(("./", "../", "/")) else target
        places = [name]
        if link.is_markdown:  # A site has a folder for each page, and a page for each folder.
            below = posixpath.normpath(posixpath.join(source, target))
            indexes = [posixpath.normpath(f"./{beside}/{page}") for page in ("index", "README")]
            places = [beside, name, *indexes, below]
        found = self._at(places) or self._nearest(name, folder) or self.aliases.get(_key(name))
        found = found or self._nearest(name.replace(" ", "-"), folder)
        if found or self._is_attachment(link):
            return found
        return self.unwritten.setdefault(_key(name), name)

    def _at(self, paths: list[str]) -> str:
        found = (self.exact_paths.get(path) or self.paths.get(_key(path)) for path in paths)
        return next(filter(None, found), "")

    def _nearest(self, ending: str, folder: str) -> str:
        """Prefer notes in or below the folder, and then the shortest path."""
        notes = self.endings.get(_key(ending), [])
        near = (note for note in notes if note.path.startswith(f"{folder}/"))
        return next(near, notes[0]).record.id if notes else ""

    def _is_attachment(self, link: Link) -> bool:
        """``[[Node.js]]`` may be a note to be written, but ``[code](main.js)`` is not."""
        suffix = _ANY_SUFFIX if link.is_markdown else ATTACHMENT
        is_file = suffix.search(link.target) or _name_key(link.target) in self.attachments
        return bool(is_file) and not _NOTE_SUFFIX.search(link.target)
