"""The Python interface: `compare` makes a run, and `open_run` opens a stored one.

`sixway` itself offers all of it, and docs/python.md describes it.
"""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from io import IOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from sixway.analysis.verdict import decide, priorities_for
from sixway.errors import UserError
from sixway.extractors import default_contenders
from sixway.inputs.from_python import Pages, read_values
from sixway.inputs.predictions import predictions_in
from sixway.phrases import some_of
from sixway.progress import Progress, unwatched
from sixway.runs.failures import own_mistakes, reused_failures
from sixway.runs.new_run import RESUMED, usual_repeats
from sixway.runs.requests import Labelling, Request
from sixway.runs.results import Results, load_results
from sixway.runtimes import Limits
from sixway.runtimes.own import Permissions, as_contender, copies_not_run
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB, DEFAULT_SECONDS
from sixway.store import Store, open_store
from sixway.store.files import output_file
from sixway.store.runs import Settings, chosen_run, notices_of
from sixway.suites.sources import Sources
from sixway.views.as_json import contenders_json, json_chunks, summary_of
from sixway.views.call import call_to_paste
from sixway.views.document import FIGURES, REVEALS, TEAM
from sixway.views.exports import page_rows, unit_rows
from sixway.views.html import CSS, blocks_html
from sixway.views.progress import progress_line
from sixway.views.report import Contents, report_file, report_markdown
from sixway.views.summary import answer_blocks, brief_blocks
from sixway.views.terminal import WIDTH, as_terminal

if TYPE_CHECKING:
    import pandas


File: TypeAlias = str | os.PathLike[str]
Extractor: TypeAlias = str | Callable[..., object]


@dataclass(frozen=True)
class Verdict:
    """The extractor to use, those that may do as well, and the answer in words."""

    pick: str | None
    """Its label, as in the table."""
    tied: list[str]
    text: str
    call: str | None = field(repr=False)
    """The call to paste."""

    def __str__(self) -> str:
        return self.text


class Run:
    """A finished run, with its verdict, its tables and its report."""

    def __init__(self, store: Store, results: Results) -> None:
        self._store, self._results = store, results
        self.id: str = results.run.id
        self.name: str = results.run.name

    @cached_property
    def verdict(self) -> Verdict:
        """The verdict for the default priorities."""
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
        """Return the verdict for other priorities. `use` is balanced, model, archive or latency."""
        fields = (fields,) if isinstance(fields, str) else tuple(fields)
        max_ms, max_mb = _plain_number(max_ms), _plain_number(max_mb)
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
        """Return a row for each contender, in the run's order, with the JSON's keys as columns."""
        import pandas

        return pandas.DataFrame(contenders_json(decide(self._store, self._results)))

    def pages(self) -> "pandas.DataFrame":
        """Return a row for each page and contender."""
        return _frame(page_rows(self._store, self._results))

    def units(self) -> "pandas.DataFrame":
        """Return a row for each block, with what each contender did with it."""
        return _frame(unit_rows(self._store, self._results))

    def to_dict(self) -> dict[str, Any]:
        """Return the whole run as `--json` prints it, with the extracted texts."""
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
        target = Path(path)
        contents = Contents(title, note, "", pages, priorities=priorities_for(use))
        write = report_markdown if target.suffix.lower() == ".md" else report_file
        text = write(self._store, self._results, contents)
        with output_file(target, self._store.file) as file:
            file.write(text.encode())
        return target

    def __repr__(self) -> str:
        blocks = brief_blocks(self._store, decide(self._store, self._results), TEAM)
        return f"Run {self.id}\n\n{as_terminal(blocks, WIDTH, False)}"

    def _repr_html_(self) -> str:
        blocks = answer_blocks(self._store, decide(self._store, self._results), TEAM)
        return f"<div><style>{CSS}</style>{blocks_html(blocks)}</div>"


def compare(
    pages: "Pages | None" = None,
    extractors: Extractor | Iterable[Extractor] | None = None,
    *,
    db: File | None = None,
    sitemap: str | Iterable[str] | None = None,
    suite: str | None = None,
    predictions: File | Iterable[File] | None = None,
    name: str | None = None,
    reference_key: str | None = None,
    article: str | None = None,
    boilerplate: str | None = None,
    kinds: Mapping[str, str] | None = None,
    sample: int | None = None,
    seed: int = 0,
    until_settled: bool = False,
    refresh: bool = False,
    retry_failed: bool = False,
    reuse: bool = False,
    repeats: int | None = None,
    timeout: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEMORY_MB,
    python: File | None = None,
    allow_network: bool = False,
    progress: bool | Progress = True,
) -> Run:
    """Run extractors on pages, as `sixway run` does, and return the finished run.

    `pages` are paths, addresses, strings of HTML, records or a DataFrame; by default the study
    suite. `extractors` are specs or functions; by default the six. The other arguments are the
    command's options. A mistake raises `UserError`, and a page that is refused gives a warning.
    """
    sample, seed, repeats = map(_plain_number, (sample, seed, repeats))
    timeout, memory = _plain_number(timeout), _plain_number(memory)
    if min(timeout, memory, 1 if repeats is None else repeats) <= 0:
        raise UserError("timeout, memory and repeats must be positive.")
    named, documents, notices = read_values(() if pages is None else pages, reference_key)
    if pages is not None and not (named or documents or sitemap):
        causes = " ".join(f"{notice.name}: {notice.message}" for notice in notices[:5])
        raise UserError(f"No page could be read. {causes}" if causes else "No page was given.")
    sources = Sources.of(
        named,
        sitemaps=_several(sitemap),
        documents=[*documents, *notices] if documents or notices else None,
        suite=suite,
        sample=sample,
        seed=seed,
        refresh=refresh,
        retry_failed=retry_failed,
        reference_key=reference_key if named else None,
    )
    labelling = Labelling.of(article, boilerplate, kinds or {})
    files = [predictions_in(_path_of(file)) for file in _several(predictions)]
    limits = Limits(timeout, memory)
    settings = Settings(
        repeats or usual_repeats(sources), limits, retry_failed, until_settled, seed, reuse
    )
    allowed = Permissions(os.fspath(python) if python else None, allow_network)
    with progress_line() if progress is True else nullcontext(progress or unwatched) as report:
        contenders = [as_contender(each, allowed, report) for each in _several(extractors)]
        if extractors is None and not files:
            contenders = default_contenders()
        request = Request(contenders, settings, files, name)
        store = open_store(os.fspath(db) if db else None)
        results = request.run(store, sources, report, labelling)
    for warning in [*copies_not_run(contenders), *_warnings_of(store, results.run.id)]:
        warnings.warn(warning, stacklevel=2)
    return Run(store, results)


def open_run(run_id: str | None = None, db: File | None = None) -> Run:
    """Open a stored run, by default the latest."""
    store = open_store(os.fspath(db) if db else None, create=False)
    return Run(store, load_results(store, chosen_run(store, run_id).id))


def _warnings_of(store: Store, run_id: str) -> list[str]:
    """Return what a caller should be told about a run, even if it never reads the notices."""
    notices = notices_of(store, run_id)
    told = [*own_mistakes(store, run_id), reused_failures(store, run_id)]
    told += [notice["message"] for notice in notices if notice["name"] == RESUMED]
    if refused := [notice for notice in notices if notice["kind"] == "refused"]:
        causes = some_of([f"{notice['name']} ({notice['message']})" for notice in refused])
        told.append(f"Refused: {causes}. All are in the run's `notices`.")
    return list(filter(None, told))


def _several(given: Any) -> list[Any]:
    """Return an argument that may be None, one value or many as a list."""
    if given is None:
        return []
    is_one = isinstance(given, str | IOBase) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def _path_of(file: Any) -> Path:
    """Return the path that was given, or that of an open file."""
    path = getattr(file, "name", None) if isinstance(file, IOBase) else file
    if not isinstance(path, str | os.PathLike):
        raise UserError("Give predictions as the path of a file or a folder.")
    return Path(path)


def _frame(rows: Iterable[Sequence[Any]]) -> "pandas.DataFrame":
    import pandas

    head, *body = rows
    return pandas.DataFrame(body, columns=list(head))


def _plain_number(number: Any) -> Any:
    """Return a NumPy number as Python's own kind, and anything else as it is."""
    return number.item() if isinstance(number, np.generic) else number
