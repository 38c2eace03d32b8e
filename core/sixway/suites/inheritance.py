"""What a changed page takes over from its earlier versions. Units are matched by their text."""

from collections.abc import Sequence
from dataclasses import replace

from sixway.content.alignment import UnitIndex
from sixway.content.selectors import labels_from_selectors
from sixway.store.entries import Connection, Entry, FromFile
from sixway.store.pages import cutting_of, html_of, unit_texts
from sixway.store.suites import Suite
from sixway.suites.added import Added
from sixway.suites.arrival import merged_tags
from sixway.suites.documents import document_of
from sixway.suites.from_files import (
    details_from_files,
    details_of,
    own_clicks,
    own_fields,
    own_shape,
    with_uploaded_details,
)
from sixway.suites.given_labels import as_clicks, given_labels, is_labelled, overlay
from sixway.suites.places import Places
from sixway.vocabulary import NOT_CLICKED


def inherit(
    db: Connection, suite: Suite, heir: Entry, earlier: Sequence[Entry], added: Added
) -> tuple[Entry, dict[int, int]]:
    """The heir, and how many clicks of each earlier version found no place on it.

    The latest version comes first. It decides each unit that it has, whether clicked or not.
    """
    texts, latest = unit_texts(db, heir.page_id), earlier[0]
    if is_uploaded := (heir.from_file or {}).get("uploaded"):
        heir = _with_details_of(heir, latest, added)
        if heir.id in added.inheriting:
            heir = _with_labels_of(db, suite, heir, latest, texts)
    carried, lost = dict[int, str](), {}
    for old in earlier:
        clicks = own_clicks(old) or NOT_CLICKED * len(old.kinds)
        places = Places.by_text(unit_texts(db, old.page_id), texts)
        carried, lost[old.id] = places.carried(clicks) | carried, places.lost(clicks, NOT_CLICKED)
    clicked = "".join(carried.get(position, NOT_CLICKED) for position in range(len(texts)))
    shape = own_shape(latest) or heir.shape
    if heir.id not in added.arrived:  # It stood beside the other, so its own are the later.
        clicked, shape = overlay(clicked, own_clicks(heir), NOT_CLICKED), own_shape(heir) or shape
    clicked = overlay(heir.clicked, clicked, NOT_CLICKED) if heir.clicked else clicked
    if not is_uploaded:
        fields = {**(heir.fields or {}), **own_fields(latest), **own_fields(heir)} or None
        heir = replace(heir, shape=shape, fields=fields)
    return replace(heir, clicked=as_clicks(clicked)), lost


def _with_details_of(heir: Entry, old: Entry, added: Added) -> Entry:
    """Return an uploaded page with the tags and fields that uploading it over `old` gives."""
    was = heir.from_file or FromFile()
    exported = was.get("exported", False)
    merged, notices = with_uploaded_details(
        replace(old, name=heir.name), details_of(heir), exported
    )
    for notice in notices:
        added.tell(notice)
    tags = {**merged_tags(old, heir, exported), "shape": merged.shape}
    from_file: FromFile = {**was, "last_upload": details_from_files(merged)}
    return replace(heir, **tags, fields=merged.fields, from_file=from_file)


def _with_labels_of(
    db: Connection, suite: Suite, heir: Entry, old: Entry, texts: Sequence[str]
) -> Entry:
    if not (is_labelled(old.labels) or old.clicked or old.reference_id):
        return heir
    apart = cutting_of(db, heir.page_id).apart
    given = given_labels(document_of(db, old), UnitIndex(texts), heir.kinds, apart)
    selected = None
    if old.selected is not None:
        selected = labels_from_selectors(html_of(db, heir.page_id), suite.selectors, apart)
    return replace(
        heir,
        given=given.labels,
        given_hash=old.given_hash,
        kinds=given.kinds,
        reference_id=old.reference_id,
        reference_fit=given.reference_fit,
        selected=selected,
        clicked=None,
    )
