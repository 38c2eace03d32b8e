"""A finished tuning, read back: the gain on held-out pages, how far to trust it, and the call."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from sixway.analysis.compare import Comparison, Difference, Side, compare, difference
from sixway.analysis.compare.regressions import figure_as_json
from sixway.analysis.sweeps import records
from sixway.analysis.sweeps.findings import Rows
from sixway.analysis.sweeps.plans import written
from sixway.analysis.tune.goals import Goal
from sixway.analysis.tune.split import group_of
from sixway.errors import UserError
from sixway.extractors import Contender, Value
from sixway.phrases import counted, listed
from sixway.runs.results import load_results
from sixway.scoring.bootstrap import MIN_PAGES
from sixway.scoring.metrics import METRICS
from sixway.store import Store

ENOUGH_PAGES = 30


@dataclass(frozen=True, eq=False)
class Tuned:
    record: records.Sweep
    found: dict[str, Any]
    comparison: Comparison
    """The starting settings against the best, on the held-out pages."""

    @property
    def goal(self) -> Goal:
        return Goal(**self.record.request["goal"])

    @property
    def best(self) -> Contender:
        contender = self.comparison.after.contender.contender
        assert contender
        return contender

    @cached_property
    def groups(self) -> list[str] | None:
        """Each held-out page's site, where there are enough sites to resample."""
        sites = [group_of(page) for page in self.comparison.paired.pages]
        return sites if self.found["by_site"] and len(set(sites)) >= MIN_PAGES else None

    @cached_property
    def differences(self) -> list[Difference]:
        """The goal's figure first."""
        paired = self.comparison.paired
        names = dict.fromkeys([*self.goal.metrics, "recall", "leak_rate", "answered"])
        shown = [name for name in names if name in self.goal.metrics or paired.has(name)]
        return [difference(METRICS[name], paired.counts, self.groups) for name in shown]

    @property
    def is_proven(self) -> bool:
        gain = self.differences[0]
        return bool(gain.beyond_noise) and gain.gain > 0

    @property
    def headline(self) -> str:
        if not self.found["changes"]:
            return "No setting beat the starting ones in the search, so keep them."
        held_out = counted(len(self.comparison.paired.pages), "held-out page")
        return f"On {held_out}: {self.differences[0].sentence}"

    @property
    def sentences(self) -> list[str]:
        found, name = self.found, self.goal.metrics[0]
        told = [f"Best settings: {written(found['changes'])}."] if found["changes"] else []
        if edges := [key for key, value in found["changes"].items() if self._at_edge(key, value)]:
            told.append(
                f"At the end of the range that was searched: {listed(edges)}. A sweep can show "
                "whether going further helps."
            )
        start, best = (found[key]["figures"][name] for key in ("start", "best"))
        if found["changes"] and None not in (start, best):
            told.append(
                f"On the {counted(found['best']['pages'], 'page')} that chose them, the figure "
                f"went from {start:.3f} to {best:.3f}. That flatters them: quote the held-out gain."
            )
        how = "a full grid" if found["method"] == "grid" else "Optuna"
        told.append(
            f"The search tried {counted(len(found['trials']), 'setting')} by {how}, in "
            f"{counted(found['extracted'], 'extraction')}."
        )
        if found["unscorable_pages"]:
            left_out = counted(found["unscorable_pages"], "page")
            told.append(f"Left out, for lack of the labels that this goal needs: {left_out}.")
        if self.groups:
            told.append(
                "Pages with a URL were held out by site, and the interval resamples whole sites "
                f"({len(set(self.groups)):,}, counting a page with no URL as one)."
            )
        return told

    @property
    def cautions(self) -> list[str]:
        told, goal, pages = [], self.goal, len(self.comparison.paired.pages)
        if pages < ENOUGH_PAGES:
            told.append(
                f"Too few pages to trust: only {pages} were held out. Label at least "
                f"{2 * ENOUGH_PAGES} pages, and tune again."
            )
        if goal.limited and self.found["best"]["score"] < 0:
            told.append(f"No setting reached {goal.condition} in the search. This is the nearest.")
        elif self.found["changes"] and not self.is_proven:
            broke_limit = goal.limited and self.found["start"]["score"] < 0
            told.append(
                "These settings were chosen because the starting ones broke the limit."
                if broke_limit
                else "The held-out pages show no sure gain: the starting settings may be as good."
            )
        if goal.limited and goal.overshoot(reached := self.differences[1].after):
            told.append(f"The held-out pages miss {goal.condition}: they give {reached:.3f}.")
        told += [
            f"The price: {other.sentence}"
            for other in self.differences[1:]
            if other.beyond_noise and other.gain < 0
        ]
        if not self.found["by_site"]:
            told.append(
                "The pages have no URLs, or too few sites, so they were held out one by one. "
                "Pages of one site are alike: expect less on other sites."
            )
        elif not self.groups:
            told.append(
                f"Under {MIN_PAGES} sites were held out, so the interval resamples pages. It "
                "holds for those sites, and is too narrow for others."
            )
        return told

    @property
    def languages(self) -> list[str]:
        """The held-out pages' languages that give different calls, the commonest first."""
        common = Counter(page.language for page in self.comparison.paired.pages).most_common()
        calls: dict[str | None, str] = {}
        for code, _ in common:
            calls.setdefault(self.best.arguments(code)[0], code)
        return list(calls.values())

    @property
    def call(self) -> str:
        return self.best.pasteable(self.languages[0])

    @property
    def call_note(self) -> str:
        """The run told the library each page's language, and the call names only one."""
        return (
            ", with its language argument set to each page's own" if len(self.languages) > 1 else ""
        )

    @property
    def trials(self) -> Rows:
        """Those that reached most pages first. Figures on different pages do not compare."""
        return [
            {
                "Setting": written(trial["params"]) or "starting settings",
                "Pages": trial["pages"],
                **{METRICS[name].title: value for name, value in trial["figures"].items()},
            }
            for trial in sorted(self.found["trials"], key=lambda t: (-t["pages"], -t["score"]))
        ]

    def _at_edge(self, name: str, value: Value) -> bool:
        param = self.best.extractor.param(name)
        if param.bounds is None or value in param.bounds:
            return False
        return value in (param.suggested[0], param.suggested[-1])

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "tuning": self.record.id,
            "request": self.record.request,
            "contender": self.best.spec,
            "held_out": {d.metric.name: figure_as_json(d) for d in self.differences},
            "held_out_pages": len(self.comparison.paired.pages),
            "cautions": self.cautions,
            "call": self.call,
            **self.found,
        }


def load_tuning(store: Store, tuning_id: str) -> Tuned:
    if records.get_sweep(store, tuning_id).purpose != records.TUNING:
        raise UserError(f"{tuning_id} is a sweep, not a tuning.")
    return _load(store, tuning_id)


@lru_cache(maxsize=16)
def _load(store: Store, tuning_id: str) -> Tuned:
    results = load_results(store, tuning_id)
    comparison = compare(Side(results, 0), Side(results, len(results.contenders) - 1))
    return Tuned(
        records.get_sweep(store, tuning_id), records.found_by(store, tuning_id), comparison
    )
