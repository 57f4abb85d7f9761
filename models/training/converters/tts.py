"""Text-to-speech, by espeak-ng, Piper and Kokoro."""

import io
import json
import re
import subprocess
from functools import cache, cached_property
from pydoc_data.topics import topics

import numpy as np
import onnxruntime
import soundfile
import soxr
from numpy.random import Generator

from models.errors import TrainingError
from models.training.converters.hub import download
from models.units import SAMPLE_RATE, Floats

PIPER_VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "bryce": "en/en_US/bryce/medium/en_US-bryce-medium.onnx",
    "norman": "en/en_US/norman/medium/en_US-norman-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
# No recipe uses this voice, so that a converter built on it is new to every model.
UNHEARD_PIPER_VOICES = {"kristin": "en/en_US/kristin/medium/en_US-kristin-medium.onnx"}
LARGE_PIPER_VOICE = "cori"  # its vocoder is several times the size of the others'
PIPER_RATE, PIPER_HOP = 22_050, 256  # the hop is the samples of one latent frame

_KOKORO, _KOKORO_RATE, _KOKORO_STYLE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24_000, 256
_KOKORO_VOICES = (
    *("af_heart", "af_bella", "af_nicole", "af_sarah", "bf_emma", "bf_isabella"),
    *("am_adam", "am_michael", "am_eric", "bm_george", "bm_lewis", "bm_daniel"),
)
_ESPEAK_ACCENTS = ("en-us", "en-gb", "en-gb-scotland", "en-029", "de", "es", "fr")
_ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "klatt", "klatt3", "Andy")
# The names of three tensors inside a Piper voice's ONNX graph.
_LATENT_MEANS = "/Transpose_3_output_0"
_SAMPLED_LATENTS = "/Add_output_0"  # the means plus noise
_MASK = "/Cast_2_output_0"  # marks the frames that aren't padding


@cache
def sentences() -> list[str]:
    """Plain English that every installation has: the prose of Python's own help."""
    prose = " ".join(" ".join(topics.values()).split())
    return sorted(set(re.findall(r"(?<=\. )[A-Z][a-z ,]{50,110}\.", prose)))


def espeak(text: str, random: Generator) -> Floats:
    voice = f"{random.choice(_ESPEAK_ACCENTS)}+{random.choice(_ESPEAK_VARIANTS)}"
    pitch, speed = str(random.integers(25, 75)), str(random.integers(135, 190))
    wav = _espeak(["-v", voice, "-p", pitch, "-s", speed, "--stdout"], text)
    samples, rate = soundfile.read(io.BytesIO(wav), dtype="float32")
    return soxr.resample(samples, rate, SAMPLE_RATE)


def phonemes(text: str) -> str:
    clauses = _espeak(["-v", "en-us", "-q", "--ipa"], text).decode().strip().splitlines()
    return ", ".join(clause.strip() for clause in clauses) + "."


def _espeak(options: list[str], text: str) -> bytes:
    try:
        command = ["espeak-ng", *options]
        return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise TrainingError("Synthetic speech needs espeak-ng: apt install espeak-ng") from None


def _session(model: bytes | str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class Kokoro:
    """Kokoro, with a random one of its voices for each sentence."""

    def __init__(self) -> None:
        tokenizer = json.loads(download(_KOKORO, "tokenizer.json").read_text("utf-8"))
        self._ids = tokenizer["model"]["vocab"]
        self._network = _session(str(download(_KOKORO, "onnx/model.onnx")))
        files = (download(_KOKORO, f"voices/{name}.bin") for name in _KOKORO_VOICES)
        # Each voice has a style for each length of sentence.
        self._voices = [np.fromfile(f, np.float32).reshape(-1, 1, _KOKORO_STYLE) for f in files]

    def speak(self, text: str, random: Generator) -> Floats:
        ids = [self._ids[symbol] for symbol in phonemes(text) if symbol in self._ids]
        styles = self._voices[random.choice(len(self._voices))]
        inputs = {
            "input_ids": np.array([[0, *ids, 0]]),
            "style": styles[len(ids)],
            "speed": np.array([random.uniform(0.85, 1.15)], np.float32),
        }
        return soxr.resample(self._network.run(None, inputs)[0].ravel(), _KOKORO_RATE, SAMPLE_RATE)


class Piper:
    """A Piper voice, split at VITS's latent frames so that a converter can supply its own."""

    def __init__(self, voice: str) -> None:
        file = (PIPER_VOICES | UNHEARD_PIPER_VOICES)[voice]
        self._path = download("rhasspy/piper-voices", file)
        settings = download("rhasspy/piper-voices", f"{file}.json").read_text("utf-8")
        self._ids = json.loads(settings)["phoneme_id_map"]

    def speak(self, text: str, random: Generator) -> Floats:
        """The text as Piper itself says it."""
        inputs = self._inputs(text, random.uniform(0.4, 0.8), random)
        return soxr.resample(self._whole.run(None, inputs)[0].ravel(), PIPER_RATE, SAMPLE_RATE)

    def latents(self, text: str, random: Generator) -> Floats:
        """(frame, channel): the means from which the voice's latent frames are sampled."""
        return self._encoder.run(None, self._inputs(text, 0, random))[0][0].T

    def _inputs(self, text: str, noise: float, random: Generator) -> dict[str, np.ndarray]:
        # Piper's input starts with "^", ends with "$", and has the id 0 between symbols.
        symbols = ["^", *(symbol for symbol in phonemes(text) if symbol in self._ids)]
        ids = [id for symbol in symbols for id in (*self._ids[symbol], 0)] + self._ids["$"]
        return {
            "input": np.array([ids]),
            "input_lengths": np.array([len(ids)]),
            # These scale the latents' noise, the length, and the noise of the durations.
            "scales": np.array([noise, random.uniform(0.85, 1.2), 0.8], np.float32),
        }

    def vocode(self, latents: Floats, random: Generator, semitones: float = 0.0) -> Floats:
        """Sound from latent means, with the voice raised by `semitones` and its pace unchanged."""
        ratio = 2 ** (semitones / 12)
        latents = latents[(np.arange(int(len(latents) * ratio)) / ratio).astype(int)]
        noise = random.uniform(0.3, 0.67) * random.standard_normal(latents.shape, np.float32)
        inputs = {
            _SAMPLED_LATENTS: (latents + noise).T[None].astype(np.float32),
            _MASK: np.ones((1, 1, len(latents)), np.float32),
        }
        sound = self._decoder.run(None, inputs)[0].ravel()
        return soxr.resample(sound, PIPER_RATE * ratio, SAMPLE_RATE)

    @cached_property
    def _whole(self) -> onnxruntime.InferenceSession:
        return _session(str(self._path))

    @cached_property
    def _encoder(self) -> onnxruntime.InferenceSession:
        return self._part(["input", "input_lengths", "scales"], _LATENT_MEANS)

    @cached_property
    def _decoder(self) -> onnxruntime.InferenceSession:
        return self._part([_SAMPLED_LATENTS, _MASK], "output")

    def _part(self, inputs: list[str], output: str) -> onnxruntime.InferenceSession:
        import onnx
        from onnx.utils import Extractor

        model = onnx.load(self._path)
        for name in (_LATENT_MEANS, _SAMPLED_LATENTS, _MASK):
            described = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 3)
            model.graph.value_info.append(described)
        return _session(Extractor(model).extract_model(inputs, [output]).SerializeToString())
