"""A zip, listed without unpacking it."""

import os
import stat
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.streams import Budget, File
from sixway.inputs.trees import Tree, entry_name, is_slow_to_seek, spooled

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # An entry's flags.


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
