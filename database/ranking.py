"""A ranking of templates, as the index returns it and as a search stores it."""

from dataclasses import dataclass

import numpy as np

RANKING = np.dtype([("template", "<i8"), ("score", "<f4")])


@dataclass(frozen=True, eq=False)
class Ranking:
    """The best templates, and the gallery that they came from."""

    entries: np.ndarray  # (rank,) of RANKING, best first
    revision_id: int | None
    gallery_size: int


def template_ids(stored: bytes) -> list[int]:
    """The ids in a stored ranking, best first."""
    return list(np.frombuffer(stored, RANKING)["template"].tolist())


def best_first(entries: np.ndarray) -> np.ndarray:
    return entries[np.lexsort((entries["template"], -entries["score"]))]
