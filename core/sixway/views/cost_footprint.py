"""The size of each install, and its packages and licences."""

from collections.abc import Sequence

from sixway.analysis.cost.footprints import MIB
from sixway.analysis.cost.plan import label_of
from sixway.phrases import DASH, listed
from sixway.store.cost_records import Contents, Footprint
from sixway.views.cost_words import contender_cell, day, mebibytes, most
from sixway.views.document import Aside, Block, Grid, Text
from sixway.views.reveal import Reveal
from sixway.views.table import Cell, Column, Table

_LARGEST = 3
_COLUMNS = [
    Column("Extractor"),
    Column("Size", "What the install adds to an empty environment, less bytecode and extras."),
    Column("Packages", "The library and all that it brings with it."),
    Column("Not in the size", "Further space that it may need."),
    Column("Largest packages (MiB)"),
    Column("Licence", "The library's own, as its metadata states it."),
]

_Sized = list[tuple[str, Contents]]


def footprint_blocks(footprints: Sequence[Footprint], reveal: Reveal) -> list[Block]:
    if not footprints:
        return []
    footprints = sorted(footprints, key=lambda f: f.contents.size if f.contents else float("inf"))
    sized = [(label_of(f.contender), f.contents) for f in footprints if f.contents]
    blocks: list[Block] = [Text("Footprint", "heading")]
    blocks += [Text(_extremes(sized))] if len(sized) > 1 else []
    blocks.append(Grid(Table(_COLUMNS, list(map(_row, footprints)))))
    if failed := [footprint for footprint in footprints if footprint.problem]:
        blocks.append(Text(_failures(failed, reveal), "caution"))
    if sized:
        blocks.append(Text(_method([f for f in footprints if f.contents], sized), "caption"))
        blocks.append(Aside("Every package and its licence", [Grid(_packages(sized))]))
    return blocks


def _extremes(sized: _Sized) -> str:
    count, least, greatest = len(sized), sized[0][1].size, sized[-1][1].size
    field = f"Of the {count} that were installed, and not counting Python or Node,"
    if least == greatest:
        return f"{field} each takes {mebibytes(least)}."
    smallest, largest = (
        f"{listed([label for label, found in sized if found.size == size])} ({mebibytes(size)})"
        for size in (least, greatest)
    )
    small, large = most("small", count), most("larg", count)
    return f"{field} the {small} is {smallest}, and the {large} {largest}."


def _failures(failed: Sequence[Footprint], reveal: Reveal) -> str:
    said = f"{listed([label_of(f.contender) for f in failed])} could not be installed."
    if kept := sorted({day(f.measured) for f in failed if f.contents}):
        said += f" The sizes stored on {listed(kept)} are kept."
    return f"{said} {failed[0].problem}" if reveal.team else said


def _method(installed: Sequence[Footprint], sized: _Sized) -> str:
    systems = {f"{f.machine['system'].split()[0]} {f.machine['architecture']}" for f in installed}
    days = {day(footprint.measured) for footprint in installed}
    runtimes = "".join(
        f" {label} counts its DOM, and also needs {found.runtime}."
        for label, found in sized
        if found.runtime
    )
    return (
        f"Each was installed alone in an empty environment, on {listed(sorted(systems))}, on "
        f"{listed(sorted(days))}. Sizes count neither bytecode nor language extras.{runtimes}"
    )


def _row(footprint: Footprint) -> list[Cell]:
    who = contender_cell(label_of(footprint.contender), footprint.contender)
    if (found := footprint.contents) is None:
        return [who, Cell("Could not be installed.")]
    apart = {
        found.runtime: found.runtime_size,
        "bytecode": found.bytecode_size,
        "language extras": found.extras_size,
    }
    on_disk = f"{found.allocated_size / MIB:.1f}\xa0on\xa0disk" if found.allocated_size else ""
    return [
        who,
        Cell(mebibytes(found.size), note=on_disk),
        Cell(str(len(found.packages))),
        Cell(", ".join(f"{name}: {mebibytes(n)}" for name, n in apart.items() if n) or DASH),
        Cell(", ".join(f"{p.name} {p.size / MIB:.1f}" for p in found.packages[:_LARGEST])),
        Cell(found.licence),
    ]


def _packages(sized: _Sized) -> Table:
    columns = [Column(title) for title in ("Extractor", "Package", "Version", "MiB", "Licence")]
    rows = [
        list(map(Cell, (label, p.name, p.version, f"{p.size / MIB:.2f}", p.licence)))
        for label, found in sized
        for p in found.packages
    ]
    return Table(columns, rows)
