"""One page, up close: its own markup made safe to show, and the containers of its units."""
