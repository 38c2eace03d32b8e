"""A public corpus with the six extractors' outputs, held in memory for training and checking."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from sqlalchemy import select

from sixway.extractors import default_contenders
from sixway.inputs import read_paths
from sixway.inputs.sites import site_of
from sixway.model.classifier import shares_kept
from sixway.model.features import page_features, vote_features
from sixway.model.outline import Outline, outline_of
from sixway.model.scopes import Scopes, Values
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.scoring.metrics import Floats, f_scores
from sixway.scoring.text_counts import Reference
from sixway.scoring.unit_counts import codes
from sixway.scoring.word_counts import Wanted
from sixway.store import Store
from sixway.store.pages import html_of, reference_of
from sixway.store.schema import extractions, results, run_pages
from sixway.suites.mirrors import mirror, suite_for_paths
from sixway.vocabulary import ARTICLE

FILES = {"wcxb": "wcxb.zip", "zyte": "zyte", "snippets": "snippets.zip"}


@dataclass(eq=False)
class Example:
    page_id: int
    site: str
    page_type: str
    outline: Outline
    article: np.ndarray
    reference: Reference
    outputs: list[str]
    amounts: list[str]

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(self.outline)

    @cached_property
    def kept(self) -> Values:
        return shares_kept(self.amounts, len(self.article))

    @cached_property
    def words(self) -> np.ndarray:
        return self.outline.unit_words

    @cached_property
    def page_features(self) -> Values:
        return page_features(self.outline, self.scopes)

    @cached_property
    def vote_features(self) -> Values:
        return vote_features(self.scopes, self.kept)

    @cached_property
    def counts(self) -> Floats:
        wanted = Wanted(self.reference.text or "", (), "")
        return np.array([wanted.count(output)[:3] for output in self.outputs], np.float64).T

    @cached_property
    def measured(self) -> Floats:
        """Each output's scores against the reference text, in the shape (BETAS, outputs)."""
        return f_scores(self.counts)

    def text(self, chosen: np.ndarray) -> str:
        return "\n".join(self.outline.texts[unit] for unit in np.flatnonzero(chosen))


def corpus_run(store: Store, folder: Path, name: str) -> str:
    """A finished run of the six at their defaults. Stored extractions are used again."""
    paths = [folder / FILES[name]]
    suite = suite_for_paths(store, paths)
    mirror(store, suite, read_paths(paths))
    run_id = create_run(store, suite.id, default_contenders(), purpose="training")
    execute(store, run_id)
    return run_id


def examples_of(store: Store, run_id: str) -> list[Example]:
    """The run's pages, less those whose reference text is empty."""
    found = []
    outputs = select(extractions.c.text, extractions.c.amounts).join_from(results, extractions)
    outputs = outputs.where(results.c.run_id == run_id).order_by(results.c.slot)
    with store.read() as db:
        pages = select(run_pages).where(run_pages.c.run_id == run_id).order_by(run_pages.c.name)
        for page in db.execute(pages).all():
            reference = reference_of(db, page.reference_id)
            if reference is None or (reference.text is not None and not reference.text.strip()):
                continue
            outline = outline_of(html_of(db, page.page_id))
            rows = db.execute(outputs.where(results.c.position == page.position)).all()
            site = site_of(page.url) or site_of(outline.head.host)
            found.append(
                Example(
                    page.page_id,
                    site or str(page.page_id),
                    page.page_type or "",
                    outline,
                    codes(page.labels) == ord(ARTICLE),
                    reference,
                    [row.text for row in rows],
                    [row.amounts for row in rows],
                )
            )
    return found
