"""Making speech hard to clone, while it sounds the same."""
