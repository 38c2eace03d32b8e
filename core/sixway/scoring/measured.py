"""Whether a page has labels enough to be measured, so that nothing about it need be estimated."""

from collections.abc import Callable, Mapping

import numpy as np

from sixway.content.data_article import DATA
from sixway.content.parts import ASIDES
from sixway.scoring.unit_counts import Ints, codes
from sixway.vocabulary import ARTICLE, BOILERPLATE, KIND_CODES, NOT_CLICKED, UNSCORED

NEARLY_ALL = 0.9
"""The share of a page's letters that must be decided, where someone labels it by clicking."""
_UNSEEN = [KIND_CODES[kind] for kind in ASIDES]


def is_measured(
    labels: str,
    clicked: str | None,
    kinds: str,
    kind_rules: Mapping[str, str],
    letters: Callable[[], Ints],
) -> bool:
    """For a page without a reference text. `letters` gives each unit's size, if that is needed."""
    if UNSCORED not in labels:
        return True
    if not (clicked or labels.strip(UNSCORED)):
        return False
    label, kind = codes(labels), codes(kinds)
    by_hand = codes(clicked or NOT_CLICKED * len(labels)) != ord(NOT_CLICKED)
    ruled = {KIND_CODES[name]: rule for name, rule in kind_rules.items()}
    # Files and selectors that name both kinds of text have left the rest out on purpose.
    given = label[~by_hand & ~np.isin(kind, list(map(ord, [*ruled, *_UNSEEN, KIND_CODES[DATA]])))]
    if ord(ARTICLE) in given and ord(BOILERPLATE) in given:
        return True
    decided = by_hand | (label != ord(UNSCORED))
    # Many people leave the title without a label, as the study does.
    spare = [KIND_CODES["title"], *_UNSEEN]
    spare += [code for code, rule in ruled.items() if rule == "unscored"]
    sizes = letters() * (decided | ~np.isin(kind, list(map(ord, spare))))
    return bool(sizes @ decided >= NEARLY_ALL * sizes.sum())
