import csv

import pytest
import soundfile

from models.audio.decode import decode
from models.signal.shifting import play_faster

RECIPE = """
name = "Tiny"
size = "paper"
checkpoint_steps = 2
hours = { changer = 0.005 }
network = { channels = 16, scale = 2, squeeze = 4, attention = 4 }

[[stage]]
steps = 6
batch = 6
mix = { "speech:*" = 0.5, "changer:*" = 0.25, "brought:converted" = 0.25 }
"""


def write_list(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="session")
def lab(tmp_path_factory, demo):
    """A recipe, genuine and converted lists, and ten other voices to validate on."""
    folder = tmp_path_factory.mktemp("lab")
    (folder / "recipe.toml").write_text(RECIPE)
    genuine = [(demo / f"references/synthetic-{name}-1.opus", name) for name in "abcd"]
    write_list(folder / "speech.csv", [("path", "speaker"), *genuine])
    converted = (demo / "calls/synthetic-b.opus", "a", "LabVC", "b")
    write_list(folder / "converted.csv", [("path", "speaker", "method", "imitated"), converted])
    rows = [("path", "speaker", "role", "condition")]
    for number in range(10):
        clip = decode(demo / f"references/synthetic-{'abcd'[number % 4]}-2.opus").channels[0]
        voice = play_faster(clip, 3 * (number // 4) - 3)
        pieces = {
            ("reference", "genuine"): voice[:32_000],
            ("probe", "genuine"): voice[32_000:64_000],
            ("probe", "changer"): play_faster(voice[32_000:64_000], -5),
        }
        for (role, condition), samples in pieces.items():
            name = f"{number}-{role}-{condition}.wav"
            soundfile.write(folder / name, samples, 16000)
            rows.append((name, f"other {number}", role, condition))
    write_list(folder / "validation.csv", rows)
    return folder
