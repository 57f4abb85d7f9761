"""The vocoder of `models.cloning`, under its earlier name."""

from models.cloning.vocoder import (
    BANDS,
    CENTRES_HZ,
    Parameters,
    analyse,
    smooth,
    synthesise,
    track_pitch,
)

__all__ = ["BANDS", "CENTRES_HZ", "Parameters", "analyse", "smooth", "synthesise", "track_pitch"]
