"""What a protected copy holds."""

from dataclasses import replace

import av
import numpy as np
import pytest
import soundfile
import soxr

from app.errors import Cancelled, CaseworkError
from app.job import Job
from app.outcome.protection import clone_check_sentence
from app.protect import SUFFIXES, export_protected, prepare_protection
from app.protect.formats import format_for
from models.audio.decode import decode
from models.protection.outcome import CloneCheck
from models.protection.strength import DEFAULT_STRENGTH
from tests.models.audio.test_formats import WAYS, by_soundfile


def decibels(copy, original):
    return 20 * np.log10(copy.std(axis=0) / original.std(axis=0))


def protect(workspace, source, output):
    protection = prepare_protection(workspace, source)
    return protection, *soundfile.read(export_protected(workspace, protection, output).path)


def test_the_real_fit_reports_its_progress_and_the_copy_is_what_was_heard(workspace, appeal, out):
    seen = []
    job, quick = Job(seen.append), replace(DEFAULT_STRENGTH, steps=2)
    protection = prepare_protection(workspace, appeal, quick, job=job.part(0, 2))
    export_protected(workspace, protection, out / "copy.wav", job=job.part(1, 2))

    fractions = [each.fraction for each in seen]
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1, abs=1e-3)
    assert any(0 < each.fraction < 0.5 and each.text == "Protecting Okubo.wav" for each in seen)
    (voice,) = protection.voices
    added = decode(out / "copy.wav").channels[0] - decode(appeal).channels[0]
    added = np.concatenate(
        [added[round(a * 16000) : round(b * 16000)] for a, b in voice.surveyed.ranges]
    )
    assert np.corrcoef(added, voice.after - voice.surveyed.speech)[0, 1] > 0.95


def test_a_cancel_stops_a_fit_and_its_late_answer_is_not_taken(workspace, appeal, monkeypatch):
    job = Job(lambda progress: progress.fraction > 0 and job.cancel())
    with pytest.raises(Cancelled):
        prepare_protection(workspace, appeal, job=job)
    assert workspace.store.evidence.staged_files() == []
    assert workspace.engine.survey(appeal, "next", None, Job()).rate == 22050


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_format_keeps_the_length_and_rate_and_no_tag(
    workspace, protection, appeal, out, suffix, capfd
):
    copy = export_protected(workspace, protection, out / f"copy{suffix.upper()}")
    (samples, rate), (original, _) = soundfile.read(copy.path), soundfile.read(appeal)
    assert (len(samples), rate) == (len(original), 22050)
    assert decibels(samples, original) == pytest.approx(-3, abs=0.2)
    assert b"Okubo" in appeal.read_bytes()
    assert b"Okubo" not in copy.path.read_bytes()
    with av.open(copy.path) as opened:
        assert {*opened.metadata, *opened.streams[0].metadata} <= {"encoder", "ENCODER"}
    assert any("Lossy" in each for each in copy.warnings) == (suffix in (".mp3", ".ogg"))
    assert (list(out.iterdir()), capfd.readouterr().err) == ([copy.path], "")


def test_a_copy_that_would_clip_is_lowered_as_a_whole(workspace, with_gain, appeal, out):
    copy = export_protected(workspace, with_gain(12), out / "copy.wav")
    samples, original = soundfile.read(copy.path)[0], soundfile.read(appeal)[0]
    assert np.abs(samples).max() == pytest.approx(0.95, abs=0.001)
    assert np.corrcoef(samples, original)[0, 1] > 0.9999
    assert f"{12 - decibels(samples, original):.1f} dB quieter" in copy.warnings[0]


@pytest.mark.parametrize("suffix", [".mp3", ".ogg"])
def test_lossy_coding_does_not_make_it_clip(workspace, plain_fits, call, tmp_path, out, suffix):
    soundfile.write(tmp_path / "loud.wav", (call / call.std() * 3).clip(-1, 1), 16000)
    _, samples, _ = protect(workspace, tmp_path / "loud.wav", out / f"copy{suffix}")
    assert 0.7 < np.abs(samples).max() <= 1


@pytest.mark.parametrize("stereo", [True, False])
def test_each_voice_gets_its_own_filter(workspace, plain_fits, two_party, out, stereo):
    call = two_party("a", "c", stereo)
    protection, samples, _ = protect(workspace, call, out / "copy.wav")
    original = soundfile.read(call)[0]
    assert samples.shape == original.shape
    assert [voice.surveyed.channel for voice in protection.voices] == [1, 1 + stereo]
    found = decibels(
        *(each.reshape(2, 8 * 16000, -1).sum(axis=2).T for each in (samples, original))
    )
    assert found == pytest.approx([-3, -6], abs=0.1)


def test_a_voice_too_short_to_fit_is_covered_by_the_nearest(
    workspace, plain_fits, protection, appeal, out, monkeypatch
):
    (surveyed,) = protection.survey.voices
    brief = replace(surveyed, ranges=((2.5, 3),), speech=surveyed.speech[:8000])
    survey = replace(protection.survey, voices=(replace(surveyed, ranges=((0, 2),)), brief))
    monkeypatch.setattr(workspace.engine, "survey", lambda *_: survey)
    prepared, samples, rate = protect(workspace, appeal, out / "copy.wav")
    assert decibels(samples[-rate:], soundfile.read(appeal)[0][-rate:]) == pytest.approx(-3, 0.02)
    assert prepared.warnings[-1].startswith("Voice 2 says too little to be fitted")


@pytest.mark.parametrize(("seconds", "warned"), [(0.7, True), (0, False)])
def test_a_word_on_a_channel_of_its_own_is_reported(
    workspace, plain_fits, call, demo, tmp_path, seconds, warned
):
    word = decode(demo / "calls/synthetic-a.opus").channels[0, 16_000:][: int(seconds * 16000)]
    sound = np.zeros((len(call) + 24_000, 2), np.float32)
    sound[: len(call), 0], sound[len(call) + 8000 :][: len(word), 1] = call, word
    soundfile.write(tmp_path / "two.wav", sound, 16000)
    warnings = prepare_protection(workspace, tmp_path / "two.wav").warnings
    assert any(line.startswith("Channel 2 says too little") for line in warnings) == warned


def test_every_one_of_many_channels_is_changed_and_keeps_its_place_and_its_24_bits(
    workspace, plain_fits, call, tmp_path, out
):
    original = soxr.resample(call, 16000, 11127)[:, None] * [0.5, -0.5, 0.3, 0.1, 0.01, 0.001]
    soundfile.write(tmp_path / "room.wav", original, 11127, "PCM_24")
    _, samples, rate = protect(workspace, tmp_path / "room.wav", out / "copy.flac")
    assert (samples.shape, rate) == (original.shape, 11127)
    assert decibels(samples, original) == pytest.approx([-3] * 6, abs=0.1)
    assert soundfile.info(out / "copy.flac").subtype == "PCM_24"


@pytest.mark.parametrize(
    ("save", "own_rate", "warning"),
    [
        (WAYS["mp4 video"], 16000, "under 5 s"),
        (WAYS["joined wav"], 24000, "joined end to end"),
        (lambda call: by_soundfile(call, "WAV", "PCM_16")[:-7001], 8000, "cut short"),
    ],
)
def test_video_and_damaged_files(
    workspace, plain_fits, call, tmp_path, out, save, own_rate, warning
):
    (source := tmp_path / "call.dat").write_bytes(save(call))
    protection, samples, rate = protect(workspace, source, out / "copy.wav")
    assert rate == own_rate
    assert len(samples) / rate == pytest.approx(decode(source).duration_s, abs=2e-4)
    assert warning in protection.warnings[0]


@pytest.mark.parametrize(
    ("name", "kept", "cause"),
    [
        ("a.mp3", {"rate": 96000}, "rate of 96000 Hz in MP3"),
        ("a.flac", {"rate": 88201}, "rate of 88201 Hz in FLAC"),
        ("a.flac", {"channels": 9}, "9 channels in FLAC"),
        ("a.ogg", {"channels": 6}, "6 channels in Ogg"),
    ],
)
def test_a_format_that_cannot_hold_it_is_refused_before_the_fit(
    workspace, protection, appeal, out, monkeypatch, name, kept, cause
):
    monkeypatch.setattr(workspace.engine, "survey", lambda *_: replace(protection.survey, **kept))
    monkeypatch.setattr(workspace.engine, "fit", None)
    with pytest.raises(CaseworkError, match=cause):
        prepare_protection(workspace, appeal, output=out / name)


def test_a_copy_too_large_for_wav_is_rf64(protection, out):
    hours = replace(protection.survey, duration_s=7 * 3600, rate=48000, channels=2)
    for survey, container in ((protection.survey, "WAV"), (hours, "RF64")):
        assert format_for(out / "a.wav").suited_to(out / "a.wav", survey).container == container


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (0.6, 0.1, ("fell from 0.60 to 0.10", "of the protected copy doesn't")),
        (0.6, 0.299, ("to 0.2990, where 0.3000", "of the protected copy doesn't")),
        (0.6, 0.3, ("fell", "don't rely on this copy")),
        (0.2, 0.4, ("rose", "don't rely on this copy")),
        (0.2, 0.2, ("stayed at 0.20", "proves nothing")),
    ],
)
def test_the_clone_check_claims_no_more_than_it_shows(before, after, words):
    sentence = clone_check_sentence(CloneCheck(before, after, 0.3, 0.9, None, None))
    assert all(each in sentence for each in words)
