"""Tools for developing Sixway. They are not installed with it."""
