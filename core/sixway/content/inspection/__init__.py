"""Whether what an output kept is still as the page has it. This needs no labels."""

from sixway.content.inspection.inspector import Inspection, Original, inspect

__all__ = ["Inspection", "Original", "inspect"]
