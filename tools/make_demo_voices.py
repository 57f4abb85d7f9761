"""Synthesise the clips in resources/demo.

    pip install piper-tts huggingface_hub      # and sox, with its AMR and GSM formats
    python tools/make_demo_voices.py

Every Piper voice below was made from public-domain recordings; NOTICE gives the credit.
Piper samples its prosody, so each run gives slightly different clips.
"""

import subprocess
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

FOLDER = Path(__file__).parents[1] / "resources" / "demo"
RATE = 16_000  # Hz
PAUSE_S = 0.35  # around each sentence
SHIFT = 6  # semitones, of the voice changer

SUSPECTS = {
    "a": "en_US-bryce-medium",
    "b": "en_US-ljspeech-medium",
    "c": "en_US-norman-medium",
    "d": "en_GB-cori-high",
}
STRANGER = "en_US-kristin-medium"

REFERENCES = (
    "I usually take the early train into town, and then I walk along the river to the workshop. "
    "It takes about half an hour.",
    "My neighbour keeps bees behind the old orchard, and every autumn she brings us a jar of "
    "honey. We give her plums in exchange.",
    "The kitchen window was open all through the storm, so we spent the morning drying the "
    "floor. Nothing much was damaged.",
    "We moved the bookcase into the hall last week, and found a box of letters behind it. "
    "Most of them were about the price of coal.",
    "The market opens at six, but the best cheese is gone by eight. I keep meaning to get up "
    "earlier, and I never quite manage it.",
    "Our choir meets in the school on Fridays. There are fifteen of us, and only two can read "
    "music, so it takes a while.",
    "I painted the back gate green in April. It took three coats, because the wood kept soaking "
    "it up, but it looks better now.",
)
CALLS = {
    "a": "Hello, it's me again. The parcel you asked about arrived on Thursday, but the label had "
    "the wrong street on it. I'll keep it at the shop until you can come by. Ring me back "
    "when you have a minute.",
    "b": "Good morning, I'm calling about the piano. We can collect it on Monday, if somebody is "
    "at home before noon. Please measure the front door, and let me know whether there are "
    "any stairs.",
    "c": "Hi, I'm at the harbour, and the ferry is running about forty minutes late. Don't wait "
    "for me with dinner. I'll find a taxi on the other side, and I should be with you "
    "before it gets dark.",
    "d": "Hello, this is a message about the garden. The roses can be planted next week, as long "
    "as the frost stays away. I'll bring the tools and the compost, so you needn't buy "
    "anything at all.",
}
TELEPHONE_CALL = (
    "Can you hear me? The line is not very good out here. I only wanted to say that the bicycle "
    "is mended, and you can pick it up tomorrow after lunch. The new chain was cheaper than "
    "we thought."
)
STRANGER_CALL = (
    "Good afternoon, I found your number on a poster about a missing cat. There's a grey one "
    "asleep in our shed, with white paws and a blue collar. You're welcome to come and have "
    "a look this evening."
)


def load_voice(name: str) -> PiperVoice:
    locale, speaker, quality = name.split("-")
    stem = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
    weights, config = (hf_hub_download("rhasspy/piper-voices", stem + end) for end in ("", ".json"))
    return PiperVoice.load(weights, config)


def speak(voice: PiperVoice, text: str) -> np.ndarray:
    pause = np.zeros(round(PAUSE_S * RATE), np.float32)
    pieces = [pause]
    for sentence in voice.synthesize(text):
        pieces += [soxr.resample(sentence.audio_float_array, sentence.sample_rate, RATE), pause]
    return 0.7 * np.concatenate(pieces)  # headroom for the codecs


def write_opus(samples: np.ndarray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE, 1, "OPUS", format="OGG") as file:
        file.comment = "Synthetic speech, made for the Trident demo"
        file.write(samples)


def record(voice: PiperVoice, text: str, path: Path) -> np.ndarray:
    samples = speak(voice, text)
    write_opus(samples, path)
    return samples


def sox(samples: np.ndarray, *arguments: str | Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "source.wav"
        soundfile.write(source, samples, RATE)
        subprocess.run(["sox", source, *arguments], check=True)


def shift_pitch(samples: np.ndarray, semitones: int) -> np.ndarray:
    with tempfile.TemporaryDirectory() as scratch:
        shifted = Path(scratch) / "shifted.wav"
        sox(samples, shifted, "pitch", str(100 * semitones))
        return np.asarray(soundfile.read(shifted, dtype="float32")[0])


def main() -> None:
    references, calls = FOLDER / "references", FOLDER / "calls"
    for letter, name in SUSPECTS.items():
        voice, texts = load_voice(name), cycle(REFERENCES)
        for number in (1, 2, 3):
            record(voice, next(texts), references / f"synthetic-{letter}-{number}.opus")
        call = record(voice, CALLS[letter], calls / f"synthetic-{letter}.opus")
        if letter == "b":
            telephone = calls / "synthetic-b-telephone.amr"
            sox(speak(voice, TELEPHONE_CALL), "-r", "8000", "-C", "7", "-t", "amr-nb", telephone)
        if letter == "c":
            write_opus(shift_pitch(call, SHIFT), calls / "synthetic-c-pitch-shifted.opus")
    record(load_voice(STRANGER), STRANGER_CALL, calls / "synthetic-stranger.opus")


if __name__ == "__main__":
    main()
