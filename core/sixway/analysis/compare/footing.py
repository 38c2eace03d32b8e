"""Two runs that Sixway cut or scored differently are put on one footing before they are compared.

Otherwise a change in Sixway would be blamed on an extractor. No extractor is needed, since the
older side's texts are stored.
"""

from dataclasses import replace

from sixway.analysis.compare.comparison import Comparison, Side, compare, pair_pages
from sixway.progress import Progress, unwatched
from sixway.runs.results import RunPage
from sixway.runs.results.realigned import on_pages
from sixway.scoring.metrics import SCORER_VERSION
from sixway.store import Store
from sixway.store.attempts import attempts_by_id


def on_one_footing(before: Side, after: Side) -> bool:
    """Whether `compare` can take them as they are."""
    old, new = before.results, after.results
    same_rules = old.run.scorer_version == new.run.scorer_version
    return same_rules and all(
        old.pages[a].page_id == new.pages[b].page_id for a, b in _same_html(before, after)
    )


def compare_runs(
    store: Store, before: Side, after: Side, progress: Progress = unwatched
) -> Comparison:
    """For sides of any two runs. The later run's units and labels serve for both."""
    if before.contender.problem or after.contender.problem or on_one_footing(before, after):
        return compare(before, after)
    runs = [side.results.run for side in (before, after)]
    backwards = (runs[0].scorer_version, runs[0].created) > (
        runs[1].scorer_version,
        runs[1].created,
    )
    older, later = (after, before) if backwards else (before, after)
    ours, theirs = older.results.pages, later.results.pages
    pages = {}
    for a, b in pair_pages(ours, theirs):
        if ours[a].hash == theirs[b].hash and _labelled_alike(ours[a], theirs[b]):
            pages[a] = theirs[b]
        elif ours[a].hash != theirs[b].hash:  # It keeps its own labels, under today's rules.
            pages[a] = ours[a]
    older = Side(on_pages(store, older.results, older.slot, pages, progress), older.slot)
    if later.results.run.scorer_version != SCORER_VERSION:
        own = dict(enumerate(theirs))
        later = Side(on_pages(store, later.results, later.slot, own, progress), later.slot)
    found = compare(later, older) if backwards else compare(older, later)
    return replace(found, rescored=older.results.run.id)


def told_other_languages(store: Store, comparison: Comparison) -> list[str]:
    """The pages on which one library was told two languages, though no parameter asked for that."""
    first, second = comparison.before.contender, comparison.after.contender
    alike = [(side.extractor, side.params.get("language")) for side in (first, second)]
    if alike[0] != alike[1] or comparison.before.results.run.id == comparison.after.results.run.id:
        return []
    ids = comparison.paired.counts["extraction_id"].astype(int)
    stored = attempts_by_id(store, ids[ids[:, 0] != ids[:, 1]].ravel().tolist())
    return [
        page.name
        for page, (was, now) in zip(comparison.paired.pages, ids.tolist(), strict=True)
        if was in stored and now in stored and stored[was].language != stored[now].language
    ]


def _same_html(before: Side, after: Side) -> list[tuple[int, int]]:
    """Return the places of the paired pages whose HTML is the same on both sides."""
    old, new = before.results.pages, after.results.pages
    return [(a, b) for a, b in pair_pages(old, new) if old[a].hash == new[b].hash]


def _labelled_alike(old: RunPage, new: RunPage) -> bool:
    """Labels on other units cannot be told apart, and those from a reference are Sixway's work."""
    if old.reference_id != new.reference_id or (old.fields and old.fields != new.fields):
        return False
    if old.page_id != new.page_id:
        return True
    return old.labels == new.labels or (old.reference_id is not None and old.clicked == new.clicked)
