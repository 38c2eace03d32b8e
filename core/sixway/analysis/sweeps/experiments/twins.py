"""One text in different markup: semantic against neutral, and well formed against malformed."""

from sixway.analysis.sweeps.experiments.experiment import Experiment, Lab, Outcome, study_pages
from sixway.analysis.sweeps.findings import Chart, Findings, listed
from sixway.extractors import default_contenders
from sixway.phrases import counted

_TWINS = {
    "neutral markup": ("twin-semantic", "twin-neutral"),
    "malformed markup": ("twin-well-formed", "twin-malformed"),
}


def _analyse(lab: Lab, found: Findings) -> None:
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
        told = "; ".join(f"for {listed(titles)}, {effect}" for effect, titles in effects.items())
        found.sentences.append(f"With {change}: {told}.")
    found.tables["Twins"] = rows
    found.charts = [
        Chart("dots", "The same text in other markup", "Twins", "Page", "Result", "Extractor")
    ]


def _effect(control: Outcome, twin: Outcome) -> str:
    effects = []
    if gained := twin.recovered - control.recovered:
        effects.append(
            f"{counted(abs(gained), 'article block')} {'more' if gained > 0 else 'fewer'}"
        )
    was, now = set(control.leaked_kinds), set(twin.leaked_kinds)
    effects += [f"the {kind} now leaks" for kind in sorted(now - was)]
    effects += [f"the {kind} no longer leaks" for kind in sorted(was - now)]
    return listed(effects) if effects else "no difference"


EXPERIMENT = Experiment(
    "twins",
    "Semantic and malformed twins",
    "Does the same text fare worse in bare <div>s, or with broken tags?",
    lambda: study_pages(*(name for pair in _TWINS.values() for name in pair)),
    default_contenders,
    _analyse,
)
