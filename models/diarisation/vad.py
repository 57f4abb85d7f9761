"""Finding speech with Silero VAD, run from its makers' weights."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional as F

import resources
from models.audio.blocks import BLOCK
from models.network.layers import linear_weight, stack_frames
from models.signal.levels import STEP, STEP_S, Levels, Mask, mask_of, measure, runs_of, widened
from models.signal.mel import power_of
from models.signal.speech import Speech
from models.units import SAMPLE_RATE, Floats, Range

_CONTEXT = 64  # samples before a step that are part of the network's input
_ONSET, _OFFSET = 0.5, 0.35  # probabilities at which speech starts and ends
_LONGEST_PAUSE_S, _SHORTEST_SPEECH_S, _MARGIN_S = 0.2, 0.15, 0.03
_DROWNED = 0.2  # speech is drowned out if its peaks are under this share of the loudest sound's
_STANDS_OUT = 3.0  # a real word has at least this many times the power of the sound around it
# Steps (1 s): a quiet gap between loud sounds must last so long for a second pass.
_LEAST_QUIET = 32
# Steps: a blip lasts under 1.5 s, and lies 2 s from other speech.
_LONGEST_BLIP, _ISOLATION = 47, 62


class SpeechDetector(nn.Module):
    """Silero's network, with its convolutions run on many steps at once."""

    def __init__(self) -> None:
        super().__init__()
        self.stft_conv = nn.Conv1d(1, 258, 256, stride=128, bias=False)
        self.conv1 = nn.Conv1d(129, 128, 3, padding=1)
        self.conv2 = nn.Conv1d(128, 64, 3, stride=2, padding=1)
        self.conv3 = nn.Conv1d(64, 64, 3, stride=2, padding=1)
        self.conv4 = nn.Conv1d(64, 128, 3, padding=1)
        self.lstm = nn.LSTM(128, 128)
        self.final_conv = nn.Conv1d(128, 1, 1)
        weights = load_file(resources.FOLDER / "silero" / "silero_vad_16k.safetensors")
        for name in [name for name in weights if name.startswith("lstm_cell.")]:
            weights[name.replace("lstm_cell", "lstm") + "_l0"] = weights.pop(name)
        self.load_state_dict(weights)

    def find(self, samples: Floats) -> Speech:
        """The speech in one channel that is held in memory."""
        blocks = _blocks(samples)
        (probabilities,) = self.activity(lambda: blocks, measure(blocks, 1, len(samples)))
        return Speech.cut(samples, speech_ranges(probabilities, len(samples) / SAMPLE_RATE))

    def activity(
        self, blocks: Callable[[], Iterable[Floats]], levels: Sequence[Levels]
    ) -> list[Floats]:
        """Each channel's probability of speech in each step. `blocks` may be called twice."""
        # The network misses very quiet speech, so bring the loud passages to a usual level.
        gains = {c: np.full(len(one.peaks), _gain(one.loud)) for c, one in enumerate(levels)}
        found = self._run(blocks(), gains)
        for channel, one in enumerate(levels):
            _drop_blips(found[channel], one)
        again = {c: g for c in found if (g := _second_gains(found[c], levels[c])) is not None}
        for channel, quiet in self._run(blocks() if again else (), again).items():
            found[channel] = np.maximum(found[channel], quiet)
            _drop_blips(found[channel], levels[channel])
        return list(found.values())

    def probabilities(self, samples: Floats) -> Floats:
        """The network's own probability of speech in each step, without any gain or clean-up."""
        gain = np.ones(-(-len(samples) // STEP), np.float32)
        return self._run(_blocks(samples), {0: gain})[0]

    @torch.inference_mode()
    def _run(self, blocks: Iterable[Floats], gains: dict[int, Floats]) -> dict[int, Floats]:
        """Run the network on the channels in `gains`, which holds a gain for each step."""
        found = {channel: np.zeros_like(gain) for channel, gain in gains.items()}
        contexts = dict.fromkeys(gains, torch.zeros(_CONTEXT))
        states = dict.fromkeys(gains)
        start = 0
        for block in blocks:
            here = slice(start, start - (-block.shape[1] // STEP))
            for channel, gain in gains.items():
                samples = np.pad(block[channel], (0, -block.shape[1] % STEP))
                scaled = torch.from_numpy(samples * gain[here].repeat(STEP))
                steps = torch.cat([contexts[channel], scaled]).unfold(0, _CONTEXT + STEP, STEP)
                x, states[channel] = self.lstm(self._features(steps), states[channel])
                found[channel][here] = self.final_conv(x.relu().T)[0].sigmoid().numpy()
                contexts[channel] = scaled[-_CONTEXT:]
            start = here.stop
        return found

    def _features(self, steps: torch.Tensor) -> torch.Tensor:
        frames = F.pad(steps, (0, 64), "reflect").unfold(1, 256, 128)
        # `stft_conv` is a windowed Fourier transform, and its first filter is the window itself.
        x = power_of(torch.fft.rfft(frames * self.stft_conv.weight[0, 0])).sqrt()
        for layer in (self.conv1, self.conv2, self.conv3, self.conv4):
            stacked = stack_frames(x, 3, stride=layer.stride[0])
            x = F.linear(stacked, linear_weight(layer.weight), layer.bias).relu_()
        return x[:, 0]


def _blocks(samples: Floats) -> list[Floats]:
    return [samples[None, at : at + BLOCK] for at in range(0, len(samples), BLOCK)]


def _gain(loud: float) -> np.float32:
    return np.float32(0.5 / max(loud, 1e-5))


def _second_gains(probabilities: Floats, levels: Levels) -> Floats | None:
    """Gains for a second pass, if music or a tone drowned the speech out; otherwise None.

    They mute the loud sound and raise the rest.
    """
    spoken = levels.peaks[probabilities >= _ONSET]
    if len(spoken) and np.quantile(spoken, 0.95) > _DROWNED * levels.loud:
        return None
    loud = levels.peaks > _DROWNED * levels.loud
    rest = widened(~widened(loud, _LEAST_QUIET // 2 + 4), _LEAST_QUIET // 2)
    if loud.sum() < _LEAST_QUIET or not levels.peaks[rest].any():
        return None
    peaks = levels.peaks[rest & (levels.peaks > 0)]
    return rest * _gain(float(np.quantile(peaks, 0.98)))


def _drop_blips(probabilities: Floats, levels: Levels) -> None:
    """Zero short, isolated detections no louder than their surroundings, such as musical notes."""
    spoken = spoken_steps(probabilities)
    for first, last in runs_of(widened(spoken, _ISOLATION)):
        power, inside = levels.power[first:last], spoken[first:last]
        lone = inside.sum() < _LONGEST_BLIP and last - first - inside.sum() >= _ISOLATION
        if (
            lone
            and last - first < len(spoken)
            and power[inside].mean() < _STANDS_OUT * power[~inside].mean()
        ):
            probabilities[first:last] = 0


def speech_ranges(probabilities: Floats, duration_s: float) -> tuple[Range, ...]:
    """Runs above the offset level that reach the onset level, with short pauses bridged."""
    runs: list[list[float]] = []
    for first, last in runs_of(probabilities >= _OFFSET):
        if probabilities[first:last].max() < _ONSET:
            continue
        if runs and first * STEP_S - runs[-1][1] <= _LONGEST_PAUSE_S:
            runs[-1][1] = last * STEP_S
        else:
            runs.append([first * STEP_S, last * STEP_S])
    return tuple(
        (round(max(start - _MARGIN_S, 0.0), 3), round(min(end + _MARGIN_S, duration_s), 3))
        for start, end in runs
        if end - start >= _SHORTEST_SPEECH_S
    )


def spoken_steps(probabilities: Floats) -> Mask:
    return mask_of(speech_ranges(probabilities, len(probabilities) * STEP_S), len(probabilities))
