import numpy as np
import pytest
from scipy.signal import correlate

from models.signal.band import is_narrowband
from models.signal.codecs import MissingCodec
from models.signal.lines import LINES, through, through_together
from models.units import SAMPLE_RATE

NARROWBAND = {"G.711", "GSM-FR", "AMR 12.2", "AMR 4.75", "G.723.1", "Opus 8k", "MP3 8k", "Codec 2"}
WIDEBAND = {"Opus 24k", "MP3 32k", "room", "noise", "denoiser"}
HOP = SAMPLE_RATE // 100


@pytest.fixture(scope="module")
def speech(speech_of):
    return speech_of("calls/synthetic-a.opus").samples[: 4 * SAMPLE_RATE + 250]  # no whole frames


def sent(line, samples, seed=0):
    try:
        return through(line, samples, np.random.default_rng(seed))
    except MissingCodec as error:
        pytest.skip(str(error))


def envelope(samples):
    """The amplitude in each 10 ms, standardised."""
    levels = samples[: len(samples) // HOP * HOP].reshape(-1, HOP).std(axis=1)
    return (levels - levels.mean()) / np.linalg.norm(levels - levels.mean())


@pytest.mark.parametrize("line", [*LINES, "room+GSM-FR"])
def test_a_line_changes_the_speech_but_keeps_its_length_and_envelope(speech, line):
    received = sent(line, speech)

    before, after = envelope(speech), envelope(received)
    correlations = correlate(after, before)
    delay_s = (correlations.argmax() - len(before) + 1) * HOP / SAMPLE_RATE
    lost = len(speech) - len(received)
    assert lost == 0 or (line == "Codec 2" and 0 < lost < 0.04 * SAMPLE_RATE)  # a partial frame
    assert correlations.max() > 0.85
    assert 0 <= delay_s <= 0.03  # a codec's own delay
    assert np.corrcoef(received, speech[: len(received)])[0, 1] < 0.9999
    assert np.abs(received).max() < 1


@pytest.mark.parametrize("line", sorted(NARROWBAND | WIDEBAND))
def test_only_telephone_codecs_leave_the_speech_narrowband(speech, line):
    assert is_narrowband(sent(line, speech)) == (line in NARROWBAND)


@pytest.mark.parametrize("line", ["room", "noise", "denoiser", "speakerphone"])
def test_a_seed_gives_the_same_line_again_and_another_seed_another(speech, line):
    first = sent(line, speech)
    assert np.array_equal(first, sent(line, speech))
    assert (first - sent(line, speech, seed=1)).std() > 0.02 * first.std()


def test_clips_that_are_sent_together_share_one_room(speech):
    clip = np.pad(speech, (0, SAMPLE_RATE))  # longer than any room's reverberation
    first, second = through_together("room", [clip, clip / 10], np.random.default_rng(0))
    assert first == pytest.approx(second, abs=1e-4)
