"""Writes a list in which one synthetic voice reads out what each speaker of LIST said.

Only the speakers' words are left in it. If `trident evaluate` finds them no better than by chance,
what it finds behind a converter isn't their vocabulary.
"""

import csv
from pathlib import Path

import click
import numpy as np
import soundfile
from tqdm import tqdm

from models.signal import codecs
from models.training.converters.converted_list import genuine_voices
from models.training.converters.output_folder import LIST
from models.training.converters.tts import Piper
from models.training.converters.words import Transcriber
from models.trials.lists import PROBE, read_list
from models.units import SAMPLE_RATE


@click.command(help=__doc__)
@click.argument("listing", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("output", type=click.Path(exists=False, file_okay=False, path_type=Path))
def main(listing: Path, output: Path) -> None:
    entries, transcriber, piper = read_list(listing), Transcriber(), Piper("ljspeech")
    random = np.random.default_rng(0)
    output.mkdir(parents=True)
    rows = [[e.path.resolve(), e.speaker, e.role, e.condition] for e in entries if e.role != PROBE]
    for number, (speaker, samples) in enumerate(tqdm(list(genuine_voices(entries)))):
        read = piper.vocode(piper.latents(" ".join(transcriber.words(samples)), random), random)
        soundfile.write(output / f"{number}.flac", codecs.opus(read).clip(-1, 1), SAMPLE_RATE)
        rows.append([f"{number}.flac", speaker, PROBE, "converted"])
    with (output / LIST).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", "speaker", "role", "condition"), *rows])


if __name__ == "__main__":
    main()
