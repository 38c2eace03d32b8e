"""A run's contenders, with the names and colours under which they are shown everywhere."""

from collections import Counter
from dataclasses import dataclass

from sixway.extractors import Contender, Value
from sixway.store.results import Connection, Slot, slots_of

PREDICTIONS_COLOUR = "#7C8696"


@dataclass(frozen=True)
class RunContender(Slot):
    label: str
    """Its name, and whatever tells it apart. Unique in the run. May hold a user's text."""

    @property
    def contender(self) -> Contender | None:
        """None for ready-made output."""
        return None if self.predictions else _contender(self)

    @property
    def is_usual(self) -> bool:
        """Whether it has the settings that Sixway uses unless it is told otherwise."""
        return not self.predictions and self.params == _contender(self).extractor.preset

    @property
    def colour(self) -> str:
        return PREDICTIONS_COLOUR if self.predictions else _contender(self).extractor.colour

    @property
    def settings_note(self) -> str:
        if self.predictions:
            return "ready-made output"
        if (extractor := _contender(self).extractor).call is None:
            return _written(self.params) or "your own"
        defaults = {param.name: param.default for param in extractor.params}
        changed = {k: v for k, v in self.params.items() if v != defaults.get(k)}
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
            extractor = _contender(row).extractor
            own = {k: v for k, v in row.params.items() if (k, v) not in extractor.preset.items()}
            # A working copy must never pass for the release, even where it is alone.
            versioned = versions[row.extractor] > 1 or "+" in row.version
            label = extractor.title + f" {row.version}" * versioned
            label += f" ({_written(own)})" if own else ""
        used[label] += 1
        label += f" {used[label]}" if used[label] > 1 else ""
        found.append(RunContender(**vars(row), label=label))
    return found


def _contender(slot: Slot) -> Contender:
    return Contender(slot.extractor, slot.version, tuple(sorted(slot.params.items())), slot.setup)


def _written(params: dict[str, Value]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())
