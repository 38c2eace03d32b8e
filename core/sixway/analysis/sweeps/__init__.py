"""Sweeps of parameters, and the study's experiments."""

from typing import Any

from sixway.analysis.sweeps.findings import load_findings
from sixway.analysis.sweeps.plans import Plan
from sixway.analysis.sweeps.sweep import run_sweep
from sixway.store.sweeps import Sweep, list_sweeps


def sweep_report(store: Any, sweep_id: str) -> Any:
    """Until report_sections.py calls `views.sweep.sweep_blocks`."""
    from types import SimpleNamespace

    from sixway.store.sweeps import get_sweep
    from sixway.views import sweep, sweep_tables

    found = load_findings(store, sweep_id)
    return SimpleNamespace(
        sweep=get_sweep(store, sweep_id),
        title=found.title,
        sentences=sweep.sweep_json(store, sweep_id)["sentences"],
        figures=[sweep._figure(found, n) for n in range(len(found.charts))],
        tables={k: sweep_tables.findings_table(v) for k, v in found.tables.items() if v},
    )


__all__ = ["Plan", "Sweep", "list_sweeps", "load_findings", "run_sweep"]
