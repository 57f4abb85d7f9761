"""Joining a speaker's recordings into calls of one length."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from tqdm import tqdm

from models.audio.channels import read_samples
from models.diarisation.vad import SpeechDetector
from models.drafts import replacing
from models.errors import AudioError
from models.signal.lines import through
from models.signal.speech import below_full_scale
from models.units import SAMPLE_RATE, Floats, Seconds

CALL_S = 20  # the net speech at which an adaptation is measured

_LINES = ("G.711", "GSM-FR", "G.723.1", "Opus 8k")  # AMR would need sox
_detector = cache(SpeechDetector)


def speech_in(path: Path) -> Floats:
    """The net speech. A recording that can't be read is named, and has none."""
    try:
        return _detector().find(read_samples(path)).samples
    except AudioError as error:
        tqdm.write(f"Skipped: {error}")
        return np.zeros(0, np.float32)


def joined(paths: Iterable[Path], least: Seconds, most: Seconds) -> Iterator[Floats]:
    """The recordings' net speech, joined and cut into pieces. A shorter remainder is dropped."""
    waiting = np.zeros(0, np.float32)
    for path in paths:
        waiting = np.concatenate([waiting, speech_in(path)])
        while len(waiting) >= least * SAMPLE_RATE:
            piece, waiting = np.split(waiting, [round(most * SAMPLE_RATE)])
            yield piece


def whole_calls(paths: Iterable[Path]) -> Iterator[Floats]:
    """Calls of fully 20 s, as the converter is given them."""
    return joined(paths, CALL_S, CALL_S)


def calls_in(paths: Iterable[Path]) -> Iterator[Floats]:
    """Calls of 20 s, or nearly: speech is found again in a conversion, and may be a little less."""
    return joined(paths, 0.9 * CALL_S, CALL_S)


def by_phone(samples: Floats, number: int) -> Floats:
    """Over the telephone lines in turn, by `number`."""
    return through(_LINES[number % len(_LINES)], samples, np.random.default_rng(number))


def save(samples: Floats, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        soundfile.write(draft, below_full_scale(samples), SAMPLE_RATE, format="FLAC")
    return path
