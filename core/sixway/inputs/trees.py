"""Folders, uploads, zips and tars, each listed as the same thing: files by relative path.

Listing opens no file in the tree. A zip is not unpacked, and a compressed tar is unpacked into one
temporary file.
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

_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800  # An entry's flags.

_TAR_OPENERS: dict[bytes, Any] = {
    GZIP_SIGNATURE: gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGED_TAR = "This is not a tar archive, or it is damaged or cut short."


class Tree:
    """Files by their relative paths, and the notices that came of listing them."""

    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.notices: list[Notice] = []
        self.roots: list[str] = []
        """The folders that the user named, for saying so if they hold no pages."""
        self._copies: Counter[str] = Counter()

    def add(self, path: str, file: File) -> None:
        """Add a file. A second of one name goes in a folder of its own, and so does its sidecar."""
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
    """List these files and folders, with the sidecars of each page that is named by itself."""
    given: dict[Path, bool] = {}  # Whether the user named each, or it is only a sidecar.
    for path in map(Path, paths):
        if not os.path.lexists(path):
            raise UserError(f"There is no file or folder {_printable(str(path))}.")
        given[Path(os.path.abspath(path))] = True  # noqa: PTH100 (keeps a link's own name)
    tree = Tree()
    for path in list(given):
        if not _is_folder(path) and not names.is_container(path.name):
            for sidecar in _sidecars(path):
                given.setdefault(sidecar, False)
    for path, name in _short_names(list(given)).items():
        if _is_folder(path):
            _add_folder(tree, path, name, "" if len(given) == 1 else f"{name}/")
        else:
            tree.add(name, _disk_file(path, chosen=given[path]))
    return tree


def from_uploads(files: Iterable[tuple[str, IO[bytes]]], cleanup: ExitStack) -> Tree:
    """List these named streams. Any temporary copy of one lasts until `cleanup` is closed."""
    tree = Tree()
    for name, stream in files:
        tree.add_foreign(name, cleanup.enter_context(lent_file(stream, chosen="/" not in name)))
    return tree


@contextmanager
def lent_file(stream: IO[bytes], chosen: bool = True) -> Iterator[File]:
    """Give a stream that its owner will close as a file that can be read more than once."""
    with nullcontext(stream) if stream.seekable() else _spooled(stream) as seekable:
        yield File(partial(_rewound, seekable), seekable.seek(0, os.SEEK_END), chosen)


@contextmanager
def from_zip(file: File, budget: Budget) -> Iterator[Tree]:
    """List a zip's files, which can be opened until the context ends."""
    if file.size > limits.ARCHIVE_BYTES:
        raise UserError(f"The zip is over the limit of {limits.in_words(limits.ARCHIVE_BYTES)}.")
    with ExitStack() as cleanup:
        stream = cleanup.enter_context(file.open())
        if _is_slow_to_seek(stream):
            budget.spend(file.size)
            stream = cleanup.enter_context(_spooled(stream))
        try:
            archive = cleanup.enter_context(zipfile.ZipFile(stream))
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise UserError("This is not a zip archive, or it is damaged or cut short.") from None
        entries = [entry for entry in archive.infolist() if _zip_name(entry)[-1:] not in "/\\"]
        if len(entries) > limits.ARCHIVE_ENTRIES:
            raise UserError(f"The zip is over the limit of {limits.ARCHIVE_ENTRIES:,} files.")
        if entries and all(entry.flag_bits & _ZIP_ENCRYPTED for entry in entries):
            raise UserError("The zip is encrypted. Unpack it, or zip it without a password.")
        budget.require(sum(entry.file_size for entry in entries))
        tree = Tree()
        for entry in entries:
            opener = partial(_open_in_zip, archive, entry)
            tree.add_foreign(_zip_name(entry), File(opener, entry.file_size, False, budget))
        yield tree


@contextmanager
def from_tar(file: File, budget: Budget) -> Iterator[Tree]:
    """List the files of a tar, plain or compressed, which can be opened until the context ends."""
    _check_tar_size(file.size)
    with ExitStack() as cleanup:
        stream: Any = cleanup.enter_context(file.open())
        head = stream.read(262)
        stream.seek(0)
        opener = _decompressor_for(head)
        if opener or _is_slow_to_seek(stream):
            source = cleanup.enter_context(opener(stream)) if opener else stream
            stream = _Unpacked(source, cleanup.enter_context(tempfile.TemporaryFile()), budget)
        try:
            archive = cleanup.enter_context(
                tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", tarinfo=_TarMember)
            )
            members = _tar_members(archive, stream)
        except (tarfile.TarError, ValueError, OverflowError, RecursionError, IndexError):
            raise UserError(_DAMAGED_TAR) from None
        tree = Tree()
        for member in members:
            name = _member_name(member.name.encode(errors="surrogateescape"))
            size = member.size if _is_plain(member) else 0
            tree.add_foreign(
                name, File(partial(_open_in_tar, archive, member), size, False, budget)
            )
        yield tree


def _member_name(raw: bytes) -> str:
    """Decode a name whose archive does not state its encoding. macOS and Linux write UTF-8.

    Any other is shown as cp437, which keeps different names apart. In Shift_JIS, GBK and Big5 a
    character's second byte can be a backslash, which must not begin a folder.
    """
    try:
        return raw.decode()
    except UnicodeError:
        return _SECOND_BYTE.sub("＼", raw.decode("cp437"))


def _is_slow_to_seek(stream: IO[bytes]) -> bool:
    """Say whether the stream is a zip's entry, which each seek would unpack again."""
    return isinstance(stream, zipfile.ZipExtFile)


@contextmanager
def _rewound(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    stream.seek(0)
    yield stream


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give a temporary copy of the stream, which can be seeked in."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)


def _printable(path: str) -> str:
    """Return a path cleaned, and with the bytes that are not UTF-8 escaped."""
    with suppress(UnicodeError):
        path = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return clean(path)


def _sidecars(page: Path) -> list[Path]:
    """Return the sidecars that lie beside a page on disk."""
    found = []
    for stem in (names.split(page.name)[0], page.name):
        for suffix in names.SIDECAR_SUFFIXES:
            for spelling in (suffix, suffix.upper()):
                path = page.parent / (stem + spelling)
                if os.path.lexists(path):
                    found.append(path)
                    break
    return found


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """Return each path's own name, with as many folders as it takes to tell namesakes apart."""
    stems = {path: path.name.partition(".")[0].casefold() for path in paths}
    parents = defaultdict(set)
    for path, stem in stems.items():
        parents[stem].add(path.parent.parts[1:])
    depths = {stem: _depth_that_differs(folders) for stem, folders in parents.items()}
    return {path: "/".join(path.parts[1:][-1 - depths[stem] :]) for path, stem in stems.items()}


def _depth_that_differs(folders: set[tuple[str, ...]]) -> int:
    """Return how many of their last parts it takes to tell these folders apart."""
    if len(folders) > 1:
        for depth in range(1, 99):
            if len({parts[-depth:] for parts in folders}) == len(folders):
                return depth
    return 0


def _add_folder(tree: Tree, root: Path, root_name: str, root_prefix: str) -> None:
    """Add all the files under a folder. Links are followed, and no folder is read twice."""
    tree.roots.append(_printable(root_name))
    seen = set()
    pending = [(root, root_prefix)]
    links: list[tuple[Path, str]] = []
    while pending or links:
        # Links come last, so that a folder is read under its real name.
        folder, prefix = (pending or links).pop()
        name = _printable(prefix.rstrip("/") or root_name)
        real = os.path.realpath(folder)
        if real in seen:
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
                queue = links if path.is_symlink() else pending
                queue.append((path, f"{prefix}{path.name}/"))


def _disk_file(path: Path, chosen: bool) -> File:
    """Return the file at this path. If it cannot be read, opening it says why."""
    try:
        status = path.stat()
    except OSError as error:
        return File(partial(_refuse, cause(error)), chosen=chosen)
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe could wait for ever.
        return File(partial(_refuse, "This is a pipe or a device, not a file."), chosen=chosen)
    return File(lambda: path.open("rb"), status.st_size, chosen)


def _refuse(reason: str) -> NoReturn:
    raise UserError(reason)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    # zipfile reads an unflagged name as cp437, unless an extra field gives it in Unicode.
    written = entry.orig_filename
    if entry.flag_bits & _ZIP_UTF8_NAME or entry.filename != written.replace(os.sep, "/"):
        return entry.filename
    return _member_name(written.encode("cp437"))


def _open_in_zip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ZIP_ENCRYPTED:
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


class _TarMember(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """Refuse an overlong name, which tarfile would hold in memory. This is its own hook."""
        if self.size < 0 or (self.type in b"LKxgX" and self.size > limits.MB):
            raise tarfile.ReadError
        return super()._proc_member(archive)  # type: ignore[misc]


def _decompressor_for(head: bytes) -> Any:
    """Return the function that opens a tar which begins so, or None if it is not compressed."""
    if head[257:] != b"ustar":
        for signature, opener in _TAR_OPENERS.items():
            if head.startswith(signature):
                return opener
    return None


def _tar_members(archive: tarfile.TarFile, stream: IO[bytes]) -> list[tarfile.TarInfo]:
    """Return all but the folders. A damaged tar is refused whole, as labels may be lost."""
    files = []
    for number, member in enumerate(archive, 1):
        if not member.isdir():
            files.append(member)
        if max(len(files), number - len(files)) > limits.ARCHIVE_ENTRIES:
            raise UserError(f"The tar is over the limit of {limits.ARCHIVE_ENTRIES:,} files.")
    # tarfile takes a broken header for the end, which is a block of zeros.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise UserError(_DAMAGED_TAR)
    stream.read(limits.MB)  # The compression's checksum comes after the padding.
    return files


def _is_plain(member: tarfile.TarInfo) -> bool:
    return member.isreg() and not member.issparse()


def _open_in_tar(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    if member.issym() or member.islnk():
        raise UserError("This is a link, and links in a tar are not followed.")
    stream = archive.extractfile(member) if _is_plain(member) else None
    if not stream:
        raise UserError("This is a pipe, a device or a sparse file, which is not read.")
    return stream


def _check_tar_size(size: int) -> None:
    if size > limits.ARCHIVE_BYTES:
        raise UserError(f"The tar is over the limit of {limits.in_words(limits.ARCHIVE_BYTES)}.")


class _Unpacked:
    """A stream made seekable by copying it to disk, only as far as it has been asked for.

    Pages and their sidecars are not read in the archive's order. A member that is too large is
    refused by its header, at the seek past it, before any of it is unpacked.
    """

    def __init__(self, source: IO[bytes], copy: IO[bytes], budget: Budget) -> None:
        self._source, self._copy = source, copy
        self._budget = budget
        self._size = 0
        self.tell, self.seekable = copy.tell, copy.seekable

    def seek(self, position: int) -> int:
        _check_tar_size(position)
        self._budget.require_room(position - self._size)
        return self._copy.seek(position)

    def read(self, size: int) -> bytes:
        position = self.tell()
        if position + size > self._size:
            self._copy.seek(0, io.SEEK_END)
            while self._size < position + size:
                piece = self._source.read(min(position + size - self._size, limits.MB))
                if not piece:
                    break
                self._budget.take_room(len(piece))
                self._size += self._copy.write(piece)
            self._copy.seek(position)
        return self._copy.read(size)
