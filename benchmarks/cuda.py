"""For a computer with a graphics card: `python -m benchmarks.cuda`.

It times the paper's size with untrained weights. The memory leaves out CUDA's own context. The
paper reports 30 ms in under 880 MB, on its own hardware. Then it scores the demo's calls on the
card and on the CPU, and exits with 1 if they differ by more than rounding.
"""

from collections.abc import Iterator

import click
import numpy as np
import torch

import resources
from benchmarks import table
from benchmarks.figures import Figure, in_turns
from models.audio.decode import decode
from models.diarisation.vad import SpeechDetector
from models.engines.loading import load_engine
from models.model import bundled_model, for_synthetic_voices
from models.network.trident import SIZES, Trident
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats
from models.voiceprint import scores, template

_SCORES, _DISGUISE = 0.02, 0.1  # the largest differences that rounding explains
_PAPER_S, _PAPER_MB = 0.030, 880
_CLIP_S, _ROUNDS = 20, 20


def agreement(device: torch.device) -> Iterator[Figure]:
    """The demo's calls against its references, all of them heard on the device and on the CPU."""
    calls, references = _demo_speech("calls"), _demo_speech("references")

    def heard_on(device: torch.device) -> tuple[Floats, np.ndarray]:
        # Not an `Analyser`, which would fall back to the CPU.
        engine = load_engine(for_synthetic_voices(bundled_model()))
        engine.move_to(device)
        templates = np.stack([template([engine.embed(each)]) for each in references])
        heard = [engine.embed(call) for call in calls]
        disguises = [each.disguise.probability for each in heard if each.disguise]
        return np.stack([scores(each, templates) for each in heard]), np.array(disguises)

    pairs = zip(heard_on(device), heard_on(torch.device("cpu")), strict=True)
    score, disguise = (float(np.abs(ours - theirs).max()) for ours, theirs in pairs)
    what = "The largest difference from the CPU in"
    yield Figure(f"{what} a score", score, "Allowed", _SCORES, at_most=1, unit="")
    yield Figure(f"{what} P(disguise)", disguise, "Allowed", _DISGUISE, at_most=1, unit="")


def paper_size(device: torch.device, rounds: int = _ROUNDS) -> Iterator[Figure]:
    """From samples to a vector back on the CPU. Untrained weights take as long as any."""
    if device.type == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    size, samples = SIZES["paper"], 0.05 * torch.randn(1, _CLIP_S * SAMPLE_RATE)
    network, mel = Trident(size).eval().to(device), size.mel().to(device)

    def hear() -> None:
        with torch.inference_mode():  # in float32, as the engine runs this size
            network(mel(samples.to(device))).source.cpu()  # the copy waits for the card

    (seconds,) = in_turns(hear, rounds=rounds)
    yield Figure(f"The paper's size on {_CLIP_S} s", seconds, "The paper", _PAPER_S)
    if device.type == "cuda":
        peak = torch.cuda.max_memory_reserved() / 1e6
        yield Figure("Its peak on the card", peak, "The paper", _PAPER_MB, unit="MB")


def _demo_speech(folder: str) -> list[Speech]:
    detector, paths = SpeechDetector(), sorted((resources.FOLDER / "demo" / folder).iterdir())
    return [detector.find(decode(path).channels[0]) for path in paths]


@click.command()
def main() -> None:
    """Compare CUDA's scores with the CPU's, and time the paper's size. 1 if they disagree."""
    if not torch.cuda.is_available():
        raise click.ClickException("torch sees no CUDA card. Install its CUDA build and a driver.")
    device = torch.device("cuda")
    # The paper's size goes first, since wav2vec2 stays on the card and would count in its peak.
    figures = [*paper_size(device), *agreement(device)]
    click.echo(f"{torch.cuda.get_device_name()}, torch {torch.__version__}\n")
    click.echo(table.HEAD + table.lines("cuda", figures), nl=False)
    raise SystemExit(0 if all(figure.met for figure in figures) else 1)


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.cuda")
