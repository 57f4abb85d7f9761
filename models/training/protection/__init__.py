"""Trains the cloner and the generator behind `trident protect`."""
