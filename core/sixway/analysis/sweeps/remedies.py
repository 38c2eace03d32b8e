"""The pages that the starting settings get wrong, and whether any point of a sweep mends them."""

import numpy as np

from sixway.analysis.sweeps.findings import Rows, listed
from sixway.analysis.sweeps.plans import Plan, written
from sixway.phrases import counted
from sixway.runs.results import Results

PARAMETERS_TO_GIVE_UP = 3
"""No page is called beyond repair until so many different parameters were tried."""
MAX_ROWS = 200

TABLE = "Pages with lost or leaked units"
FIXED, IMPROVED, NOT_HERE = "fixed", "improved", "not fixed by this sweep"
HOPELESS = "no setting fixes this page"


def remedies(plan: Plan, results: Results) -> tuple[Rows, list[str]]:
    """A row for each of the worst pages, and the sentences that sum up all of them."""
    counts = results.counts
    lost = (counts["article_units"] - counts["recovered_units"]).astype(int)
    leaked = counts["leaked_units"].astype(int)
    wrong = lost + leaked
    # A trade of leaks for losses is no remedy, and nor is silence on a page with an article.
    silent = counts["with_article"] > counts["answered"]
    wrong = np.where(silent | (lost > lost[:, :1]) | (leaked > leaked[:, :1]), wrong[:, :1], wrong)
    places = [place for place in np.argsort(-wrong[:, 0], stable=True) if wrong[place, 0]]
    if not places:
        return [], []
    enough = sum(axis.param.tunable for axis in plan.axes) >= PARAMETERS_TO_GIVE_UP
    settings = {plan.slot(point): written(point) for point in plan.points}
    rows = []
    for place in places:
        best = int(wrong[place].argmin())
        verdict = IMPROVED if best else HOPELESS if enough else NOT_HERE
        rows.append(
            {
                "Page": results.pages[place].name,
                "Lost": int(lost[place, 0]),
                "Leaked": int(leaked[place, 0]),
                "Verdict": verdict if wrong[place, best] else FIXED,
                "Best setting": settings[best] if best else None,
                "Lost then": int(lost[place, best]),
                "Leaked then": int(leaked[place, best]),
                "_place": int(place),
            }
        )
    return rows[:MAX_ROWS], _summary(plan, rows, enough)


def _summary(plan: Plan, rows: Rows, enough: bool) -> list[str]:
    fixed, improved = (sum(row["Verdict"] == word for row in rows) for word in (FIXED, IMPROVED))
    sentences = [
        f"The starting settings lose or leak a unit on {counted(len(rows), 'page')}. With the best "
        f"point for each page, {fixed:,} would be right, and {improved:,} more would improve."
    ]
    if not (stuck := len(rows) - fixed - improved):
        return sentences
    if enough:
        tried = "; ".join(f"{axis.name} at {listed(axis.values)}" for axis in plan.axes)
        sentences.append(
            f"No setting fixes {counted(stuck, 'page')}. Tried, one at a time: {tried}."
        )
    else:
        sentences.append(
            f"No point helps on {counted(stuck, 'page')} without a new loss or leak, but only "
            f"{listed(axis.name for axis in plan.axes)} varied. Another parameter might."
        )
    return sentences
