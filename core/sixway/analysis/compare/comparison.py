"""Two contenders on the same pages: each figure before and after, and its paired difference.

Figures are taken on the pages that both sides have, under the same labels. Two runs that Sixway cut
or scored differently are first scored alike, or a change in Sixway would be blamed on an extractor.
That needs no extractor, since the older side's texts are stored.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from sixway.errors import UserError
from sixway.progress import Progress, unwatched
from sixway.runs.rescoring import on_pages
from sixway.runs.results import Results, RunContender
from sixway.scoring.figures import RISK, ROUNDING, Figures
from sixway.scoring.metrics import METRICS, SCORER_VERSION, Counts, Floats, Metric, always_shown
from sixway.store import Store
from sixway.store.extractions import attempts_by_id
from sixway.store.results import RunPage
from sixway.vocabulary import FIELDS

RELABELLED = "labelled differently in the two runs"
"""The one reason to leave out a page on which both sides have a result."""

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
        """The contender in this slot of the run."""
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
    """One figure before and after, and whether its change could be chance."""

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
        """The figure after, less the figure before."""
        return self.after - self.before

    @property
    def gain(self) -> float:
        """The change, signed so that more is better."""
        return self.change if self.metric.higher_is_better else -self.change


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two sides, with the pages on which they can be compared and those left out."""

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
        if old == new:
            return first, second
        return f"{first} in run {old}", f"{second} in run {new}"

    @cached_property
    def differences(self) -> list[Difference]:
        """The figures that a comparison shows unasked, the lead figure first."""
        names = [*always_shown("main", "damage"), self.paired.published_metric]
        names += [*always_shown("published", "study", "further", "structure", "fields"), "answered"]
        shown = [name for name in dict.fromkeys(names) if name and self.paired.has(name)]
        return [self.difference(name) for name in shown]

    def difference(self, metric: str) -> Difference:
        """Return one figure before and after. It is a UserError if no labels allow it."""
        if not self.paired.has(metric):
            raise UserError(f"These pages lack the labels that {METRICS[metric].title} needs.")
        return difference(METRICS[metric], self.paired.counts)

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The names of the pages that are in no figure, by reason."""
        reasons = {
            "only in the first run": self.only_before,
            "only in the second run": self.only_after,
            RELABELLED: self.relabelled,
            "not measured for one side or both": self.not_measured,
        }
        return {reason: names for reason, names in reasons.items() if names}

    @property
    def setup_changes(self) -> dict[str, tuple[str | None, str | None]]:
        """What else differs between two sides of one version, such as a dependency: was, and is."""
        first, second = self.before.contender, self.after.contender
        if (first.extractor, first.version) != (second.extractor, second.version):
            return {}
        names = sorted(first.setup.keys() | second.setup.keys())
        both = {name: (first.setup.get(name), second.setup.get(name)) for name in names}
        return {name: (was, now) for name, (was, now) in both.items() if was != now}


def compare_runs(
    store: Store, before: Side, after: Side, progress: Progress = unwatched
) -> Comparison:
    """Compare sides of any two runs. The later run's units and labels serve for both."""
    if before.contender.problem or after.contender.problem or scored_alike(before, after):
        return compare(before, after)
    first, second = before.results.run, after.results.run
    backwards = (first.scorer_version, first.created) > (second.scorer_version, second.created)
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


@lru_cache(maxsize=32)
def compare(before: Side, after: Side) -> Comparison:
    """Compare two sides that were cut and scored alike. `compare_runs` takes any two."""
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
        taken = set(partners.values())
        waiting = defaultdict[Hashable, deque[int]](deque)
        for place, page in enumerate(old):
            key = old_key(page)
            if key and place not in taken:
                waiting[key].append(place)
        for place, page in enumerate(new):
            same = waiting[new_key(page)]
            if same and place not in partners:
                partners[place] = same.popleft()

    def name_without_url(page: RunPage) -> str | None:
        return None if page.url else page.name

    for key in _SAME_PAGE:
        pair_the_rest(key, key)
    # Two pages with different URLs are not one, even if both are called index.html.
    pair_the_rest(name_without_url, lambda page: page.name)
    pair_the_rest(lambda page: page.name, name_without_url)
    return [(partners[place], place) for place in sorted(partners)]


def scored_alike(before: Side, after: Side) -> bool:
    """Say whether two sides were cut and scored by the same rules, as `compare` needs."""
    old, new = before.results, after.results
    same_rules = old.run.scorer_version == new.run.scorer_version
    return same_rules and all(
        old.pages[a].page_id == new.pages[b].page_id for a, b in _same_html(before, after)
    )


def difference(
    metric: Metric, counts: Counts, groups: Sequence[Hashable] | None = None
) -> Difference:
    """Return one figure before and after, from counts in the shape (pages, 2).

    `groups` has a key for each page, such as its site. Pages of one group are resampled together.
    """
    found = Figures(metric, counts, groups)
    before, after = map(float, found.values)
    tied = found.tied(1, 0)
    if tied is None:
        return Difference(metric, before, after, None, found.pages, None)
    interval, by_chance = found.difference(1, 0), found.chance_of_drop(0, 1)
    return Difference(metric, before, after, interval, found.pages, not tied, by_chance)


def told_other_languages(store: Store, comparison: Comparison) -> list[str]:
    """Return the pages on which Sixway told one library two different languages.

    There are none if a parameter asked for that.
    """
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


def _labelled_alike(before: Side, a: int, after: Side, b: int) -> bool:
    """Whether a page has the same labels on both sides, or the same kinds if its HTML changed."""
    old, new = before.results.pages[a], after.results.pages[b]
    old_fields, new_fields = old.fields or {}, new.fields or {}
    if old.hash != new.hash:
        kinds = ("scored", "referenced", "with_snippets")
        same_kinds = all(before.count(kind, a) == after.count(kind, b) for kind in kinds)
        return same_kinds and old_fields.keys() <= new_fields.keys()
    same_labels = old.page_id == new.page_id and old.labels == new.labels
    same_fields = old_fields.items() <= new_fields.items()
    return same_labels and old.reference_id == new.reference_id and same_fields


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


def _same_html(before: Side, after: Side) -> list[tuple[int, int]]:
    """Return the places of the paired pages whose HTML is the same on both sides."""
    old, new = before.results.pages, after.results.pages
    return [(a, b) for a, b in pair_pages(old, new) if old[a].hash == new[b].hash]


def _can_be_rescored_on(old: RunPage, new: RunPage) -> bool:
    """Say whether two runs' labels for one HTML differ only by Sixway's own doing.

    Labels on other units cannot be told apart, and those from a reference are Sixway's work.
    """
    if old.reference_id != new.reference_id or (old.fields and old.fields != new.fields):
        return False
    if old.page_id != new.page_id:
        return True
    return old.labels == new.labels or (old.reference_id is not None and old.clicked == new.clicked)
