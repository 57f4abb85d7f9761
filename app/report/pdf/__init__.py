"""Typesetting: text in any script, tables, charts and pages. Nothing here knows of a case."""
