"""What this processor's number types cost in accuracy: `python -m benchmarks.precision LIST`.

It compares the scores, the EER and the share of impostors above float32's 1% threshold. The goal is
an EER within 0.3 points of float32's.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.engines.loading import load_engine
from models.evaluation.markdown import markdown_table
from models.model import bundled_model
from models.signal.speech import LEAST_SPEECH_S, Speech
from models.trials.lists import PROBE, REFERENCE, Entry, read_list
from models.trials.metrics import Roc
from models.voiceprint import Voiceprint, scores, template

_Heard = Sequence[tuple[Entry, Speech]]


@click.command()
@click.argument("path", metavar="LIST", type=click.Path(exists=True, path_type=Path))
@click.option("--every", type=click.IntRange(min=1), default=1, help="Take every Nth probe.")
def main(path: Path, every: int) -> None:
    """Score an evaluation list as this processor does, and again in float32."""
    entries = read_list(path)
    references = _heard([entry for entry in entries if entry.role == REFERENCE])
    probes = _heard([entry for entry in entries if entry.role == PROBE][::every])
    suspects = list(dict.fromkeys(entry.speaker for entry, _ in references))
    is_target = np.array([[entry.speaker == each for each in suspects] for entry, _ in probes])
    fast = _scores(references, probes)
    with patch("torch.cpu.get_capabilities", dict):
        exact = _scores(references, probes)

    moved, threshold = fast - exact, np.quantile(exact[~is_target], 0.99)
    click.echo(f"{len(suspects)} suspects. Scores move by {moved.mean():.4f} ± {moved.std():.4f}")
    conditions = np.array([entry.condition for entry, _ in probes])
    chosen = {str(name): conditions == name for name in np.unique(conditions)}
    rows = []
    for name, own in (chosen | {"All": np.ones(len(probes), bool)}).items():
        both, targets = (exact[own], fast[own]), is_target[own]
        eers = [Roc(found.ravel(), targets.ravel()).eer() for found in both]
        passing = [(found[~targets] > threshold).mean() for found in both]
        rates = ("" if rate is None else f"{100 * rate:.2f}" for rate in (*eers, *passing))
        rows.append([name, str(own.sum()), *rates])
    heads = ["Calls", "Probes", "EER, float32", "Here", "Impostors passing, float32", "Here"]
    click.echo(markdown_table(heads, rows))


def _heard(entries: Sequence[Entry]) -> _Heard:
    detector = SpeechDetector()
    found = ((entry, detector.find(decode(entry.path).channels[0])) for entry in entries)
    return [(entry, speech) for entry, speech in found if speech.seconds >= LEAST_SPEECH_S]


def _scores(references: _Heard, probes: _Heard) -> np.ndarray:
    """(probe, suspect), with the suspects in the order in which they first appear."""
    engine = load_engine(bundled_model())
    by_suspect: dict[str, list[Voiceprint]] = defaultdict(list)
    for entry, speech in references:
        by_suspect[entry.speaker].append(engine.embed(speech))
    templates = np.stack([template(own) for own in by_suspect.values()])
    return np.stack([scores(engine.embed(speech), templates) for _, speech in probes])


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.precision")
