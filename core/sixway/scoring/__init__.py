"""The one scorer: outcomes and labels become counts per page, and counts become figures."""
