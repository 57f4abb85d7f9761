"""Speech to words with times, by a Whisper model. Only `whisper` needs the optional runtime."""
