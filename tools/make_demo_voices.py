"""Synthesise the clips in resources/demo.

    pip install piper-tts huggingface_hub      # and sox, with its AMR and GSM formats
    python tools/make_demo_voices.py [--only-ring]

Every Piper voice below was made from public-domain recordings; NOTICE gives the credit.
Piper samples its prosody, so each run gives slightly different clips.
"""

import argparse
import subprocess
import tempfile
from functools import cache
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
VICTIM = "en_US-john-medium"
# The two-party calls of the demo's case: each turn's voice and words.
RING = {
    "1-bank.opus": (
        (SUSPECTS["a"], "Good morning, this is the security team at your bank. We have stopped "
         "a large payment from your account."),
        (VICTIM, "Oh dear, I haven't bought anything all week. How could that have happened? "
         "Is the rest of my money safe?"),
        (SUSPECTS["a"], "It will be, if we move it today. My colleague will ring you shortly, "
         "so please stay near the telephone."),
        (VICTIM, "All right, I'll wait here in the kitchen. I had better go and find my card "
         "and my reading glasses first."),
    ),
    "2-code.opus": (
        (STRANGER, "Hello, I believe my colleague spoke to you earlier. I have just sent a code "
         "to your mobile. Could you read it out?"),
        (VICTIM, "The message says that I should never share it with anybody. Are you quite "
         "sure that this is the proper way?"),
        (STRANGER, "That warning is only meant for strangers. We need the number within five "
         "minutes, or the account will be closed."),
        (VICTIM, "Very well, give me a moment. The writing on this little screen is so small "
         "that I can hardly make it out."),
    ),
    "3-courier.amr": (
        (SUSPECTS["b"], "Good afternoon, I'm calling from the fraud office. Your old card is "
         "evidence now, so a courier will collect it this evening."),
        (VICTIM, "Nobody told me about a courier. My daughter is coming at six, and I would "
         "rather talk it over with her."),
        (SUSPECTS["b"], "Please don't discuss it with anyone. Just put the card in an envelope, "
         "and hand it to the driver at the door."),
        (VICTIM, "I don't like the sound of that at all. I think I shall walk down to the "
         "branch tomorrow and ask them myself."),
    ),
    "4-warning.opus": (
        (STRANGER, "It's me. He wouldn't give up the card, and he says that he is going to the "
         "branch in the morning."),
        (SUSPECTS["a"], "Then leave him alone, and throw that phone away. How much did we move "
         "before he started asking questions?"),
        (STRANGER, "Only the first transfer went through. I'll take it out tonight, and meet "
         "you behind the station as usual."),
        (SUSPECTS["a"], "Fine, but don't be late this time. I have a new list of numbers, and "
         "I want to start on it by Friday."),
    ),
}  # fmt: skip


@cache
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


def write_amr(samples: np.ndarray, path: Path) -> None:
    sox(samples, "-r", "8000", "-C", "7", "-t", "amr-nb", path)


def make_ring() -> None:
    for name, turns in RING.items():
        samples = np.concatenate([speak(load_voice(voice), text) for voice, text in turns])
        write = write_amr if name.endswith(".amr") else write_opus
        write(samples, FOLDER / "ring" / name)


def make_single_voices() -> None:
    references, calls = FOLDER / "references", FOLDER / "calls"
    for letter, name in SUSPECTS.items():
        voice, texts = load_voice(name), cycle(REFERENCES)
        for number in (1, 2, 3):
            record(voice, next(texts), references / f"synthetic-{letter}-{number}.opus")
        call = record(voice, CALLS[letter], calls / f"synthetic-{letter}.opus")
        if letter == "b":
            telephone = calls / "synthetic-b-telephone.amr"
            write_amr(speak(voice, TELEPHONE_CALL), telephone)
        if letter == "c":
            write_opus(shift_pitch(call, SHIFT), calls / "synthetic-c-pitch-shifted.opus")
    record(load_voice(STRANGER), STRANGER_CALL, calls / "synthetic-stranger.opus")


def main() -> None:
    parser = argparse.ArgumentParser(description="Synthesise the clips in resources/demo.")
    parser.add_argument("--only-ring", action="store_true", help="keep the tests' clips")
    if not parser.parse_args().only_ring:
        make_single_voices()
    make_ring()


if __name__ == "__main__":
    main()
