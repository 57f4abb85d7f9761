"""Parts of a call as files: its sound as WAV, and its turns as RTTM or TextGrid."""
