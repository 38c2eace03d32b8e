"""Suggestions and estimates for pages that neither the model nor its calibration has seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from benchmarks.suggestions.calibrating import Scored, calibrate, checked_sites, groups_of_page
from benchmarks.suggestions.corpus import FILES, Example
from benchmarks.suggestions.derived import TEASERS
from benchmarks.suggestions.manuals import MANUALS
from benchmarks.suggestions.training import FOLDS, VARIANTS, fit_model, folds_of, scored
from sixway.extractors import EXTRACTORS
from sixway.model.classifier import WITH_SIX, Calibration, Model
from sixway.model.estimates import Guess, RawScores
from sixway.model.inference import Evidence, Unproven, draw_rates, unproven_groups


@dataclass(frozen=True)
class HeldOut:
    """The scores and guesses for pages, each by a model that has not seen it."""

    raw: dict[Example, RawScores]
    guesses: dict[Example, Guess]
    """For the pages that have a reference text, and for the `strangers`."""
    strangers: Sequence[Example]
    calibration: Calibration
    """Fitted to all of the pages."""
    checked: Mapping[str, int]

    @property
    def pages(self) -> list[Example]:
        """Those with a reference text."""
        return [page for page in self.raw if page.reference.text]

    def evidence(self, pages: Sequence[Example]) -> Evidence:
        """Nothing is measured yet, but the measured scores are there to be revealed."""
        guessed = np.array([self.guesses[page].scores[0] for page in pages])
        errors = np.array([self.guesses[page].errors[0] for page in pages])
        none, rates, said = (
            np.zeros(len(pages), bool),
            draw_rates(guessed, errors),
            self.calibration,
        )
        groups = unproven_groups(map(groups_of_page, pages), self.checked)
        unproven = Unproven(groups, np.arange(guessed.shape[1]) >= len(EXTRACTORS))
        return Evidence(
            guessed=guessed,
            errors=errors,
            sites=np.unique([page.site for page in pages], return_inverse=True)[1],
            same_site=said.same_site,
            any_site=said.any_site,
            measured=none,
            actual=np.array([page.measured[0] for page in pages]),
            came_labelled=none,
            accepted=none,
            rates=rates,
            keys=rates,
            shared=unproven.errors(errors, said),
        )


def by_site(pages: Sequence[Example], strangers: Sequence[Example]) -> dict[str, HeldOut]:
    """For each variant. A fold's lexicons, networks and calibration come from the other folds."""
    folds = folds_of(pages)
    models = [fit_model(list(compress(pages, folds != f))) for f in range(FOLDS)]
    return {variant: _by_site(models, variant, pages, strangers) for variant in VARIANTS}


def by_corpus(pages: Sequence[Example], held: HeldOut) -> HeldOut:
    """Each corpus by a model that saw none of its pages, and no page of its sites.

    Its calibration is fitted to the other corpora's raw scores in `held`.
    """
    raw, guesses = {}, {}
    for corpus in (*FILES, MANUALS):
        own = [page for page in pages if page.corpus == corpus]
        sites = {page.site for page in own}
        model = fit_model([page for page in pages if page.site not in sites])
        calibration = calibrate([(p, held.raw[p]) for p in held.pages if p.site not in sites])
        for page in own:
            raw[page] = scored(model, WITH_SIX, page)
            guesses[page] = raw[page].calibrated(calibration)
    return HeldOut(raw, guesses, (), held.calibration, held.checked)


def real(pages: Sequence[Example]) -> list[Example]:
    """Return the pages that were not cut short to imitate a paywall."""
    return [page for page in pages if page.corpus != TEASERS]


def _by_site(
    models: Sequence[Model], variant: str, pages: Sequence[Example], strangers: Sequence[Example]
) -> HeldOut:
    everything = [*pages, *strangers]
    fold = dict(zip(everything, folds_of(everything), strict=True))
    raw = {page: scored(models[fold[page]], variant, page) for page in everything}
    return calibrated_by_site({page: raw[page] for page in pages}, [(p, raw[p]) for p in strangers])


def calibrated_by_site(raw: dict[Example, RawScores], strangers: Scored) -> HeldOut:
    """Turn raw scores into guesses, each by a calibration that has not seen its site."""
    known = [(page, scores) for page, scores in raw.items() if page.reference.text]
    everything = [*known, *strangers]
    folds = folds_of([page for page, _ in everything])
    without = [
        calibrate([each for each, own in zip(known, folds, strict=False) if own != fold])
        for fold in range(FOLDS)
    ]
    guesses = {p: r.calibrated(without[f]) for (p, r), f in zip(everything, folds, strict=True)}
    checked = checked_sites([page for page, _ in known])
    return HeldOut(raw, guesses, [p for p, _ in strangers], calibrate(known, strangers), checked)
