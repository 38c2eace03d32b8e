"""Sweeps of parameters, and the study's experiments."""

from typing import TYPE_CHECKING

from sixway.analysis.sweeps.plans import Plan
from sixway.analysis.sweeps.records import Sweep, get_sweep, list_sweeps, load_findings
from sixway.analysis.sweeps.sweep import run_sweep
from sixway.store import Store

if TYPE_CHECKING:
    from sixway.analysis.sweeps.reports import SweepReport


def sweep_report(store: Store, sweep_id: str) -> "SweepReport":
    """One finished sweep or experiment, with its frames and figures."""
    from sixway.analysis.sweeps import (
        reports,  # pandas and Plotly would double the time of `sixway sweep`.
    )

    return reports.sweep_report(store, sweep_id)


__all__ = [
    "Plan",
    "Sweep",
    "get_sweep",
    "list_sweeps",
    "load_findings",
    "run_sweep",
    "sweep_report",
]
