import pytest

from app.cli.commands.accuracy import measuring
from models.model import for_synthetic_voices


@pytest.fixture(scope="module")
def as_people():
    """The commands that measure a model hear the demo's voices as people's, as the demo does."""
    chosen = measuring.chosen_model
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(measuring, "chosen_model", lambda name: for_synthetic_voices(chosen(name)))
        yield
