"""Where a run's pages are, as a user names them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sixway.inputs import Document, Notice
from sixway.inputs.web.lists import is_address

# One with a password is refused as an address, since the refusal of a path would quote it.
_NO_SCHEME = re.compile(r"www\.|[^:\\]{2,}:.*@")

Draw = tuple[int, int]
"""The size and the seed of a sample."""


@dataclass(frozen=True)
class Sources:
    """Where a run's pages are. With nothing named, they are the built-in study suite."""

    paths: Sequence[Path] = ()
    urls: Sequence[str | Notice] = field(default=(), repr=False)
    """A Notice stands for a line that was no address, and is passed on."""
    url_files: Sequence[Path] = ()
    sitemaps: Sequence[str] = field(default=(), repr=False)
    documents: Iterable[Document | Notice] | None = None
    """Pages that are read already. They are gone through once, and held in memory."""
    suite: str | None = None
    """A stored or built-in suite's name, in place of all the above."""
    sample: int | None = None
    """Take so many pages. Of files and addresses only those are stored, as a suite of their own."""
    seed: int = 0
    refresh: bool = False
    """Ask every address again."""
    retry_failed: bool = False
    """Ask the addresses that failed again."""
    reference_key: str | None = None
    hosted: bool = False
    """Whoever asks is not the machine's owner, so only public addresses are fetched."""

    @classmethod
    def of(cls, named: Iterable[str | Path], **more: Any) -> "Sources":
        """From paths and addresses, mixed as on the command line."""
        paths, urls = [], []
        for each in named:
            if isinstance(each, str) and _is_url(each):
                urls.append(each)
            else:
                paths.append(Path(each))
        return cls(paths, urls, **more)

    @property
    def draw(self) -> Draw | None:
        return None if self.sample is None else (self.sample, self.seed)

    @property
    def has_addresses(self) -> bool:
        return bool(self.urls or self.url_files or self.sitemaps)

    @property
    def brings_pages(self) -> bool:
        return bool(self.paths or self.has_addresses or self.documents is not None)


def sample_name(whole: str, draw: Draw | None) -> str:
    """Return a name by which a sample cannot pass for the whole."""
    if draw is None:
        return whole
    size, seed = draw
    return f"{whole} (sample of {size:,}, seed {seed})" if seed else f"{whole} (sample of {size:,})"


def _is_url(text: str) -> bool:
    """A mirror's folder may be called www.example.com, too."""
    start = text.split("/")[0]
    return is_address(text) or (bool(_NO_SCHEME.match(start)) and not Path(start).exists())
