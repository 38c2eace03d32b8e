"""A run from its verdict to its signature, for a terminal or a pull request."""

from dataclasses import replace

from sixway.analysis.verdict import Verdict
from sixway.runs.results import GROUPINGS, groupings_of, groups
from sixway.scoring.metrics import METRICS
from sixway.store import Store
from sixway.views import estimates, headline
from sixway.views.breakdown import group_table, largest_groups
from sixway.views.cautions import BUILT_IN_PAGES, cautions, cost_note
from sixway.views.document import Block, Bullets, Grid, Reveal, Text
from sixway.views.headline import condition_blocks, condition_title
from sixway.views.verdict import priorities_sentence, ranking, verdict_blocks
from sixway.views.weak_spots import better_way, site_blocks

_LARGEST_GROUPS = 12


def ranked_blocks(store: Store, verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the ranked table, with the notes and warnings that must be read with it."""
    results = verdict.results
    warnings: list[Block] = [Text(text, "caution") for text in cautions(store, verdict, reveal)]
    if len(verdict.standing.left_out) == len(results.pages):
        return warnings
    notes = [headline.scope(results), cost_note(verdict)]
    if results.run.built_in:
        notes.append(BUILT_IN_PAGES)
    return [ranking(verdict, reveal), Text(" ".join(filter(None, notes)), "caption"), *warnings]


def brief_blocks(store: Store, verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the answer for one screen: the verdict, the ranked table and the warnings.

    A built-in suite is there to repeat the study, so it has the study's table too.
    """
    blocks = [*verdict_blocks(verdict, reveal), *ranked_blocks(store, verdict, reveal)]
    blocks.append(Text(better_way(verdict)))
    if verdict.results.run.built_in:
        blocks += headline.brief_study_blocks(verdict, reveal)
    return blocks


def answer_blocks(store: Store, verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the verdict, the ranked table, and what there is to say of each site."""
    return [
        *verdict_blocks(verdict, reveal),
        Text(priorities_sentence(verdict.priorities), "caption"),
        *ranked_blocks(store, verdict, reveal),
        *site_blocks(verdict, reveal),
    ]


def run_blocks(store: Store, verdict: Verdict, reveal: Reveal) -> list[Block]:
    """Build the answer, followed by the tables of damage and the study's figures."""
    results, blocks = verdict.results, answer_blocks(store, verdict, reveal)
    if len(verdict.standing.left_out) == len(results.pages):
        return blocks
    if verdict.standing.estimated:
        blocks.append(Bullets(estimates.notes(verdict.standing)))
    blocks += [Text(condition_title(results), "heading"), *condition_blocks(verdict, reveal)]
    blocks += [Text(headline.study_title(results), "heading")]
    return blocks + headline.study_blocks(verdict, reveal)


def group_blocks(verdict: Verdict) -> list[Block]:
    """Build a table of the leading figure for each page type, site, folder and language."""
    results, blocks = verdict.results, list[Block]()
    for field in ("page_type", "site", "folder", "language"):
        if (metric := results.lead_metric) and field in groupings_of(results):
            shown, title = largest_groups(results, field, _LARGEST_GROUPS), METRICS[metric].title
            table = group_table(results, field, metric, shown)
            more = len(groups(results, field)) > _LARGEST_GROUPS
            title += f" by {GROUPINGS[field].lower()}"
            if more:
                title += f", the {_LARGEST_GROUPS} largest"
            rows = [
                [head, *(replace(c, note=c.note.removesuffix(" answered")) for c in cells)]
                for head, *cells in table.rows
            ]
            title += ", with the pages answered"
            blocks += [Text(title, "heading"), Grid(replace(table, rows=rows))]
    return blocks
