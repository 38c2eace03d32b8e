"""Use `sixway.views.html.report_html` and `sixway.views.report.report_file`."""

from sixway.views.html import report_html as as_html
from sixway.views.report import report_file

__all__ = ["as_html", "report_file"]
