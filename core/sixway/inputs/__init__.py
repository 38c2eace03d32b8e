"""Step one: files, folders, archives and uploads become Documents."""

from sixway.inputs.decoding import clean
from sixway.inputs.document import DeclaredUnit, Document, Item, Notice, SuiteSettings
from sixway.inputs.files import read_paths, read_uploads
from sixway.inputs.names import may_hold_records
from sixway.inputs.pages import from_text
from sixway.inputs.predictions import Predictions, read_predictions
from sixway.inputs.sampling import sample
from sixway.inputs.sidecars import write_suite
from sixway.inputs.sites import site_of

__all__ = [
    "DeclaredUnit",
    "Document",
    "Item",
    "Notice",
    "Predictions",
    "SuiteSettings",
    "clean",
    "from_text",
    "may_hold_records",
    "read_paths",
    "read_predictions",
    "read_uploads",
    "sample",
    "site_of",
    "write_suite",
]
