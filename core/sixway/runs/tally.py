"""How far a run has got."""

import time
from dataclasses import dataclass

from sixway.progress import Provisional, with_ranking
from sixway.store.runs import Run


@dataclass
class Tally:
    total: int
    done: int = 0
    extracted: int = 0
    """The part of `done` that was not already stored."""
    since: float | None = None
    """When the first task was handed out."""
    provisional: Provisional | None = None

    @property
    def rate(self) -> float | None:
        if self.since is None or not self.extracted:
            return None
        return self.extracted / max(time.monotonic() - self.since, 1e-3)


def progress_of(run: Run | Tally) -> tuple[str, float]:
    """What a `Progress` is told: a sentence, and the share that is done."""
    text = f"{run.done:,} of {run.total:,} extractions"
    if run.done == run.total:
        text += "; finishing, and suggesting labels for any page without them"
    elif rate := run.rate:
        text += f", {rate:,.1f} a second, about {_roughly((run.total - run.done) / rate)} left"
    else:
        text += "; starting the extractors"
    return with_ranking(text, run.provisional), min(run.done / max(run.total, 1), 1.0)


def _roughly(seconds: float) -> str:
    if seconds > 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
