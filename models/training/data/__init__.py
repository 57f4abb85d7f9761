"""The dataset of a run, as batches of crops and as whole clips."""
