import hashlib

import numpy as np
import pytest
import soundfile

from tests.models.audio.test_formats import by_soundfile

pytestmark = pytest.mark.usefixtures("plain_fits")


def test_it_gives_both_hashes_and_says_what_protection_is_not(run, appeal, out):
    done = run("protect", appeal, "-o", out / "copy.wav", "--case", "K-1", "--examiner", "E-7")
    assert done.exit_code == 0
    assert "fell from 0.60 to 0.10" in done.stdout
    for text in (done.stdout, " ".join(run("protect", "--help").stdout.split())):
        assert "isn't anonymity" in text
        assert "no guarantee against cloners that we haven't tested" in text
    logged = run("log", "--case", "K-1", "--who", "E-7", "--action", "export").stdout
    for file in (appeal, out / "copy.wav"):
        assert (digest := hashlib.sha256(file.read_bytes()).hexdigest()) in done.stdout
        assert digest in logged
    assert run("verify").exit_code == 0


def test_headerless_audio_as_json(run, run_json, call, tmp_path, out):
    source, copy = tmp_path / "call.ul", out / "copy.wav"
    source.write_bytes(by_soundfile(np.stack([call, call], 1), "RAW", "ULAW", 11025))
    asked = ("protect", source, "-o", copy, "--strength", "STRONG")
    refused = run(*asked)
    assert (refused.exit_code, "--raw-format" in refused.stderr) == (1, True)

    status, line = run_json(*asked, "--raw-format=mulaw", "--raw-rate=11025", "--raw-channels=2")
    (voice,), info = line.pop("voices"), soundfile.info(copy)
    assert (status, info.samplerate, info.channels, info.duration) == (0, 11025, 2, 3)
    assert "isn't anonymity" in line.pop("caution")
    assert "under 5 s" in line.pop("warnings")[0]
    assert line == {
        "file": str(source),
        "sha256": hashlib.sha256(source.read_bytes()).hexdigest(),
        "output": str(copy),
        "output_sha256": hashlib.sha256(copy.read_bytes()).hexdigest(),
        "strength": "strong",
        "duration_s": 3,
        "rate": 11025,
        "channels": 2,
    }
    likenesses = ("clone_before", "clone_after", "accepted_from", "copy_likeness")
    assert [voice[key] for key in ("voice", "channel", *likenesses)] == [
        None,
        1,
        0.6,
        0.1,
        0.3,
        0.9,
    ]


def test_a_refusal_names_its_cause_and_writes_nothing(run, appeal, tmp_path, out):
    soundfile.write(tmp_path / "silence.wav", np.zeros(32000), 16000)
    (tmp_path / "notes.wav").write_bytes(b"%PDF-1.7" * 99)
    to = ("-o", out / "copy.wav")
    for status, cause, *arguments in (
        (1, "does not exist", tmp_path / "missing.wav", *to),
        (1, "a folder", tmp_path, *to),
        (1, "a PDF", tmp_path / "notes.wav", *to),
        (1, "nothing to protect", tmp_path / "silence.wav", *to),
        (1, "the recording itself", appeal, "-o", appeal),
        (2, "--output", appeal),
        (2, "--strength", appeal, *to, "--strength", "9"),
        (2, "--case", appeal, *to, "--case", " "),
        (2, "needs --raw-format", appeal, *to, "--raw-channels", "2"),
    ):
        done = run("protect", *arguments)
        assert (done.exit_code, done.stdout, cause in done.stderr) == (status, "", True), cause
    assert list(out.iterdir()) == []
