"""Lists of labelled recordings, their voiceprints, and the error rates of their scores."""
