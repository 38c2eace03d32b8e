"""A finished run, as Python sees it."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sixway.analysis.priorities import priorities_for
from sixway.analysis.verdict import decide
from sixway.errors import UserError
from sixway.runs.results import Results
from sixway.store import Store
from sixway.store.output_files import output_file
from sixway.store.runs import notices_of
from sixway.views.call import call_to_paste
from sixway.views.exports.as_csv import page_rows, unit_rows
from sixway.views.exports.as_json import contenders_json, json_chunks
from sixway.views.exports.recommendation import summary_of
from sixway.views.html import CSS, blocks_html
from sixway.views.report import Contents, report_file, report_markdown
from sixway.views.reveal import FIGURES, REVEALS, TEAM
from sixway.views.summary import answer_blocks
from sixway.views.terminal import WIDTH, as_terminal

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Verdict:
    pick: str | None
    """Its label, as in the table."""
    tied: list[str]
    text: str
    call: str | None = field(repr=False)
    """The call to paste."""

    def __str__(self) -> str:
        return self.text


class Run:
    def __init__(self, store: Store, results: Results) -> None:
        self._store, self._results = store, results
        self.id: str = results.run.id
        self.name: str = results.run.name

    @cached_property
    def verdict(self) -> Verdict:
        """For the default priorities."""
        return self.recommend()

    def recommend(
        self,
        use: str = "balanced",
        *,
        max_ms: float | None = None,
        max_mb: float | None = None,
        python_only: bool = False,
        fields: Iterable[str] = (),
    ) -> Verdict:
        """The verdict for other priorities. `use` is balanced, model, archive or latency."""
        fields = (fields,) if isinstance(fields, str) else tuple(fields)
        max_ms, max_mb = plain_number(max_ms), plain_number(max_mb)
        wanted = priorities_for(
            use, max_ms=max_ms, max_mb=max_mb, python_only=python_only, fields=fields
        )
        found = decide(self._store, self._results, wanted)
        who = found.pick.contender.contender if found.pick else None
        return Verdict(
            found.pick.label if found.pick else None,
            [each.label for each in found.tied],
            summary_of(found),
            call_to_paste(who, self._results.pages, bool(fields)).text if who else None,
        )

    @property
    def notices(self) -> list[dict[str, str]]:
        """What was said of files and addresses as they were read."""
        return notices_of(self._store, self.id)

    def table(self) -> "pandas.DataFrame":
        """A row for each contender, in the run's order, with the JSON's keys as columns."""
        import pandas

        return pandas.DataFrame(contenders_json(decide(self._store, self._results)))

    def pages(self) -> "pandas.DataFrame":
        """A row for each page and contender."""
        return _frame(page_rows(self._store, self._results))

    def units(self) -> "pandas.DataFrame":
        """A row for each block, with what each contender did with it."""
        return _frame(unit_rows(self._store, self._results))

    def to_dict(self) -> dict[str, Any]:
        """All of it, the extracted texts included, as `--json` has it."""
        return json.loads("".join(json_chunks(self._store, self._results)))

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        title: str = "",
        note: str = "",
        pages: str = FIGURES,
        use: str = "balanced",
    ) -> Path:
        """Write one HTML file for people outside the team, or Markdown if the name ends in .md.

        `pages` says what it shows of them: figures, names or text.
        """
        if pages not in REVEALS:
            raise UserError(f"pages is one of {', '.join(REVEALS)}, and not {pages!r}.")
        target, contents = (
            Path(path),
            Contents(title, note, "", pages, priorities=priorities_for(use)),
        )
        write = report_markdown if target.suffix.lower() == ".md" else report_file
        text = write(self._store, self._results, contents)
        with output_file(target, self._store.file) as file:
            file.write(text.encode())
        return target

    def __repr__(self) -> str:
        blocks = answer_blocks(self._store, decide(self._store, self._results), TEAM)
        return f"Run {self.id}\n\n{as_terminal(blocks, WIDTH, False)}"

    def _repr_html_(self) -> str:
        blocks = answer_blocks(self._store, decide(self._store, self._results), TEAM)
        return f"<div><style>{CSS}</style>{blocks_html(blocks)}</div>"


def _frame(rows: Iterable[Sequence[Any]]) -> "pandas.DataFrame":
    import pandas

    head, *body = rows
    return pandas.DataFrame(body, columns=list(head))


def plain_number(number: Any) -> Any:
    """Return a NumPy number as Python's own kind, and anything else as it is."""
    return number.item() if isinstance(number, np.generic) else number
