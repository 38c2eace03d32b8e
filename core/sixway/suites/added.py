"""What came of adding documents to a suite."""

from collections import Counter
from dataclasses import dataclass, field

from sixway.errors import UserError
from sixway.inputs import Notice

MAX_NOTICES = 1000
"""Further notices are counted, but not kept."""


@dataclass
class Added:
    entry_ids: dict[int, None] = field(default_factory=dict)
    """The suite's entries for the documents, in order and once each."""
    arrived: set[int] = field(default_factory=set)
    """Those of them that did not count in the suite before."""
    replaced: int = 0
    """How many of the arrived took the place of an earlier version."""
    inheriting: set[int] = field(default_factory=set)
    """Those of the arrived that are to have the labels of any earlier version, not their own."""
    new_pages: int = 0
    """How many pages the store had never seen."""
    notices: list[Notice] = field(default_factory=list)
    notice_counts: Counter[str] = field(default_factory=Counter)
    doing: str = ""
    """What comes before the reading, while that lasts."""

    def tell(self, notice: Notice) -> None:
        self.notice_counts[notice.kind] += 1
        if self.notice_counts[notice.kind] <= MAX_NOTICES:
            self.notices.append(notice)

    @property
    def progress(self) -> str:
        return self.doing or f"{len(self.entry_ids):,} pages so far"

    def require_pages(self) -> None:
        if not self.entry_ids:
            causes = " ".join(f"{n.name}: {n.message}" for n in self.notices[:5])
            raise UserError(f"No page could be read. {causes}" if causes else "No page was found.")
