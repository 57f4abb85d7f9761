"""Making speech harder to clone, while it sounds the same."""
