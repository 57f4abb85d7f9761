"""Many calls at once: a stored queue, its summary, and CSV and JSON export."""
