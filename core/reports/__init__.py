"""A run for people outside the team: one document, shown by a link or written as a file."""
