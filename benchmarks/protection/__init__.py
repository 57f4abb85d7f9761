"""Measures `trident protect` against several cloners, with independent judges."""
