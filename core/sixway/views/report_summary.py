"""A report's first section, to be read in a minute."""

from sixway.analysis.advice import Advice
from sixway.analysis.estimates import Estimates
from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.runtimes.machine import machine_line
from sixway.views.charts.tradeoff import tradeoff_chart, tradeoff_frame
from sixway.views.document import Block, Bullets, Chart, Grid, Text
from sixway.views.estimates import estimates_table
from sixway.views.headline import headline_table, interval_note, scope, signature
from sixway.views.history import when


def summary(
    results: Results, advice: list[Advice], estimates: Estimates | None, cautions: list[str]
) -> list[Block]:
    blocks: list[Block] = []
    if advice:
        blocks += [
            Text("Recommendation", "heading"),
            Bullets([f"{a.use}: {a.pick}. {a.reason}" for a in advice]),
        ]
    if results.run.built_in:
        synthetic = "These are Sixway's built-in test pages. Results on real pages can differ."
        blocks.append(Text(synthetic, "caption"))
    blocks += [Text(text, "caution") for text in cautions]
    if estimates:
        blocks += _estimated(results, estimates)
    if results.has("recall") and results.has("leak_rate"):
        blocks += [
            Text("What each one loses against what it leaks", "heading"),
            Text("The top left corner is best. Lines show 95% intervals.", "caption"),
            Chart.of(tradeoff_chart(tradeoff_frame(results))),
        ]
    else:
        blocks += [Text("What each one returned", "heading")]
        blocks += [Grid(headline_table(results), "figures")]
    return [*blocks, *_method(results)]


def _estimated(results: Results, estimates: Estimates) -> list[Block]:
    if not estimates.ranking:
        return [Text(estimates.reason, "caption")] if estimates.reason else []
    unlabelled = f"{estimates.unlabelled_pages:,} of {counted(len(results.pages), 'page')}"
    return [
        Text("Estimated ranking", "heading"),
        Text(
            f"These are a model's estimates, not measurements: no labels on {unlabelled}.",
            "caution",
        ),
        Text(estimates.verdict),
        Grid(estimates_table(results, estimates), "figures"),
        *(Text(note, "caption") for note in estimates.notes),
    ]


def _method(results: Results) -> list[Block]:
    run = results.run
    method = (
        "An extractor picks a web page's article out of its menus, adverts and other boilerplate. "
        "Each was given the same pages. Every page was cut into units, such as paragraphs and menu "
        "items, and a unit counts as kept when at least half of it is in the output. Recall is the "
        "share of article units kept, and the leak rate the share of boilerplate units kept. A "
        "failure on a page counts as losing its article."
    )
    where = f"Measured on {when(run.finished or run.created)}, on {machine_line(run.machine)}."
    return [
        Text("How it was measured", "heading"),
        Text(method),
        Text(f"{scope(results)} {interval_note(results)}".strip()),
        Text(f"{where} Quote this signature with the figures:", "caption"),
        Text(signature(results), "code"),
    ]
