"""Errors whose message is written for the analyst."""


class AudioError(Exception):
    """A recording can't be read. The message names the file, the cause and what to do."""


class ModelError(Exception):
    """A model folder can't be used. The message names the folder and the cause."""


class TrainingError(Exception):
    """Training can't start or go on. The message names the input at fault."""


class UnknownFormatError(AudioError):
    """A file has no header that Trident knows. It may be headerless audio: see `RawFormat`."""


class SelectionError(AudioError):
    """A channel, range or raw format that is mistyped, or that the recording doesn't have."""
