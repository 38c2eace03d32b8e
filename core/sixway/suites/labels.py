"""Change a suite's labels. Clicks win over kind rules, those over selectors, those over files."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, update

from sixway.content.selectors import check_selectors, labels_from_selectors
from sixway.errors import UserError
from sixway.store import Store
from sixway.store.pages import html_of
from sixway.store.schema import entries, suites
from sixway.store.suites import own_suite_in, suite_entries
from sixway.suites.given_labels import NOT_CLICKED, overlay
from sixway.vocabulary import CHOICES, KIND_CODES, LABELS, UNSCORED


def compose(
    entry: Mapping[Any, Any], kind_rules: Mapping[str, str], with_clicks: bool = True
) -> str:
    """The labels that count, from an entry's `given`, `selected`, `clicked` and `kinds`."""
    labels = overlay(entry["given"], entry["selected"])
    # A rule alone must not make an unlabelled page look labelled.
    if kind_rules and (is_labelled(labels) or is_labelled(entry["clicked"])):
        ruled = {KIND_CODES[kind]: CHOICES[rule] for kind, rule in kind_rules.items()}
        labels = "".join(
            ruled.get(k, label) for k, label in zip(entry["kinds"], labels, strict=True)
        )
    return overlay(labels, entry["clicked"], NOT_CLICKED) if with_clicks else labels


def is_labelled(labels: str | None) -> bool:
    return bool(labels and labels.strip(UNSCORED + NOT_CLICKED))


def get_entry(store: Store, entry_id: int) -> Row:
    with store.read() as db:
        return _entry_in(db, entry_id)


def set_labels(store: Store, entry_id: int, changes: Mapping[int, str]) -> str:
    """Set units' label codes, or NOT_CLICKED to take a click back. Returns the page's labels.

    Only the named units change, so two people can label one page at once.
    """
    with store.write() as db:
        suite = own_suite_in(db, _entry_in(db, entry_id).suite_id)
        entry = dict(_entry_in(db, entry_id)._mapping)  # Read again, now that no one else writes.
        clicked = list(entry["clicked"] or NOT_CLICKED * len(entry["given"]))
        for position, code in changes.items():
            if not 0 <= position < len(clicked) or code not in (*LABELS, NOT_CLICKED):
                raise UserError(f"Unit {position} cannot have the label {code!r}.")
            clicked[position] = code
        entry["clicked"] = "".join(clicked) if set(clicked) - {NOT_CLICKED} else None
        labels = compose(entry, suite.kind_rules)
        changing = update(entries).where(entries.c.id == entry_id)
        db.execute(changing.values(clicked=entry["clicked"], labels=labels))
    return labels


def set_kind_rules(store: Store, suite_id: int, rules: Mapping[str, str]) -> None:
    for kind, rule in rules.items():
        if kind not in KIND_CODES or rule not in CHOICES:
            raise UserError(
                f"{kind}={rule} is no rule. Give a kind ({', '.join(KIND_CODES)}) "
                f"and one of {', '.join(CHOICES)}."
            )
    with store.write() as db:
        own_suite_in(db, suite_id)
        db.execute(update(suites).where(suites.c.id == suite_id).values(kind_rules=dict(rules)))
        _recompose(db, suite_id, rules, {})


def selected_labels(
    store: Store, suite_id: int, selectors: Mapping[str, str]
) -> Iterator[tuple[Row, str]]:
    """What these selectors would label on each page of the suite. Nothing is saved."""
    check_selectors(selectors)
    for entry in suite_entries(store, suite_id):
        with store.read() as db:
            html = html_of(db, entry.page_id)
        yield entry, labels_from_selectors(html, selectors)


def set_selectors(
    store: Store,
    suite_id: int,
    selectors: Mapping[str, str],
    on_page: Callable[[int], object] = lambda done: None,
) -> None:
    """Selectors also label pages that are added later. Empty ones take their labels back."""
    selectors = {label: css.strip() for label, css in selectors.items() if css.strip()}
    selected: dict[int, str | None] = {e.id: None for e in suite_entries(store, suite_id)}
    found = selected_labels(store, suite_id, selectors) if selectors else ()
    for done, (entry, labels) in enumerate(found, 1):
        selected[entry.id] = labels
        on_page(done)
    with store.write() as db:
        suite = own_suite_in(db, suite_id)
        db.execute(update(suites).where(suites.c.id == suite_id).values(selectors=selectors))
        _recompose(db, suite_id, suite.kind_rules, selected)


def _recompose(
    db: Connection, suite_id: int, rules: Mapping[str, str], selected: Mapping[int, str | None]
) -> None:
    changes = []
    for row in db.execute(select(entries).where(entries.c.suite_id == suite_id)).mappings().all():
        entry = {**row, "selected": selected.get(row["id"], row["selected"])}
        labels = compose(entry, rules)
        if (labels, entry["selected"]) != (row["labels"], row["selected"]):
            changes.append({"entry": row["id"], "labels": labels, "selected": entry["selected"]})
    if changes:
        db.execute(update(entries).where(entries.c.id == bindparam("entry")), changes)


def _entry_in(db: Connection, entry_id: int) -> Row:
    row = db.execute(select(entries).where(entries.c.id == entry_id)).first()
    if row is None:
        raise UserError("That page has been removed from its suite.")
    return row
