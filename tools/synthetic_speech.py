"""Measures how the bundled model hears speech that was made from text, and prints a table.

Each call is one sentence. It goes through Opus, as the development lists did, or over a telephone
line.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle

import click
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from models.analyser import Analyser
from models.evaluation.markdown import markdown_table
from models.evaluation.percentages import percent_cell
from models.model import bundled_model
from models.signal.lines import PHONE_LINES, through
from models.training.converters import tts
from models.units import Floats
from models.voiceprint import Voiceprint

_HEARD_AS = "Synthetic", "Disguised", "A natural voice"
_LINES = {"": ("Opus 24k",), ", by telephone": PHONE_LINES}
_SEED = 2027  # no recipe's, so that training drew other pitches, speeds and noise


@click.command(help=__doc__)
@click.option("--calls", type=click.IntRange(1), default=40, show_default=True)
def main(calls: int) -> None:
    analyser, random, rows = Analyser(bundled_model()), np.random.default_rng(_SEED), []
    for name, speak in _programs():
        texts = tqdm(random.choice(tts.sentences(), calls), name, leave=False, disable=None)
        spoken = [speak(text, random) for text in texts]
        for suffix, lines in _LINES.items():
            sent = (through(line, each, random) for each, line in zip(spoken, cycle(lines)))
            count = Counter(_heard_as(analyser.embed(analyser.detector.find(x))) for x in sent)
            rows.append([name + suffix, *(percent_cell(count[k] / calls) for k in _HEARD_AS)])
    click.echo(markdown_table(["Made by", *_HEARD_AS], rows))


def _programs() -> Iterator[tuple[str, Callable[[str, Generator], Floats]]]:
    yield "espeak-ng", tts.espeak
    trained = cycle([tts.Piper(voice) for voice in tts.PIPER_VOICES])
    yield "Piper", lambda text, random: next(trained).speak(text, random)
    for voice in tts.UNHEARD_PIPER_VOICES:
        yield f"Piper's unheard voice `{voice}`", tts.Piper(voice).speak
    yield "Kokoro", tts.Kokoro().speak


def _heard_as(voiceprint: Voiceprint) -> str:
    synthetic, disguised, natural = _HEARD_AS
    if voiceprint.synthetic:
        return synthetic
    return disguised if voiceprint.disguise and voiceprint.disguise.detected else natural


if __name__ == "__main__":
    main()
