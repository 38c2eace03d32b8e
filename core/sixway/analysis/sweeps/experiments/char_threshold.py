"""Readability's `charThreshold` against the length of the article."""

from sixway.analysis.sweeps.experiments.experiment import Experiment, Lab, study_pages
from sixway.analysis.sweeps.findings import Chart, Findings, listed
from sixway.analysis.sweeps.shapes import bisect, steepest
from sixway.extractors import Contender
from sixway.phrases import counted
from sixway.suites.fixtures import Fixture, clean_article

_THRESHOLDS = (200, 500, 1000)
_LENGTHS = (120, 180, 250, 450, 600, 800, 1000, 1500)


def _at(threshold: float) -> Contender:
    return Contender.of("readability", params={"charThreshold": threshold})


def _contenders() -> list[Contender]:
    return [_at(threshold) for threshold in _THRESHOLDS]


def _pages() -> list[Fixture]:
    return [*map(clean_article, _LENGTHS), *study_pages("near-empty")]


def _analyse(lab: Lab, found: Findings) -> None:
    *articles, near_empty = lab.pages
    rows, moved, short = [], [], []
    for length, page in zip(_LENGTHS, articles, strict=True):
        outcomes = [lab.outcome(page, contender) for contender in _contenders()]
        if len({outcome.kept for outcome in outcomes}) > 1:
            moved.append(length)
        for limit, who, outcome in zip(_THRESHOLDS, _contenders(), outcomes, strict=True):
            point = {"Body length": length, "charThreshold": limit}
            rows.append({**point, **outcome.row, **lab.where(page, who)})
            if length < limit:
                short.append(outcome.recall == 1)
    found.facts = {"shape": "changes" if moved else "flat", "lengths_that_change": moved}
    tried = f"charThreshold {listed(_THRESHOLDS)}"
    found.sentences = [
        f"Not flat: {tried} give different blocks at body lengths {listed(moved)}."
        if moved
        else f"Flat: {tried} give the same blocks at every body length from {_LENGTHS[0]} to "
        f"{_LENGTHS[-1]:,} characters.",
        f"In {sum(short)} of the {counted(len(short), 'case')} where the article is shorter than "
        "the threshold, all of it is returned" + (", so it is no minimum." if any(short) else "."),
    ]
    blurbs = [lab.outcome(near_empty, contender) for contender in _contenders()]
    with_menu = found.facts["near_empty_leaks"] = sum(outcome.leaked > 0 for outcome in blurbs)
    found.sentences.append(
        f"On the near-empty page, the navigation is returned as part of the article at {with_menu} "
        f"of the {len(blurbs)} thresholds."
    )

    def leaks(threshold: float) -> float:
        return lab.outcome(near_empty, _at(threshold)).leaked

    lowest = (1, _THRESHOLDS[0])
    if edge := bisect(steepest(lowest, [*map(leaks, lowest)]), leaks):
        found.facts["near_empty_edge"] = [edge.low, edge.high]
        blurb = next(unit.text for unit in near_empty.units if unit.label == "article")
        found.sentences.append(
            f"That changes between charThreshold={edge.low} and {edge.high}, where the looser "
            f"retry sets in. The page's blurb has {len(blurb)} characters."
        )
    found.tables["Points"] = rows
    found.tables["The near-empty page"] = [
        {"charThreshold": limit, **outcome.row, **lab.where(near_empty, who)}
        for limit, who, outcome in zip(_THRESHOLDS, _contenders(), blurbs, strict=True)
    ]
    recall = "Article recall"
    found.charts = [
        Chart("heat", recall, "Points", "Body length", recall, "charThreshold", "Recovered")
    ]


EXPERIMENT = Experiment(
    "char-threshold",
    "Readability's charThreshold",
    "Does Readability refuse an article that is shorter than charThreshold?",
    _pages,
    _contenders,
    _analyse,
)
