"""Measuring and changing sound that is already decoded."""
