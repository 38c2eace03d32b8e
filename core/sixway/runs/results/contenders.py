"""A run's contenders, with the names and colours under which they are shown everywhere."""

from collections import Counter
from dataclasses import dataclass

from sixway.extractors import BUILT_IN, Contender, Value
from sixway.store.results import Connection, Slot, slots_of

PREDICTIONS_COLOUR = "#7C8696"


@dataclass(frozen=True)
class RunContender(Slot):
    label: str
    """Its name, and whatever tells it apart. Unique in the run. May hold a user's text."""

    @property
    def contender(self) -> Contender | None:
        """None for ready-made output."""
        if self.predictions:
            return None
        return Contender(self.extractor, self.version, tuple(sorted(self.params.items())))

    @property
    def is_usual(self) -> bool:
        """Whether it has the settings that Sixway uses unless it is told otherwise."""
        return not self.predictions and self.params == BUILT_IN[self.extractor].preset

    @property
    def colour(self) -> str:
        return PREDICTIONS_COLOUR if self.predictions else BUILT_IN[self.extractor].colour

    @property
    def settings_note(self) -> str:
        if self.predictions:
            return "ready-made output"
        extractor = BUILT_IN[self.extractor]
        changed = {k: v for k, v in self.params.items() if v != extractor.param(k).default}
        return f"{_written(changed)} (not its default)" if changed else "defaults"


def contenders_of(db: Connection, run_id: str) -> list[RunContender]:
    rows = slots_of(db, run_id)
    versions = Counter(
        name for name, _ in {(r.extractor, r.version) for r in rows if not r.predictions}
    )
    found, used = [], Counter[str]()
    for row in rows:
        if row.predictions:
            label = f"{row.extractor} (file)"
        else:
            extractor = BUILT_IN[row.extractor]
            own = {k: v for k, v in row.params.items() if (k, v) not in extractor.preset.items()}
            label = extractor.title + (f" {row.version}" if versions[row.extractor] > 1 else "")
            label += f" ({_written(own)})" if own else ""
        used[label] += 1
        label += f" {used[label]}" if used[label] > 1 else ""
        found.append(RunContender(**vars(row), label=label))
    return found


def _written(params: dict[str, Value]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())
