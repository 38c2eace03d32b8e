"""Search an extractor's parameters on some pages, and measure the gain on the others."""
