"""The first page: the answer in plain words, for a reader who goes no further."""
