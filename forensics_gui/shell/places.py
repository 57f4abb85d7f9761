"""The five places, in order. The menu bar needs their names before they are loaded."""

PLACES = ("Calls", "People", "Review", "Report", "Laboratory")
