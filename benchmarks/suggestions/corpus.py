"""The public corpora with the extractors' outputs, held in memory for training and checking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from sqlalchemy import select

from sixway.extractors import Contender, default_contenders
from sixway.inputs import Item, read_paths
from sixway.inputs.sites import site_of
from sixway.model.classifier import shares_kept
from sixway.model.features import Scopes, Values, page_features, vote_features
from sixway.model.outline import Outline, outline_of
from sixway.runs.execution import execute
from sixway.runs.new_run import create_run
from sixway.scoring.counts import Reference, Wanted, codes
from sixway.scoring.metrics import Floats, f_scores
from sixway.store import Store
from sixway.store.pages import html_of, reference_of
from sixway.store.results import outputs, pages_of_run, slots_of
from sixway.store.schema import results
from sixway.store.suites import create_suite
from sixway.suites.given_labels import POOR_FIT
from sixway.suites.importing import mirror
from sixway.vocabulary import ARTICLE, UNSCORED

FILES = {"wcxb": "wcxb.zip", "zyte": "zyte", "news": "news.jsonl.gz", "snippets": "snippets.zip"}
_RUNNING_TEXT = ("article", "documentation", "forum")


@dataclass(eq=False)
class Example:
    """A labelled page, with each extractor's output."""

    corpus: str
    name: str
    site: str
    page_type: str
    language: str
    html: str
    labels: str
    reference: Reference
    fit: float
    """The share of its reference text that is on the page."""
    outputs: list[str]
    amounts: list[str]

    @cached_property
    def outline(self) -> Outline:
        """Its units, as the model sees them."""
        return outline_of(self.html)

    @cached_property
    def article(self) -> np.ndarray:
        """Whether each unit is labelled as article."""
        return codes(self.labels) == ord(ARTICLE)

    @cached_property
    def labelled(self) -> np.ndarray:
        """Whether each unit has a label."""
        return codes(self.labels) != ord(UNSCORED)

    @cached_property
    def scopes(self) -> Scopes:
        """The stretches of the page that surround each unit."""
        return Scopes(self.outline)

    @cached_property
    def kept(self) -> Values:
        """The share of each unit that each extractor kept."""
        return shares_kept(self.amounts, len(self.labels))

    @cached_property
    def words(self) -> np.ndarray:
        """The number of words in each unit."""
        return self.outline.unit_words

    @cached_property
    def page_features(self) -> Values:
        """Each unit's features from the page alone."""
        return page_features(self.outline, self.scopes)

    @cached_property
    def vote_features(self) -> Values:
        """Each unit's features from what the extractors kept."""
        return vote_features(self.outline, self.scopes, self.kept)

    @cached_property
    def counts(self) -> Floats:
        """The right, returned and wanted words of each output."""
        return self.counted(self.outputs)

    @cached_property
    def measured(self) -> Floats:
        """Each output's scores against the reference text, in the shape (BETAS, outputs)."""
        return f_scores(self.counts)

    @cached_property
    def doubtful(self) -> bool:
        """Whether its reference is largely not on the page, or stops while the text goes on."""
        wanted, path = self.words * self.article, self.scopes.path
        if self.fit < POOR_FIT or not wanted.any():
            return True
        if self.page_type not in _RUNNING_TEXT:
            return False
        last = np.flatnonzero(wanted >= min(8, wanted.max()))[-1]
        alike = np.bincount(path, wanted)[path] >= 0.2 * wanted.sum()
        return bool((self.words * alike * ~self.article)[last:].sum() > wanted.sum() / 2)

    def counted(self, texts: Sequence[str]) -> Floats:
        """The right, returned and wanted words, as a run on this page counts them."""
        wanted = Wanted(self.reference.text, self.outline.texts, self.labels)
        return np.array([wanted.count(text)[:3] for text in texts], np.float64).T

    def text(self, chosen: np.ndarray) -> str:
        """Return the text of the chosen units."""
        return "\n".join(self.outline.texts[unit] for unit in np.flatnonzero(chosen))


def corpora(store: Store, folder: Path) -> list[Example]:
    """Return the pages of all the public corpora, with the six's outputs."""
    found = (extracted(store, name, read_paths([folder / file])) for name, file in FILES.items())
    return [page for pages in found for page in pages]


def extracted(
    store: Store, corpus: str, items: Iterable[Item], contenders: Sequence[Contender] = ()
) -> list[Example]:
    """Run the contenders, or else the six. What the store has already is used again.

    A page whose reference text is empty is left out.
    """
    suite = create_suite(store, corpus, f"training:{corpus}")
    mirror(store, suite, items)
    run_id = create_run(store, suite.id, contenders or default_contenders(), purpose="training")
    execute(store, run_id)
    ids = select(results.c.extraction_id).where(results.c.run_id == run_id).order_by(results.c.slot)
    found = []
    with store.read() as db:
        if problems := [slot.problem for slot in slots_of(db, run_id) if slot.problem]:
            raise SystemExit(problems[0])
        for page in sorted(pages_of_run(db, run_id), key=lambda page: page.name):
            reference = reference_of(db, page.reference_id)
            if reference is None or (reference.text is not None and not reference.text.strip()):
                continue
            own = db.scalars(ids.where(results.c.position == page.position)).all()
            by_id = outputs(db, own)
            found.append(
                Example(
                    corpus,
                    page.name,
                    site_of(page.url) or page.name,
                    page.page_type or "",
                    page.language,
                    html_of(db, page.page_id),
                    page.labels,
                    reference,
                    1.0 if page.reference_fit is None else page.reference_fit,
                    [by_id[each].text for each in own],
                    [by_id[each].amounts for each in own],
                )
            )
    return found
