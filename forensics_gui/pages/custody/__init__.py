"""The Custody page."""
