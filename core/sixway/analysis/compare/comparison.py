"""Match two sides' pages by content. Only a page with the same labels on both sides is scored."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sixway.analysis.compare.differences import Difference, difference
from sixway.errors import UserError
from sixway.phrases import some_of
from sixway.runs.results import Results, RunContender, RunPage
from sixway.scoring.metrics import MAIN, METRICS
from sixway.vocabulary import FIELDS

_ALWAYS_SHOWN = ("recall", "leak_rate", *FIELDS, "answered")


@dataclass(frozen=True)
class Side:
    """One contender of one run."""

    results: Results
    slot: int

    @property
    def contender(self) -> RunContender:
        return self.results.contenders[self.slot]


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Side
    after: Side
    paired: Results
    """The matched pages, with `before` and `after` as its two contenders."""
    only_before: list[str]
    only_after: list[str]
    relabelled: list[str]
    """Pages that both sides have, under different labels."""
    not_measured: list[str]
    """Pages on which Sixway could not run one side or both."""
    rescored: str | None = None
    """The run whose stored texts were scored again, on the other's units and labels."""

    @cached_property
    def names(self) -> tuple[str, str]:
        """The two contenders, with their runs where those differ."""
        first, second = (_name(side.contender) for side in (self.before, self.after))
        old, new = self.before.results.run.id, self.after.results.run.id
        return (
            (first, second) if old == new else (f"{first} in run {old}", f"{second} in run {new}")
        )

    @cached_property
    def differences(self) -> list[Difference]:
        """The lead figure first."""
        names = filter(None, (*MAIN, "damaged", self.paired.published_metric, *_ALWAYS_SHOWN))
        return [self.difference(name) for name in names if self.paired.has(name)]

    def difference(self, metric: str) -> Difference:
        if not self.paired.has(metric):
            raise UserError(f"These pages lack the labels that {METRICS[metric].title} needs.")
        return difference(METRICS[metric], self.paired.counts)

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The names of the pages that are in no figure, by reason."""
        reasons = {
            "only in the first run": self.only_before,
            "only in the second run": self.only_after,
            "labelled differently in the two runs": self.relabelled,
            "not measured for one side or both": self.not_measured,
        }
        return {reason: names for reason, names in reasons.items() if names}

    @property
    def cautions(self) -> list[str]:
        told = []
        if self.rescored:
            told.append(
                f"Sixway cut or scored the pages of run {self.rescored} in another way, so its "
                "stored texts are scored here on the other run's blocks and labels. These figures "
                "can differ from those that the run itself shows."
            )
        for reason, names in self.left_out.items():
            told.append(f"Left out, as {reason}: {some_of(names)}.")
        if self.paired.lead_metric is None:
            told.append("These pages have no labels, so a change cannot be called better or worse.")
        first, second = self.before.contender, self.after.contender
        if (first.extractor, first.version) == (second.extractor, second.version):
            for name in sorted(first.setup.keys() | second.setup.keys()):
                was, now = (c.setup.get(name, "absent") for c in (first, second))
                if was != now:
                    what = "Sixway's call to the library" if name == "call" else name
                    told.append(f"The version is the same, but {what} differs: {was}, then {now}.")
        return told


@lru_cache(maxsize=32)
def compare(before: Side, after: Side) -> Comparison:
    """For sides that were cut and scored alike. `compare_runs` takes any."""
    for side in (before, after):
        if side.contender.problem:
            raise UserError(f"{side.contender.label} did not run: {side.contender.problem}")
    if before.results.run.scorer_version != after.results.run.scorer_version:
        raise UserError("These runs were scored by different rules. Run the older one again.")
    old, new = before.results.pages, after.results.pages
    pairs, old_left, new_left = match_pages(
        old, range(len(old)), new, range(len(new)), lambda p: (p.page_id, p.labels, p.reference_id)
    )
    relabelled, old_left, new_left = match_pages(old, old_left, new, new_left, lambda p: p.hash)
    if not pairs:
        cause = "Their labels differ on every page" if relabelled else "They share no page"
        raise UserError(f"These runs cannot be compared. {cause}.")
    rows, other_rows = np.array(pairs).T
    both = (
        before.results.counts["pages"][rows, before.slot]
        * after.results.counts["pages"][other_rows, after.slot]
    ) > 0
    if not both.any():
        raise UserError(
            "These cannot be compared, as there is no page on which both were measured."
        )
    lacking, rows, other_rows = other_rows[~both], rows[both], other_rows[both]
    counts = {
        name: np.column_stack(
            [values[rows, before.slot], after.results.counts[name][other_rows, after.slot]]
        )
        for name, values in before.results.counts.items()
    }
    contenders = [before.contender, after.contender]
    return Comparison(
        before,
        after,
        Results(after.results.run, contenders, [new[i] for i in other_rows], counts),
        [old[i].name for i in old_left],
        [new[i].name for i in new_left],
        [new[i].name for _, i in relabelled],
        [new[i].name for i in lacking],
    )


def match_pages(
    old: Sequence[RunPage],
    old_places: Sequence[int],
    new: Sequence[RunPage],
    new_places: Sequence[int],
    key: Callable[[RunPage], Hashable],
) -> tuple[list[tuple[int, int]], list[int], list[int]]:
    """The pairs of places with equal keys, and the places left over on each side."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for place in old_places:
        waiting[key(old[place])].append(place)
    pairs, new_left = [], []
    for place in new_places:
        if same := waiting[key(new[place])]:
            pairs.append((same.popleft(), place))
        else:
            new_left.append(place)
    return pairs, sorted(place for left in waiting.values() for place in left), new_left


def _name(contender: RunContender) -> str:
    return contender.contender.spec if contender.contender else contender.label
