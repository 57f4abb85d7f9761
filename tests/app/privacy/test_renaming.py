"""Renames and merges change later searches, and no earlier one."""

import pytest

from app.audit.verify import verify
from app.cases import list_comparisons, list_searches
from app.cases.hits import list_hits
from app.enrol import enrol
from app.errors import CaseworkError
from app.gallery.suspects import (
    former_names,
    list_suspects,
    merge_caution,
    merge_suspects,
    rename_suspect,
)
from app.identify import identify
from app.workspace import Workspace


def test_a_rename_shows_in_later_searches_only(casework, zoe, demo, engine):
    other, call = Workspace(casework.folder, engine=engine), demo / "calls/synthetic-d.opus"
    old, earlier = identify(other, call).candidates[0], list_searches(casework, "Warm")

    rename_suspect(casework, zoe.id, " S-014 ")

    new = identify(other, call).candidates[0]
    assert (new.name, new.score) == ("S-014", old.score)
    assert list_searches(casework, "Warm") == earlier
    assert list_comparisons(casework, "Warm")[0].suspect == zoe.name
    assert former_names(casework, zoe.id) == [zoe.name]
    with pytest.raises(CaseworkError, match="Another suspect is called A"):
        rename_suspect(casework, zoe.id, "A")


def test_a_merge_scores_as_one_enrolment_of_all_the_clips(casework, zoe, demo):
    call = demo / "calls/synthetic-d.opus"
    whole, earlier = identify(casework, call).candidates[0], list_searches(casework, "Warm")
    twice = enrol(casework, "Twice", [demo / "references/synthetic-d-1.opus"]).suspect
    assert merge_caution(casework, zoe.id, twice.id) is None
    assert "unlike" in merge_caution(casework, zoe.id, 1)

    assert merge_suspects(casework, zoe.id, twice.id).reference_count == 3

    first = identify(casework, call).candidates[0]
    assert (first.name, first.score) == ("Twice", pytest.approx(whole.score, abs=1e-5))
    assert [each.name for each in list_suspects(casework)] == ["A", "B", "C", "Twice"]
    *kept, _ = list_searches(casework, "Warm")  # the twin's enrolment searched the case again
    assert kept == earlier
    assert zoe.name in [hit.suspect for hit in list_hits(casework)]
    assert verify(casework).sound
    with pytest.raises(CaseworkError, match="themselves"):
        merge_suspects(casework, twice.id, twice.id)
