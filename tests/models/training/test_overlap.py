import numpy as np
import torch

from models.engines.trident import TridentEngine
from models.model import bundled_model
from models.training import overlap


def test_the_detector_learns_that_two_voices_at_once_are_overlap(demo, tmp_path, speech_of):
    rows = [f"{demo}/calls/synthetic-{voice}.opus,train,{voice},12\n" for voice in "abc"]
    (tmp_path / "list.csv").write_text("".join(["path,role,speaker,seconds\n", *rows]))
    by_segment = TridentEngine(bundled_model("trident")).by_segment

    detector = overlap.trained(tmp_path / "list.csv", 16, by_segment).eval()

    a, b = (speech_of(f"references/synthetic-{v}-1.opus").samples[:64_000] for v in "ab")
    with torch.inference_mode():
        odds = [detector(torch.from_numpy(by_segment(x, 20)[1])).mean() for x in (a, b, a + b)]
    assert np.argmax(odds) == 2
