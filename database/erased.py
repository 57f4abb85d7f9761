"""What stands in the database in place of an erased name or hash."""

ERASED = "erased"


def is_erased(sha256: str) -> bool:
    """An erased recording keeps its row, with a random mark in place of its hash, and no file."""
    return sha256.startswith(ERASED)
