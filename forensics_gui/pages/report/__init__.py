"""The Report place."""
