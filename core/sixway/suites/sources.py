"""The two ends of a reading: the pages as a user names them, and what came of adding them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sixway.errors import UserError
from sixway.inputs import Document, Notice
from sixway.inputs.web.lists import is_address

# One with a password is refused as an address, since the refusal of a path would quote it.
_NO_SCHEME = re.compile(r"www\.|[^:\\]{2,}:.*@")

Draw = tuple[int, int]
"""The size and the seed of a sample."""

_MAX_NOTICES = 1000
"""Further notices are counted, but not kept."""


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
        """Return the sources for paths and addresses that are mixed, as on the command line."""
        paths, urls = [], []
        for each in named:
            if isinstance(each, str) and _is_url(each):
                urls.append(each)
            else:
                paths.append(Path(each))
        return cls(paths, urls, **more)

    @property
    def draw(self) -> Draw | None:
        """The size and seed of the sample, or None for all pages."""
        return None if self.sample is None else (self.sample, self.seed)

    @property
    def has_addresses(self) -> bool:
        """Whether anything is to be fetched."""
        return bool(self.urls or self.url_files or self.sitemaps)

    @property
    def brings_pages(self) -> bool:
        """Whether it names pages to read, and not a stored suite."""
        return bool(self.paths or self.has_addresses or self.documents is not None)


@dataclass
class Added:
    """What has come of adding documents to a suite. It fills up as the reading goes on."""

    entry_ids: dict[int, None] = field(default_factory=dict)
    """The suite's entries for the documents, in order and once each."""
    suite_id: int = 0
    arrived: set[int] = field(default_factory=set)
    """The new entries: those that did not count in the suite before."""
    places: dict[int, int] = field(default_factory=dict)
    """Where the documents come in a random order: each entry's place in their own order.
    The entries are in the order in which they came."""
    expected: int | None = None
    """Then, how many there are in all."""
    replaced: int = 0
    """How many of the new entries took the place of an earlier version."""
    keeping_earlier_labels: set[int] = field(default_factory=set)
    """The new entries that are to have the labels of any earlier version, and not their own."""
    new_pages: int = 0
    """How many pages the store had never seen."""
    notices: list[Notice] = field(default_factory=list)
    notice_counts: Counter[str] = field(default_factory=Counter)
    matches: list[str] = field(default_factory=list)
    """What selectors that were given with the pages have found."""
    doing: str = ""
    """What comes before the reading, while that lasts."""

    def tell(self, *notices: Notice) -> None:
        """Count notices for the user, and keep the first thousand of each kind."""
        for notice in notices:
            self.notice_counts[notice.kind] += 1
            if self.notice_counts[notice.kind] <= _MAX_NOTICES:
                self.notices.append(notice)

    def put_in_order(self, place: Callable[[int], int]) -> None:
        """Sort the entries by the place that this function gives each id."""
        self.entry_ids = dict.fromkeys(sorted(self.entry_ids, key=place))

    @property
    def at_random(self) -> bool:
        """Whether the documents come in a random order, so that the first ones stand for all."""
        return self.expected is not None

    @property
    def progress(self) -> str:
        """The words that say how far the reading has got."""
        return self.doing or f"{len(self.entry_ids):,} pages so far"

    @property
    def share(self) -> float | None:
        """The share of the pages that is read, if their number is known."""
        return len(self.entry_ids) / self.expected if self.expected else None

    def require_pages(self) -> None:
        """Raise UserError, with the first few causes, if no page could be read."""
        if not self.entry_ids:
            causes = " ".join(f"{n.name}: {n.message}" for n in self.notices[:5])
            raise UserError(f"No page could be read. {causes}" if causes else "No page was found.")


def sample_name(whole: str, draw: Draw | None) -> str:
    """Return a name by which a sample cannot pass for the whole."""
    if draw is None:
        return whole
    size, seed = draw
    return f"{whole} (sample of {size:,}, seed {seed})" if seed else f"{whole} (sample of {size:,})"


def _is_url(text: str) -> bool:
    """Return whether the text is meant as an address. A folder may be called www.example.com."""
    start = text.split("/")[0]
    return is_address(text) or (bool(_NO_SCHEME.match(start)) and not Path(start).exists())
