"""Folders, archives and uploads, each listed as the same thing: files by relative path.

A zip, listed without unpacking it.

A tar archive, plain or compressed, listed as a zip of the same files is.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NoReturn

from sixway.errors import UserError
from sixway.inputs import limits, names
from sixway.inputs.decoding import clean
from sixway.inputs.document import Notice, cause
from sixway.inputs.streams import GZIP_SIGNATURE, Budget, File

_SECOND_BYTE = re.compile(r"(?<=[^\x00-\x7f])\\")
_DEEPEST_PATH = 64

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # An entry's flags.

_OPENERS: dict[bytes, Any] = {GZIP_SIGNATURE: gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGED = "This is not a tar archive, or it is damaged or cut short."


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


@contextmanager
def from_zip(file: File, budget: Budget) -> Iterator[Tree]:
    if file.size > limits.ARCHIVE_BYTES:
        raise UserError(f"The zip is over the limit of {limits.in_words(limits.ARCHIVE_BYTES)}.")
    with ExitStack() as cleanup:
        stream = cleanup.enter_context(file.open())
        if is_slow_to_seek(stream):
            budget.spend(file.size)
            stream = cleanup.enter_context(spooled(stream))
        try:
            archive = cleanup.enter_context(zipfile.ZipFile(stream))
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise UserError("This is not a zip archive, or it is damaged or cut short.") from None
        entries = [entry for entry in archive.infolist() if _name(entry)[-1:] not in "/\\"]
        if len(entries) > limits.ARCHIVE_ENTRIES:
            raise UserError(f"The zip is over the limit of {limits.ARCHIVE_ENTRIES:,} files.")
        if entries and all(entry.flag_bits & _ENCRYPTED for entry in entries):
            raise UserError("The zip is encrypted. Unpack it, or zip it without a password.")
        budget.require(sum(entry.file_size for entry in entries))
        tree = Tree()
        for entry in entries:
            opener = partial(_open_entry, archive, entry)
            tree.add_foreign(_name(entry), File(opener, entry.file_size, False, budget))
        yield tree


def _name(entry: zipfile.ZipInfo) -> str:
    # zipfile reads an unflagged name as cp437, unless an extra field gives it in Unicode.
    written = entry.orig_filename
    if entry.flag_bits & _UTF8_NAME or entry.filename != written.replace(os.sep, "/"):
        return entry.filename
    return entry_name(written.encode("cp437"))


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise UserError("The file is encrypted. Zip it without a password.")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise UserError("This is a link, and links in a zip are not followed.")
    # zipfile unpacks bzip2 and LZMA with no bound on memory, so a bomb could not be stopped.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError("The file is not compressed with Deflate, the usual method. Zip it again.")
    try:
        return archive.open(entry)
    except (ValueError, NotImplementedError) as error:
        raise zipfile.BadZipFile(error) from None


@contextmanager
def from_tar(file: File, budget: Budget) -> Iterator[Tree]:
    _check_size(file.size)
    with ExitStack() as cleanup:
        stream: Any = cleanup.enter_context(file.open())
        head = stream.read(262)
        stream.seek(0)
        signed = (opener for signature, opener in _OPENERS.items() if head.startswith(signature))
        opener = None if head[257:] == b"ustar" else next(signed, None)
        if opener or is_slow_to_seek(stream):
            source = cleanup.enter_context(opener(stream)) if opener else stream
            stream = _Unpacked(source, cleanup.enter_context(tempfile.TemporaryFile()), budget)
        try:
            archive = cleanup.enter_context(
                tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", tarinfo=_TarMember)
            )
            members = _members(archive, stream)
        except (tarfile.TarError, ValueError, OverflowError, RecursionError, IndexError):
            raise UserError(_DAMAGED) from None
        tree = Tree()
        for member in members:
            name = entry_name(member.name.encode(errors="surrogateescape"))
            size = member.size if _is_plain(member) else 0
            tree.add_foreign(name, File(partial(_open, archive, member), size, False, budget))
        yield tree


class _TarMember(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It would hold a long name of any size in memory."""
        if self.size < 0 or (self.type in b"LKxgX" and self.size > limits.MB):
            raise tarfile.ReadError
        return super()._proc_member(archive)  # type: ignore[misc]


def _members(archive: tarfile.TarFile, stream: IO[bytes]) -> list[tarfile.TarInfo]:
    """All but the folders. A damaged archive is refused whole, as a page may have lost labels."""
    files = []
    for number, member in enumerate(archive, 1):
        if not member.isdir():
            files.append(member)
        if max(len(files), number - len(files)) > limits.ARCHIVE_ENTRIES:
            raise UserError(f"The tar is over the limit of {limits.ARCHIVE_ENTRIES:,} files.")
    # tarfile takes a broken header for the end, which is a block of zeros.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise UserError(_DAMAGED)
    stream.read(limits.MB)  # The compression's checksum comes after the padding.
    return files


def _is_plain(member: tarfile.TarInfo) -> bool:
    return member.isreg() and not member.issparse()


def _open(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    if member.issym() or member.islnk():
        raise UserError("This is a link, and links in a tar are not followed.")
    if not _is_plain(member) or not (stream := archive.extractfile(member)):
        raise UserError("This is a pipe, a device or a sparse file, which is not read.")
    return stream


def _check_size(size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise UserError(f"The tar is over the limit of {limits.in_words(limits.ARCHIVE_BYTES)}.")


class _Unpacked:
    """A stream made seekable by copying it to disk, only as far as it has been asked for.

    Pages and their sidecars are not read in the archive's order. A member that is too large is
    refused by its header, at the seek past it, before any of it is unpacked.
    """

    def __init__(self, source: IO[bytes], copy: IO[bytes], budget: Budget) -> None:
        self._source, self._copy, self._budget = source, copy, budget
        self._size = 0
        self.tell, self.seekable = copy.tell, copy.seekable

    def seek(self, position: int) -> int:
        _check_size(position)
        self._budget.require_room(position - self._size)
        return self._copy.seek(position)

    def read(self, size: int) -> bytes:
        position = self.tell()
        if position + size > self._size:
            self._copy.seek(0, io.SEEK_END)
            while (missing := position + size - self._size) > 0 and (
                piece := self._source.read(min(missing, limits.MB))
            ):
                self._budget.take_room(len(piece))
                self._size += self._copy.write(piece)
            self._copy.seek(position)
        return self._copy.read(size)
