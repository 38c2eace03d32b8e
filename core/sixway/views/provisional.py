"""A ranking while its run goes on, and what is said of a run that ended early."""

from sixway.phrases import counted
from sixway.progress import Provisional
from sixway.scoring.settling import MARGIN, RISK
from sixway.store.runs import Run
from sixway.views.cells import written
from sixway.views.document import Block, Grid, Text
from sixway.views.table import Bar, Cell, Column, Table


def provisional_line(ranking: Provisional) -> str:
    scores = (
        f"{name} {written('score', s, ranking['estimated'])}" for name, _, s in ranking["scores"]
    )
    return f"{_title(ranking)}: {', '.join(scores)}"


def provisional_blocks(ranking: Provisional) -> list[Block]:
    rows = [
        [
            Cell(name, colour=colour),
            Cell(written("score", score, ranking["estimated"]), bar=Bar(score, colour)),
        ]
        for name, colour, score in ranking["scores"]
    ]
    table = Table([Column("Extractor"), Column("Score so far")], rows)
    return [Text(f"{_title(ranking)}. It can still change.", "caption"), Grid(table, "brief")]


def sample_sentence(run: Run, estimated: bool) -> str:
    if not run.sample:
        return ""
    whole = counted(run.sample["of"], "page")
    said = f"This run is a sample: {run.pages:,} of {whole}, drawn at random."
    if not run.sample["settled"]:
        return f"{said} It was stopped by hand."
    scores = "estimated Score" if estimated else "Score"
    return (
        f"{said} It ended once the balanced pick was settled, with under a {RISK:.0%} chance that "
        f"a rival's {scores} on all of the pages is {MARGIN} or more ahead."
    )


def _title(ranking: Provisional) -> str:
    return f"Provisional ranking, on {counted(ranking['pages'], 'page')}"
