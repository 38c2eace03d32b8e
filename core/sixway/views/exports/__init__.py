"""A run as files for other programs: JSON, CSV and Markdown."""
