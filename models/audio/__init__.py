"""From a file's bytes to samples.

`decode` reads a whole recording into memory, and `file` reads one of any length in blocks. Both use
`reader`, which the other modules serve.
"""
