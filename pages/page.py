"""Page: exactly what each extractor did with one page."""

from html import escape
from itertools import groupby
from typing import Any

import streamlit as st

from pages.widgets.adding_pages import show_notices
from pages.widgets.address import choose_contender, choose_harm, choose_view, from_address, link
from pages.widgets.display import (
    caption,
    caution,
    component,
    one_screenful,
    show_key,
    show_linked,
    show_table,
)
from pages.widgets.fields import show_fields
from pages.widgets.notes import show_notes
from pages.widgets.outdated import offer_rescoring
from pages.widgets.run_choice import choose_page, titled_results
from sixway.analysis.standing import standing_of
from sixway.content.markdown import as_html
from sixway.content.safe_view import safe_view
from sixway.phrases import counted, listed
from sixway.runs.left_out import wall_on
from sixway.runs.results import PageDetail, Results, page_detail
from sixway.store import Store, open_store
from sixway.store.pages import cutting_of, html_of, reference_of
from sixway.store.runs import notices_of
from sixway.views import page
from sixway.views.breakdown import page_table
from sixway.views.cautions import has_poor_reference
from sixway.views.damage import cases_of, side_by_side
from sixway.views.markdown import dot, tint
from sixway.views.walls import about_a_page
from sixway.vocabulary import OK

_UNITS_ON_SCREEN = 100
_SHOWN_CHARS, _FEW_CASES = 100_000, 5
_DISAGREEMENT = "Disagreement among all"


def show_page(store: Store, results: Results, place: int, detail: PageDetail) -> None:
    """Show a page's figures, and the view of it that the reader has chosen."""
    _show_facts(detail)
    scored = standing_of(store, results).results
    show_linked(page_table(scored, [place], scored.lead_metric or "kept"), "figures", "grid")
    for contender, row in zip(results.contenders, detail.extractions, strict=True):
        if row and row.error:
            caption(f"{contender.label}: {row.error}")
    views = {
        "Blocks": lambda: _blocks(results, detail, page.first_view(detail)),
        "Damage": lambda: _damage(store, results, detail),
        "Fields": lambda: show_fields(store, results, place, detail.page.fields),
        "The page": lambda: _page_itself(store, results, detail),
        "Outputs": lambda: _outputs(results, detail, [c.slot for c in results.contenders], 3),
        "Compare two": lambda: _compare_two(results, detail),
        "Source": lambda: _source(store, detail),
    }
    views[choose_view("View", list(views), "view")]()


def _show_facts(detail: PageDetail) -> None:
    page = detail.page
    facts = [
        counted(len(detail.texts), "block"),
        f"{page.size / 1000:,.1f} kB",
        page.url,
        page.note,
    ]
    caption(" · ".join(filter(None, facts)))
    if page.cut_short:
        caution(
            "libxml2 silently cuts this page short, so trafilatura, newspaper4k, goose3 and "
            "jusText may see only its start. The blocks below cover all of it."
        )
    if wall := wall_on(page):
        caution(about_a_page(wall))
    if has_poor_reference(page):
        caution(
            f"Only {page.reference_fit:.0%} of the reference text is on this page. The reference "
            "may be wrong, or may belong to another page."
        )


def _blocks(results: Results, detail: PageDetail, start: str) -> None:
    """Show the page's blocks, with what each contender did to them."""
    with st.container(horizontal=True, vertical_alignment="center"):
        view = _choose_blocks(start)
        look: dict[str, Any] = {
            "placeholder": "All extractors",
            "label_visibility": "collapsed",
            "width": 190,
        }
        slot = choose_contender(results, "For", None, "of", **look)
    others = [each.slot for each in results.contenders if each.slot != slot]
    judged = others if slot is None else [slot]
    slots = list(dict.fromkeys([*judged, *others]))
    _show_clicked(results, detail, slots)
    _grid(results, detail, view, judged, slots)


def _show_clicked(results: Results, detail: PageDetail, slots: list[int]) -> None:
    """Show first the block that a link has led to, until the reader turns to another page."""
    asked, here = st.query_params.get("block", ""), (results.run.id, detail.page.position)
    was_asked, was_here = st.session_state.get("clicked block", (None, here))
    if asked == was_asked and here != was_here:
        st.query_params.pop("block", None)
        asked = ""
    st.session_state["clicked block"] = asked, here
    if asked.isdecimal() and 0 < int(asked[:9]) <= len(detail.texts):
        caption("The block that you clicked:")
        show_table(page.unit_grid(results, detail, [int(asked[:9]) - 1], slots), "grid")


def _choose_blocks(start: str) -> str:
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    views = [
        *page.VIEWS,
        *(view for view in page.MODEL_VIEWS if view == st.query_params.get("show")),
    ]
    return from_address("Show", views, "show", start, st.pills, **look)


def _grid(
    results: Results, detail: PageDetail, view: str, judged: list[int], slots: list[int]
) -> None:
    """Show the blocks that `view` chooses by the `judged` contenders, with columns for `slots`."""
    if not detail.texts:
        st.info("This page has no visible text.")
        return
    if not (shown := page.units_in_view(detail, view, judged)):
        st.info("No block is in this view, so those that are article or were kept are shown.")
        shown = page.units_in_view(detail, page.IN_PLAY, slots)
    shown_now = one_screenful(shown, _UNITS_ON_SCREEN, "part", "blocks")
    show_table(page.unit_grid(results, detail, shown_now, slots), "grid")


def _damage(store: Store, results: Results, detail: PageDetail) -> None:
    """Show the page's cases of damage, beside the outputs."""
    with st.container(horizontal=True):
        only = choose_contender(results, "Extractor", width=220)
        what = choose_harm(width=220)
    slots = results.able if only is None else [only]
    cases = [(slot, case) for slot in slots for case in cases_of(detail, slot, what)]
    if not cases:
        st.success("There is no such case on this page.")
    if only is None:  # A few of each, so that one extractor does not hide the others.
        cases = [
            (slot, case) for slot in slots for case in cases_of(detail, slot, what)[:_FEW_CASES]
        ]
    for slot, own in groupby(one_screenful(cases, 40, "part", "cases"), key=lambda each: each[0]):
        show_table(side_by_side(store, results, detail, slot, [case for _, case in own]), "sides")
        if only is None and (total := len(cases_of(detail, slot, what))) > _FEW_CASES:
            caption(f"The first {_FEW_CASES} of {total:,}. Choose this extractor to see them all.")


def _page_itself(store: Store, results: Results, detail: PageDetail) -> None:
    rows = {
        c.label: row for c, row in zip(results.contenders, detail.extractions, strict=True) if row
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = st.selectbox(
            "Colour by", [_DISAGREEMENT, *rows], key="colour", bind="query-params", width=320
        )
        own_styles = st.toggle("Use the page's own styles", key="styled", bind="query-params")
    marks = []
    if by == _DISAGREEMENT:
        key = {"kept by all": tint("good"), "disputed": tint("warn", 1.4), "kept by none": "none"}
        for unit in range(len(detail.texts)):
            names = [results.contenders[slot].label for slot in page.keepers(detail, unit)]
            if not names:
                word = "kept by none"
            elif len(names) == len(rows):
                word = "kept by all"
            else:
                word = "disputed"
            marks.append((key[word], f"Kept by {listed(names) or 'none'}"))
    else:
        words = list(map(page.outcome_word, detail.page.labels, rows[by].amounts))
        key = {word: tint(*tone) for word, tone in page.OUTCOME_TONES.items() if word in words}
        marks = [(key[word], word) for word in words]
    show_key(key.items())
    with store.read() as db:
        html, cutting = html_of(db, detail.page.page_id), cutting_of(db, detail.page.page_id)
    view = safe_view(html, marks, own_styles, _first_wanted(detail), detail.texts, cutting.apart)
    component("sandbox")(key="page frame", data=view)
    st.caption(
        "Nothing in this frame runs or loads, so linked images and style sheets are missing."
    )


def _first_wanted(detail: PageDetail) -> int:
    """The first of the units that the most contenders kept."""
    return max(range(len(detail.texts)), key=lambda n: len(page.keepers(detail, n)), default=0)


def _outputs(results: Results, detail: PageDetail, slots: list[int], across: int) -> None:
    """Show these contenders' outputs side by side."""
    aligned, rows = page.alignments(detail), map(detail.extractions.__getitem__, slots)
    rendered = any(row and row.markdown for row in rows) and st.toggle(
        "Render Markdown", key="rendered", bind="query-params"
    )
    for number, slot in enumerate(slots):
        if number % across == 0:
            columns = st.columns(across)
        contender, row, found = results.contenders[slot], detail.extractions[slot], aligned[slot]
        with columns[number % across]:
            st.html(f"<b>{dot(contender.colour)}{escape(contender.label)}</b>")
            if row is None or found is None:
                why = contender.problem
                caption(f"Did not run. {why}" if why else "Not measured on this page.")
                continue
            facts: list = [
                counted(len(row.returned), "character")
                if row.status == OK
                else row.error or "No text",
                row.markdown and "Markdown",
                row.tokens and counted(row.tokens, "token"),
                row.language and f"language given: {row.language}",
                row.precheck is not None and f"pre-check: {'yes' if row.precheck else 'no'}",
                row.repeated_letters and f"{counted(row.repeated_letters, 'letter')} repeated",
            ]
            caption(" · ".join(filter(None, facts)))
            if rendered and row.markdown:
                view = safe_view(as_html(row.markdown[:_SHOWN_CHARS]), ())
                component("sandbox")(key=f"markdown frame {slot}", data=view)
            elif row.status == OK:
                _show_text(row.returned)
            if stray := found.stray_passages():
                with st.expander(f"On no block: {counted(found.stray_letters, 'letter')}"):
                    _show_text("\n".join(stray))


def _compare_two(results: Results, detail: PageDetail) -> None:
    labels = [contender.label for contender in results.contenders]
    if len(labels) < 2:
        st.info("This run has one contender. Start a run with two or more to compare them.")
        return
    left, right = st.columns(2)
    first = left.selectbox("This one", labels, key="first", bind="query-params")
    second = right.selectbox("Against", labels, 1, key="second", bind="query-params")
    slots = [labels.index(first), labels.index(second)]
    _grid(results, detail, _choose_blocks("Disagreements"), slots, slots)
    _outputs(results, detail, slots, 2)


def _source(store: Store, detail: PageDetail) -> None:
    """Show the text that the extractors were given."""
    with store.read() as db:
        html = html_of(db, detail.page.page_id)
        reference = reference_of(db, detail.page.reference_id)
    st.caption("The text that every extractor was given.")
    _show_text(html)
    # Under an .html name, a double click would run the page.
    st.download_button(
        "Download the source", lambda: html, "source.html.txt", "text/plain", on_click="ignore"
    )
    if reference:
        texts = (reference.text, "\n".join(reference.wanted), "\n".join(reference.unwanted))
        for title, text in zip(
            ("Reference text", "Must have", "Must not have"), texts, strict=True
        ):
            if text:
                st.subheader(title, anchor=False)
                _show_text(text)


def _show_text(text: str) -> None:
    st.html(f'<div class="sw-output" dir="auto">{escape(text[:_SHOWN_CHARS].strip())}</div>')
    if len(text) > _SHOWN_CHARS:
        st.caption(f"The first {_SHOWN_CHARS:,} of {len(text):,} characters.")


def main() -> None:
    """Draw the screen."""
    store = open_store()
    results = titled_results(store, "Page")
    offer_rescoring(store, results.run, "page")
    if len(results.pages) == 1:  # An upload of one page comes straight here.
        show_notices(notices_of(store, results.run.id))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = choose_page(results)
        if not results.run.built_in:
            link("label", "Label this page", "edit_note", run=results.run.id, page=str(place))
    show_page(store, results, place, page_detail(store, results, place))
    show_notes(store, results.run, results.pages[place])


main()
