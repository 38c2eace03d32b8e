"""What is on a page: its units, where they are in an output, and a safe view of it."""
