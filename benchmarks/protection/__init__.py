"""Measures the filter behind `trident protect` against several cloners, with independent judges."""
