"""When Readability takes in a promo paragraph that stands beside the article.

Readability's `charThreshold` against the length of the article.

Readability's `isProbablyReaderable` against what `parse()` really returns.
"""

from functools import cache
from typing import Any

from sixway.analysis.sweeps.curves import bisect, steepest
from sixway.analysis.sweeps.findings import ChartPlan, Findings, listed_values
from sixway.analysis.sweeps.lab import Experiment, Lab, study_pages
from sixway.analysis.sweeps.plans import SweepPlan
from sixway.extractors import Contender, Value
from sixway.phrases import counted
from sixway.suites.fixtures import Fixture, clean_article, one_paragraph, sibling_promo

_LONG = 200
"""One character of link moves this promo's density by 0.005."""
_PROMO_LENGTHS = (45, 65, 95, 140, _LONG)
_DENSITIES = (0.0, 0.07, 0.14, 0.21, 0.28, 0.35, 0.42)

_promo = cache(sibling_promo)

_THRESHOLDS = (200, 500, 1000)
_BODY_LENGTHS = (120, 180, 250, 450, 600, 800, 1000, 1500)

# Each runs from its loosest value up to its default, which is added.
_LOOSER: dict[str, tuple[float, ...]] = {"minContentLength": (0, 50, 100), "minScore": (0.0, 10.0)}
_PARAGRAPHS = (200, 400, 600, 800)


def _sibling_gate_pages() -> list[Fixture]:
    grid = [_promo(length, density, True) for length in _PROMO_LENGTHS for density in _DENSITIES]
    unstopped = [_promo(length, 0.0, False) for length in _PROMO_LENGTHS]
    return list({page.html: page for page in (*grid, *unstopped)}.values())


def _analyse_sibling_gate(lab: Lab, found: Findings) -> None:
    readability, tried = Contender.of("readability"), {page.html: page for page in lab.pages}

    def kept(page: Fixture) -> float:
        return lab.outcome(tried.setdefault(page.html, page), readability).leaked

    by_density = steepest(_DENSITIES, [kept(_promo(_LONG, d, True)) for d in _DENSITIES])
    if gate := bisect(by_density, lambda density: kept(_promo(_LONG, density, True))):
        sides = [_promo(_LONG, end, True) for end in (gate.low, gate.high)]
        low, high = found.facts["density_gate"] = [round(p.link_density or 0, 4) for p in sides]
        found.sentences += [
            f"A promo of {_LONG} characters is {_fate(gate.at_low)} at a measured link density of "
            f"{low:.3f}, and {_fate(gate.at_high)} at {high:.3f}.",
            _options(lab, sides, found),
        ]
    else:
        found.sentences.append(f"Link density makes no difference at {_LONG} characters.")

    by_length = steepest(
        _PROMO_LENGTHS, [kept(_promo(length, 0.0, False)) for length in _PROMO_LENGTHS]
    )
    if edge := bisect(by_length, lambda length: kept(_promo(int(length), 0.0, False))):
        found.facts["length_gate"] = [edge.low, edge.high]
        near = range(int(edge.low) - 1, int(edge.high) + 1)
        stopped = listed_values(f"{_fate(kept(_promo(n, 0.0, True)))} at {n}" for n in near)
        linked = _promo(_PROMO_LENGTHS[1], _DENSITIES[1], True)
        found.sentences.append(
            f"With no link and no full stop, it is {_fate(edge.at_low)} at {edge.low} characters "
            f"and {_fate(edge.at_high)} at {edge.high}. With a full stop, it is {stopped}. At "
            f"{_PROMO_LENGTHS[1]} characters, with a full stop and a link density of "
            f"{linked.link_density:.3f}, it is {_fate(kept(linked))}."
        )

    rows = []
    for page in tried.values():
        outcome, promo = lab.outcome(page, readability), page.units[-1].text
        rows.append(
            {
                "Characters": len(promo),
                "Link density": round(page.link_density or 0, 4),
                "Full stop": promo.endswith("."),
                "Promo": _fate(outcome.leaked),
                "Recovered": outcome.row["Recovered"],
                **(lab.where(page, readability) if page in lab.pages else {}),
            }
        )
    recovered = sorted({str(row["Recovered"]) for row in rows})
    found.sentences.append(
        f"Article blocks recovered: {' or '.join(recovered)}, on each of the {len(rows)} pages."
    )
    rows.sort(key=lambda row: (row["Characters"], row["Link density"]))
    for stop, name in ((True, "With a full stop"), (False, "Without a full stop")):
        found.tables[name] = [row for row in rows if row["Full stop"] == stop]
    marks = found.facts.get("density_gate", [])[1:]
    found.charts = [
        ChartPlan(
            "dots",
            "Promos with a full stop",
            "With a full stop",
            "Link density",
            "Promo",
            "Characters",
            marks=marks,
        ),
        ChartPlan(
            "dots",
            "Promos with no full stop and no link",
            "Without a full stop",
            "Characters",
            "Promo",
            "Promo",
            marks=found.facts.get("length_gate", [])[1:],
        ),
    ]


def _options(lab: Lab, sides: list[Fixture], found: Findings) -> str:
    """Whether any option changes what happens on the two sides of the gate."""
    plan = SweepPlan.parse(Contender.of("readability"), [])
    start = [lab.outcome(page, plan.base).leaked for page in sides]
    moving = {
        name
        for point in plan.points
        for name in point
        if [lab.outcome(page, plan.base.with_params(point)).leaked for page in sides] != start
    }
    found.facts["options_that_move_it"] = sorted(moving)
    tried = "; ".join(f"{axis.name} at {listed_values(axis.values)}" for axis in plan.axes)
    verdict = f"{listed_values(sorted(moving))} can move" if moving else "No option moves"
    return f"{verdict} that gate. Tried: {tried}."


def _fate(leaked: float) -> str:
    return "kept" if leaked else "dropped"


SIBLING_GATE = Experiment(
    "sibling-gate",
    "Readability's sibling gate",
    "At what link density and length does Readability take in a promo beside the article?",
    _sibling_gate_pages,
    lambda: [Contender.of("readability")],
    _analyse_sibling_gate,
)


def _at(threshold: float) -> Contender:
    return Contender.of("readability", params={"charThreshold": threshold})


def _char_threshold_contenders() -> list[Contender]:
    return [_at(threshold) for threshold in _THRESHOLDS]


def _char_threshold_pages() -> list[Fixture]:
    return [*map(clean_article, _BODY_LENGTHS), *study_pages("near-empty")]


def _analyse_char_threshold(lab: Lab, found: Findings) -> None:
    *articles, near_empty = lab.pages
    rows, moved, short = [], [], []
    for length, page in zip(_BODY_LENGTHS, articles, strict=True):
        outcomes = [lab.outcome(page, contender) for contender in _char_threshold_contenders()]
        if len({outcome.kept for outcome in outcomes}) > 1:
            moved.append(length)
        for limit, who, outcome in zip(
            _THRESHOLDS, _char_threshold_contenders(), outcomes, strict=True
        ):
            point = {"Body length": length, "charThreshold": limit}
            rows.append({**point, **outcome.row, **lab.where(page, who)})
            if length < limit:
                short.append(outcome.recall == 1)
    found.facts = {"shape": "changes" if moved else "flat", "lengths_that_change": moved}
    tried = f"charThreshold {listed_values(_THRESHOLDS)}"
    found.sentences = [
        f"Not flat: {tried} give different blocks at body lengths {listed_values(moved)}."
        if moved
        else f"Flat: {tried} give the same blocks at every body length from {_BODY_LENGTHS[0]} to "
        f"{_BODY_LENGTHS[-1]:,} characters.",
        f"In {sum(short)} of the {counted(len(short), 'case')} where the article is shorter than "
        "the threshold, all of it is returned" + (", so it is no minimum." if any(short) else "."),
    ]
    blurbs = [lab.outcome(near_empty, contender) for contender in _char_threshold_contenders()]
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
        for limit, who, outcome in zip(
            _THRESHOLDS, _char_threshold_contenders(), blurbs, strict=True
        )
    ]
    recall = "Article recall"
    found.charts = [
        ChartPlan("heat", recall, "Points", "Body length", recall, "charThreshold", "Recovered")
    ]


CHAR_THRESHOLD = Experiment(
    "char-threshold",
    "Readability's charThreshold",
    "Does Readability refuse an article that is shorter than charThreshold?",
    _char_threshold_pages,
    _char_threshold_contenders,
    _analyse_char_threshold,
)


def _with(**params: Value) -> Contender:
    return Contender.of("readability", params=params)


def _values(name: str) -> list[Any]:
    return [*_LOOSER[name], _with().extractor.param(name).default]


def _precheck_contenders() -> list[Contender]:
    return [_with(), *(_with(**{name: value}) for name in _LOOSER for value in _values(name))]


def _analyse_precheck(lab: Lab, found: Findings) -> None:
    outcomes = [lab.outcome(page, _with()) for page in lab.pages]
    refused = [outcome for outcome in outcomes if not outcome.precheck]
    wrongly = [outcome for outcome in refused if outcome.recall == 1]
    found.sentences.append(
        f"The pre-check says no on {len(refused)} of {counted(len(outcomes), 'page')}. On "
        f"{len(wrongly)} of those, parse() returns the whole article."
    )
    found.facts["false_negatives"], rows = {}, []
    for outcome in wrongly:
        page = outcome.page
        fixes = {name: _greatest_that_passes(lab, page, name) for name in _LOOSER}
        found.facts["false_negatives"][page.name] = fixes
        leak = (
            f" (parse() also leaks its {listed_values(outcome.leaked_kinds)})"
            if outcome.leaked
            else ""
        )
        found.sentences.append(f"{page.name}{leak}: {_remedy(lab, page, fixes)}")
        row = {f"Passes up to {name}": value for name, value in fixes.items()}
        counts = {name: outcome.row[name] for name in ("Recovered", "Leaked")}
        rows.append({"Page": page.name, **counts, **row, **lab.where(page, _with())})
    found.tables["False negatives"] = rows

    def passes(length: float) -> float:
        return bool(lab.outcome(one_paragraph(int(length)), _with()).precheck)

    if edge := bisect(steepest(_PARAGRAPHS, [*map(passes, _PARAGRAPHS)]), passes):
        found.facts["one_paragraph"] = [edge.low, edge.high]
        found.sentences.append(
            f"At the defaults, a page of one paragraph gets {_verdict(edge.at_low)} at {edge.low} "
            f"characters, and {_verdict(edge.at_high)} at {edge.high}."
        )
    for name in _LOOSER if wrongly else ():
        found.tables[name] = [
            {
                "Page": outcome.page.name,
                name: value,
                "Pre-check": _verdict(lab.outcome(outcome.page, _with(**{name: value})).precheck),
                **lab.where(outcome.page, _with(**{name: value})),
            }
            for outcome in wrongly
            for value in _values(name)
        ]
        found.charts.append(
            ChartPlan("dots", f"Pre-check by {name}", name, name, "Pre-check", "Page")
        )


def _greatest_that_passes(lab: Lab, page: Fixture, name: str) -> float | None:
    def passes(value: float) -> float:
        return bool(lab.outcome(page, _with(**{name: value})).precheck)

    edge = bisect(steepest(_values(name), [*map(passes, _values(name))]), passes)
    return edge.low if edge else None


def _remedy(lab: Lab, page: Fixture, fixes: dict[str, float | None]) -> str:
    if any(value is not None for value in fixes.values()):
        parts = [
            f"{name} does not help" if value is None else f"{name} of {value:g} or less fixes it"
            for name, value in fixes.items()
        ]
        return "; ".join(parts) + "."
    loosest = {name: values[0] for name, values in _LOOSER.items()}
    together = (
        "but both at 0 do" if lab.outcome(page, _with(**loosest)).precheck else "even both at 0"
    )
    return f"neither {' nor '.join(_LOOSER)} helps, {together}."


def _verdict(passes: float | None) -> str:
    return "yes" if passes else "no"


PRECHECK = Experiment(
    "precheck",
    "Readability's pre-check against parse()",
    "Which articles does isProbablyReaderable turn down, although parse() would return them?",
    study_pages,
    _precheck_contenders,
    _analyse_precheck,
)
