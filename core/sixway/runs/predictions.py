"""Score another tool's ready-made output as one of a run's contenders."""

from sqlalchemy import update

from sixway.errors import UserError
from sixway.inputs import Notice, Predictions
from sixway.runs.recorder import extraction_row, pages_of, record_results
from sixway.runtimes import Extracted
from sixway.scoring.outcomes import PageText
from sixway.store import Store, id_by_hash, insert_new
from sixway.store.pages import unit_texts
from sixway.store.schema import contenders, extractions, run_contenders
from sixway.store.suites import READY_MADE
from sixway.vocabulary import EMPTY, ERROR, OK


def record_predictions(store: Store, run_id: str, slot: int, given: Predictions) -> list[Notice]:
    """A page that the file leaves out counts as unanswered, so leaving pages out gains nothing."""
    # Which text a page gets depends on its name in this run, so no other run may reuse these.
    row = {"extractor": given.name, "version": given.version or "", "params": {}, "setup": {}}
    with store.write() as db:
        contender_id = id_by_hash(db, contenders, {**row, "hash": f"{READY_MADE}{run_id} {slot}"})
        mine = (run_contenders.c.run_id == run_id) & (run_contenders.c.slot == slot)
        db.execute(update(run_contenders).where(mine).values(contender_id=contender_id))
    missing, total, example = 0, 0, ""
    for chunk in pages_of(store, run_id):
        rows = []
        for page in chunk:
            text = given.text_for(page.name, page.url)
            if text is None:
                missing, example = missing + 1, example or page.name
                extracted = Extracted(ERROR, error="The file has no text for this page.")
            else:
                extracted = Extracted(OK if text.strip() else EMPTY, text)
            with store.read() as db:
                units = PageText(unit_texts(db, page.page_id))
            rows.append(extraction_row(page, units, (contender_id, page.position), extracted, 1))
        with store.write() as db:
            insert_new(db, extractions, rows)
        record_results(store, [(page, {slot: (contender_id, page.position)}) for page in chunk])
        total += len(chunk)
    if missing == total:
        raise UserError(
            f"{given.name} has a text for none of these pages. Its ids must be the pages' file "
            f"names or URLs: it has {next(iter(given.texts))!r}, and a page is {example!r}."
        )
    message = f"It has no text for {missing} of {total} pages. They count as unanswered."
    return [Notice(given.name, message, "warning")] if missing else []
