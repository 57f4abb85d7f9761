"""A recording's waveform, spectrogram and voices on one time axis."""
