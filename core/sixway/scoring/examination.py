"""All that can be said of one output without labels. It is worked out once, and stored."""

from collections import Counter
from dataclasses import dataclass

from sixway.content.alignment import align
from sixway.content.inspection import Inspection, Original, inspect
from sixway.content.markdown import read_markdown
from sixway.scoring.outcomes import Outcome, PageText
from sixway.scoring.tokens import count_tokens
from sixway.vocabulary import DAMAGES, MARKDOWN, STRUCTURES

TOKEN_COUNTS = ("tokens", "text_tokens")
"""Of the output as it was returned, and without Markdown's syntax and link targets."""
INSPECTION_COUNTS = (
    "damaged_units",
    *(f"{kind}_units" for kind in DAMAGES),
    *(f"{kind}_{state}" for kind in STRUCTURES for state in ("kept", "intact")),
    "destroyed_letters",
)


@dataclass(frozen=True)
class Examination:
    text: str
    """Plain, whatever the output's format."""
    markdown: str | None
    outcome: Outcome
    inspection: Inspection
    counts: dict[str, int]
    """The INSPECTION_COUNTS."""

    def tokens(self) -> dict[str, int]:
        plain = count_tokens(self.text)
        whole = plain if self.markdown is None else count_tokens(self.markdown)
        return dict(zip(TOKEN_COUNTS, (whole, plain), strict=True))


def examine(
    page: PageText, original: Original, output: str, format: str, stored: Outcome | None = None
) -> Examination:
    """Where a run has `stored` which units were kept, that stands."""
    reading = read_markdown(output) if format == MARKDOWN else None
    text = reading.text if reading else output
    alignment = align(page.index, text)
    outcome = stored or page.outcome(alignment)
    found = inspect(original, alignment, outcome.amounts, text, reading)
    failed = Counter(kind for _, kind in found.failures)
    counts = Counter(f"{kind}_units" for _, kind in found.damage)
    counts["damaged_units"] = len({unit for unit, _ in found.damage})
    counts["destroyed_letters"] = sum(alignment.kept_letters[unit] for unit in found.destroyed)
    for kind, kept in found.kept.items():
        counts[f"{kind}_kept"], counts[f"{kind}_intact"] = kept, kept - failed[kind]
    named = {name: counts[name] for name in INSPECTION_COUNTS}
    return Examination(text, output if reading else None, outcome, found, named)
