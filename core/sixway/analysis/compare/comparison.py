"""Pair two sides' pages, and take each figure on those that are labelled alike on both.

One figure before and after, with the interval of their paired difference.

Two runs that Sixway cut or scored differently are put on one footing before they are compared.

Otherwise a change in Sixway would be blamed on an extractor. No extractor is needed, since the
older side's texts are stored.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from sixway.errors import UserError
from sixway.phrases import counted, some_of
from sixway.progress import Progress, unwatched
from sixway.runs.rescoring import on_pages
from sixway.runs.results import Results, RunContender
from sixway.scoring import figures
from sixway.scoring.figures import RISK, ROUNDING, Figures
from sixway.scoring.metrics import METRICS, SCORER_VERSION, Counts, Floats, Metric, always_shown
from sixway.store import Store
from sixway.store.extractions import attempts_by_id
from sixway.store.results import RunPage
from sixway.vocabulary import FIELDS

_SAME_PAGE: tuple[Callable[[RunPage], Hashable], ...] = (
    lambda page: (page.hash, page.entry_id),
    lambda page: (page.hash, page.url or page.name),
    lambda page: page.url,
    lambda page: (page.page_id, page.labels, page.reference_id),
    lambda page: page.hash,
)
"""The signs that two pages are one, the surest first. Names alone come after all of them."""


@dataclass(frozen=True)
class Side:
    """One contender of one run."""

    results: Results
    slot: int

    @property
    def contender(self) -> RunContender:
        return self.results.contenders[self.slot]

    def count(self, name: str, place: int) -> float:
        """Return one of its counts on the page at this place in its run."""
        return float(self.results.counts[name][place, self.slot])


@dataclass(frozen=True)
class Pair:
    """One page that both sides have, with its place in each side's run."""

    name: str
    old: int
    new: int
    html_changed: bool
    labelled_alike: bool


@dataclass(frozen=True)
class Difference:
    metric: Metric
    before: float
    after: float
    interval: tuple[float, float] | None
    """Of `change`, at 95%. None on too few pages."""
    pages: int
    beyond_noise: bool | None
    """Whether the two are not tied, in either direction. None on too few pages."""
    by_chance: float | None = None
    """How often luck alone would make the figure this much worse. None on too few pages."""

    @property
    def is_real_drop(self) -> bool:
        """Whether it is worse by more than chance.

        A gate asks in one direction only, so this can hold where the two still count as tied.
        """
        unlikely = self.by_chance is not None and self.by_chance <= RISK
        return self.gain < -ROUNDING and (unlikely or bool(self.beyond_noise))

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def gain(self) -> float:
        """The change, signed so that more is better."""
        return self.change if self.metric.higher_is_better else -self.change

    @property
    def verdict(self) -> str:
        if math.isnan(self.change):
            return "undefined"
        if abs(self.change) < ROUNDING:
            return "the same"
        direction = "better" if self.gain > 0 else "worse"
        if self.beyond_noise is None:
            return f"{direction}, on too few pages to be sure"
        if self.beyond_noise:
            return direction
        return "probably worse" if self.is_real_drop else f"{direction}, within the noise"


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Side
    after: Side
    paired: Results
    """The pages that are in the figures, with `before` and `after` as its two contenders."""
    pairs: list[Pair]
    """Every page on which both sides were measured, also where its labels differ."""
    only_before: list[str]
    only_after: list[str]
    not_measured: list[str]
    """Pages on which Sixway could not run one side or both."""
    rescored: str | None = None
    """The run whose stored texts were scored again, on the other's units and labels."""

    @property
    def relabelled(self) -> list[str]:
        """The names of the pages that both sides have, under different labels."""
        return [pair.name for pair in self.pairs if not pair.labelled_alike]

    @property
    def html_changed(self) -> list[str]:
        """The names of the pages whose HTML differs between the sides."""
        return [pair.name for pair in self.pairs if pair.html_changed]

    @cached_property
    def scored_pairs(self) -> list[Pair]:
        """The pair behind each page of `paired`."""
        return [pair for pair in self.pairs if pair.labelled_alike]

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
        """The figures that a comparison shows unasked, the lead figure first."""
        names = [*always_shown("main", "damage"), self.paired.published_metric]
        names += [*always_shown("published", "study", "further", "structure", "fields"), "answered"]
        shown = [name for name in dict.fromkeys(names) if name and self.paired.has(name)]
        return [self.difference(name) for name in shown]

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
        if names := self.html_changed:
            told.append(
                f"The HTML of {counted(len(names), 'page')} has changed, so a difference there "
                f"need not be the extractor's, and no blocks are compared: {some_of(names)}."
            )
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
    places = pair_pages(old, new)
    if not places:
        raise UserError("These runs cannot be compared. They share no page.")
    pairs, not_measured = [], []
    for a, b in places:
        if before.count("pages", a) and after.count("pages", b):
            alike = _labelled_alike(before, a, after, b)
            pairs.append(Pair(new[b].name, a, b, old[a].hash != new[b].hash, alike))
        else:
            not_measured.append(new[b].name)
    if not pairs:
        raise UserError(
            "These cannot be compared, as there is no page on which both were measured."
        )
    scored = [pair for pair in pairs if pair.labelled_alike]
    if not scored:
        raise UserError("These runs cannot be compared. Their labels differ on every page.")
    paired = Results(
        after.results.run,
        [before.contender, after.contender],
        [new[pair.new] for pair in scored],
        _side_by_side(before, after, scored),
    )
    old_paired, new_paired = map(set, zip(*places, strict=True))
    only_before = [page.name for place, page in enumerate(old) if place not in old_paired]
    only_after = [page.name for place, page in enumerate(new) if place not in new_paired]
    return Comparison(before, after, paired, pairs, only_before, only_after, not_measured)


def pair_pages(old: Sequence[RunPage], new: Sequence[RunPage]) -> list[tuple[int, int]]:
    """Return the places in `old` and `new` of each page that both have, in the order of `new`.

    A page is known by its URL, or else by its name. One that was only renamed is known by its HTML.
    """
    partners: dict[int, int] = {}

    def pair_the_rest(
        old_key: Callable[[RunPage], Hashable], new_key: Callable[[RunPage], Hashable]
    ) -> None:
        waiting, taken = defaultdict[Hashable, deque[int]](deque), set(partners.values())
        for place, page in enumerate(old):
            if place not in taken and (key := old_key(page)):
                waiting[key].append(place)
        for place, page in enumerate(new):
            if place not in partners and (same := waiting[new_key(page)]):
                partners[place] = same.popleft()

    def name_without_url(page: RunPage) -> str | None:
        return None if page.url else page.name

    for key in _SAME_PAGE:
        pair_the_rest(key, key)
    # Two pages with different URLs are not one, even if both are called index.html.
    pair_the_rest(name_without_url, lambda page: page.name)
    pair_the_rest(lambda page: page.name, name_without_url)
    return [(partners[place], place) for place in sorted(partners)]


def _labelled_alike(before: Side, a: int, after: Side, b: int) -> bool:
    """Whether a page has the same labels on both sides, or the same kinds if its HTML changed."""
    old, new = before.results.pages[a], after.results.pages[b]
    old_fields, new_fields = old.fields or {}, new.fields or {}
    if old.hash != new.hash:
        kinds = ("scored", "referenced", "with_snippets")
        same_kinds = all(before.count(kind, a) == after.count(kind, b) for kind in kinds)
        return same_kinds and old_fields.keys() <= new_fields.keys()
    return (old.page_id, old.labels, old.reference_id) == (
        new.page_id,
        new.labels,
        new.reference_id,
    ) and old_fields.items() <= new_fields.items()


def _side_by_side(before: Side, after: Side, pairs: Sequence[Pair]) -> dict[str, Floats]:
    """Return both sides' counts on these pages, each in the shape (pages, 2)."""
    old, new = [pair.old for pair in pairs], [pair.new for pair in pairs]
    counts = {
        name: np.column_stack(
            [values[old, before.slot], after.results.counts[name][new, after.slot]]
        )
        for name, values in before.results.counts.items()
    }
    for field in FIELDS:  # Where only the later run knows a field, the sides do not compare.
        known_before = counts[f"{field}_labelled"][:, 0] > 0
        if known_before.any():
            for name in (f"{field}_labelled", f"{field}_right"):
                counts[name][~known_before] = 0
    return counts


def _name(contender: RunContender) -> str:
    return contender.contender.spec if contender.contender else contender.label


def difference(
    metric: Metric, counts: Counts, groups: Sequence[Hashable] | None = None
) -> Difference:
    """From counts in the shape (pages, 2). Pages of one group are resampled together."""
    pages = int(counts[metric.over].any(axis=1).sum())
    if groups is not None:
        needed = {*metric.inputs, metric.over, metric.size or metric.over}
        counts = {name: _by_group(counts[name], groups) for name in needed}
    found = Figures(metric, counts)
    before, after = map(float, found.values)
    if (tied := found.tied(1, 0)) is None:
        return Difference(metric, before, after, None, pages, None)
    by_chance = _chance_of_drop(metric, counts)
    return Difference(metric, before, after, found.difference(1, 0), pages, not tied, by_chance)


def _chance_of_drop(metric: Metric, counts: Counts) -> float:
    """Return the one-sided mid-p value of a test that swaps the two sides on random pages.

    Swaps that give the very same drop count half. Without that, a figure that is yes or no on each
    page has so few outcomes that real drops pass. On such a figure this is McNemar's mid-p test.
    """
    rows = counts[metric.over].any(axis=1)
    inputs = np.stack([counts[name][rows] for name in metric.inputs])
    totals, swapped = inputs.sum(axis=1)[:, None], figures.random_halves(inputs)
    moved = swapped[..., 1] - swapped[..., 0]
    changes = metric.formula(*(totals[..., 1] - moved)) - metric.formula(*(totals[..., 0] + moved))
    drops = -changes if metric.higher_is_better else changes
    # The first draw swaps nothing. An undefined one counts against finding a drop.
    beyond = np.nan_to_num(drops - drops[0], nan=np.inf)
    return float(np.mean(beyond > ROUNDING) + np.mean(np.abs(beyond) <= ROUNDING) / 2)


def _by_group(values: Floats, groups: Sequence[Hashable]) -> Floats:
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    sums = np.zeros((len(numbers), values.shape[1]))
    np.add.at(sums, [numbers[group] for group in groups], values)
    return sums


def scored_alike(before: Side, after: Side) -> bool:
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
    if before.contender.problem or after.contender.problem or scored_alike(before, after):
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
        if ours[a].hash == theirs[b].hash and _can_be_rescored_on(ours[a], theirs[b]):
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


def _can_be_rescored_on(old: RunPage, new: RunPage) -> bool:
    """Labels on other units cannot be told apart, and those from a reference are Sixway's work."""
    if old.reference_id != new.reference_id or (old.fields and old.fields != new.fields):
        return False
    if old.page_id != new.page_id:
        return True
    return old.labels == new.labels or (old.reference_id is not None and old.clicked == new.clicked)
