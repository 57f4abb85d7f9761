"""Commands that choose, measure, calibrate and train a model."""
