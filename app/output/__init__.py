"""Files that Trident writes for the analyst: how one is written, and what it may replace."""
