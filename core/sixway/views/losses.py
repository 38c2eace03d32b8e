"""What a deletion takes with it, in a sentence."""

from sixway.phrases import counted, listed
from sixway.store.losses import Losses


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
