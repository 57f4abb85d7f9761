"""The Archive page."""
