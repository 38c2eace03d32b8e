"""Pages and contenders on which the model's error has hardly been checked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from sixway.content.data_article import DATA
from sixway.content.parts import READING
from sixway.model.calibration import Calibration
from sixway.model.inference import Mask, SharedError
from sixway.scoring.metrics import Floats
from sixway.vocabulary import KIND_CODES

ENOUGH_SITES = 20
"""A language or kind of page is proven once the model was checked on this many sites of it."""
FEW_UNITS, MANY_UNITS = 20, 2000

LANGUAGE = "language "
IN_DATA, RUBY, BARE, HUGE = DATA, READING, "few units", "many units"
EARLIER = "earlier model"
"""Pages whose estimates an earlier model made. Today's calibration does not speak for those."""


@dataclass(frozen=True)
class Unproven:
    groups: dict[str, Mask]
    """The pages of each language and kind that is not proven."""
    strangers: Mask
    """The contenders that are none of the six on which the model was trained."""

    def errors(self, errors: Floats, calibration: Calibration) -> list[SharedError]:
        """A further error for each group and each stranger.

        A group's error is spread over the contenders as its pages' own `errors` are, so those
        that keep the same text still err together.
        """
        found = []
        for group, pages in self.groups.items():
            is_kind = group in (IN_DATA, RUBY, BARE, HUGE)
            size = calibration.unproven_kind if is_kind else calibration.unproven_language
            shape = errors[pages].sum(axis=0)
            found.append(SharedError(pages, shape * size**2 / (shape.diagonal().mean() or 1)))
        if self.strangers.any():
            everywhere = np.ones(len(errors), bool)
            found.append(SharedError(everywhere, np.diag(self.strangers * calibration.stranger**2)))
        return found


def groups_of(language: str, kinds: str) -> list[str]:
    """A page's language, and the unusual kinds of page that it is."""
    unusual = {
        IN_DATA: KIND_CODES[DATA] in kinds,
        RUBY: KIND_CODES[READING] in kinds,
        BARE: len(kinds) < FEW_UNITS,
        HUGE: len(kinds) > MANY_UNITS,
    }
    return [LANGUAGE + language, *(name for name, applies in unusual.items() if applies)]


def unproven_groups(pages: Iterable[list[str]], checked: Mapping[str, int]) -> dict[str, Mask]:
    """From each page's groups, and the number of sites on which each group was checked."""
    pages = list(pages)
    found = defaultdict[str, Mask](lambda: np.zeros(len(pages), bool))
    for place, groups in enumerate(pages):
        for group in groups:
            if checked.get(group, 0) < ENOUGH_SITES:
                found[group][place] = True
    return dict(found)
