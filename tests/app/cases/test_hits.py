"""What a hit rests on, and what it says of that."""

import pytest

from app.cases.hits import hit_references, list_hits
from app.cli.output import listings
from app.enrol import enrol
from app.gallery.suspects import remove_reference
from app.identify import identify
from app.outcome import json_lines
from models.model import bundled_model
from tests.remembering import RememberingEngine


@pytest.fixture(scope="module")
def engine():
    engine = RememberingEngine(bundled_model("ge2e"))
    yield engine
    engine.close()


@pytest.fixture
def archived(workspace, demo):
    enrol(workspace, "A", [demo / "references/synthetic-a-1.opus"])
    identify(workspace, demo / "calls/synthetic-d.opus")
    return workspace


def test_a_hit_states_its_measured_rates_and_keeps_its_references(archived, demo):
    clips = sorted(demo.glob("references/synthetic-d-*"))
    enrolment = enrol(archived, "D", clips[:2])
    (hit,) = enrolment.hits
    measured = hit.threshold.measured_false_lead_rate
    assert json_lines.hit(hit)["rates"]["false_lead"] == measured
    assert f"assumed undisguised): false hits {measured:.1%}, misses" in listings.hit(hit)

    remove_reference(archived, enrol(archived, "D", clips[2:]).added[0].id)
    assert "removed" not in listings.hit(list_hits(archived)[0])
    remove_reference(archived, enrolment.added[0].id)
    assert "has since been removed" in listings.hit(list_hits(archived)[0])
    assert hit_references(archived, hit.id) == list(enrolment.added)


def test_an_archived_call_that_was_enrolled_in_another_format_is_no_hit(archived, write_wav):
    enrolment = enrol(archived, "D", [write_wav("copy.wav", "calls/synthetic-d.opus")])
    assert enrolment.hits == () and "same recording" in enrolment.notes[0]
