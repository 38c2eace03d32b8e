from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from sixway.runtimes import Extracted
from sixway.scoring.counts import LabelledPage, Output, Parts, count
from sixway.store.extractions import NewExtraction, as_columns, attempts_on_html, save_extractions
from tests.sample_pages import numbered, run_pages


def test_two_writers_store_the_same_answers_in_opposite_orders(store):
    page_id, together = run_pages(store, numbered(1), "resiliparse").pages[0].page_id, Barrier(2)
    nothing = as_columns(count(LabelledPage([], ""), [Output()], Parts.CONDITION)[0])
    made = [NewExtraction(page_id, (1, n), Extracted("empty"), nothing) for n in range(2000)]

    def save(rows):
        together.wait()
        save_extractions(store, rows)

    with ThreadPoolExecutor(2) as writers:
        list(writers.map(save, (made, made[::-1])))
    assert len(attempts_on_html(store, [page_id], [1])[page_id, 1]) == 2000
