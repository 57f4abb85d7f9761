"""The parts of a model that are fitted to whole clips, after the timbre network has learnt."""
