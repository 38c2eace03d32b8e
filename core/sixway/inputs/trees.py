"""Folders, archives and uploads, each listed as the same thing: files by relative path."""

import os
import re
import shutil
import stat
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from sixway.errors import UserError
from sixway.inputs import names
from sixway.inputs.document import Notice
from sixway.inputs.problems import cause
from sixway.inputs.streams import File
from sixway.inputs.text import clean

_SECOND_BYTE = re.compile(r"(?<=[^\x00-\x7f])\\")
_DEEPEST_PATH = 64


class Tree:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.notices: list[Notice] = []
        self.roots: list[str] = []
        """The folders that the user named, for saying so if they hold no pages."""
        self._copies: Counter[str] = Counter()

    def add(self, path: str, file: File) -> None:
        """A second file of one name goes in a folder of its own, and so does its sidecar."""
        wanted = path = _printable(path)
        while path in self.files:
            self._copies[wanted] += 1
            path = f"copy {self._copies[wanted] + 1}/{wanted}"
        self.files[path] = file

    def add_foreign(self, path: str, file: File) -> None:
        """Add a path that an archive or a browser supplied. It is only ever used as a name."""
        parts = [part for part in path.replace("\\", "/").split("/") if part.strip(".")]
        *folders, name = parts[-_DEEPEST_PATH:] or ["unnamed"]
        if not name.startswith("._") and not any(map(names.is_clutter_folder, folders)):
            self.add("/".join([*folders, name]), file)


def from_paths(paths: Iterable[Path]) -> Tree:
    given = {}
    for path in map(Path, paths):
        if not os.path.lexists(path):
            raise UserError(f"There is no file or folder {_printable(str(path))}.")
        given[Path(os.path.abspath(path))] = True  # noqa: PTH100 (keeps a link's own name)
    tree = Tree()
    for path in list(given):
        if not _is_folder(path) and not names.is_container(path.name):
            given |= {sidecar: False for sidecar in _sidecars(path) if sidecar not in given}
    for path, name in _short_names(list(given)).items():
        if _is_folder(path):
            _add_folder(tree, path, name, "" if len(given) == 1 else f"{name}/")
        else:
            tree.add(name, _disk_file(path, chosen=given[path]))
    return tree


def from_uploads(files: Iterable[tuple[str, IO[bytes]]], cleanup: ExitStack) -> Tree:
    tree = Tree()
    for name, stream in files:
        tree.add_foreign(name, cleanup.enter_context(lent_file(stream, chosen="/" not in name)))
    return tree


@contextmanager
def lent_file(stream: IO[bytes], chosen: bool = True) -> Iterator[File]:
    """A stream that its owner will close, as a file that can be read more than once."""
    with nullcontext(stream) if stream.seekable() else spooled(stream) as seekable:
        yield File(partial(_rewound, seekable), seekable.seek(0, os.SEEK_END), chosen)


def entry_name(raw: bytes) -> str:
    """A name whose archive does not state its encoding. macOS and Linux write UTF-8.

    Any other is shown as cp437, which keeps different names apart. In Shift_JIS, GBK and Big5 a
    character's second byte can be a backslash, which must not begin a folder.
    """
    try:
        return raw.decode()
    except UnicodeError:
        return _SECOND_BYTE.sub("＼", raw.decode("cp437"))


def is_slow_to_seek(stream: IO[bytes]) -> bool:
    """Each seek in a zip's entry would unpack it again."""
    return isinstance(stream, zipfile.ZipExtFile)


@contextmanager
def _rewound(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    stream.seek(0)
    yield stream


@contextmanager
def spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)


def _printable(path: str) -> str:
    with suppress(UnicodeError):
        path = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return clean(path)


def _sidecars(page: Path) -> list[Path]:
    found = []
    for stem in (names.split(page.name)[0], page.name):
        for suffix in (names.REFERENCE_SUFFIX, names.LABELS_SUFFIX):
            spellings = (page.parent / (stem + case) for case in (suffix, suffix.upper()))
            found += [path for path in spellings if os.path.lexists(path)][:1]
    return found


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """Each path's own name, with as many parent folders as it takes to tell namesakes apart."""
    parents = defaultdict(set)
    for path in paths:
        parents[path.name.partition(".")[0].casefold()].add(path.parent.parts[1:])
    depths = {
        stem: next((n for n in range(1, 99) if len({p[-n:] for p in group}) == len(group)), 0)
        for stem, group in parents.items()
        if len(group) > 1
    }
    return {
        path: "/".join(path.parts[1:][-1 - depths.get(path.name.partition(".")[0].casefold(), 0) :])
        for path in paths
    }


def _add_folder(tree: Tree, root: Path, root_name: str, root_prefix: str) -> None:
    tree.roots.append(_printable(root_name))
    pending, seen = [(root, root_prefix)], set()
    links: list[tuple[Path, str]] = []
    while pending or links:
        # Links come last, so that a folder is read under its real name.
        folder, prefix = (pending or links).pop()
        name = _printable(prefix.rstrip("/") or root_name)
        if (real := os.path.realpath(folder)) in seen:
            tree.notices.append(Notice(name, "This links to a folder already read.", "warning"))
            continue
        seen.add(real)
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            tree.notices.append(Notice(name, f"The folder cannot be read: {error.strerror}."))
            continue
        for path in entries:
            if not _is_folder(path):
                if not path.name.startswith("._"):
                    tree.add(prefix + path.name, _disk_file(path, chosen=False))
            elif not names.is_clutter_folder(path.name):
                (links if path.is_symlink() else pending).append((path, f"{prefix}{path.name}/"))


def _disk_file(path: Path, chosen: bool) -> File:
    try:
        status = path.stat()
    except OSError as error:
        return File(partial(_refuse, cause(error)), chosen=chosen)
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe could wait for ever.
        return File(partial(_refuse, "This is a pipe or a device, not a file."), chosen=chosen)
    return File(lambda: path.open("rb"), status.st_size, chosen)


def _refuse(reason: str) -> NoReturn:
    raise UserError(reason)
