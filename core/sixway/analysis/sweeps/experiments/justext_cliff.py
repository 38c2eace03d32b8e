"""jusText's `length_high`, on a page whose paragraphs are all short."""

from itertools import product

from sixway.analysis.sweeps.experiments.experiment import Experiment, Lab, study_pages
from sixway.analysis.sweeps.findings import Chart, Findings, listed
from sixway.analysis.sweeps.shapes import bisect, shape_of
from sixway.extractors import Contender

_LENGTHS = range(40, 301, 20)
_LOW, _DENSITIES = (10, 30, 50, 70), (0.2, 0.5)


def _at(length_high: float) -> Contender:
    return Contender.of("justext", params={"length_high": length_high})


def _combinations() -> list[Contender]:
    return [
        Contender.of("justext", params={"length_low": low, "max_link_density": density})
        for low, density in product(_LOW, _DENSITIES)
    ]


def _analyse(lab: Lab, found: Findings) -> None:
    (page,) = lab.pages
    lengths = [len(unit.text) for unit in page.units if unit.label == "article"]
    outcomes = {value: lab.outcome(page, _at(value)) for value in _LENGTHS}
    shape = shape_of(
        _LENGTHS,
        [outcome.recall for outcome in outcomes.values()],
        lambda step, least: bisect(step, lambda v: lab.outcome(page, _at(v)).recall, least),
    )
    found.facts = {"shape": shape.name, "longest_paragraph": max(lengths)}
    if cliff := shape.cliff:
        found.facts["cliff"] = [cliff.low, cliff.high]
        outcomes |= {int(end): lab.outcome(page, _at(end)) for end in (cliff.low, cliff.high)}
        below, above = outcomes[int(cliff.low)], outcomes[int(cliff.high)]
        further = any(
            outcome.recall != below.recall for v, outcome in outcomes.items() if v < cliff.low
        )
        found.sentences += [
            f"A cliff: jusText recovers {below.recovered} of {len(lengths)} paragraphs at "
            f"length_high={cliff.low}, and {above.recovered} at {cliff.high}. The page's longest "
            f"paragraph has {max(lengths)} characters.",
            f"Lowering it further, down to {_LENGTHS[0]}, "
            + ("changes recall again." if further else "recovers nothing more."),
        ]
    else:
        found.sentences.append(f"There is no cliff: the shape over length_high is {shape.name}.")
    found.tables["length_high"] = [
        {"length_high": value, **outcome.row}
        | (lab.where(page, _at(value)) if value in _LENGTHS else {})
        for value, outcome in sorted(outcomes.items())
    ]

    rows = [{**c.params, **lab.outcome(page, c).row, **lab.where(page, c)} for c in _combinations()]
    helping = sum(row["Article recall"] > 0 for row in rows)
    found.facts["combinations"] = {"tried": len(rows), "helping": helping}
    found.tables["Other parameters"] = rows
    found.sentences.append(
        f"With length_high at its default, {helping or 'none'} of the {len(rows)} combinations of "
        f"length_low ({listed(_LOW)}) and max_link_density ({listed(_DENSITIES)}) "
        "recovers any of the article."
    )
    recall, marks = "Article recall", [cliff.high] if cliff else []
    found.charts = [
        Chart("curve", recall, "length_high", "length_high", recall, None, "Recovered", marks),
        Chart(
            "heat",
            recall,
            "Other parameters",
            "length_low",
            recall,
            "max_link_density",
            "Recovered",
        ),
    ]


EXPERIMENT = Experiment(
    "justext-cliff",
    "jusText's length_high cliff",
    "What does it take for jusText to return an article whose paragraphs are all short?",
    lambda: study_pages("longest-paragraph-151"),
    lambda: [Contender.of("justext"), *map(_at, _LENGTHS), *_combinations()],
    _analyse,
)
