"""A neural voice converter that the bundled model never heard, to measure `trident adapt` on.

A small convolutional network turns Whisper-base's features into the latent frames of Piper's voice
`kristin`, whose vocoder speaks them. The conversions in training start from wav2vec2 instead, and
no training speech at all comes from this voice. The first run trains the network, in two minutes.
Whisper's deep layers keep little but the words, and its shallow ones more of the speaker.

SOURCE is a recording, or a list (.csv). A list is converted in this one process, into the folder
OUTPUT, as `trident convert` would do it.
"""

import hashlib
from pathlib import Path

import click
import numpy as np
import soundfile
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import WhisperModel

from app.cli.commands.accuracy.measuring import plain_errors
from models.audio.channels import read_samples
from models.drafts import replacing
from models.network.precision import mixed_precision
from models.signal.mel import MelPower
from models.signal.pitch import pitch_track
from models.signal.speech import LEVEL_DBFS, at_level
from models.training.adapting.converting import Converter
from models.training.adapting.speakers import read_speakers
from models.training.converters import tts
from models.training.converters.external import convert_list
from models.training.converters.piper_voices import PiperVoices
from models.training.speech.features import Features
from models.units import SAMPLE_RATE, Floats

NAME = "whisper-piper"
# The first is the target. The others only teach the network to ignore who speaks.
_VOICES, _SENTENCES = ("kristin", "john", "ljspeech"), 100
_TARGET_HZ, _SHIFTS = 160, (-4.0, 2.0)  # the target's usual pitch, and its range in semitones
_LAYERS = {"deep": (4, 5, 6), "shallow": (1, 2, 3)}
_WHISPER_WIDTH, _WINDOW = 512, 7 * SAMPLE_RATE
_HIDDEN, _LATENT = 256, 192
_STEPS, _BATCH, _CROP = 700, 6, 32  # the batch is of each voice, and the crop is in frames
_LATENTS_IN_FRAME = tts.PIPER_RATE / tts.PIPER_HOP / 50
_SHARPENING = 1.2  # restores the variation that least squares averages away


class Content:
    """What is said: three of Whisper's layers, standardised over the recording."""

    def __init__(self, layers: str) -> None:
        self._kept = _LAYERS[layers]
        self._encoder = WhisperModel.from_pretrained("openai/whisper-base").encoder
        self._mel = MelPower(80)

    @torch.no_grad()
    def __call__(self, samples: Floats) -> Tensor:
        """(frame, feature), at 50 frames a second."""
        power = self._mel(torch.from_numpy(at_level(samples, LEVEL_DBFS))).clamp(min=1e-10).log10()
        scaled = (power.clamp(min=power.max() - 8) + 4) / 4  # Whisper's own scaling
        with mixed_precision(scaled.device):
            x = F.gelu(self._encoder.conv2(F.gelu(self._encoder.conv1(scaled.T)))).T
            windows = x.tensor_split(-(-len(samples) // _WINDOW))
            frames = torch.cat(list(map(self._layers, windows)))
        return (frames - frames.mean(dim=0)) / (frames.std(dim=0, correction=0) + 1e-4)

    def _layers(self, window: Tensor) -> Tensor:
        x, kept = (window + self._encoder.embed_positions.weight[: len(window)])[None], []
        for number, layer in enumerate(self._encoder.layers[: max(self._kept)], 1):
            x = layer(x, None)
            if number in self._kept:
                kept.append(F.layer_norm(x[0].float(), (_WHISPER_WIDTH,)))
        return torch.cat(kept, dim=1)


class Decoder(nn.Module):
    """From content to a voice's latent frames. The voices share all but the last layer."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(3 * _WHISPER_WIDTH, _HIDDEN)
        self.context = nn.Conv1d(_HIDDEN, _HIDDEN, 5, padding="same")
        self.voices = nn.ModuleList(nn.Linear(_HIDDEN, _LATENT) for _ in _VOICES)

    def forward(self, content: Tensor, voice: int = 0) -> Tensor:
        x = F.dropout(self.project(content), 0.2, self.training)
        return self.voices[voice](x + F.gelu(self.context(F.gelu(x).mT).mT))


def trained_decoder(content: Content, folder: Path) -> Decoder:
    """Learn from the voices' own speech, for which the latent frames are known."""
    voices, examples = PiperVoices(folder, Features(folder), _SENTENCES), []
    for voice in _VOICES:
        inputs, wanted = [], []
        for latents, sound in voices.speech(voice)[:_SENTENCES]:
            inputs.append(content(sound))
            rows = (np.arange(len(inputs[-1])) * _LATENTS_IN_FRAME).astype(int)
            wanted.append(torch.from_numpy(latents[rows.clip(max=len(latents) - 1)]))
        examples.append((torch.cat(inputs), torch.cat(wanted)))
    torch.manual_seed(0)
    decoder = Decoder()
    optimiser = torch.optim.AdamW(decoder.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, _STEPS, pct_start=0.1)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        for number, (frames, goal) in enumerate(examples):
            crops = torch.randint(len(frames) - _CROP, (_BATCH, 1)) + torch.arange(_CROP)
            masks = torch.rand(_BATCH, 1, frames.shape[1]).gt(0.3) / 0.7
            with mixed_precision(frames.device):
                predicted = decoder(frames[crops] * masks, number)
            F.mse_loss(predicted.float(), goal[crops]).backward()
        optimiser.step()
        schedule.step()
    return decoder


class NeuralConverter:
    """A `Convert`. The trained network is kept in `folder`."""

    def __init__(self, folder: Path, layers: str) -> None:
        self._content, self._decoder = Content(layers), Decoder().eval()
        self._voice, weights = tts.Piper(_VOICES[0]), folder / f"{NAME}-{layers}.safetensors"
        if not weights.exists():
            trained = trained_decoder(self._content, folder)
            with replacing(weights) as draft:
                save_file(trained.state_dict(), draft)
        self._decoder.load_state_dict(load_file(weights))

    def __call__(self, source: Path, target: Path | None, output: Path) -> None:
        converted = self.convert(read_samples(source), read_samples(target) if target else None)
        soundfile.write(output, converted.clip(-1, 1), SAMPLE_RATE)

    @torch.no_grad()
    def convert(self, samples: Floats, target: Floats | None = None) -> Floats:
        """The voice is shifted towards the target's pitch, or else at random."""
        random = np.random.default_rng(list(hashlib.sha256(samples.tobytes()).digest()))
        shift = random.uniform(*_SHIFTS)
        if target is not None and (hertz := pitch_track(target)).any():
            shift = np.clip(12 * np.log2(np.median(hertz[hertz > 0]) / _TARGET_HZ), *_SHIFTS)
        latents = self._decoder(self._content(samples))
        latents = latents.mean(dim=0).lerp(latents, _SHARPENING)
        count = round(len(latents) * _LATENTS_IN_FRAME)
        stretched = F.interpolate(latents.T[None], count, mode="linear")[0].T.numpy()
        return self._voice.vocode(stretched, random, shift)


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("source", type=_FILE)
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--target", type=_FILE, help="Take this voice's pitch. Its timbre isn't copied.")
@click.option("--layers", type=click.Choice(list(_LAYERS)), default="deep", show_default=True)
@click.option("--hours", type=float, help="Convert only what `trident adapt --hours` would fit on.")
@click.option("--calls", type=int, help="Convert so many calls of 20 s of each speaker instead.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path.home() / ".cache" / "trident-neural-converter",
    help="Where the trained network is kept.",
)
def main(
    source: Path,
    output: Path,
    target: Path | None,
    layers: str,
    hours: float | None,
    calls: int | None,
    cache: Path,
) -> None:
    with plain_errors():
        convert = NeuralConverter(cache, layers)
        converter = Converter(convert, NAME, False, output)
        if source.suffix.lower() != ".csv":
            convert(source, target, output)
        elif hours:
            click.echo(converter.for_fitting(read_speakers(source, NAME), hours))
        elif calls:
            click.echo(converter.for_measuring(read_speakers(source, NAME), calls))
        else:
            click.echo(convert_list(source, convert, NAME, output, takes_target=False).listing)


if __name__ == "__main__":
    main()
