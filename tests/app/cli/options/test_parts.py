import shutil

import numpy as np
import pytest
import soundfile
from pypdf import PdfReader
from scipy.signal import resample_poly

from models.audio.decode import decode


def first(line):
    return line["candidates"][0]["name"]


def test_the_line_lists_each_speaker_and_repeats_the_best(run_json, two_party):
    status, line = run_json("identify", two_party("stranger", "b"))
    assert run_json("cases", "Unfiled")[1]["speakers"][1]["search"] == line["search"]
    stranger, known = line.pop("speakers")
    assert (status, line, first(known)) == (0, known, "B")
    assert (stranger["channel"], known["channel"], stranger["outcome"]) == (1, 2, "no_match")
    assert known["ranges"][0][0] > 7.5 and known["duration_s"] == 16
    assert sum(b - a for a, b in known["ranges"]) == pytest.approx(known["net_speech_s"], abs=0.01)
    measures = [each["measure"] for each in known["quality"]["findings"]]
    assert measures == ["Net speech", "SNR", "Clipping", "Bandwidth", "Codec"]


@pytest.mark.parametrize(
    ("options", "channel", "ranges"),
    [
        (["--channel", 2], 2, None),
        (["--range", "0:12-0:16", "--range", "8-11.5"], None, [[8, 11.5], [12, 16]]),
        (["--voice", 2], None, None),
    ],
)
def test_a_choice_is_searched_alone_and_stored(run_json, two_party, options, channel, ranges):
    call = two_party("a", "b")
    _, line = run_json("identify", call, *options)
    assert first(line) == "B" and "speakers" not in line
    assert (line["chosen"]["channel"], line["chosen"]["ranges"]) == (channel, ranges)
    assert run_json("cases", "Unfiled")[1] == line | {"file": call.name}


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--range", "40-12"], 2, "must end after it starts"),
        (["--raw-format", "mp3"], 2, "not a raw format"),
        (["--raw-channels", 2], 2, "needs --raw-format"),
        (["--raw-rate", 0], 2, "0 Hz is not between"),
        (["--channel", 3], 1, "channel 3"),
        (["--voice", 3], 1, "no voice 3"),
    ],
)
def test_a_wrong_choice_names_its_cause(run, two_party, options, status, cause):
    result = run("identify", two_party("a", "b"), *options)
    assert result.exit_code == status and cause in result.stderr


def test_a_headerless_call_is_read_as_told(run_json, demo, tmp_path):
    samples = resample_poly(decode(demo / "calls/synthetic-b.opus").channels[0], 1, 2)
    soundfile.write(tmp_path / "call", samples, 8000, format="RAW", subtype="ULAW")
    assert "--raw-format" in run_json("identify", tmp_path / "call")[1]["reason"]
    _, line = run_json("identify", tmp_path / "call", "--raw-format", "mulaw", "--raw-rate", 8000)
    assert (first(line), line["selection"]["raw"]["encoding"]) == ("B", "mulaw")
    assert line["duration_s"] == pytest.approx(len(samples) / 8000, abs=0.01)


@pytest.mark.parametrize("command", ["identify", "batch"])
def test_a_stated_rate_is_stored_and_used_again(run, run_json, demo, tmp_path, command):
    samples = decode(demo / "calls/synthetic-b.opus").channels[0]
    soundfile.write(tmp_path / "fast.wav", samples, 32000)
    _, line = run_json(command, tmp_path / "fast.wav", "--raw-rate", 16000)
    assert line["selection"]["raw"] == {"encoding": "header", "rate": 16000, "channels": 1}
    assert (first(line), line["duration_s"]) == ("B", pytest.approx(len(samples) / 16000, abs=0.01))
    assert any("not at its own 32000 Hz" in warning for warning in line["warnings"])
    assert run("rerun", line["search"]).exit_code == 0


def test_the_legs_of_a_headerless_call_are_two_speakers(run_json, two_party, tmp_path):
    samples = resample_poly(decode(two_party("a", "b")).channels.T, 1, 2)
    soundfile.write(tmp_path / "call", samples, 8000, format="RAW", subtype="ALAW")
    _, line = run_json("identify", tmp_path / "call", "--raw-format", "alaw", "--raw-channels", 2)
    assert [(each["channel"], first(each)) for each in line["speakers"]] == [(1, "A"), (2, "B")]
    assert line["duration_s"] == 16


def test_a_pool_names_the_file_that_was_used_and_not_its_namesake(run_json, demo, tmp_path):
    empty, good = tmp_path / "monday" / "call", tmp_path / "tuesday" / "call"
    empty.parent.mkdir(), good.parent.mkdir(), empty.touch()
    shutil.copy(demo / "calls/synthetic-b.opus", good)
    assert run_json("identify", "--together", empty, good)[1]["file"] == str(good)


def test_a_folder_gives_a_line_for_each_file_or_one_together(run_json, demo, tmp_path):
    folder, empty = tmp_path / "calls", tmp_path / "empty"
    folder.mkdir(), empty.mkdir()
    files = [shutil.copy(path, folder) for path in sorted(demo.glob("calls/synthetic-b*"))]
    status, refused, *lines = run_json("identify", empty, folder)
    assert status == 1 and "holds no files" in refused["reason"]
    assert [line["file"] for line in lines] == files

    status, pooled = run_json("identify", "--together", "gone.wav", folder)
    assert (status, first(pooled), pooled["file"]) == (1, "B", files[0])
    assert [each["file"] for each in pooled["errors"]] == ["gone.wav"]
    speech_s = sum(line["net_speech_s"] for line in lines)
    assert pooled["net_speech_s"] == pytest.approx(speech_s, abs=0.01)


def test_tones_cannot_be_assessed(run_json, tmp_path):
    time = np.arange(80_000) / 8000
    ringing = (np.sin(2 * np.pi * 440 * time) + np.sin(2 * np.pi * 480 * time)) * (time % 3 < 2)
    soundfile.write(tmp_path / "ringing.wav", 0.2 * ringing, 8000)
    status, line = run_json("identify", tmp_path / "ringing.wav")
    assert (status, line["outcome"], line["candidates"]) == (0, "cannot_assess", [])
    assert "tones and music" in line["reason"]


def test_enroll_and_compare_offer_the_voices_and_take_the_choice(run_json, two_party):
    call = two_party("stranger", "b")
    status, refused = run_json("enroll", "S", call)
    assert (status, refused["references"]) == (1, 0)
    assert [each["channel"] for each in refused["errors"][0]["voices"]] == [1, 2]
    assert run_json("enroll", "S", call, "--voice", 1)[1]["added"][0]["channel"] == 1
    _, line = run_json("compare", two_party("b", "a"), call, "--channel", 2, "--other-voice", 1)
    assert (line["channel"], line["against"][0]["channel"]) == (2, 1)


def test_text_and_report_give_each_voice_with_its_quality_first(run, two_party, tmp_path):
    text = run("identify", "--verbose", two_party("stranger", "b")).stdout
    assert run("report", "Unfiled", "--annex", "-o", tmp_path / "case.pdf").exit_code == 0
    summary, *pages = (page.extract_text() for page in PdfReader(tmp_path / "case.pdf").pages)
    assert "stranger-b.wav, Voice 2" in summary
    for shown in text.partition("Voice 2")[2], "".join(pages).partition("Search 2 of 2")[2]:
        assert shown.index("Bandwidth") < shown.index("Investigative lead")
        assert "channel 2, 0:08" in shown and "2 voices were searched apart" in shown
