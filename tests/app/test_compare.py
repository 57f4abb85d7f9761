import pytest

from app.cases import list_cases, list_comparisons
from app.cases.archive import list_archive
from app.compare import compare
from app.gallery.suspects import find_suspect, remove_suspect
from app.identify import SearchOptions, identify
from app.records import Failure, Outcome

OPTIONS = SearchOptions(case="K-1")


@pytest.fixture
def call(demo):
    return demo / "calls/synthetic-b.opus"


def test_a_suspect_scores_as_in_a_search_and_the_comparison_is_kept(enrolled, call):
    searched = {c.name: c.score for c in identify(enrolled, call).candidates}
    same, other = (compare(enrolled, call, find_suspect(enrolled, name), OPTIONS) for name in "BC")
    assert (same.outcome, other.outcome) == (Outcome.LEAD, Outcome.NO_MATCH)
    assert [same.score, other.score] == pytest.approx([searched["B"], searched["C"]], abs=1e-5)
    assert same.ratio.value > 1 and same.ratio.value > other.ratio.value
    remove_suspect(enrolled, find_suspect(enrolled, "B").id)
    assert list_comparisons(enrolled, "K-1") == [same, other]
    assert (len(same.known), list_archive(enrolled)) == (3, [])


def test_two_recordings_compare_alike_in_either_order(workspace, call, demo):
    other = demo / "references/synthetic-b-1.opus"
    forth, back = compare(workspace, call, other), compare(workspace, other, call)
    assert (forth.outcome, forth.against, forth.warnings) == (Outcome.LEAD, other.name, ())
    assert (back.score, back.ratio) == (forth.score, forth.ratio)
    assert workspace.store.evidence.verified(forth.known[0].sha256, "").stat().st_size


def test_silence_cannot_be_assessed_and_a_bad_file_stores_nothing(workspace, call, write_wav):
    failure = compare(workspace, call, call.with_name("gone.wav"))
    assert isinstance(failure, Failure) and "gone.wav does not exist" in failure.reason
    assert list_cases(workspace) == []
    found = compare(workspace, call, write_wav("silent.wav", "calls/synthetic-b.opus", gain=0))
    assert (found.outcome, found.score) == (Outcome.CANNOT_ASSESS, None)
    assert "No speech was found in silent.wav" in found.reason


def test_the_imitated_person_is_no_lead_one_to_one_either(enrolled, imitating):
    found = compare(enrolled, imitating("calls/synthetic-a.opus"), find_suspect(enrolled, "A"))
    assert (found.outcome, found.ratio.value) == (Outcome.NO_MATCH, None)
