"""The cost tables, ready to read."""

import math
from collections.abc import Sequence

from core.cost.figures import Row, footprint_rows
from core.cost.footprints import MIB, Footprint
from core.cost.records import label_of
from core.tables.model import DASH, Cell, Column, Table, fraction

_LARGEST = 3


def number(value: float) -> str:
    """Three digits at most after any leading zeros, and never an exponent."""
    places = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{min(max(places, 0), 3)}f}"


def kilobytes(size: float) -> str:
    return f"{size / 1000:,.{0 if size >= 10_000 else 1}f} kB"


def footprint_table(footprints: Sequence[Footprint]) -> Table:
    columns = [
        Column("Extractor"),
        Column("Size", "What the install adds to an empty environment, less bytecode and extras."),
        Column("Packages", "The library and all that it brings with it."),
        Column("Not in the size", "Further space that you may need."),
        Column("Largest packages", "In MiB."),
        Column("Licence", "The library's own, as its metadata states it."),
    ]
    rows = []
    for footprint in footprints:
        who = footprint.contender
        cells = [Cell(label_of(who), note=who.version, colour=who.extractor.colour)]
        if footprint.contents is None:
            rows.append([*cells, Cell("Could not be installed.")])
            continue
        (row,) = footprint_rows([footprint])
        apart = {
            row["runtime"]: "runtime_mb",
            "bytecode": "bytecode_mb",
            "language extras": "extras_mb",
        }
        more = [f"{name} {row[key]:.1f} MiB" for name, key in apart.items() if row[key]]
        largest = [f"{p.name} {p.size / MIB:.1f}" for p in footprint.contents.packages[:_LARGEST]]
        texts = [f"{row['size_mb']:.1f} MiB", str(row["packages"]), ", ".join(more) or DASH]
        rows.append([*cells, *map(Cell, [*texts, ", ".join(largest), row["licence"]])])
    return Table(columns, rows)


def steady_table(speeds: Sequence[Row], sizes: Sequence[int], names: Sequence[str] = ()) -> Table:
    columns = [
        Column("Extractor"),
        Column("Median page", "After warm-up, with the least and the greatest of the repeats."),
        Column("95th percentile", "One page in twenty takes longer than this."),
        Column("Slowest page", "The slowest page's median over the repeats, with its size."),
        Column("CPU hours for a million pages", "From the mean CPU time on pages like these."),
        Column("Answered", "Pages on which it returned text. Failing never lowers a time."),
    ]
    rows = []
    for row in sorted(speeds, key=lambda row: row["median_ms"] or math.inf):
        failed, pages, slowest = row["failed_pages"], row["pages"], row["slowest_page"]
        if row["median_ms"] is None:
            rows.append(
                [_who(row), Cell(f"No figures: it failed on {fraction(failed, pages)} pages.")]
            )
            continue
        mark = "too noisy to rank" if row["too_noisy_to_rank"] else "tie" if row["ties"] else ""
        detail = " · ".join(filter(None, [_range(row, "median", "ms"), mark]))
        which = [kilobytes(sizes[slowest]), *([_short(names[slowest])] if names else [])]
        answered = fraction(pages - failed - row["empty_pages"], pages)
        rows.append(
            [
                _who(row),
                Cell(f"{number(row['median_ms'])} ms", detail),
                Cell(f"{number(row['p95_ms'])} ms"),
                Cell(f"{number(row['slowest_ms'])} ms", " · ".join(which)),
                Cell(number(row["cpu_hours_per_million"])),
                Cell(answered, f"{failed:,} failed" if failed else ""),
            ]
        )
    return Table(columns, rows)


def start_table(speeds: Sequence[Row]) -> Table:
    columns = [
        Column("Extractor"),
        Column("Interpreter start", "From launching Python or Node to the first line of a script."),
        Column("Cold import", "Importing the library into a fresh process."),
        Column("First call", "On one small page, with whatever the library loads late."),
        Column("Peak memory", "The most that the whole process held, interpreter included."),
    ]
    parts = [("start", "ms"), ("import", "ms"), ("first_call", "ms"), ("peak", "mb")]
    rows = [
        [_who(row)]
        + [
            Cell(
                f"{number(row[f'{part}_{unit}'])} {unit.replace('mb', 'MiB')}",
                _range(row, part, unit),
            )
            for part, unit in parts
        ]
        for row in speeds
    ]
    return Table(columns, rows)


def _who(row: Row) -> Cell:
    return Cell(row["label"], note=row["version"], colour=row["colour"])


def _range(row: Row, part: str, unit: str) -> str:
    low, high = (number(row[f"{part}_{end}_{unit}"]) for end in ("low", "high"))
    return f"{low} to {high}" if row["repeats"] > 1 else ""


def _short(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:12]}…{name[-19:]}"
