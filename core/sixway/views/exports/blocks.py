"""A run as paragraphs and tables, for a terminal or for Markdown."""

from sixway.analysis.estimates import estimates_for
from sixway.runs.results import Results
from sixway.store import Store
from sixway.views.estimates import estimates_table
from sixway.views.headline import headline_table, interval_note, scope
from sixway.views.table import Table

Block = str | Table


def headline_blocks(store: Store, results: Results) -> list[Block]:
    """What is measured, and then, apart from it, what is estimated."""
    blocks: list[Block] = [scope(results), headline_table(results), interval_note(results)]
    if (estimates := estimates_for(store, results)) and not estimates.reason:
        blocks += ["Estimates, not measurements:", estimates_table(results, estimates)]
    return [block for block in blocks + estimate_sentences(store, results) if block]


def estimate_sentences(store: Store, results: Results) -> list[str]:
    if (estimates := estimates_for(store, results)) is None:
        return []
    if estimates.reason:
        return [f"No estimates. {estimates.reason}"]
    return [estimates.verdict, *estimates.notes]
