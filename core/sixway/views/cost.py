"""What each extractor costs, the same on the screen, in the terminal, in reports and in links."""

from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.timings import latest_timing
from sixway.analysis.standing import standing_of
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.costs import page_names
from sixway.views.cost_footprint import footprint_blocks
from sixway.views.cost_quality import TITLE, quality_blocks
from sixway.views.cost_speed import speed_blocks, startup_blocks
from sixway.views.cost_words import pages_timed
from sixway.views.document import Block, Text
from sixway.views.reveal import Reveal


def cost_blocks(
    store: Store, reveal: Reveal, results: Results | None = None, suite_id: int | None = None
) -> list[Block]:
    """Empty where nothing is measured. The times are from `suite_id`, or else from the run's
    suite, if that was timed. With a run's `results`, its quality is set against cost.
    """
    suite_id = suite_id or (results.run.suite_id if results else None)
    timing, footprints = latest_timing(store, suite_id), list(latest_footprints(store).values())
    blocks: list[Block] = []
    if timing:
        # A sender who reveals one suite's names has not agreed to reveal another's.
        is_own = timing.suite.id == suite_id
        named = reveal.names and (is_own or reveal.team or timing.suite.built_in)
        names = page_names(store, timing.suite.id, timing.page_ids) if named else []
        blocks += speed_blocks(timing, reveal, pages_timed(timing, named, is_own), names)
        blocks += startup_blocks(timing)
    blocks += footprint_blocks(footprints, reveal)
    standing = standing_of(store, results) if results and blocks else None
    if standing and (metric := standing.results.lead_metric):
        quality = quality_blocks(standing, metric, timing, footprints, reveal)
        blocks += [Text(TITLE, "heading"), *quality] if quality else []
    return blocks
