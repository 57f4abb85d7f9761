"""The pages, in order. The menu bar needs their names before they are loaded."""

NAMES = (
    "Suspects",
    "Identify",
    "Compare",
    "Archive",
    "Cases",
    "Validation",
    "Engine",
    "Batches",
    "Workbench",
    "Custody",
)
