"""The study's six experiments.

Each builds its pages, runs contenders on them, and works out its finding as facts, tables and
charts. `views/experiments.py` puts those into words. The names of facts, tables and columns are
keys in the JSON.
"""

from functools import cache
from itertools import product
from typing import Any

from sixway.analysis.sweeps.curves import bisect, find_edge, shape_of
from sixway.analysis.sweeps.findings import (
    POINTS,
    ChartPlan,
    Findings,
    drawn_metrics,
    point_row,
)
from sixway.analysis.sweeps.lab import Experiment, Lab, PageTrial, study_pages
from sixway.analysis.sweeps.plans import SweepPlan
from sixway.errors import UserError
from sixway.extractors import Contender, Value, default_contenders
from sixway.scoring.metrics import METRICS
from sixway.suites.fixtures import Fixture, clean_article, one_paragraph, sibling_promo

_RECALL = "Article recall"


def experiment_named(name: str) -> Experiment:
    """Return the experiment of this preset, or refuse with the names of all."""
    if name not in EXPERIMENTS:
        raise UserError(f"There is no preset {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]


def _justext(**params: Value) -> Contender:
    return Contender.of("justext", params=params)


def _readability(**params: Value) -> Contender:
    return Contender.of("readability", params=params)


# jusText's `length_high`, on a page whose paragraphs are all short.

_LENGTH_HIGHS = range(40, 301, 20)
_LENGTH_LOWS = (10, 30, 50, 70)
_MAX_LINK_DENSITIES = (0.2, 0.5)


def _justext_cliff_contenders() -> list[Contender]:
    swept = [_justext(length_high=value) for value in _LENGTH_HIGHS]
    return [_justext(), *swept, *_other_justext_settings()]


def _other_justext_settings() -> list[Contender]:
    grid = product(_LENGTH_LOWS, _MAX_LINK_DENSITIES)
    return [_justext(length_low=low, max_link_density=density) for low, density in grid]


def _analyse_justext_cliff(lab: Lab, found: Findings) -> None:
    """Find the `length_high` at which the article is lost, and whether other parameters help."""
    (page,) = lab.pages

    def at(length_high: float) -> PageTrial:
        return lab.trial(page, _justext(length_high=length_high))

    trials: dict[float, PageTrial] = {value: at(value) for value in _LENGTH_HIGHS}
    shape = shape_of(
        _LENGTH_HIGHS,
        [trial.recall for trial in trials.values()],
        lambda step, least: bisect(step, lambda value: at(value).recall, least),
    )
    lengths = [len(unit.text) for unit in page.units if unit.label == "article"]
    found.facts = {
        "shape": shape.name,
        "longest_paragraph": max(lengths),
        "paragraphs": len(lengths),
    }
    if shape.cliff:
        ends = [shape.cliff.low, shape.cliff.high]
        trials |= {end: at(end) for end in ends}
        found.facts["cliff"] = ends
        found.facts["recovered_at_cliff"] = [trials[end].recovered for end in ends]
    found.tables["length_high"] = [
        {"length_high": value, **trial.row} for value, trial in sorted(trials.items())
    ]

    others = _other_justext_settings()
    rows = [{**contender.params, **lab.trial(page, contender).row} for contender in others]
    helping = sum(row[_RECALL] > 0 for row in rows)
    found.facts["combinations"] = {"tried": len(rows), "helping": helping}
    found.tables["Other parameters"] = rows
    marks = [shape.cliff.high] if shape.cliff else []
    across, down = "length_low", "max_link_density"
    found.charts = [
        ChartPlan(
            "curve", _RECALL, "length_high", "length_high", _RECALL, None, "Recovered", marks
        ),
        ChartPlan("heat", _RECALL, "Other parameters", across, _RECALL, down, "Recovered"),
    ]


# resiliparse with and without `main_content`.

_MAIN_CONTENT = (True, False)


def _main_content_contenders() -> list[Contender]:
    return [Contender.of("resiliparse", params={"main_content": on}) for on in _MAIN_CONTENT]


def _analyse_main_content(lab: Lab, found: Findings) -> None:
    """Count what each setting leaks, and what looking for the main content loses."""
    metrics = drawn_metrics(lab.results)
    rows = [
        {"main_content": value, **point_row(lab.results, metrics, slot)}
        for slot, value in enumerate(_MAIN_CONTENT)
    ]
    found.tables[POINTS] = rows
    with_it, without_it = lab.results.counts["recovered_units"].T
    lost = zip(lab.results.pages, without_it - with_it, strict=True)
    found.facts = {
        "leaked": {str(row["main_content"]): row["Leaked"] for row in rows},
        "lost_to_main_content": {page.name: int(blocks) for page, blocks in lost if blocks > 0},
    }
    for metric in (METRICS["recall"], METRICS["leak_rate"]):
        figure, counts = metric.sweep_columns
        found.charts.append(
            ChartPlan("bars", metric.title, POINTS, "main_content", figure, counts=counts)
        )


# When Readability takes in a promo paragraph that stands beside the article.

_LONG_PROMO = 200
"""One character of link moves this promo's density by 0.005."""
_PROMO_LENGTHS = (45, 65, 95, 140, _LONG_PROMO)
_PROMO_DENSITIES = (0.0, 0.07, 0.14, 0.21, 0.28, 0.35, 0.42)
_STOPPED, _UNSTOPPED = "With a full stop", "Without a full stop"


@cache
def _promo(length: float, density: float = 0.0, full_stop: bool = True) -> Fixture:
    return sibling_promo(int(length), density, full_stop)


def _sibling_gate_pages() -> list[Fixture]:
    grid = [_promo(length, density) for length in _PROMO_LENGTHS for density in _PROMO_DENSITIES]
    unstopped = [_promo(length, full_stop=False) for length in _PROMO_LENGTHS]
    return list({page.html: page for page in (*grid, *unstopped)}.values())


def _analyse_sibling_gate(lab: Lab, found: Findings) -> None:
    """Find the link density and the length at which a promo's fate changes."""
    facts = found.facts
    tried = {page.html: page for page in lab.pages}

    def kept(page: Fixture) -> bool:
        """Return whether Readability keeps the promo, and note the page for the tables."""
        return lab.trial(tried.setdefault(page.html, page), _readability()).leaked > 0

    facts["promo_length"] = _LONG_PROMO
    if gate := find_edge(_PROMO_DENSITIES, lambda density: kept(_promo(_LONG_PROMO, density))):
        sides = [_promo(_LONG_PROMO, density) for density in (gate.low, gate.high)]
        options = SweepPlan.parse(_readability(), [])
        facts["density_gate"] = [round(page.link_density or 0, 4) for page in sides]
        facts["kept_at_density_gate"] = [gate.at_low, gate.at_high]
        facts["options_that_move_it"] = _options_that_change_leaks(lab, options, sides)
        facts["options_tried"] = {axis.name: list(axis.values) for axis in options.axes}
    if edge := find_edge(_PROMO_LENGTHS, lambda length: kept(_promo(length, full_stop=False))):
        facts["length_gate"] = [edge.low, edge.high]
        facts["kept_at_length_gate"] = [edge.at_low, edge.at_high]
        near = range(int(edge.low) - 1, int(edge.high) + 1)
        facts["kept_with_a_full_stop"] = [[length, kept(_promo(length))] for length in near]
        linked = _promo(_PROMO_LENGTHS[1], _PROMO_DENSITIES[1])
        facts["short_linked_promo"] = {
            "length": _PROMO_LENGTHS[1],
            "link_density": linked.link_density,
            "kept": kept(linked),
        }

    rows = [_promo_row(lab.trial(page, _readability())) for page in tried.values()]
    rows.sort(key=lambda row: (row["Characters"], row["Link density"]))
    found.tables[_STOPPED] = [row for row in rows if row["Full stop"]]
    found.tables[_UNSTOPPED] = [row for row in rows if not row["Full stop"]]
    stopped, unstopped = "Promos with a full stop", "Promos with no full stop and no link"
    density, length = facts.get("density_gate", [])[1:], facts.get("length_gate", [])[1:]
    found.charts = [
        ChartPlan("dots", stopped, _STOPPED, "Link density", "Promo", "Characters", marks=density),
        ChartPlan("dots", unstopped, _UNSTOPPED, "Characters", "Promo", "Promo", marks=length),
    ]


def _options_that_change_leaks(lab: Lab, plan: SweepPlan, pages: list[Fixture]) -> list[str]:
    """Return the parameters of the plan that, at some value, change what leaks on these pages."""

    def leaks(contender: Contender) -> list[int]:
        return [lab.trial(page, contender).leaked for page in pages]

    start = leaks(plan.base)
    moving = [point for point in plan.points if leaks(plan.base.with_params(point)) != start]
    return sorted({name for point in moving for name in point})


def _promo_row(trial: PageTrial) -> dict[str, Any]:
    promo = trial.page.units[-1].text
    return {
        "Characters": len(promo),
        "Link density": round(trial.page.link_density or 0, 4),
        "Full stop": promo.endswith("."),
        "Promo": "kept" if trial.leaked else "dropped",
        "Recovered": trial.row["Recovered"],
        **trial.where,
    }


# Readability's `charThreshold` against the length of the article.

_THRESHOLDS = (200, 500, 1000)
_BODY_LENGTHS = (120, 180, 250, 450, 600, 800, 1000, 1500)


def _char_threshold_pages() -> list[Fixture]:
    return [*map(clean_article, _BODY_LENGTHS), *study_pages("near-empty")]


def _char_threshold_contenders() -> list[Contender]:
    return [_readability(charThreshold=threshold) for threshold in _THRESHOLDS]


def _analyse_char_threshold(lab: Lab, found: Findings) -> None:
    """Find whether the threshold changes any clean article, and when the near-empty page leaks."""
    *articles, near_empty = lab.pages

    def at(page: Fixture, threshold: float) -> PageTrial:
        return lab.trial(page, _readability(charThreshold=threshold))

    rows, changing = [], []
    for length, page in zip(_BODY_LENGTHS, articles, strict=True):
        trials = {threshold: at(page, threshold) for threshold in _THRESHOLDS}
        if len({trial.kept for trial in trials.values()}) > 1:
            changing.append(length)
        for threshold, trial in trials.items():
            rows.append({"Body length": length, "charThreshold": threshold, **trial.row})
    blurbs = {threshold: at(near_empty, threshold) for threshold in _THRESHOLDS}
    found.facts = {
        "shape": "changes" if changing else "flat",
        "lengths_that_change": changing,
        "near_empty_leaks": sum(trial.leaked > 0 for trial in blurbs.values()),
    }
    if edge := find_edge((1, _THRESHOLDS[0]), lambda threshold: at(near_empty, threshold).leaked):
        blurb = next(unit.text for unit in near_empty.units if unit.label == "article")
        found.facts["near_empty_edge"] = [edge.low, edge.high]
        found.facts["blurb_length"] = len(blurb)
    found.tables[POINTS] = rows
    found.tables["The near-empty page"] = [
        {"charThreshold": threshold, **trial.row} for threshold, trial in blurbs.items()
    ]
    found.charts = [
        ChartPlan("heat", _RECALL, POINTS, "Body length", _RECALL, "charThreshold", "Recovered")
    ]


# Readability's `isProbablyReaderable` against what `parse()` really returns.

_LOOSER: dict[str, tuple[float, ...]] = {"minContentLength": (0, 50, 100), "minScore": (0.0, 10.0)}
"""The pre-check's parameters, each with values looser than its default, the loosest first."""
_PARAGRAPH_LENGTHS = (200, 400, 600, 800)


def _precheck_values(name: str) -> list[Any]:
    return [*_LOOSER[name], _readability().extractor.param(name).default]


def _precheck_contenders() -> list[Contender]:
    points = [{name: value} for name in _LOOSER for value in _precheck_values(name)]
    return [_readability(), *(_readability(**point) for point in points)]


def _analyse_precheck(lab: Lab, found: Findings) -> None:
    """Find the articles that the pre-check wrongly turns down, and the settings that pass them."""
    trials = [lab.trial(page, _readability()) for page in lab.pages]
    refused = [trial for trial in trials if not trial.precheck]
    wrongly = [trial for trial in refused if trial.recall == 1]
    loosest = _readability(**{name: values[0] for name, values in _LOOSER.items()})
    fixes, both_at_zero, rows = {}, {}, []
    for trial in wrongly:
        page = trial.page
        limits = {name: _greatest_that_passes(lab, page, name) for name in _LOOSER}
        fixes[page.name] = limits
        if all(limit is None for limit in limits.values()):
            both_at_zero[page.name] = bool(lab.trial(page, loosest).precheck)
        counts = {name: trial.row[name] for name in ("Recovered", "Leaked")}
        passes = {f"Passes up to {name}": limit for name, limit in limits.items()}
        rows.append({"Page": page.name, **counts, **passes, **trial.where})
    found.tables["False negatives"] = rows
    found.facts = {
        "pages": len(trials),
        "refused": len(refused),
        "false_negatives": fixes,
        "passes_with_both_at_zero": both_at_zero,
        "also_leaks": {trial.page.name: trial.leaked_kinds for trial in wrongly if trial.leaked},
    }

    def one_paragraph_passes(length: float) -> bool:
        return bool(lab.trial(one_paragraph(int(length)), _readability()).precheck)

    if edge := find_edge(_PARAGRAPH_LENGTHS, one_paragraph_passes):
        found.facts["one_paragraph"] = [edge.low, edge.high]
        found.facts["one_paragraph_passes"] = [edge.at_low, edge.at_high]
    if not wrongly:
        return
    for name in _LOOSER:
        points = product([trial.page for trial in wrongly], _precheck_values(name))
        found.tables[name] = [_precheck_row(lab, page, name, value) for page, value in points]
        chart = ChartPlan("dots", f"Pre-check by {name}", name, name, "Pre-check", "Page")
        found.charts.append(chart)


def _greatest_that_passes(lab: Lab, page: Fixture, name: str) -> float | None:
    """Return the greatest value of one parameter at which the pre-check passes the page, if any."""

    def passes(value: float) -> bool:
        return bool(lab.trial(page, _readability(**{name: value})).precheck)

    edge = find_edge(_precheck_values(name), passes)
    return edge.low if edge else None


def _precheck_row(lab: Lab, page: Fixture, name: str, value: Value) -> dict[str, Any]:
    trial = lab.trial(page, _readability(**{name: value}))
    answer = "yes" if trial.precheck else "no"
    return {"Page": page.name, name: value, "Pre-check": answer, **trial.where}


# One text in different markup: semantic against neutral, and well formed against malformed.

_TWINS = {
    "neutral markup": ("twin-semantic", "twin-neutral"),
    "malformed markup": ("twin-well-formed", "twin-malformed"),
}


def _twins_pages() -> tuple[Fixture, ...]:
    return study_pages(*(name for pair in _TWINS.values() for name in pair))


def _analyse_twins(lab: Lab, found: Findings) -> None:
    """Find what each change of markup does to each extractor."""
    ran = [row.contender for row in lab.results.contenders if row.contender and not row.problem]
    effects: dict[str, dict[str, Any]] = {change: {} for change in _TWINS}
    rows = []
    for (change, names), contender in product(_TWINS.items(), ran):
        title = contender.extractor.title
        control, twin = (lab.trial(page, contender) for page in study_pages(*names))
        effects[change][title] = {
            "gained": twin.recovered - control.recovered,
            "now_leaks": sorted(set(twin.leaked_kinds) - set(control.leaked_kinds)),
            "no_longer_leaks": sorted(set(control.leaked_kinds) - set(twin.leaked_kinds)),
        }
        for name, trial in zip(names, (control, twin), strict=True):
            result = "loses or leaks" if trial.mistakes else "right"
            rows.append({"Extractor": title, "Page": name, "Result": result, **trial.row})
    found.facts["effects"] = effects
    found.tables["Twins"] = rows
    found.charts = [
        ChartPlan("dots", "The same text in other markup", "Twins", "Page", "Result", "Extractor")
    ]


EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        Experiment(
            "justext-cliff",
            "jusText's length_high cliff",
            "What does it take for jusText to return an article whose paragraphs are all short?",
            lambda: study_pages("longest-paragraph-151"),
            _justext_cliff_contenders,
            _analyse_justext_cliff,
        ),
        Experiment(
            "main-content",
            "resiliparse's main_content",
            "What does resiliparse return at its own default, which is not to look for the main "
            "content?",
            study_pages,
            _main_content_contenders,
            _analyse_main_content,
        ),
        Experiment(
            "sibling-gate",
            "Readability's sibling gate",
            "At what link density and length does Readability take in a promo beside the article?",
            _sibling_gate_pages,
            lambda: [_readability()],
            _analyse_sibling_gate,
        ),
        Experiment(
            "char-threshold",
            "Readability's charThreshold",
            "Does Readability refuse an article that is shorter than charThreshold?",
            _char_threshold_pages,
            _char_threshold_contenders,
            _analyse_char_threshold,
        ),
        Experiment(
            "precheck",
            "Readability's pre-check against parse()",
            "Which articles does isProbablyReaderable turn down, although parse() would return "
            "them?",
            study_pages,
            _precheck_contenders,
            _analyse_precheck,
        ),
        Experiment(
            "twins",
            "Semantic and malformed twins",
            "Does the same text fare worse in bare <div>s, or with broken tags?",
            _twins_pages,
            default_contenders,
            _analyse_twins,
        ),
    )
}
