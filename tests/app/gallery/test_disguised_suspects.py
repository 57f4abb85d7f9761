"""A suspect who was enrolled from an imitation must not match the person who was imitated."""

import pytest

from app.compare import compare
from app.enrol import enrol
from app.identify import identify
from app.records import Outcome
from models.model import bundled_model
from tests.remembering import RememberingEngine

IMITATION, VICTIM = "references/synthetic-d-1.opus", "calls/synthetic-d.opus"


@pytest.fixture(scope="module")
def engine():
    """It hears no disguise, so only the clips that a test marks sound disguised."""
    engine = RememberingEngine(bundled_model("ge2e"))
    yield engine
    engine.close()


def test_the_imitated_persons_own_call_is_no_hit_and_no_lead(workspace, imitating, demo):
    enrol(workspace, "A", [demo / "references/synthetic-a-1.opus"])
    identify(workspace, demo / VICTIM)
    enrolment = enrol(workspace, "Caller", [imitating(IMITATION)])
    assert enrolment.hits == () and "no leads or hits" in enrolment.notes[0]

    search = identify(workspace, demo / VICTIM)
    first = search.candidates[0]
    assert (first.name, first.score > search.threshold.value) == ("Caller", True)
    assert (search.outcome, first.ratio.value, search.imitated) == (Outcome.NO_MATCH, None, ())
    assert "disguised or synthetic" in search.reason and search.rates.miss_rate is None

    comparison = compare(workspace, demo / VICTIM, enrolment.suspect)
    assert (comparison.outcome, comparison.ratio.value) == (Outcome.NO_MATCH, None)
    assert any("compared with sounds disguised" in text for text in comparison.warnings)

    natural = [demo / f"references/synthetic-d-{take}.opus" for take in (2, 3)]
    assert len(enrol(workspace, "Caller", natural).hits) == 1
    assert identify(workspace, demo / VICTIM).outcome is Outcome.LEAD
