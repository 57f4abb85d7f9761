"""Gradient descent on the three-branch network."""
