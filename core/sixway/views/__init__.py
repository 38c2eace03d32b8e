"""Results as documents, the same for a screen, a terminal, a file and a link."""
