import contextlib

import psutil

from sixway.store.costs import DOCUMENTED
from sixway.views.cost import cost_blocks
from sixway.views.document import TEAM, Grid, Text


def words_of(blocks):
    """The sentences and the tables' cells, on one line."""
    cells = [c for b in blocks if isinstance(b, Grid) for row in b.table.rows for c in row]
    return " ".join(part.text for part in [*(b for b in blocks if isinstance(b, Text)), *cells])


def said(store, results=None):
    return words_of(cost_blocks(store, TEAM, results))


def children_with(word):
    found = []
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] * (word in child.cmdline())
    return found


def timed_processes():
    return children_with(DOCUMENTED)
