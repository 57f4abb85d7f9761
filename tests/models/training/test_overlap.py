import torch
from click.testing import CliRunner

from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.training import overlap
from models.training.speech.shard import Label, Shard


def test_the_detector_learns_that_two_voices_at_once_are_overlap(tmp_path, speech_of):
    speech = [(Label(v), speech_of(f"calls/synthetic-{v}.opus").samples) for v in "abc"]
    for name, pieces in (("speech", speech), ("rir", []), ("noise", [])):
        Shard.write(tmp_path / name, pieces)

    detector = overlap.trained(*overlap.examples(tmp_path, 48))

    by_segment = TridentEngine(bundled_model("trident")).by_segment
    a, b = (speech_of(f"references/synthetic-{v}-1.opus").samples[:64_000] for v in "ab")
    heard = torch.stack([torch.from_numpy(by_segment(x, 20)[1]) for x in (a, b, a + b)])
    with torch.inference_mode():
        odds = detector(heard.flatten(1, 2).float())[..., 0].mean(dim=1)
    assert odds.argmax() == 2


def test_a_folder_without_shards_is_refused(tmp_path):
    result = CliRunner().invoke(overlap.main, [str(tmp_path)])
    assert result.exit_code == 1 and "not the shards folder" in result.output
