"""Make a run from Python, or open a stored one."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from io import IOBase
from pathlib import Path
from typing import Any, TypeAlias

from sixway.api.pages import Pages, sorted_out
from sixway.api.run import Run, plain_number
from sixway.cli.options import chosen_run
from sixway.cli.progress import progress_line
from sixway.errors import UserError
from sixway.extractors import default_contenders
from sixway.inputs.predictions import predictions_in
from sixway.phrases import some_of
from sixway.progress import Progress, unwatched
from sixway.runs.failures import own_mistakes, reused_failures
from sixway.runs.new_run import RESUMED, usual_repeats
from sixway.runs.requests import Labelling, Request
from sixway.runs.results import load_results
from sixway.runtimes import Limits
from sixway.runtimes.own import Permissions, as_contender, copies_not_run
from sixway.runtimes.tasks import DEFAULT_MEMORY_MB, DEFAULT_SECONDS
from sixway.store import open_store
from sixway.store.runs import Settings, notices_of
from sixway.suites.sources import Sources

File: TypeAlias = str | os.PathLike[str]
Extractor: TypeAlias = str | Callable[..., object]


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
    sample, seed, repeats = map(plain_number, (sample, seed, repeats))
    timeout, memory = plain_number(timeout), plain_number(memory)
    if min(timeout, memory, 1 if repeats is None else repeats) <= 0:
        raise UserError("timeout, memory and repeats must be positive.")
    named, documents, notices = sorted_out(() if pages is None else pages, reference_key)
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
        request, store = (
            Request(contenders, settings, files, name),
            open_store(os.fspath(db) if db else None),
        )
        results = request.run(store, sources, report, labelling)
    run_id = results.run.id
    of_run = notices_of(store, run_id)
    refused = [n for n in of_run if n["kind"] == "refused"]
    told = [
        *copies_not_run(contenders),
        *own_mistakes(store, run_id),
        reused_failures(store, run_id),
        *(notice["message"] for notice in of_run if notice["name"] == RESUMED),
    ]
    if refused:
        causes = some_of([f"{notice['name']} ({notice['message']})" for notice in refused])
        told.append(f"Refused: {causes}. All are in the run's `notices`.")
    for warning in filter(None, told):
        warnings.warn(warning, stacklevel=2)
    return Run(store, results)


def open_run(run_id: str | None = None, db: File | None = None) -> Run:
    """A stored run; by default the latest."""
    store = open_store(os.fspath(db) if db else None, create=False)
    return Run(store, load_results(store, chosen_run(store, run_id).id))


def _several(given: Any) -> list[Any]:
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
