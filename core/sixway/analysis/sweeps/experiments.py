"""jusText's `length_high`, on a page whose paragraphs are all short.

resiliparse with and without `main_content`.

One text in different markup: semantic against neutral, and well formed against malformed.

The study's experiments. Each builds its pages, runs on them, and works out its own finding.
"""

from itertools import product

from sixway.analysis.sweeps.curves import bisect, shape_of
from sixway.analysis.sweeps.findings import (
    ChartPlan,
    Findings,
    columns_of,
    drawn_metrics,
    listed_values,
    point_row,
)
from sixway.analysis.sweeps.lab import Experiment, Lab, Trial, study_pages
from sixway.analysis.sweeps.readability_experiments import CHAR_THRESHOLD, PRECHECK, SIBLING_GATE
from sixway.errors import UserError
from sixway.extractors import Contender, default_contenders
from sixway.phrases import counted
from sixway.scoring.metrics import METRICS

_LENGTHS = range(40, 301, 20)
_LOW, _DENSITIES = (10, 30, 50, 70), (0.2, 0.5)

_VALUES = (True, False)

_TWINS = {
    "neutral markup": ("twin-semantic", "twin-neutral"),
    "malformed markup": ("twin-well-formed", "twin-malformed"),
}


def _at(length_high: float) -> Contender:
    return Contender.of("justext", params={"length_high": length_high})


def _combinations() -> list[Contender]:
    return [
        Contender.of("justext", params={"length_low": low, "max_link_density": density})
        for low, density in product(_LOW, _DENSITIES)
    ]


def _analyse_justext_cliff(lab: Lab, found: Findings) -> None:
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
        f"length_low ({listed_values(_LOW)}) and max_link_density ({listed_values(_DENSITIES)}) "
        "recovers any of the article."
    )
    recall, marks = "Article recall", [cliff.high] if cliff else []
    found.charts = [
        ChartPlan("curve", recall, "length_high", "length_high", recall, None, "Recovered", marks),
        ChartPlan(
            "heat",
            recall,
            "Other parameters",
            "length_low",
            recall,
            "max_link_density",
            "Recovered",
        ),
    ]


JUSTEXT_CLIFF = Experiment(
    "justext-cliff",
    "jusText's length_high cliff",
    "What does it take for jusText to return an article whose paragraphs are all short?",
    lambda: study_pages("longest-paragraph-151"),
    lambda: [Contender.of("justext"), *map(_at, _LENGTHS), *_combinations()],
    _analyse_justext_cliff,
)


def _analyse_main_content(lab: Lab, found: Findings) -> None:
    metrics = drawn_metrics(lab.results)
    rows = [
        {"main_content": value, **point_row(lab.results, metrics, slot)}
        for slot, value in enumerate(_VALUES)
    ]
    found.tables["Points"] = rows
    found.facts = {"leaked": {str(row["main_content"]): row["Leaked"] for row in rows}}
    found.sentences = [
        f"With main_content={row['main_content']}, resiliparse keeps {row['Leaked']} boilerplate "
        f"blocks and recovers {row['Recovered']} article blocks."
        for row in rows
    ]
    lost = lab.results.counts["recovered_units"] @ (-1, 1)
    found.sentences += [
        f"main_content=True costs {lost[place]:.0f} of the article blocks of {page.name}."
        for place, page in enumerate(lab.results.pages)
        if lost[place] > 0
    ]
    for metric in (METRICS["recall"], METRICS["leak_rate"]):
        figure, counts = columns_of(metric)
        found.charts.append(
            ChartPlan("bars", metric.title, "Points", "main_content", figure, counts=counts)
        )


MAIN_CONTENT = Experiment(
    "main-content",
    "resiliparse's main_content",
    "What does resiliparse return at its own default, which is not to look for the main content?",
    study_pages,
    lambda: [Contender.of("resiliparse", params={"main_content": value}) for value in _VALUES],
    _analyse_main_content,
)


def _analyse_twins(lab: Lab, found: Findings) -> None:
    ran = [row.contender for row in lab.results.contenders if row.contender and not row.problem]
    rows = []
    for change, names in _TWINS.items():
        effects: dict[str, list[str]] = {}
        for contender in ran:
            title = contender.extractor.title
            control, twin = outcomes = [lab.outcome(p, contender) for p in study_pages(*names)]
            effects.setdefault(_effect(control, twin), []).append(title)
            for name, outcome in zip(names, outcomes, strict=True):
                rows.append(
                    {
                        "Extractor": title,
                        "Page": name,
                        "Result": "loses or leaks" if outcome.mistakes else "right",
                        **outcome.row,
                        **lab.where(outcome.page, contender),
                    }
                )
        found.facts[change] = effects
        told = "; ".join(
            f"for {listed_values(titles)}, {effect}" for effect, titles in effects.items()
        )
        found.sentences.append(f"With {change}: {told}.")
    found.tables["Twins"] = rows
    found.charts = [
        ChartPlan("dots", "The same text in other markup", "Twins", "Page", "Result", "Extractor")
    ]


def _effect(control: Trial, twin: Trial) -> str:
    effects = []
    if gained := twin.recovered - control.recovered:
        effects.append(
            f"{counted(abs(gained), 'article block')} {'more' if gained > 0 else 'fewer'}"
        )
    was, now = set(control.leaked_kinds), set(twin.leaked_kinds)
    effects += [f"the {kind} now leaks" for kind in sorted(now - was)]
    effects += [f"the {kind} no longer leaks" for kind in sorted(was - now)]
    return listed_values(effects) if effects else "no difference"


TWINS = Experiment(
    "twins",
    "Semantic and malformed twins",
    "Does the same text fare worse in bare <div>s, or with broken tags?",
    lambda: study_pages(*(name for pair in _TWINS.values() for name in pair)),
    default_contenders,
    _analyse_twins,
)

EXPERIMENTS: dict[str, Experiment] = {
    experiment.name: experiment
    for experiment in (JUSTEXT_CLIFF, MAIN_CONTENT, SIBLING_GATE, CHAR_THRESHOLD, PRECHECK, TWINS)
}


def experiment_named(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise UserError(f"There is no preset {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]
