"""The open case's details and its stored searches."""
