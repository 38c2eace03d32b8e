"""Sweeps of parameters, and the study's experiments."""

from sixway.analysis.sweeps.findings import load_findings
from sixway.analysis.sweeps.plans import SweepPlan
from sixway.analysis.sweeps.sweep import run_sweep
from sixway.store.sweeps import Sweep, list_sweeps

__all__ = ["Sweep", "SweepPlan", "list_sweeps", "load_findings", "run_sweep"]
