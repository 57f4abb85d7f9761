import re
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import pytest

from app.cases.details import CaseDetails, Note
from app.records import Device, Outcome
from app.records.findings import (
    Basis,
    CallDetails,
    CallNote,
    Contact,
    FindingReview,
    Overview,
    Person,
    PersonCalls,
    Role,
    Status,
    Verdict,
    Version,
)
from app.report.contents.findings import _without_hints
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
    assert "passed in 1.2% of searches; the right one was missed in 34.0%" in details
    annex = words(*lay_out(measured, annex=True))
    assert "first in 90.0% of test searches, and among the first five in 97.5%" in annex
    assert "In tests on 200 calls" in details and "each searched among 40" in details


def test_an_unmeasured_or_extrapolated_rate_is_called_so(lead, lay_out, words):
    rates = replace(
        lead.rates, extrapolated=True, **dict.fromkeys([*MEASURED, "imitated_lead_rate"])
    )
    first, details, *_ = map(words, lay_out(replace(lead, rates=rates)))
    assert "No error rate was measured" in first
    assert "Error rates Not measured" in details
    assert "extrapolated" in details


def test_a_closed_set_gives_ranking_rates_and_no_lead(measured, lay_out, words):
    text = words(*lay_out(replace(measured, closed_set=True, outcome=Outcome.RANKED))[:2])
    assert "an enrolled caller ranked first in 90.0%" in text
    assert "Lead" not in text and "A ranks" not in text and "only the annex names them" in text
    assert f"{measured.rates.value:.3f}, set for" not in text


def test_an_uncalibrated_model_still_has_its_ranking_reported(lead, lay_out, words):
    search = replace(lead, closed_set=True, outcome=Outcome.RANKED, rates=None, impostor_cdf=())
    details = words(*lay_out(search, annex=True))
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
    several = lay_out(search, lead, lead, annex=True)
    assert "voice appears disguised: call 1. Warnings apply: call 1." in words(several[0])
    assert "Appears disguised 2 warnings" in words(*several)


def test_synthetic_speech_is_called_synthetic_in_the_answer_and_the_list(lead, lay_out, words):
    recording = replace(lead.recording, disguise=Disguise(0.93, SYNTHETIC))
    unassessed = {"outcome": Outcome.CANNOT_ASSESS, "candidates": (), "rates": None}
    search = replace(lead, recording=recording, **unassessed)
    alone, listed = words(lay_out(search)[0]), words(*lay_out(search, lead, lead))
    assert "The voice appears synthetic, and could not be assessed" in alone
    assert "could not be assessed: call 1." in listed and "1 try, appears synthetic" in listed
    assert "ppears disguised" not in alone + listed


@pytest.mark.parametrize("hears", [False, True])
def test_the_limits_are_those_of_the_model_that_ran(lead, lay_out, words, hears):
    limits = words(*lay_out(lead, hears_disguise=hears)[1:])
    assert ("neither detects a disguise" in limits) is not hears
    assert ("estimates whether a voice is disguised" in limits) is hears


@pytest.mark.parametrize(
    "name", ["O'Neil <b>$5 & 9%$", "Ζωή Иванова Nguyễn", "王小明 やまだ 김민수", "अर्जुन त्रिपाठी"]
)
def test_a_name_can_be_copied_from_its_finding_and_its_plot(with_names, lay_out, words, name):
    details = words(lay_out(with_names([name, "B"]))[1])
    lane, finding, plot = re.split("Speech|Tries", details.replace(" ", ""))[:3]
    assert all(name.replace(" ", "") in part for part in (lane, finding, plot))


def test_every_font_is_embedded(with_names, lay_out):
    fonts = lay_out(with_names(["王", "محمد"]))[1]["/Resources"]["/Font"].values()
    assert all("/FontFile2" in font.get_object()["/FontDescriptor"] for font in fonts)


def test_a_large_gallery_says_how_many_are_left_out(with_names, lay_out, words):
    search = replace(with_names([f"S-{n}" for n in range(200)]), gallery_size=100_000)
    details = words(*lay_out(search, annex=True))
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
    pages = lay_out(*searches, case="\U0001f9ff" * 200, annex=True)
    text = words(*pages)
    assert "Voices in 1 of 21 calls point to 1 suspect" in words(pages[0])
    assert all(text.count(f"{n:03}xxx") >= 3 for n in range(21))  # its call, the list, its search
    assert text.count("王") >= 8 * 200
    assert "Search 21 of 21, continued" in text
    page_box = pages[0].mediabox
    for page in pages:
        page.extract_text(visitor_text=partial(assert_within_margins, page_box))
    assert f"Page {len(pages)} of {len(pages)}" in text


def test_the_first_pages_point_to_the_page_of_each_search_and_part(lead, lay_out, words):
    searches = [replace(lead, id=n, label=f"Caller {n}") for n in (1, 2, 3)]
    texts = [words(page) for page in lay_out(*searches, annex=True)]

    def start(text):
        return next(n for n, page in enumerate(texts, 1) if text in page)

    front = " ".join(texts[: start("Search 1 of 3")])
    cited = re.findall(
        r"Caller \d Investigative lead A (?:\S+ false leads|Not measured) (\d+)", front
    )
    assert cited == [str(start(f"Search {n} of 3")) for n in (1, 2, 3)]
    assert f"Custody {start('Checked when this report was written')} " in texts[0]


def test_a_tally_says_how_many_false_leads_chance_would_give(measured, lay_out, words):
    calls = [replace(measured.recording, sha256=f"{n:064}") for n in range(3)]
    first = words(lay_out(*(replace(measured, recording=call) for call in calls))[0])
    assert "Status A 1–3 Not recorded" in first
    assert "Expect about 0.036 false leads by chance among the 3 voices" in first


def test_a_request_or_note_that_outgrows_a_page_goes_on_to_the_next(lead, lay_out, words):
    request, note = "\U0001f9ff" * 1000, Note(1, "\U0001f9fe" * 1000, "", lead.searched_at)
    details = CaseDetails("Harbour", "", "", "", request, lead.searched_at, (), (note,))
    first, *rest = lay_out(lead, details=details)
    assert "The voice sounds like A" in words(first)
    assert words(*rest).count("⟦") == 2000


def test_a_long_annex_plots_only_its_first_leads(lead, lay_out, words, monkeypatch):
    monkeypatch.setattr("app.report.sections.annex._MOST_PLOTTED", 1)
    unnamed = replace(lead, outcome=Outcome.NO_MATCH)
    text = words(*lay_out(unnamed, lead, lead, annex=True))
    plotted = ["Scores in tests" in part for part in text.split("Recording and analysis")[1:]]
    assert plotted == [False, True, False]


def test_a_voice_that_is_only_worth_listening_to_is_not_named(with_names, lay_out, words):
    def hinted(casework):
        (call,) = casework.calls
        hint = replace(call.findings[0], status=Status.WORTH_LISTENING)
        return replace(casework, calls=(replace(call, findings=(_without_hints(hint, ()),)),))

    text = words(*lay_out(with_names(["Quillon", "Marrow"]), edit=hinted))
    assert "A suspect ranks first with some support" in text and "Scores in tests" in text
    assert "Quillon" not in text and "Marrow" not in text


def as_a_ring(casework):
    """Gives each call a time, a victim, a review and a note. The last four have two suspects."""
    calls, notes, now = [], [], datetime(2031, 3, 2, 9, 30)
    for call in casework.calls:
        n, (lead,) = call.number, call.findings
        time = now + timedelta(hours=17 * n)
        suspect = Person(Role.SUSPECT, n % 12, f"Suspect {n % 12 + 1:02}")
        victim = Person(Role.VICTIM, n % 8, f"Victim {n % 8 + 1}")
        review = FindingReview(
            Verdict.CONFIRMED, suspect, "E-1", "The same lisp.", now, None, False
        )
        decided = {"status": Status.CONFIRMED, "reviews": (review,)} if n % 5 else {}
        first = replace(lead, voice="Voice 1", time=time, person=suspect, **decided)
        known = {"status": Status.KNOWN, "basis": Basis.RECOGNITION, "person": victim}
        second = replace(lead, number=100 + n, voice="Voice 2", time=time, **known)
        second = (
            replace(
                first, number=100 + n, voice="Voice 2", person=Person(Role.SUSPECT, 0, "Suspect 01")
            )
            if n > 16
            else second
        )
        details = CallDetails(time, "0100 200", "0100 300", f"EX-{n}")
        calls.append(replace(call, details=details, findings=(first, second), note_count=1))
        notes.append(CallNote(n, n, 3.0, (Version("Asks for a code.\n\nHangs up.", "E-1", now),)))
    people = sorted({f.person for call in calls for f in call.findings}, key=lambda p: p.name)
    held = {
        p: tuple(c.number for c in calls if p in [f.person for f in c.findings]) for p in people
    }
    overview = Overview(
        *("Harbour", "E-1", len(calls), {}),
        tuple(PersonCalls(person, numbers, ()) for person, numbers in held.items()),
        tuple(Contact(tuple(f.person for f in c.findings), (c.number,)) for c in calls),
        *(
            0,
            0,
            (),
            Version("One ring made these calls. " * 12 + "\n\nIt has twelve members.", "E-1", now),
        ),
    )
    return replace(casework, calls=tuple(calls), notes=tuple(notes), overview=overview)


def test_twenty_calls_fit_25_pages_and_the_first_has_everyone(measured, lay_out, words):
    pages = [words(page) for page in lay_out(*[measured] * 20, edit=as_a_ring)]
    assert len(pages) <= 25
    assert "It has twelve members." in pages[0]
    assert all(f"Suspect {n:02} " in pages[0] for n in range(1, 13))
    assert all(f"Victim {n} (victim)" in pages[0] for n in range(1, 9))
    assert "Suspect 04 3, 15 2031-03-04 to 2031-03-13" in pages[0]
    assert "Confirmed: 3. Lead: 15" in pages[0]
    for n in range(1, 21):
        (page,) = (each for each in pages if f"Exhibit: EX-{n}." in each)
        assert page.count("Scores in tests") == 1 + (n > 16) and "Hangs up." in page
