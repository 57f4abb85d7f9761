from dataclasses import replace

from app.batches.files import list_files
from app.batches.summary import ORDERS, chance_sentence, summarise, tally
from app.records import Outcome, SearchGroup
from app.sorting import in_order
from models.voiceprint import SYNTHETIC, Disguise


def test_a_line_names_the_lead_of_each_voice_and_nobody_for_a_no_match(searched):
    lines = {line.file.name: line for line in summarise(list_files(searched, 1))}

    assert sorted(lines["two legs.wav"].suspects.split(", ")) == ["B", "C"]
    assert lines["two legs.wav"].note.startswith("Voice 1: lead; Voice 2: lead.")
    assert lines["stranger.opus"].suspects == ""
    assert lines["phone 2/копия.opus"].note.startswith("The same file as =1+1.opus.")
    assert tally(list(lines.values())) == (
        "7 calls: 3 with a lead, 1 with no match, 1 not assessable, 2 with an error"
    )
    ordered = in_order(lines.values(), ORDERS["score"], descending=True)
    assert [line.status for line in ordered[:4]] == ["Lead", "Lead", "Lead", "No match"]


def test_a_lead_is_not_hidden_by_a_voice_that_scores_higher_without_one(searched):
    file = list_files(searched, 1)[-1]
    low, high = sorted(file.searches, key=lambda search: search.candidates[0].score)
    voices = SearchGroup((replace(high, outcome=Outcome.NO_MATCH), low))

    (line,) = summarise([replace(file, result=voices)])

    assert (line.status, line.suspects) == ("Lead", low.candidates[0].name)


def test_synthetic_speech_shows_no_probability_of_disguise(searched):
    file = list_files(searched, 1)[-1]
    search = file.searches[0]
    recording = replace(search.recording, disguise=Disguise(0.9, SYNTHETIC))
    (line,) = summarise(
        [replace(file, result=SearchGroup((replace(search, recording=recording),)))]
    )
    assert line.disguise_text == "synthetic"


def test_false_leads_add_up_over_the_calls_and_copies_count_once(searched):
    (file,) = [file for file in list_files(searched, 1) if file.name == "stranger.opus"]
    (search,) = file.searches

    def call(number, measured):
        rates = replace(search.rates, false_lead_rate=0.01, measured_false_lead_rate=measured)
        heard = replace(search.recording, sha256=str(number))
        return replace(file, result=SearchGroup((replace(search, rates=rates, recording=heard),)))

    calls = [call(n, 0.0) for n in range(400)] + [call(n, 0.02) for n in range(400, 500)]

    assert chance_sentence(calls * 2).startswith(
        "Expect about 6 false leads by chance among the 500 voices searched"
    )
    closed = SearchGroup((replace(search, closed_set=True),))
    assert chance_sentence([replace(file, result=closed)]) == ""


def test_numbers_sort_as_numbers_and_blanks_come_last():
    names = ["call-10", "Call-9", "2²", "call-100"]
    assert in_order(names, str) == ["2²", "Call-9", "call-10", "call-100"]
    scores = [None, -0.2, 10.0, -0.11, 9.0]
    assert in_order(scores, lambda score: score) == [-0.2, -0.11, 9.0, 10.0, None]
    assert in_order(scores, lambda score: score, True) == [10.0, 9.0, -0.11, -0.2, None]
