from dataclasses import replace

import pytest

from app.cli.output.results import result_text
from app.identify import identify
from app.outcome import sentence
from models.voiceprint import SYNTHETIC, Disguise


@pytest.fixture
def call(demo):
    return demo / "calls/synthetic-a.opus"


@pytest.fixture
def search(enrolled, call):
    found = identify(enrolled, call)
    rates = replace(
        found.rates,
        measured_false_lead_rate=0.012,
        miss_rate=0.25,
        measured_gallery_size=20,
        extrapolated=False,
    )
    return replace(found, rates=rates)


def test_the_answer_is_the_outcome_the_ranking_and_one_rate(search):
    heading, outcome, header, *ranking, rate = result_text("call.wav", search).splitlines()
    assert heading == f"call.wav (search record {search.id}, in case Unfiled)"
    assert outcome.strip() == sentence(search)
    assert header.split() == ["Rank", "Score", "Likelihood", "ratio", "Suspect"]
    assert [line.split()[-1] for line in ranking] == [each.name for each in search.candidates]
    assert rate.endswith(
        "20 suspects, a caller who was not enrolled gave a lead in 1.2% of searches."
    )


def test_the_answer_keeps_whatever_changes_how_it_may_be_read(search):
    noisy = replace(search.recording.quality, snr_db=3.0)
    recording = replace(search.recording, quality=noisy, disguise=Disguise(0.93, "knn"))
    rates = replace(search.rates, extrapolated=True)
    text = result_text(
        "call", replace(search, recording=recording, rates=rates, warnings=("Cut.",))
    )
    for words in ("Warning: The voice appears to be disguised", "Warning: Cut.", "Warning: SNR"):
        assert words in text
    assert "threshold is extrapolated" in text


@pytest.mark.parametrize("verbose", [False, True])
def test_synthetic_speech_is_never_called_disguised(search, verbose):
    recording = replace(search.recording, disguise=Disguise(0.93, SYNTHETIC))
    text = result_text("call", replace(search, recording=recording), verbose=verbose)
    assert "appears to be synthetic" in text and "be disguised" not in text


def test_verbose_adds_the_rest_to_each_command_that_prints_a_result(run, call):
    commands = ("identify", call), ("compare", call, "--suspect", "A"), ("cases", "Unfiled")
    for command in commands:
        brief, full = run(*command).stdout, run(*command, "--verbose").stdout
        for words in ("Quality: ", "Misses: ", "Threshold: ", "Scale: ", "Calibration: "):
            assert words in full and words not in brief
