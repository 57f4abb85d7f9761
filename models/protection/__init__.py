"""Making speech harder to clone, while it sounds the same.

`survey` finds the voices of a recording, `protector` fits a filter to each, and `copying` writes
the recording through those filters. docs/protection.md explains the method.
"""
