"""Reading a stored recording back, as the window does to play it."""

from app.intake.listening import load_channels


def load_samples(workspace, recording):
    """The channel that the engine analysed."""
    return load_channels(workspace, recording, [recording.channel] if recording.channel else [])[0]
