"""An evaluation list of our own conversions, with a check that each converter really converts."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from tqdm import tqdm

from models.audio.channels import read_samples
from models.diarisation.vad import SpeechDetector
from models.engines.ge2e import bundled_ge2e
from models.signal import codecs
from models.training.converters.families import Converters
from models.training.converters.likeness import CHECKED_S, Likeness, likeness
from models.training.converters.output_folder import LIST
from models.training.converters.words import Transcriber, word_errors
from models.training.speech.shard import GENUINE, Label
from models.trials.lists import PROBE, Entry, ListError, read_list
from models.units import SAMPLE_RATE, Floats

SECONDS = 20
_COLUMNS = ("path", "speaker", "role", "condition", "method")


def write_converted_list(
    entries: Sequence[Entry],
    methods: Sequence[str],
    converters: Converters,
    folder: Path,
    transcribed: int = 0,
) -> list[Likeness]:
    """Convert 20 s of each speaker's genuine probes by each method: a family, or "one+another".

    The new list keeps the references. Conversions go through Opus, as the development lists did.
    Whisper transcribes the first `transcribed` speakers.
    """
    _require_own(folder / LIST)
    voices = dict(genuine_voices(entries))
    if not voices:
        raise ListError(f"The list has no probe whose condition is '{GENUINE}' to convert.")
    folder.mkdir(parents=True, exist_ok=True)
    ge2e, random = bundled_ge2e(), np.random.default_rng(0)

    def embed(samples: Floats) -> Floats:
        return ge2e.embed(samples[: CHECKED_S * SAMPLE_RATE])

    target = cache(lambda imitated: embed(converters.speech_of(imitated)))
    transcriber = Transcriber() if transcribed else None
    said = [transcriber.words(s) for s in list(voices.values())[:transcribed] if transcriber]
    sources = {speaker: embed(samples) for speaker, samples in voices.items()}
    rows = [
        [e.path.resolve(), e.speaker, e.role, e.condition, ""] for e in entries if e.role != PROBE
    ]
    checks = []
    (folder / LIST).unlink(missing_ok=True)  # its files are about to hold other speakers
    for method in dict.fromkeys(methods):
        to_source, to_target, errors = [], [], 0
        for number, (speaker, samples) in enumerate(tqdm(voices.items(), method, mininterval=5)):
            piece = Label(speaker), samples
            for family in method.split("+"):
                piece = converters.convert(family, piece, random)
            name = f"{method}-{number}.flac"
            soundfile.write(folder / name, codecs.opus(piece[1]).clip(-1, 1), SAMPLE_RATE)
            rows.append([name, speaker, PROBE, "converted", method])
            embedding = embed(piece[1])
            to_source.append(embedding @ sources[speaker])
            if piece[0].imitated:
                to_target.append(embedding @ target(piece[0].imitated))
            if transcriber and number < transcribed:
                errors += word_errors(said[number], transcriber.words(piece[1]))
        rate = errors / sum(map(len, said)) if any(said) else None
        checks.append(likeness(method, np.array(to_source), np.array(to_target), rate))
    with (folder / LIST).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([_COLUMNS, *rows])
    return checks


def _require_own(listing: Path) -> None:
    """Refuse to overwrite a list that `write_converted_list` didn't write."""
    try:
        probes = [e for e in read_list(listing) if e.role == PROBE] if listing.exists() else []
        own = all(e.method and e.path.match(f"{e.method}-*.flac") for e in probes)
    except ListError:
        own = False
    if not own:
        raise ListError(f"{listing} would be overwritten. Choose another --output folder.")


def genuine_voices(entries: Sequence[Entry]) -> Iterator[tuple[str, Floats]]:
    """Each speaker, with up to 20 s of the net speech of their genuine probes."""
    detector, paths = SpeechDetector(), defaultdict(list)
    for entry in entries:
        if entry.role == PROBE and entry.condition == GENUINE:
            paths[entry.speaker].append(entry.path)
    for speaker, own in paths.items():
        speech = detector.find(np.concatenate([read_samples(p) for p in own]))
        if speech.seconds >= 1:
            yield speaker, speech.samples[: SECONDS * SAMPLE_RATE]
