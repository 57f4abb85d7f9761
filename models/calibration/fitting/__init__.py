"""Fitting a calibration to labelled recordings, and checking it by cross-validation."""
