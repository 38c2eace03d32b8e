"""The pages that the starting settings get wrong, and whether any point of a sweep mends them."""

import numpy as np

from sixway.analysis.sweeps.findings import Rows
from sixway.analysis.sweeps.plans import Plan, written
from sixway.runs.results import Results

PARAMETERS_TO_GIVE_UP = 3
"""No page is called beyond repair until so many different parameters were tried."""
MAX_ROWS = 200
"""So many pages are listed. All are counted."""

FIXED, IMPROVED, NOT_HERE = "fixed", "improved", "not fixed by this sweep"
HOPELESS = "no setting fixes this page"


def remedies(plan: Plan, results: Results) -> Rows:
    """A row for each page with a mistake, the worst first."""
    counts = results.counts
    lost = (counts["article_units"] - counts["recovered_units"]).astype(int)
    leaked = counts["leaked_units"].astype(int)
    wrong = lost + leaked
    # A trade of leaks for losses is no remedy, and nor is silence on a page with an article.
    silent = counts["with_article"] > counts["answered"]
    wrong = np.where(silent | (lost > lost[:, :1]) | (leaked > leaked[:, :1]), wrong[:, :1], wrong)
    places = [place for place in np.argsort(-wrong[:, 0], stable=True) if wrong[place, 0]]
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
    return rows
