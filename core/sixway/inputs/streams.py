"""Opening a file as a stream: gunzipped where it is gzip, and stopped where it is a bomb."""

import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.decoding import clean, decode_plain, parse_json

GZIP_SIGNATURE = b"\x1f\x8b"


class ExpansionError(Exception):
    """Ends the reading of the outermost file, however deep inside it the excess was found."""


class Budget:
    """How many bytes one file may still unpack to, counting every layer inside it."""

    def __init__(self, size: int) -> None:
        self.left = max(limits.EXPANSION_ALLOWANCE, size * limits.EXPANSION)
        self._room = self.left
        """As much again for temporary copies, whose files are charged when they are read."""

    def require(self, size: int) -> None:
        """Raise ExpansionError unless this many bytes may still be unpacked."""
        _require_within(size, self.left)

    def spend(self, size: int) -> None:
        """Charge this many unpacked bytes. Raises ExpansionError if they are too many."""
        self.require(size)
        self.left -= size

    def require_room(self, size: int) -> None:
        """Raise ExpansionError unless this many bytes may still go into temporary copies."""
        _require_within(size, self._room)

    def take_room(self, size: int) -> None:
        """Charge these bytes of a temporary copy. Raises ExpansionError if they are too many."""
        self.require_room(size)
        self._room -= size


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk, in an archive or in an upload."""

    open: Callable[[], AbstractContextManager[IO[bytes]]]
    """Gives a seekable stream at its start."""
    size: int = 0
    chosen: bool = False
    """The user picked this very file, and not just its folder."""
    shared_budget: Budget | None = None
    warnings: dict[str, str] = field(default_factory=dict)
    """About the file as a whole, the first on each topic. They are told once it has been read."""

    def budget(self) -> Budget:
        """Return the budget of the archive that the file is in, or else a new one of its own."""
        return self.shared_budget or Budget(self.size)

    @contextmanager
    def stream(self, budget: Budget | None = None) -> Iterator[io.BufferedReader]:
        """Open the file, gunzipped if it is gzip. What is read is charged to the budget."""
        with self.open() as raw:
            gzipped = raw.read(2) == GZIP_SIGNATURE
            raw.seek(0)
            source = gzip.GzipFile(fileobj=raw, mode="rb") if gzipped else raw
            yield io.BufferedReader(_Metered(source, budget or self.budget()), 1 << 16)

    def head(self, size: int) -> bytes:
        """Return the file's first bytes, `size` at most."""
        with self.stream() as stream:
            return stream.read(size)

    def read(self, limit: int) -> bytes:
        """Return all of the file's bytes. Raises UserError if they are over the limit."""
        data = b"" if self.size > limit else self.head(limit + 1)
        if max(self.size, len(data)) > limit:
            raise UserError(f"The file is over the limit of {limits.in_words(limit)}.")
        return data

    def text(self, limit: int) -> str:
        """Return a file that is not HTML as text. Raises UserError if it is over the limit."""
        return self.decoded(self.read(limit))

    def decoded(self, data: bytes) -> str:
        """Return a part of the file as text, and note a warning if its encoding is in doubt."""
        text, doubt = decode_plain(data)
        if doubt:
            self.warnings.setdefault("encoding", clean(doubt))
        return text

    def json_object(self, limit: int | None = None) -> dict[str, Any]:
        """Return the JSON object that the file holds. Raises UserError for anything else."""
        text = self.text(limit or limits.RECORD_BYTES)
        if not text or text.isspace():
            raise UserError("The file is empty.")
        value = parse_json(text)
        if not isinstance(value, dict):
            raise UserError("Expected a JSON object, in { }.")
        return value


def _require_within(size: int, left: int) -> None:
    if size > left:
        raise ExpansionError(
            f"It unpacks to over {limits.EXPANSION} times its size and over "
            f"{limits.in_words(limits.EXPANSION_ALLOWANCE)}, which is the limit."
        )


class _Metered(io.RawIOBase):
    """Charges what is read to a budget. Closing it leaves the source open for its owner."""

    def __init__(self, source: Any, budget: Budget) -> None:
        # `read1` hands over what precedes the damage in a gzip stream; `read` would lose it.
        self._read = getattr(source, "read1", source.read)
        self._budget = budget
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._read(min(len(buffer), limits.MB))
        self._budget.spend(len(data))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
