"""A page's text becomes units: the blocks that are labelled, kept or lost."""
