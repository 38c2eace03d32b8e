"""`sixway show`: what a contender gets wrong, or what became of one page."""

import argparse
import sys

from sixway.analysis.verdict import Verdict, decide
from sixway.cli import options
from sixway.cli.output import command_line, next_step, print_blocks
from sixway.errors import UserError
from sixway.phrases import some_of
from sixway.runs.left_out import wall_on
from sixway.runs.results import Results, RunContender, load_results, page_detail
from sixway.store import Store, open_store
from sixway.store.runs import chosen_run
from sixway.views import failures
from sixway.views.breakdown import page_table
from sixway.views.document import Block, Grid, Text
from sixway.views.markdown import terminal_text
from sixway.views.page import block_list, first_view, units_in_view
from sixway.views.show import mistake_blocks
from sixway.views.walls import about_a_page

_MOST_DOUBTFUL = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    options.add_run(parser)
    parser.add_argument(
        "-e", "--extractor", metavar="CONTENDER", help="one of the run's (default: its pick)"
    )
    parser.add_argument(
        "--page",
        metavar="NAME",
        help="show this page's blocks or, with -e, that contender's output; by its name, address "
        "or number",
    )
    options.add_store(parser)


def run(args: argparse.Namespace) -> int:
    """Print a contender's mistakes, a page's blocks, or one output."""
    store = open_store(args.db, create=False)
    verdict = decide(store, load_results(store, chosen_run(store, args.run).id))
    results = verdict.results
    slot = _slot_named(results, args.extractor) if args.extractor else None
    if args.page is None:
        blocks = _overview(store, verdict, slot)
        command = command_line(args, store, "show", results.run.id, "--page", "1")
        print_blocks([*blocks, *next_step("see any page's blocks, by its number", command)])
    elif slot is None:
        print_blocks(_page_blocks(store, results, _place_named(results, args.page)))
    else:
        _print_output(store, results, _place_named(results, args.page), slot)
    return 0


def _overview(store: Store, verdict: Verdict, slot: int | None) -> list[Block]:
    """Build a contender's mistakes, and the list of pages whose figures are in doubt."""
    results, blocks = verdict.results, list[Block]()
    if slot is None and verdict.candidates:
        slot = (verdict.pick or verdict.candidates[0]).slot
    if slot is not None and results.totals["pages"][slot]:
        blocks += mistake_blocks(store, results, slot)
    if places := failures.doubtful(results):
        shown = places[:_MOST_DOUBTFUL]
        title = f"{failures.DOUBTFUL_TITLE} ({len(shown):,} of {len(places):,})"
        blocks += [Text(title, "heading"), Grid(failures.doubtful_table(results, shown))]
    return blocks


def _page_blocks(store: Store, results: Results, place: int) -> list[Block]:
    detail = page_detail(store, results, place)
    page, view = detail.page, first_view(detail)
    blocks: list[Block] = [Text(page.shown_name, "lead")]
    if wall := wall_on(page):
        blocks.append(Text(about_a_page(wall), "caution"))
    units = units_in_view(detail, view, results.able)
    blocks.append(Grid(page_table(results, [place], results.lead_metric or "kept")))
    if hidden := len(detail.texts) - len(units):
        said = f"Not shown: {hidden:,} blocks that are not article, and that no extractor kept."
        blocks.append(Text(said, "caption"))
    return [*blocks, Grid(block_list(results, detail, units))]


def _print_output(store: Store, results: Results, place: int, slot: int) -> None:
    """Print the text as it was returned. Only a terminal is spared its control characters."""
    row, name = page_detail(store, results, place).extractions[slot], results.contenders[slot].label
    if row is None:
        raise UserError(f"{name} was not run on this page.")
    if not row.returned.strip():
        print(terminal_text(f"{name} returned no text. {row.error or ''}".strip()), file=sys.stderr)
    elif sys.stdout.isatty():
        print("\n".join(terminal_text(line.expandtabs()) for line in row.returned.splitlines()))
    else:
        print(row.returned)


def _slot_named(results: Results, name: str) -> int:
    """Return the slot of the contender with this label, this spec or this extractor."""
    wanted = name.strip().lower()
    by_label = [each for each in results.contenders if each.label.lower() == wanted]
    by_spec = [each for each in results.contenders if wanted in _names_of(each)]
    found = by_label or by_spec
    if len(found) != 1:
        labels = ", ".join(repr(each.label) for each in found or results.contenders)
        fault = "fits several contenders" if found else "is no contender of this run"
        raise UserError(f"{name!r} {fault}. Choose from: {labels}.")
    if found[0].problem:
        raise UserError(f"{found[0].label} did not run: {found[0].problem}")
    return found[0].slot


def _names_of(who: RunContender) -> set[str]:
    """Return the ways in which `sixway run` may have been told this contender, in lower case."""
    settings = ",".join(f"{key}={value}" for key, value in sorted(who.params.items()))
    heads = [who.extractor, f"{who.extractor}=={who.version}"]
    return {name.lower() for head in heads for name in (head, f"{head}:{settings}")}


def _place_named(results: Results, name: str) -> int:
    """Return the place of the page with this name, address or number. Part of a name will do."""
    names = [{page.name, page.shown_name, page.url or page.name} for page in results.pages]
    found = [place for place, own in enumerate(names) if name in own]
    if not found and name.isdecimal() and 0 < int(name) <= len(names):
        return int(name) - 1
    if not found:
        part = name.lower()
        found = [place for place, own in enumerate(names) if any(part in n.lower() for n in own)]
    if len(found) == 1:
        return found[0]
    if not found:
        raise UserError(f"This run has no page {name!r}. Its pages are 1 to {len(names):,}.")
    choices = some_of([f"{place + 1} ({results.pages[place].shown_name})" for place in found])
    raise UserError(f"{name!r} fits several pages. Give the number of one: {choices}.")
