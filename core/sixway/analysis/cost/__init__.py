"""What each extractor costs: its footprint, and its time and memory. docs/cost.md has the method.

Tables and charts are in `report`, which is left out here because it imports pandas.
"""

from sixway.analysis.cost.latest import Cost, latest_costs
from sixway.analysis.cost.measuring import measure, measure_if_missing
from sixway.analysis.cost.records import Plan

__all__ = ["Cost", "Plan", "latest_costs", "measure", "measure_if_missing"]
