"""The list of runs, and the sentences that say what a deletion takes with it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sixway.phrases import counted, fraction, listed
from sixway.store.runs import FINISHED, Belongings, StoredRun
from sixway.store.suites import Losses
from sixway.views.document import Cell, Column, Table


def when(seconds: float) -> str:
    """Return a Unix time as a date and a time in UTC."""
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def history_table(runs: Sequence[StoredRun]) -> Table:
    """Return the table of runs, in which a click on a row picks that run."""
    titles = ("Name", "Run", "Suite", "Pages", "Contenders", "Started", "Status")
    rows = [
        [
            Cell(run.name),
            Cell(run.id),
            Cell(run.suite_name),
            Cell(f"{run.pages:,}", f"a sample of {run.sample['of']:,}" if run.sample else ""),
            Cell(str(run.total // run.pages)),
            Cell(when(run.created)),
            Cell(run.status, "" if run.status == FINISHED else fraction(run.done, run.total)),
        ]
        for run in runs
    ]
    return Table([Column(title) for title in titles], rows, [run.id for run in runs])


def what_goes_with(run: Belongings) -> str:
    """Return the warning that says what deleting a run removes, and what stays."""
    text = f"Its figures go with it, and so do {counted(run.notes, 'note')} and "
    text += f"{counted(run.links, 'working share link')}."
    if run.pages:
        text += f" It has the last copy of {counted(run.pages, 'page')} removed from the suite."
    return f"{text} The suite and its labels stay. This cannot be undone."


def what_is_lost(lost: Losses) -> str:
    """Return the warning that lists what a deletion of pages or of a suite removes."""
    things = [counted(lost.pages, "page")] if lost.pages else []
    clicked = f" ({lost.clicked_pages:,} by clicking)" if lost.clicked_pages else ""
    things.append(f"the labels of {counted(lost.labelled_pages, 'page')}{clicked}")
    things += [counted(lost.runs, "run"), counted(lost.sweeps, "sweep")]
    if lost.timings:
        things.append(counted(lost.timings, "timing"))
    things += [counted(lost.notes, "note"), counted(lost.links, "working share link")]
    return f"This deletes {listed(things)}. It cannot be undone."
