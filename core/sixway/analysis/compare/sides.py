"""From what a user names to the sides to compare: stored runs, or two contenders to run now."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import replace

from sixway.analysis.compare.comparison import Side
from sixway.errors import UserError
from sixway.extractors import Contender
from sixway.inputs import Predictions
from sixway.progress import Progress, unwatched
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run, default_settings
from sixway.runs.results import Results, RunContender, load_results
from sixway.runtimes import environment
from sixway.store import Store
from sixway.store.runs import find_run
from sixway.store.suites import get_suite

_LIKENESS: tuple[Callable[[RunContender], Hashable], ...] = (
    lambda c: (c.extractor, c.predictions, c.version, tuple(sorted(c.params.items()))),
    lambda c: (c.extractor, c.predictions, tuple(sorted(c.params.items()))),
    lambda c: (c.extractor, c.predictions),
)
"""The signs that two contenders are counterparts, the surest first."""


def sides_named(store: Store, name: str) -> list[Side] | None:
    """Return the sides that RUN, RUN/SPEC or RUN/NUMBER names, or None if there is no such run."""
    run_id, _, wanted = name.partition("/")
    if find_run(store, run_id) is None:
        return None
    results = load_results(store, run_id)
    return [_side_named(results, wanted)] if wanted else sides_of(results)


def sides_of(results: Results) -> list[Side]:
    """Return every contender of a run as a side."""
    return [Side(results, contender.slot) for contender in results.contenders]


def pair_up(before: list[Side], after: list[Side]) -> tuple[list[tuple[Side, Side]], list[Side]]:
    """Return each side paired with its counterpart, and the sides that have none.

    A counterpart is the same contender, else another version of it, else the same extractor.
    """
    if len(before) == len(after) == 1:
        return [(before[0], after[0])], []
    before, after = list(before), list(after)
    pairs = []
    for likeness in _LIKENESS:
        for old in list(before):
            key = likeness(old.contender)
            olds = [side for side in before if likeness(side.contender) == key]
            news = [side for side in after if likeness(side.contender) == key]
            if len(olds) == len(news) == 1:
                pairs.append((old, news[0]))
                before.remove(old)
                after.remove(news[0])
    if not pairs:
        raise UserError(
            "No contender of the first run has one counterpart in the second. Name one on each "
            "side, as RUN/SPEC or RUN/NUMBER."
        )
    return sorted(pairs, key=lambda pair: pair[0].slot), before + after


def run_both(
    store: Store,
    suite_id: int,
    before: Contender | Predictions,
    after: Contender | Predictions,
    entry_ids: Collection[int] | None = None,
    report: Progress = unwatched,
    retry_failed: bool = False,
) -> Results:
    """Run two contenders on a suite, and return the results.

    It is an ordinary run, which the history lists. Ready-made output comes last in it.
    """
    contenders = [side for side in (before, after) if isinstance(side, Contender)]
    if isinstance(before, Contender) and before == after:
        raise UserError(f"Both sides are {before.spec}. Change a version or a parameter.")
    for contender in contenders:  # A version that cannot be installed leaves no failed run.
        environment(contender, report)
    settings = replace(default_settings(get_suite(store, suite_id)), retry_failed=retry_failed)
    files = [side for side in (before, after) if isinstance(side, Predictions)]
    run_id = create_run(
        store,
        suite_id,
        contenders,
        settings,
        entry_ids=entry_ids,
        predictions=files,
        progress=report,
    )
    execute(store, run_id, progress=report)
    return load_results(store, run_id)


def _side_named(results: Results, wanted: str) -> Side:
    """Return the one contender of a run that has this number, name, label or spec."""
    contenders = results.contenders
    found = [c for c in contenders if wanted in (str(c.slot + 1), c.extractor, c.label)]
    if len(found) != 1 and any(wanted.startswith(c.extractor) for c in contenders):
        found = [c for c in contenders if c.contender and c.contender.spec == wanted]
        found = found or [c for c in contenders if c.contender == Contender.parse(wanted)]
    if len(found) != 1:
        listed = "; ".join(f"{c.slot + 1} {c.label}" for c in contenders)
        raise UserError(f"{wanted!r} is not one contender of run {results.run.id}: {listed}.")
    return Side(results, found[0].slot)
