"""Score another tool's ready-made output as one of a run's contenders."""

from sixway.errors import UserError
from sixway.inputs import Notice, Predictions
from sixway.runs.recorder import pages_of, record_given
from sixway.runtimes import Extracted
from sixway.store import Store
from sixway.store.ready_made import add_ready_made
from sixway.vocabulary import EMPTY, ERROR, MARKDOWN, OK, TEXT


def record_predictions(store: Store, run_id: str, slot: int, given: Predictions) -> list[Notice]:
    """A page that the file leaves out counts as unanswered, so leaving pages out gains nothing."""
    pages = [(p.name, p.url, p.page_id) for chunk in pages_of(store, run_id) for p in chunk]
    keys = given.keys_for(pages)
    if not any(key is not None for key in keys):
        raise UserError(
            f"{given.name} has a text for none of these pages. Its ids must be the pages' file "
            f"names or URLs: it has {next(iter(given.texts))!r}, and a page is {pages[0][0]!r}."
        )

    def output(position: int) -> Extracted:
        if (key := keys[position]) is None:
            return Extracted(ERROR, error="The file has no text for this page.")
        text, format = given.texts[key], MARKDOWN if key in given.markdown else TEXT
        fields = given.fields.get(key)
        return Extracted(OK if text.strip() else EMPTY, text, format=format, fields=fields)

    contender_id = add_ready_made(store, run_id, slot, given.name, given.version or "")
    for chunk in pages_of(store, run_id):
        record_given(store, slot, contender_id, [(page, output(page.position)) for page in chunk])
    missing, total = keys.count(None), len(keys)
    message = f"It has no text for {missing} of {total} pages. They count as unanswered."
    warnings = [*given.warnings, *[message] * bool(missing)]
    return [Notice(given.name, warning, "warning") for warning in warnings]
