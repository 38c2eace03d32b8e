"""What each extractor costs, the same on the screen, in the terminal, in reports and in links."""

from dataclasses import replace

from sixway.analysis.cost.footprints import latest_footprints
from sixway.analysis.cost.timings import Timing, latest_timing
from sixway.analysis.standing import standing_of
from sixway.extractors import Contender
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.cost_records import Footprint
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
    if results and not reveal.team:
        timing, footprints = _without_private_contenders(results, timing, footprints)
    blocks: list[Block] = []
    if timing:
        is_own = timing.suite.id == (results.run.suite_id if results else suite_id)
        # A sender who reveals one run's names has not agreed to reveal any others.
        named = reveal.names and (is_own or reveal.team or timing.suite.built_in)
        names = page_names(store, timing.suite.id, timing.page_ids) if named else []
        if results and not (reveal.team or timing.suite.built_in):
            in_run = {page.name for page in results.pages}
            names = [name if name in in_run else "another page" for name in names]
        blocks += speed_blocks(timing, reveal, pages_timed(timing, named, is_own), names)
        blocks += startup_blocks(timing)
    blocks += footprint_blocks(footprints, reveal)
    standing = standing_of(store, results) if results and blocks else None
    if standing and (metric := standing.results.lead_metric):
        quality = quality_blocks(standing, metric, timing, footprints, reveal)
        blocks += [Text(TITLE, "heading"), *quality] if quality else []
    return blocks


def _without_private_contenders(
    results: Results, timing: Timing | None, footprints: list[Footprint]
) -> tuple[Timing | None, list[Footprint]]:
    """Keep the run's own contenders, and built-in extractors at their usual settings.

    The name or the settings of any other come from work that is not being shared.
    """
    in_run = [each.contender for each in results.contenders if each.contender]

    def may_show(contender: Contender) -> bool:
        is_usual = not contender.is_own and contender.params == contender.extractor.preset
        return is_usual or contender in in_run

    if timing:
        speeds = [speed for speed in timing.speeds if may_show(speed.subject.contender)]
        untimed = [subject for subject in timing.untimed if may_show(subject.contender)]
        timing = replace(timing, speeds=speeds, untimed=untimed) if speeds or untimed else None
    # A footprint is that of a release, whatever the settings.
    releases = {(contender.name, contender.version) for contender in in_run}
    return timing, [
        each
        for each in footprints
        if not each.contender.is_own or (each.contender.name, each.contender.version) in releases
    ]
