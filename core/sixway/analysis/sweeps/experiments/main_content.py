"""resiliparse with and without `main_content`."""

from sixway.analysis.sweeps.experiments.experiment import Experiment, Lab, study_pages
from sixway.analysis.sweeps.findings import Chart, Findings
from sixway.analysis.sweeps.measures import columns_of, drawn_metrics, point_row
from sixway.extractors import Contender
from sixway.scoring.metrics import METRICS

_VALUES = (True, False)


def _analyse(lab: Lab, found: Findings) -> None:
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
            Chart("bars", metric.title, "Points", "main_content", figure, counts=counts)
        )


EXPERIMENT = Experiment(
    "main-content",
    "resiliparse's main_content",
    "What does resiliparse return at its own default, which is not to look for the main content?",
    study_pages,
    lambda: [Contender.of("resiliparse", params={"main_content": value}) for value in _VALUES],
    _analyse,
)
