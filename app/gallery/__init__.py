"""The enrolled suspects, their references, and the templates that a search ranks."""
