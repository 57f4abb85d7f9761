"""Write Resemblyzer's own embeddings of a demo clip, which the tests compare our GE2E with.

Resemblyzer is no test dependency, because it brings librosa and a package that must be compiled.

pip install librosa webrtcvad-wheels && pip install --no-deps resemblyzer
python tools/resemblyzer_table.py
"""

import json
from importlib.metadata import version
from pathlib import Path

from resemblyzer import VoiceEncoder

import resources
from models.audio.decode import decode
from models.signal.speech import at_level

TABLE = Path(__file__).parents[1] / "tests" / "models" / "network" / "resemblyzer.json"
CLIP = "references/synthetic-a-1.opus"
# The embedding depends on the level. Resemblyzer leaves speech above -30 dBFS as it is.
LEVEL_DBFS = -24.0

if __name__ == "__main__":
    samples = at_level(decode(resources.FOLDER / "demo" / CLIP).channels[0], LEVEL_DBFS)
    whole, windows, _ = VoiceEncoder("cpu").embed_utterance(samples, return_partials=True)
    table = {
        "resemblyzer": version("resemblyzer"),
        "clip": CLIP,
        "first_window": windows[0].astype(float).round(5).tolist(),
        "whole_clip": whole.astype(float).round(5).tolist(),
    }
    TABLE.write_text(json.dumps(table) + "\n")
