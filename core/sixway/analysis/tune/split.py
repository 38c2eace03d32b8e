"""Split pages into those that the search sees, and those that judge it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sixway.errors import UserError
from sixway.inputs.sampling import in_turns, shuffled_by_name
from sixway.inputs.sites import site_of
from sixway.phrases import counted
from sixway.scoring.figures import MIN_PAGES
from sixway.store.results import RunPage


@dataclass(frozen=True)
class Split:
    search: list[RunPage]
    """One page of each site, then a second of each, and so on: any first part is a fair sample."""
    held_out: list[RunPage]
    by_site: bool


def group_of(page: RunPage) -> str:
    """Its site. A page with no URL is a group of its own."""
    return site_of(page.url) or f"page {page.page_id}"


def split(pages: Sequence[RunPage], seed: int = 0) -> Split:
    """Into halves, with each site on one side wherever that leaves both sides enough pages."""
    drawn = shuffled_by_name(pages, seed)
    for by_site in (True, False) if any(site_of(page.url) for page in pages) else (False,):
        groups: dict[object, list[RunPage]] = defaultdict(list)
        # The same content can be in a suite twice, even under two sites. It stays on one side.
        homes: dict[str, object] = {}
        for page in drawn:
            home = homes.setdefault(page.hash, group_of(page) if by_site else page.page_id)
            groups[home].append(page)
        search, held_out = _halves(list(groups.values()))
        if min(len(search), len(held_out)) >= MIN_PAGES:
            return Split(search, held_out, by_site)
    raise UserError(
        f"Too few pages to tune on: {counted(len(pages), 'page')} can be scored for this goal. It "
        f"takes {2 * MIN_PAGES} to search on some and check on others, and 60 to trust a gain."
    )


def _halves(groups: list[list[RunPage]]) -> tuple[list[RunPage], list[RunPage]]:
    """The largest groups go first, each to the side that has less so far."""
    sides: tuple[list[int], list[int]] = ([], [])
    sizes = [0, 0]
    for number in sorted(range(len(groups)), key=lambda number: -len(groups[number])):
        side = int(sizes[1] < sizes[0])
        sides[side].append(number)
        sizes[side] += len(groups[number])
    search, held_out = (list(in_turns(groups[number] for number in sorted(side))) for side in sides)
    return search, held_out
