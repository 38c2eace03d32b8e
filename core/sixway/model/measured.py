"""Which pages have labels enough to be measured, so that nothing about them need be estimated."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from sixway.scoring.unit_counts import codes
from sixway.store import Store
from sixway.store.pages import unpack_sizes
from sixway.store.schema import pages, reference_texts, run_pages, runs, suites
from sixway.store.suites import BUILT_IN, chunks
from sixway.vocabulary import KIND_CODES, UNSCORED

MAX_UNITS = 50_000
"""A page with more gets no suggestions."""
NEARLY_ALL = 0.9
"""The share of a page's letters that must be labelled."""


def measured_mask(store: Store, run_page_rows: Sequence[Any]) -> NDArray[np.bool_]:
    """For each page of one run: whether it has a reference text, or nearly all its labels."""
    mask = np.array([UNSCORED not in page.labels for page in run_page_rows], bool)
    unclear = [(place, run_page_rows[place]) for place in np.flatnonzero(~mask).tolist()]
    unclear = [(place, p) for place, p in unclear if p.reference_id or p.labels.strip(UNSCORED)]
    if not unclear:
        return mask
    rules = select(suites.c.kind_rules).join_from(runs, suites)
    with store.read() as db:
        ruled = db.scalar(rules.where(runs.c.id == run_page_rows[0].run_id)) or {}
        ignored = [ord(KIND_CODES[kind]) for kind, rule in ruled.items() if rule == "unscored"]
        for chunk in chunks(range(len(unclear))):
            rows = [unclear[number] for number in chunk]
            r = reference_texts.c
            asked = r.id.in_({page.reference_id for _, page in rows if page.reference_id})
            with_text = set(db.scalars(select(r.id).where(asked, r.has_text)))
            query = select(pages.c.id, pages.c.unit_sizes)
            found = db.execute(query.where(pages.c.id.in_({page.page_id for _, page in rows})))
            sizes = {row.id: unpack_sizes(row.unit_sizes)[0] for row in found}
            for place, page in rows:
                has_label = codes(page.labels) != ord(UNSCORED)
                # Many people leave the title without a label on purpose, as the study does.
                spare_title = ~has_label & (codes(page.kinds) == ord(KIND_CODES["title"]))
                letters = sizes[page.page_id] * ~(spare_title | np.isin(codes(page.kinds), ignored))
                labelled = letters @ has_label
                enough = labelled >= NEARLY_ALL * letters.sum()
                mask[place] = enough or page.reference_id in with_text
    return mask


def wants_suggestions(store: Store, run_id: str) -> bool:
    """Whether some page has neither full labels nor a reference. Built-in pages never do."""
    p = run_pages.c
    open_pages = select(run_pages).where(
        p.run_id == run_id, p.reference_id.is_(None), p.labels.contains(UNSCORED)
    )
    with store.read() as db:
        origin = db.scalar(
            select(suites.c.origin).join_from(runs, suites).where(runs.c.id == run_id)
        )
    if (origin or "").startswith(BUILT_IN):
        return False
    last = -1
    while True:
        with store.read() as db:
            query = open_pages.where(p.position > last).order_by(p.position).limit(200)
            chunk = db.execute(query).all()
        if not chunk or not measured_mask(store, chunk).all():
            return bool(chunk)
        last = chunk[-1].position
