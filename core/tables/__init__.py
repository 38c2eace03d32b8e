"""Results as tables and sentences, the same for screens, the terminal and reports."""
