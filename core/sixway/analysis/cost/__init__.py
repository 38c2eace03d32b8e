"""What each extractor costs: its footprint, time and memory. docs/cost.md has the method."""

from sixway.analysis.cost.measurement import COST_JOB, measure, measure_if_missing
from sixway.analysis.cost.plan import TimingPlan
from sixway.analysis.cost.summary import Cost, latest_costs

__all__ = ["COST_JOB", "Cost", "TimingPlan", "latest_costs", "measure", "measure_if_missing"]
