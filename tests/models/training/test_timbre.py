import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.torch import load_file

from models.diarisation.frame_encoder import FrameEncoder
from models.training import timbre
from models.voiceprint import unit


@pytest.fixture
def train(demo, tmp_path, monkeypatch):
    """Runs the command on the calls of demo voices with these roles, and writes to `tmp_path`."""
    monkeypatch.setattr(timbre, "WEIGHTS", tmp_path / "weights.safetensors")
    monkeypatch.setattr(timbre, "_BATCH", 16)

    def run(steps=1, **roles):
        rows = [f"{demo}/calls/synthetic-{v}.opus,{role},{v},12\n" for v, role in roles.items()]
        (tmp_path / "list.csv").write_text("".join(["path,role,speaker,seconds\n", *rows]))
        return CliRunner().invoke(timbre.main, [str(tmp_path / "list.csv"), "--steps", str(steps)])

    return run


def test_the_frame_encoder_learns_to_tell_its_training_speakers_apart(train, speech_of):
    result = train(steps=40, a="train", b="train", absent="cohort")

    assert result.exit_code == 0, result.exception
    trained = FrameEncoder().eval()
    trained.load_state_dict(load_file(timbre.WEIGHTS))
    clips = [speech_of(f"references/synthetic-{v}.opus") for v in ("a-1", "a-2", "b-1", "b-2")]

    def margin(network):
        """On clips that it wasn't trained on: one speaker's cosine less two speakers'."""
        a1, a2, b1, b2 = unit(np.array([network.embed(c.samples).sum(axis=0) for c in clips]))
        return min(a1 @ a2, b1 @ b2) - max(a1 @ b1, a2 @ b2)

    assert margin(trained) > margin(FrameEncoder().eval()) + 0.3


@pytest.mark.parametrize(
    ("role", "message"),
    [("train.", "line 2: the role is 'train.'"), ("cohort", "has no training speaker")],
)
def test_a_list_without_training_speech_is_refused(train, role, message):
    assert message in train(a=role).output
    assert not timbre.WEIGHTS.exists()
