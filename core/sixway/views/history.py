"""The list of runs.

What a deletion takes with it, in a sentence.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from sixway.phrases import counted, fraction, listed
from sixway.store.runs import FINISHED, Belongings, StoredRun
from sixway.store.suites import Losses
from sixway.views.document import Cell, Column, Table


def when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def history_table(runs: Sequence[StoredRun]) -> Table:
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
    text = f"Its figures go with it, and so do {counted(run.notes, 'note')} and "
    text += f"{counted(run.links, 'working share link')}."
    if run.pages:
        text += f" It has the last copy of {counted(run.pages, 'page')} removed from the suite."
    return f"{text} The suite and its labels stay. This cannot be undone."


def what_is_lost(lost: Losses) -> str:
    clicked = f" ({lost.clicked_pages:,} by clicking)" * bool(lost.clicked_pages)
    things = [
        counted(lost.pages, "page"),
        f"the labels of {counted(lost.labelled_pages, 'page')}{clicked}",
        counted(lost.runs, "run"),
        counted(lost.sweeps, "sweep"),
        *[counted(lost.timings, "timing")] * bool(lost.timings),
        counted(lost.notes, "note"),
        counted(lost.links, "working share link"),
    ]
    return f"This deletes {listed(things[not lost.pages :])}. It cannot be undone."
