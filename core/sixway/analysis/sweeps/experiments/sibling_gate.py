"""When Readability takes in a promo paragraph that stands beside the article."""

from functools import cache

from sixway.analysis.sweeps.experiments.experiment import Experiment, Lab
from sixway.analysis.sweeps.findings import Chart, Findings, listed
from sixway.analysis.sweeps.plans import Plan
from sixway.analysis.sweeps.shapes import bisect, steepest
from sixway.extractors import Contender
from sixway.suites.fixtures import Fixture, sibling_promo

_LONG = 200
"""One character of link moves this promo's density by 0.005."""
_LENGTHS = (45, 65, 95, 140, _LONG)
_DENSITIES = (0.0, 0.07, 0.14, 0.21, 0.28, 0.35, 0.42)

_promo = cache(sibling_promo)


def _pages() -> list[Fixture]:
    grid = [_promo(length, density, True) for length in _LENGTHS for density in _DENSITIES]
    unstopped = [_promo(length, 0.0, False) for length in _LENGTHS]
    return list({page.html: page for page in (*grid, *unstopped)}.values())


def _analyse(lab: Lab, found: Findings) -> None:
    readability, tried = Contender.of("readability"), {page.html: page for page in lab.pages}

    def kept(page: Fixture) -> float:
        return lab.outcome(tried.setdefault(page.html, page), readability).leaked

    by_density = steepest(_DENSITIES, [kept(_promo(_LONG, d, True)) for d in _DENSITIES])
    if gate := bisect(by_density, lambda density: kept(_promo(_LONG, density, True))):
        sides = [_promo(_LONG, end, True) for end in (gate.low, gate.high)]
        low, high = found.facts["density_gate"] = [round(p.link_density or 0, 4) for p in sides]
        found.sentences += [
            f"A promo of {_LONG} characters is {_fate(gate.at_low)} at a measured link density of "
            f"{low:.3f}, and {_fate(gate.at_high)} at {high:.3f}.",
            _options(lab, sides, found),
        ]
    else:
        found.sentences.append(f"Link density makes no difference at {_LONG} characters.")

    by_length = steepest(_LENGTHS, [kept(_promo(length, 0.0, False)) for length in _LENGTHS])
    if edge := bisect(by_length, lambda length: kept(_promo(int(length), 0.0, False))):
        found.facts["length_gate"] = [edge.low, edge.high]
        near = range(int(edge.low) - 1, int(edge.high) + 1)
        stopped = listed(f"{_fate(kept(_promo(n, 0.0, True)))} at {n}" for n in near)
        linked = _promo(_LENGTHS[1], _DENSITIES[1], True)
        found.sentences.append(
            f"With no link and no full stop, it is {_fate(edge.at_low)} at {edge.low} characters "
            f"and {_fate(edge.at_high)} at {edge.high}. With a full stop, it is {stopped}. At "
            f"{_LENGTHS[1]} characters, with a full stop and a link density of "
            f"{linked.link_density:.3f}, it is {_fate(kept(linked))}."
        )

    rows = []
    for page in tried.values():
        outcome, promo = lab.outcome(page, readability), page.units[-1].text
        rows.append(
            {
                "Characters": len(promo),
                "Link density": round(page.link_density or 0, 4),
                "Full stop": promo.endswith("."),
                "Promo": _fate(outcome.leaked),
                "Recovered": outcome.row["Recovered"],
                **(lab.where(page, readability) if page in lab.pages else {}),
            }
        )
    recovered = sorted({str(row["Recovered"]) for row in rows})
    found.sentences.append(
        f"Article blocks recovered: {' or '.join(recovered)}, on each of the {len(rows)} pages."
    )
    rows.sort(key=lambda row: (row["Characters"], row["Link density"]))
    for stop, name in ((True, "With a full stop"), (False, "Without a full stop")):
        found.tables[name] = [row for row in rows if row["Full stop"] == stop]
    marks = found.facts.get("density_gate", [])[1:]
    found.charts = [
        Chart(
            "dots",
            "Promos with a full stop",
            "With a full stop",
            "Link density",
            "Promo",
            "Characters",
            marks=marks,
        ),
        Chart(
            "dots",
            "Promos with no full stop and no link",
            "Without a full stop",
            "Characters",
            "Promo",
            "Promo",
            marks=found.facts.get("length_gate", [])[1:],
        ),
    ]


def _options(lab: Lab, sides: list[Fixture], found: Findings) -> str:
    """Whether any option changes what happens on the two sides of the gate."""
    plan = Plan.parse(Contender.of("readability"), [])
    start = [lab.outcome(page, plan.base).leaked for page in sides]
    moving = {
        name
        for point in plan.points
        for name in point
        if [lab.outcome(page, plan.base.with_params(point)).leaked for page in sides] != start
    }
    found.facts["options_that_move_it"] = sorted(moving)
    tried = "; ".join(f"{axis.name} at {listed(axis.values)}" for axis in plan.axes)
    verdict = f"{listed(sorted(moving))} can move" if moving else "No option moves"
    return f"{verdict} that gate. Tried: {tried}."


def _fate(leaked: float) -> str:
    return "kept" if leaked else "dropped"


EXPERIMENT = Experiment(
    "sibling-gate",
    "Readability's sibling gate",
    "At what link density and length does Readability take in a promo beside the article?",
    _pages,
    lambda: [Contender.of("readability")],
    _analyse,
)
