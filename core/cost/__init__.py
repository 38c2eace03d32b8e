"""What each extractor costs: its footprint, and its time and memory. docs/cost.md has the method.

Tables and charts are in `core.cost.report`, which is left out here because it imports pandas.
"""

from core.cost.latest import Cost, latest_costs
from core.cost.measuring import measure, measure_if_missing
from core.cost.records import Plan

__all__ = ["Cost", "Plan", "latest_costs", "measure", "measure_if_missing"]
