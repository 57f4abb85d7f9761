"""What a search takes from the calibration, and shows."""

from app.cases import find_case, get_search
from app.cases.archive import list_archive
from app.cli.output.results import result_text
from app.enrol import enrol
from app.gallery.suspects import find_suspect, list_references, remove_reference
from app.identify import SearchOptions, identify
from app.intake import Excerpt
from app.names import DEFAULT_CASE
from app.outcome import json_lines, sentence
from app.records import Outcome
from models.selection import Selection


def test_a_telephone_call_is_judged_by_the_band_of_the_references(enrolled, demo):
    file, cross_band = demo / "calls/synthetic-b-telephone.amr", "against wideband references"
    # Two parts, since a call that shares its audio with a reference gets no score.
    clip, call = (
        Excerpt(file, Selection(ranges=(part,)), one_voice=True) for part in ((0, 6), (6, 11.6))
    )
    assert cross_band in identify(enrolled, call).rates.condition
    enrol(enrolled, "B", [clip])
    assert cross_band not in identify(enrolled, call).rates.condition
    remove_reference(enrolled, list_references(enrolled, find_suspect(enrolled, "B").id)[-1].id)
    assert cross_band in identify(enrolled, call).rates.condition


def test_each_candidate_has_a_ratio_and_the_scale_is_printed(enrolled, demo):
    search = identify(enrolled, demo / "calls/synthetic-a.opus")
    first, *_, last = json_lines.result("call", search, 0)["candidates"]
    assert (first["lead"], last["lead"]) == (True, False)
    assert first["likelihood_ratio"]["value"] > max(1, last["likelihood_ratio"]["value"])
    assert "support for the same speaker" in first["likelihood_ratio"]["words"]
    text = result_text("call", search, 0, verbose=True)
    assert "Scale: 1/2 to 2, no support either way" in text and "imitates" not in text
    assert all(rate in text for rate in ("False leads: ", "Misses: ", "Ranking: "))
    assert search.distributions and get_search(enrolled, search.id) == search


def test_a_match_with_the_imitated_voice_is_no_lead(enrolled, imitating):
    search = identify(enrolled, imitating("calls/synthetic-a.opus"))
    first = search.candidates[0]
    assert (first.name, first.score > search.threshold.value) == ("A", True)
    assert (search.outcome, first.lead, first.ratio.value) == (Outcome.NO_MATCH, False, None)
    assert "imitat" in sentence(search) and len(list_archive(enrolled)) == 1
    assert json_lines.result("call", search, 1)["imitated"][0]["name"] == "A"
    text = result_text("call", search, 1, verbose=True)
    assert text.index("Who spoke:") < text.index("Whom the voice imitates:")


def test_the_catch_all_case_gets_no_examiner(enrolled, demo):
    identify(enrolled, demo / "calls/synthetic-a.opus", SearchOptions(examiner="E-7"))
    assert find_case(enrolled, DEFAULT_CASE).examiner == ""
