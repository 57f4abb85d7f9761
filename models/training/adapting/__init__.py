"""Adapting a model to one converter, which the lab can run: `trident adapt`."""
