"""What could make a run's figures mislead."""

from collections import Counter
from typing import Any

from sqlalchemy import select

from sixway.phrases import counted
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.schema import extractions
from sixway.store.suites import chunks
from sixway.suites.given_labels import POOR_FIT


def cautions(store: Store, results: Results) -> list[str]:
    """Sentences for the headline. An error's message may quote a page."""
    found = []
    if cut_short := sum(page.cut_short for page in results.pages):
        found.append(
            f"libxml2 silently cuts {counted(cut_short, 'page')} short (too deep, or one huge "
            "text), so trafilatura, newspaper4k, goose3 and jusText may see only the start."
        )
    if poor := sum(has_poor_reference(page) for page in results.pages):
        found.append(
            f"On {counted(poor, 'page')}, less than {POOR_FIT:.0%} of the reference text is on the "
            "page. Those references may be wrong."
        )
    for contender in results.contenders:
        failed = results.counts["errors"][:, contender.slot] > 0
        ids = results.counts["extraction_id"][failed, contender.slot].astype(int).tolist()
        messages: Counter[str | None] = Counter()
        with store.read() as db:
            for chunk in chunks(ids):
                messages.update(
                    db.scalars(select(extractions.c.error).where(extractions.c.id.in_(chunk)))
                )
        for message, times in messages.most_common(1):
            often = "" if times == len(ids) else f" ({times:,} of them)"
            found.append(
                f"{contender.label} failed on {counted(len(ids), 'page')}{often}: {message}"
            )
    return found


def has_poor_reference(page: Any) -> bool:
    return page.reference_fit is not None and page.reference_fit < POOR_FIT
