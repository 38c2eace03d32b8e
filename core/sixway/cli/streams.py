"""Standard output and error that outlive their reader, as in `sixway diff --json | head`."""

import errno
import io
import os
import sys
from typing import Any

from sixway.errors import CannotWork

_READER_GONE = (errno.EPIPE, errno.ECONNRESET, *[errno.EINVAL] * (os.name == "nt"))


class _Outlet(io.FileIO):
    """Drops what can no longer be written, so that the command goes on to its own exit code."""

    lost = False

    def write(self, data: Any) -> int:
        if not self.lost:
            try:
                return super().write(data)
            except OSError as error:
                self.lost = True
                if error.errno not in _READER_GONE and self.fileno() == 1:
                    raise CannotWork(f"Could not write the output: {error.strerror}.") from None
        return len(data)


def steady_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # Closed before we started.
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w"), errors="replace"))
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(outlet, stream.encoding, "replace", None, by_line))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
