"""What the cost figures say, what they rest on, and where they can mislead."""

import statistics
import time
from collections import defaultdict
from collections.abc import Sequence

from sixway.analysis.cost.figures import Row, footprint_rows
from sixway.analysis.cost.footprints import Footprint
from sixway.analysis.cost.records import BESIDE_OTHERS, DOCUMENTED, WITH_EXTRAS, label_of
from sixway.analysis.cost.tables import kilobytes, number
from sixway.analysis.cost.timings import Timing
from sixway.phrases import counted, listed
from sixway.runs.results import Results
from sixway.runtimes.machine import machine_line


def day(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(when))


def footprint_sentences(footprints: Sequence[Footprint]) -> list[str]:
    rows = sorted(footprint_rows(footprints), key=lambda row: row["size_mb"])
    if not rows:
        return []
    least, most = (f"{row['label']} ({row['size_mb']:.1f} MiB)" for row in (rows[0], rows[-1]))
    found = [f"The smallest install is {least}, and the largest {most}."] * (len(rows) > 1)
    found += [
        f"{row['label']} counts jsdom, and also needs {row['runtime']} "
        f"({row['runtime_mb']:.0f} MiB here)."
        for row in rows
        if row["runtime"]
    ]
    systems = {
        f"{f.machine['system'].split()[0]} {f.machine['architecture']}"
        for f in footprints
        if f.machine
    }
    days = sorted({day(row["measured"]) for row in rows})
    return [
        *found,
        f"Each was installed alone in an empty environment, on {listed(sorted(systems))}, on "
        f"{listed(days)}. Sizes count neither bytecode nor language extras, which stand apart.",
    ]


def footprint_cautions(footprints: Sequence[Footprint]) -> list[str]:
    failed = [footprint for footprint in footprints if footprint.problem]
    if not failed:
        return []
    found = f"{listed([label_of(f.contender) for f in failed])} could not be installed."
    if kept := sorted({day(f.measured) for f in failed if f.measured}):
        found += f" The sizes stored on {listed(kept)} are kept."
    return [f"{found} {failed[0].problem}"]


def speed_sentences(timing: Timing) -> list[str]:
    found, ranked = [], timing.ranked
    if len(ranked) > 1:
        first, second, last = ranked[0], ranked[1], ranked[-1]
        if ties := timing.ties(first):
            names = listed([speed.subject.label for speed in (first, *ties)])
            found.append(f"{names} are the fastest, and too close to rank.")
        else:
            found.append(
                f"{first.subject.label} is the fastest, at {number(first.median_ms)} ms for the "
                f"median page. {second.subject.label} takes "
                f"{_times(second.median_ms / first.median_ms)} as long"
                + f", and {last.subject.label} {_times(last.median_ms / first.median_ms)}"
                * (last is not second)
                + "."
            )
    repeats = sorted({len(speed.subject.repeats) for speed in timing.speeds})
    if repeats:
        times = " or ".join([*map(str, repeats[:-1]), counted(repeats[-1], "repeat")])
        found.append(
            f"Timed on {timing.measured_on} (median size "
            f"{kilobytes(statistics.median(timing.page_sizes))}) on {day(timing.measured)}: "
            f"{times}, each in a fresh process, one at a time. {machine_line(timing.machine)}."
        )
    return found


def dom_sentences(timing: Timing) -> list[str]:
    found = []
    for speed in timing.speeds:
        if speed.has_figures and (split := speed.split_ms):
            dom, parse = map(number, split)
            found.append(
                f"{speed.subject.label} is timed as its documentation writes it: {dom} ms for "
                f"new JSDOM(html), then {parse} ms for parse(). Each is a median of its own."
                if speed.subject.route == DOCUMENTED
                else f"Building the DOM through DOMParser instead, as Sixway's runs do, takes "
                f"{dom} ms, then {parse} ms for parse(). That row is not ranked."
            )
    return found


def speed_cautions(timing: Timing) -> list[str]:
    found = []
    if timing.suite.built_in and timing.speeds:
        found.append(
            "The built-in pages are tiny, and real ones are often a hundred times their size. "
            "These times understate what real pages cost, the CPU hours for a million pages most "
            "of all, and the order may differ too. Time your own pages before you plan with them."
        )
    doubted = defaultdict(list)
    for speed in timing.speeds:
        if speed.doubt and speed.has_figures:
            doubted[speed.doubt].append(speed.subject.label)
    for why, names in doubted.items():
        whose = "These times" if len(names) == len(timing.speeds) else f"Times for {listed(names)}"
        found.append(f"{whose} are only a rough guide, as {why}.")
    if noisy := [speed.subject.label for speed in timing.ranked if timing.too_noisy(speed)]:
        found[-1] += (
            f" Too noisy to rank against their neighbours: {listed(noisy)}. "
            "Measure again with more repeats, on a quiet machine."
        )
    for speed in timing.speeds:
        if speed.failed_pages:
            found.append(
                f"{speed.subject.label} failed on {counted(speed.failed_pages, 'page')}. A failure "
                "counts as no faster than its slowest page, and a hang as the whole time limit."
            )
    for installed, remark in (
        (BESIDE_OTHERS, "could not be installed alone, so Sixway's own copy was timed"),
        (WITH_EXTRAS, "needed language extras for these pages, and was timed with them"),
    ):
        for speed in timing.speeds:
            if speed.subject.installed == installed:
                found.append(f"{speed.subject.label} {remark}. That can slow its import.")
    found += [
        f"{subject.label} could not be timed. {subject.problem}" for subject in timing.untimed
    ]
    if len(timing.ids) > 1:
        found.append("These rows come from separate timings of the same pages on the same machine.")
    return found


def front_sentence(results: Results, metric: str, rows: Sequence[Row], cost: str) -> str:
    front, estimate = [row for row in rows if row["on_front"]], results.estimate(metric)
    names = [row["label"] for row in front]
    cheapest = "the fastest" if cost == "speed" else "the smallest"
    if len(names) == 1:
        found = f"{names[0]} is both {cheapest} and the best in quality."
    else:
        found = f"The front for {cost} runs from {names[0]}, {cheapest}, "
        found += (
            f"through {listed(names[1:-1])} " * (len(names) > 2)
            + f"to {names[-1]}, the best in quality."
        )
    close = [
        row["label"]
        for row in rows
        if not row["on_front"]
        and estimate.tied(row["slot"], [f for f in front if f["cost"] <= row["cost"]][-1]["slot"])
    ]
    if close:
        verb = "are" if close[1:] else "is"
        found += f" {listed(close)} {verb} off the front, but tied with it on quality."
    return found


def _times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 1.5 else 2}f} times"
