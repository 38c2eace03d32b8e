"""Where a timing's figures can mislead."""

from collections import defaultdict

from sixway.analysis.cost.plan import label_of
from sixway.analysis.cost.timings import Timing
from sixway.phrases import counted, listed
from sixway.store.cost_records import BESIDE_OTHERS, WITH_EXTRAS
from sixway.views.reveal import Reveal

_INSTALLS = {
    BESIDE_OTHERS: "could not be installed alone, so Sixway's own copy was timed",
    WITH_EXTRAS: "had to be timed with language extras, which these pages need",
}


def speed_cautions(timing: Timing, reveal: Reveal) -> list[str]:
    found = []
    if timing.suite.built_in and timing.speeds:
        found.append(
            "The built-in pages are tiny, and real ones are often a hundred times their size. "
            "These times understate what real pages cost, and the order may differ too."
            + " Time your own pages before you plan with them."
            * reveal.team
        )
    if pages := timing.occasion.machine.get("not_measured"):
        found.append(
            f"Not measured, and in nobody's time: {counted(pages, 'page')} for whose language "
            "Sixway could not install an add-on."
        )
    found += [_noise(timing, reveal)]
    if failing := [speed for speed in timing.speeds if speed.failed_pages]:
        failures = [f"{s.label} failed on {counted(s.failed_pages, 'page')}" for s in failing]
        found.append(
            f"{listed(failures)}. A failure counts as no faster than that extractor's slowest "
            "page, and a hang as the whole time limit."
        )
    for installed, remark in _INSTALLS.items():
        if labels := [s.label for s in timing.speeds if s.subject.installed == installed]:
            found.append(f"{listed(labels)} {remark}. That can slow an import.")
    found += [
        f"{label_of(subject.contender, subject.route)} could not be timed."
        + f" {subject.problem}" * reveal.team
        for subject in timing.untimed
    ]
    if len(timing.ids) > 1:
        found.append("These rows come from separate timings of the same pages on the same machine.")
    return list(filter(None, found))


def _noise(timing: Timing, reveal: Reveal) -> str:
    doubted, said = defaultdict(list), []
    for speed in timing.speeds:
        if speed.doubt and speed.has_figures:
            doubted[speed.doubt].append(speed.label)
    for why, names in doubted.items():
        whose = "These times" if len(names) == len(timing.speeds) else f"Times for {listed(names)}"
        said.append(f"{whose} are only a rough guide, as {why}.")
    if noisy := [speed.label for speed in timing.ranked if timing.too_noisy(speed)]:
        said.append(f"Too noisy to rank against their neighbours: {listed(noisy)}.")
        said += ["Measure again with more repeats, on a quiet machine."] * reveal.team
    return " ".join(said)
