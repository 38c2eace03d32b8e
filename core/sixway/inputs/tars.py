"""A tar archive, plain or compressed, listed as a zip of the same files is."""

import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.streams import GZIP_SIGNATURE, Budget, File
from sixway.inputs.trees import Tree, entry_name, is_slow_to_seek

_OPENERS: dict[bytes, Any] = {GZIP_SIGNATURE: gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGED = "This is not a tar archive, or it is damaged or cut short."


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
                tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", tarinfo=_Member)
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


class _Member(tarfile.TarInfo):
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
