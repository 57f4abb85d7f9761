import re
from dataclasses import replace
from functools import partial

import pytest

from app.cases.details import CaseDetails, Note
from app.records import Device, Outcome
from models.voiceprint import SYNTHETIC, Disguise

MEASURED = {
    "measured_false_lead_rate": 0.012,
    "miss_rate": 0.34,
    "top1_rate": 0.9,
    "top5_rate": 0.975,
    "measured_gallery_size": 40,
    "measured_calls": 200,
}


@pytest.fixture
def measured(lead):
    return replace(lead, rates=replace(lead.rates, **MEASURED))


def test_measured_rates_are_given_with_what_they_rest_on(measured, lay_out, words):
    first, details, *_ = map(words, lay_out(measured))
    assert "not enrolled gave a lead in 1.2% of searches" in first
    assert "was missed in 34.0% of test searches" in details
    assert "first in 90.0% of test searches, and among the first five in 97.5%" in details
    assert "200 such calls, against galleries of 40 suspects" in details


def test_an_unmeasured_or_extrapolated_rate_is_called_so(lead, lay_out, words):
    rates = replace(lead.rates, extrapolated=True, **dict.fromkeys(MEASURED))
    first, details, *_ = map(words, lay_out(replace(lead, rates=rates)))
    assert "No error rate was measured" in first
    assert "False leads Not measured" in details
    assert "extrapolated" in details


def test_a_closed_set_gives_ranking_rates_and_no_lead(measured, lay_out, words):
    text = words(*lay_out(replace(measured, closed_set=True, outcome=Outcome.RANKED))[:2])
    assert "an enrolled caller ranked first in 90.0%" in text
    assert "Investigative lead" not in text
    assert f"{measured.rates.value:.3f}, set for" not in text


def test_an_uncalibrated_model_still_has_its_ranking_reported(lead, lay_out, words):
    search = replace(lead, closed_set=True, outcome=Outcome.RANKED, rates=None, impostor_cdf=())
    details = words(lay_out(search)[1])
    assert "Ranking: 3 suspects" in details
    assert "The model is not calibrated" in details


def test_warnings_disguise_and_a_cuda_failure_reach_the_first_page(lead, lay_out, words):
    search = replace(
        lead,
        warnings=("The line is noisy.",),
        recording=replace(lead.recording, disguise=Disguise(0.93, "knn")),
        device=Device("CPU", "CUDA failed (out of memory), so the CPU was used."),
    )
    first = words(lay_out(search)[0])
    for expected in ("Warning: The line is noisy.", "0.93; family: knn", "CUDA failed"):
        assert expected in first
    assert "appears disguised. Behind the disguise, it sounds like A" in first
    assert "Appears disguised 2 warnings" in words(*lay_out(search, lead, lead)[:2])


def test_synthetic_speech_is_called_synthetic_in_the_answer_and_the_list(lead, lay_out, words):
    recording = replace(lead.recording, disguise=Disguise(0.93, SYNTHETIC))
    unassessed = {"outcome": Outcome.CANNOT_ASSESS, "candidates": (), "rates": None}
    search = replace(lead, recording=recording, **unassessed)
    alone, listed = words(lay_out(search)[0]), words(*lay_out(search, lead, lead)[:2])
    assert "The voice appears synthetic, and could not be assessed" in alone
    assert "The voice appears synthetic in 1 search" in listed and "Appears synthetic" in listed
    assert "ppears disguised" not in alone + listed


@pytest.mark.parametrize("hears", [False, True])
def test_the_limits_are_those_of_the_model_that_ran(lead, lay_out, words, hears):
    limits = words(*lay_out(lead, hears_disguise=hears)[2:])
    assert ("neither detects a disguise" in limits) is not hears
    assert ("estimates whether a voice is disguised" in limits) is hears


@pytest.mark.parametrize(
    "name", ["O'Neil <b>$5 & 9%$", "Ζωή Иванова Nguyễn", "王小明 やまだ 김민수", "अर्जुन त्रिपाठी"]
)
def test_a_name_can_be_copied_from_the_sentence_the_ranking_and_the_plot(
    with_names, lay_out, words, name
):
    details = words(lay_out(with_names([name, "B"]))[1])
    assert details.replace(" ", "").count(name.replace(" ", "")) == 3


def test_every_font_is_embedded(with_names, lay_out):
    fonts = lay_out(with_names(["王", "محمد"]))[1]["/Resources"]["/Font"].values()
    assert all("/FontFile2" in font.get_object()["/FontDescriptor"] for font in fonts)


def test_a_large_gallery_says_how_many_are_left_out(with_names, lay_out, words):
    search = replace(with_names([f"S-{n}" for n in range(200)]), gallery_size=100_000)
    details = words(*lay_out(search)[1:3])
    assert "the first 10 of 100,000 suspects" in details
    assert "Ranks 6 to 200" in details
    assert "Error rates and threshold" in details


def assert_within_margins(page_box, text, matrix, text_matrix, *_):
    y = matrix[5] + text_matrix[5]
    in_footer = y in (32, 21) or "Page" in text
    if text.strip().isdigit():
        return  # a page number, which is placed within a form of its own
    assert not text.strip() or in_footer or 54 <= y <= page_box.top - 30, text


def test_many_searches_with_the_longest_names_lose_nothing(with_names, lay_out, words):
    lead = with_names(["\U0001f9ff" * 200, "W" * 200, *["王" * 200] * 8])
    unassessed = replace(
        lead, outcome=Outcome.CANNOT_ASSESS, reason="Silent.", candidates=(), rates=None
    )
    searches = [
        replace(search, recording=replace(lead.recording, name=f"{n:03}" + "x" * 252))
        for n, search in enumerate([*[unassessed] * 20, lead])
    ]
    pages = lay_out(*searches, case="\U0001f9ff" * 200)
    text = words(*pages)
    assert "1 of 21 searches gave an investigative lead" in words(pages[0])
    # The list and its own page. As they are copies of one file, the exhibits name only two.
    assert [text.count(f"{n:03}xxx") for n in range(21)] == [3, 3] + [2] * 19
    assert text.count("王") >= 8 * 200
    assert "Search 21 of 21, continued" in text
    page_box = pages[0].mediabox
    for page in pages:
        page.extract_text(visitor_text=partial(assert_within_margins, page_box))
    assert f"Page {len(pages)} of {len(pages)}" in text


def test_the_first_pages_point_to_the_page_of_each_search_and_part(lead, lay_out, words):
    searches = [replace(lead, id=n, label=f"Caller {n}") for n in (1, 2, 3)]
    texts = [words(page) for page in lay_out(*searches)]

    def start(text):
        return next(n for n, page in enumerate(texts, 1) if text in page)

    front = " ".join(texts[: start("Search 1 of 3") - 1])
    cited = re.findall(
        r"Caller \d Investigative lead A (?:\S+ false leads|Not measured) (\d+)", front
    )
    assert cited == [str(start(f"Search {n} of 3")) for n in (1, 2, 3)]
    assert f"Custody {start('Checked when this report was written')} " in front


def test_a_tally_says_how_many_false_leads_chance_would_give(measured, lay_out, words):
    calls = [replace(measured.recording, sha256=f"{n:064}") for n in range(3)]
    first = words(lay_out(*(replace(measured, recording=call) for call in calls))[0])
    assert "The voice sounds like A in searches 1, 2 and 3." in first
    assert "Expect about 0.036 false leads by chance among the 3 voices" in first


def test_two_erased_people_are_not_taken_for_one(lead, lay_out, words):
    def led_by(suspect_id):
        erased = replace(lead.candidates[0], name="erased", suspect_id=suspect_id)
        return replace(lead, candidates=(erased, *lead.candidates[1:]))

    first = words(lay_out(led_by(7), led_by(8), led_by(7))[0])
    assert "an erased suspect in searches 1 and 3." in first
    assert "an erased suspect in search 2." in first


def test_a_request_or_note_that_outgrows_a_page_goes_on_to_the_next(lead, lay_out, words):
    request, note = "\U0001f9ff" * 1000, Note(1, "\U0001f9fe" * 1000, "", lead.searched_at)
    details = CaseDetails("Harbour", "", "", "", request, lead.searched_at, (), (note,))
    first, *rest = lay_out(lead, details=details)
    assert "The voice sounds like A" in words(first)
    assert words(*rest).count("⟦") == 2000


def test_a_long_report_plots_only_its_first_leads(lead, lay_out, words, monkeypatch):
    monkeypatch.setattr("app.report.document._MOST_PLOTTED", 1)
    unnamed = replace(lead, outcome=Outcome.NO_MATCH)
    text = words(*lay_out(unnamed, lead, lead))
    plotted = ["Scores in tests" in part for part in text.split("Recording and analysis")[1:]]
    assert plotted == [False, True, False]
