import pytest

from app.cases import get_search
from app.enrol import enrol
from app.enrol.rulings import accept_reference
from app.errors import CaseworkError
from app.gallery.suspects import (
    find_suspect,
    list_references,
    list_suspects,
    remove_reference,
    remove_suspect,
    searched_references,
)
from app.identify import identify
from app.records import Outcome
from app.workspace import Workspace


def test_a_removal_elsewhere_changes_later_searches_and_no_earlier_one(enrolled, engine, demo):
    call = demo / "calls/synthetic-c.opus"
    before = identify(enrolled, call)
    suspect = find_suspect(enrolled, "C")
    references = list_references(enrolled, suspect.id)

    remove_suspect(Workspace(enrolled.folder, engine=engine), suspect.id)

    after = identify(enrolled, call)
    assert after.outcome is Outcome.NO_MATCH
    assert [c.name for c in after.candidates] == [c.name for c in before.candidates[1:]]
    assert get_search(enrolled, before.id) == before
    assert searched_references(enrolled, before.id, suspect.id) == references
    assert searched_references(enrolled, after.id, suspect.id) == []


def test_a_name_used_again_is_a_new_suspect(enrolled, demo):
    old = find_suspect(enrolled, "C")
    remove_suspect(enrolled, old.id)
    new = enrol(enrolled, "C", [demo / "references/synthetic-d-1.opus"]).suspect
    assert (new.id > old.id, new.reference_count) == (True, 1)
    with pytest.raises(CaseworkError, match="no longer"):
        remove_suspect(enrolled, old.id)


def test_removing_a_clip_restores_the_template_without_it(enrolled, demo):
    call = demo / "calls/synthetic-a.opus"
    before = identify(enrolled, call).candidates[0]
    (wrong,) = enrol(enrolled, "A", [demo / "references/synthetic-d-1.opus"]).added
    accept_reference(enrolled, wrong.id)
    diluted = identify(enrolled, call).candidates[0]
    remove_reference(enrolled, wrong.id)
    restored = identify(enrolled, call).candidates[0]
    assert (diluted.reference_count, restored.reference_count) == (4, 3)
    assert diluted.score < before.score == pytest.approx(restored.score)


def test_the_last_reference_stays(enrolled):
    suspect = find_suspect(enrolled, "A")
    *others, last = list_references(enrolled, suspect.id)
    for reference in others:
        remove_reference(enrolled, reference.id)
    with pytest.raises(CaseworkError, match="only reference of A"):
        remove_reference(enrolled, last.id)
    assert list_references(enrolled, suspect.id) == [last]


def test_the_list_is_filtered_and_paged_in_any_letter_case(enrolled, demo):
    for name in ("Ωμέγα", "a%"):
        enrol(enrolled, name, [demo / "references/synthetic-a-1.opus"])

    def names(*arguments, **options):
        return [suspect.name for suspect in list_suspects(enrolled, *arguments, **options)]

    assert names("ωΜ") == ["Ωμέγα"]
    assert names("%") == ["a%"]
    assert names(limit=2, offset=1) == ["a%", "B"]
