"""What came of adding documents to a suite."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from sixway.errors import UserError
from sixway.inputs import Notice

MAX_NOTICES = 1000
"""Further notices are counted, but not kept."""


@dataclass
class Added:
    entry_ids: dict[int, None] = field(default_factory=dict)
    """The suite's entries for the documents, in order and once each."""
    suite_id: int = 0
    arrived: set[int] = field(default_factory=set)
    """Those of them that did not count in the suite before."""
    places: dict[int, int] = field(default_factory=dict)
    """Where the documents come in a random order: each entry's place in their own order.
    The entries are in the order in which they came."""
    expected: int | None = None
    """Then, how many there are in all."""
    replaced: int = 0
    """How many of the arrived took the place of an earlier version."""
    inheriting: set[int] = field(default_factory=set)
    """Those of the arrived that are to have the labels of any earlier version, not their own."""
    new_pages: int = 0
    """How many pages the store had never seen."""
    notices: list[Notice] = field(default_factory=list)
    notice_counts: Counter[str] = field(default_factory=Counter)
    matches: list[str] = field(default_factory=list)
    """What selectors that were given with the pages have found."""
    doing: str = ""
    """What comes before the reading, while that lasts."""

    def tell(self, notice: Notice) -> None:
        self.notice_counts[notice.kind] += 1
        if self.notice_counts[notice.kind] <= MAX_NOTICES:
            self.notices.append(notice)

    def put_in_order(self, place: Callable[[int], int]) -> None:
        self.entry_ids = dict.fromkeys(sorted(self.entry_ids, key=place))

    @property
    def at_random(self) -> bool:
        """Whether the documents come in a random order, so that the first ones stand for all."""
        return self.expected is not None

    @property
    def progress(self) -> str:
        return self.doing or f"{len(self.entry_ids):,} pages so far"

    @property
    def share(self) -> float | None:
        return len(self.entry_ids) / self.expected if self.expected else None

    def require_pages(self) -> None:
        if not self.entry_ids:
            causes = " ".join(f"{n.name}: {n.message}" for n in self.notices[:5])
            raise UserError(f"No page could be read. {causes}" if causes else "No page was found.")
