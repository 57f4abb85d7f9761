"""The parts of a model that are fitted after the three-branch network has learnt."""
