"""Training speech: its lists, its storage, and what is done to it on the way."""
