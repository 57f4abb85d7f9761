import io
import itertools

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

from models.analyser import Analyser
from models.audio.decode import decode
from models.diarisation import timeline
from models.diarisation.echoes import is_echo
from models.diarisation.timeline import seconds_in
from models.engines.ge2e import Ge2e
from models.model import bundled_model, for_synthetic_voices
from models.selection import WHOLE, RawFormat, Selection, overlap
from models.signal import codecs
from models.signal.speech import at_level
from models.voiceprint import scores, template

RATE = 16_000


@pytest.fixture(scope="module")
def plain():
    return Analyser(bundled_model("ge2e"))


@pytest.fixture(scope="module")
def trident():
    return Analyser(for_synthetic_voices(bundled_model("trident")))


@pytest.fixture(scope="module")
def said(demo):
    names = ("a", "b", "c", "d", "c-pitch-shifted")
    return {n: at_level(decode(demo / f"calls/synthetic-{n}.opus").channels[0], -26) for n in names}


def wav(*channels):
    file = io.BytesIO()
    soundfile.write(file, np.stack(channels, axis=1), RATE, "FLOAT", format="WAV")
    file.seek(0)
    return file


def call(said, names, turns=3, turn_s=4):
    """Speakers in turn without a pause, and each one's true ranges."""
    length = turn_s * RATE
    pieces = [said[name][k * length : (k + 1) * length] for k in range(turns) for name in names]
    ends = np.cumsum([0, *map(len, pieces)]) / RATE
    spans = list(itertools.pairwise(ends))
    return np.concatenate(pieces), [spans[k :: len(names)] for k in range(len(names))]


def purities(voices, truth):
    return [
        seconds_in(overlap(voice, true)) / seconds_in(voice)
        for voice, true in zip(voices, truth, strict=True)
    ]


def test_each_voice_of_a_call_finds_its_own_suspect_and_can_be_had_again(plain, said, speech_of):
    samples, truth = call(said, "ba")
    references = [plain.embed(speech_of(f"references/synthetic-{v}-1.opus")) for v in "abcd"]
    templates = np.stack([template([reference]) for reference in references])

    voices = plain.voices(wav(samples), "call")

    assert min(purities([voice.speech_ranges for voice in voices], truth)) > 0.9
    assert [scores(voice.voiceprint, templates).argmax() for voice in voices] == [1, 0]
    again = plain.analyse(wav(samples), "call", voices[1].selection)
    assert again.speech_ranges == voices[1].speech_ranges
    assert np.array_equal(again.voiceprint.queries, voices[1].voiceprint.queries)
    assert again.quality.net_speech_s == pytest.approx(seconds_in(again.speech_ranges), abs=0.01)


def test_three_voices_are_found_over_gsm(plain, said):
    samples, truth = call(said, "abc")
    voices = plain.turns(wav(codecs.telephone(samples, "GSM610")), "call")
    assert min(purities([voice.ranges for voice in voices], truth)) > 0.85


def test_people_who_each_speak_once_are_told_apart(plain, said):
    samples, truth = call(said, "abcd", turns=1)
    voices = plain.turns(wav(samples), "call")
    assert min(purities([voice.ranges for voice in voices], truth)) > 0.85


def test_overlap_is_left_out_of_the_voices_but_is_still_protected(plain, said):
    a, b = (plain.detector.find(said[name]).samples for name in "ab")
    both = a[4 * RATE : 7 * RATE] + b[4 * RATE : 7 * RATE]
    samples = np.concatenate([a[: 4 * RATE], b[: 4 * RATE], both, a[7 * RATE : 10 * RATE]])

    voices = plain.voices(wav(samples), "call", count=2)
    whole = plain._turns(plain._open(wav(samples), "call", None)[1], 2, whole=True)

    kept = [span for voice in voices for span in voice.speech_ranges]
    assert seconds_in(overlap(kept, [(8, 11)])) < 1.5
    assert seconds_in(overlap(kept, [(0, 8), (11, 14)])) > 9.5
    assert sum(seconds_in(overlap(voice.ranges, [(8, 11)])) for voice in whole) > 2.8


def test_a_voice_keeps_its_identity_from_block_to_block(plain, said, monkeypatch):
    monkeypatch.setattr(timeline, "_LONGEST_BLOCK_S", 9)
    samples, truth = call(said, "ab")
    voices = plain.voices(wav(samples), "call")
    assert min(purities([voice.speech_ranges for voice in voices], truth)) > 0.9
    for voice in voices:
        expected = seconds_in(voice.speech_ranges)
        assert expected > 9
        assert voice.voiceprint.net_speech_s == pytest.approx(expected, abs=0.01)


def test_one_voice_passes_through_ge2e_once_and_keeps_its_voiceprint(
    trident, demo, speech_of, monkeypatch
):
    passes, embed_windows = [], Ge2e.embed_windows
    monkeypatch.setattr(
        Ge2e, "embed_windows", lambda *given: passes.append(1) or embed_windows(*given)
    )
    (voice,) = trident.voices(demo / "calls/synthetic-a.opus")
    assert (len(passes), voice.selection, voice.channel) == (1, WHOLE, 1)
    whole = trident.analyse(demo / "calls/synthetic-a.opus")
    assert np.array_equal(voice.voiceprint.queries, whole.voiceprint.queries)


def test_one_speakers_clips_joined_are_one_voice(plain, demo, said):
    clips = [decode(path).channels[0] for path in sorted(demo.glob("references/synthetic-b-*"))]
    assert len(plain.turns(wav(np.concatenate([*clips, said["b"] / 2])), "call")) == 1


def test_the_analyst_can_ask_for_a_number_of_voices(plain, said):
    one = said["a"][: 8 * RATE]
    halves = plain.voices(wav(one), "call", count=2)
    assert [voice.voiceprint is not None for voice in halves] == [True, True]
    assert overlap(*(voice.speech_ranges for voice in halves)) == ()
    assert len(plain.voices(wav(call(said, "ab", turns=1)[0]), "call", count=1)) == 1
    assert len(plain.voices(wav(one[: 2 * RATE]), "call", count=5)) == 1


def test_two_legs_are_two_voices_even_when_they_speak_at_once(plain, said):
    legs = said["a"][: 8 * RATE], said["b"][: 8 * RATE]
    assert {voice.channel for voice in plain.voices(wav(*legs), "call")} == {1, 2}
    assert len(plain.voices(wav(*legs), "call", count=3)) == 3
    together = plain.analyse(wav(*legs), "call")
    assert together.channel is None
    assert "mixes two speakers" in together.warnings[0]


def far_microphone(samples):
    random = np.random.default_rng(0)
    room = 0.03 * random.standard_normal(3200) * np.exp(-np.arange(3200) / 600)
    return at_level(lfilter(np.r_[np.zeros(400), 1, room], 1, samples).astype("f"), -28)


def test_one_person_on_two_microphones_is_one_voice(plain, said):
    near = said["a"][: 8 * RATE]
    assert len(plain.turns(wav(near, far_microphone(near)), "call")) == 1


def test_an_echo_needs_the_same_words_and_not_only_the_same_voice(plain, said):
    def embedded(samples):
        speech = plain.detector.find(samples)
        return [plain._embed_block(speech)[0]], speech.ranges

    first, second = said["a"][: 7 * RATE], said["a"][7 * RATE : 14 * RATE]
    assert is_echo(*embedded(first), *embedded(far_microphone(first)))
    assert not is_echo(*embedded(first), *embedded(second))


def test_silence_is_one_voice_that_cannot_be_assessed(plain):
    (nobody,) = plain.voices(wav(np.zeros(2 * RATE)), "call")
    assert (nobody.voiceprint, nobody.speech_ranges) == (None, ())


def test_a_raw_format_is_not_kept_when_the_file_has_a_header(plain, said):
    selection = Selection(ranges=((0, 3),), raw=RawFormat("alaw"))
    (voice,) = plain.voices(wav(said["a"][: 4 * RATE]), "call", selection)
    assert voice.selection == Selection(ranges=((0, 3),))


def test_disguise_is_likelier_where_the_changer_is_on(trident, said):
    samples = np.concatenate([said["a"][: 10 * RATE], said["c-pitch-shifted"][: 10 * RATE]])
    analysis = trident.analyse(wav(samples), "call")
    spans = analysis.disguise_spans
    assert Selection(ranges=[(s.start, s.end) for s in spans]).ranges == analysis.speech_ranges
    before = np.mean([span.probability for span in spans if span.end < 8])
    after = np.mean([span.probability for span in spans if span.start > 12])
    assert after > before + 0.3


def test_a_party_who_says_little_is_found_and_keeps_to_their_own_turns(plain, said):
    pause, pieces = np.zeros(RATE // 2, "f"), []
    for turn in range(3):
        long, short = said["a"][4 * turn * RATE :], said["b"][2 * turn * RATE :]
        pieces += [long[: 4 * RATE], pause, short[: 3 * RATE // 2], pause]
    _, minor = plain.turns(wav(np.concatenate(pieces)), "call")
    own = [(4.25 + 6.5 * turn, 6.25 + 6.5 * turn) for turn in range(3)]
    assert overlap(minor.ranges, own) == minor.ranges
    assert seconds_in(minor.ranges) > 3.5
