"""Readability's `isProbablyReaderable` against what `parse()` really returns."""

from typing import Any

from sixway.analysis.sweeps.experiments.experiment import Experiment, Lab, study_pages
from sixway.analysis.sweeps.findings import Chart, Findings, listed
from sixway.analysis.sweeps.shapes import bisect, steepest
from sixway.extractors import Contender, Value
from sixway.phrases import counted
from sixway.suites.fixtures import Fixture, one_paragraph

# Each runs from its loosest value up to its default, which is added.
_LOOSER: dict[str, tuple[float, ...]] = {"minContentLength": (0, 50, 100), "minScore": (0.0, 10.0)}
_PARAGRAPHS = (200, 400, 600, 800)


def _with(**params: Value) -> Contender:
    return Contender.of("readability", params=params)


def _values(name: str) -> list[Any]:
    return [*_LOOSER[name], _with().extractor.param(name).default]


def _contenders() -> list[Contender]:
    return [_with(), *(_with(**{name: value}) for name in _LOOSER for value in _values(name))]


def _analyse(lab: Lab, found: Findings) -> None:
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
        leak = f" (parse() also leaks its {listed(outcome.leaked_kinds)})" if outcome.leaked else ""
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
        found.charts.append(Chart("dots", f"Pre-check by {name}", name, name, "Pre-check", "Page"))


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


EXPERIMENT = Experiment(
    "precheck",
    "Readability's pre-check against parse()",
    "Which articles does isProbablyReaderable turn down, although parse() would return them?",
    study_pages,
    _contenders,
    _analyse,
)
