"""Erasure, legal holds and retention dates."""
