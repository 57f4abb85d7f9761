"""Audio that a suspect's clips share must not make two people pass for one."""

import pytest

from app.enrol import enrol
from app.gallery.suspects import list_references, merge_caution, merge_suspects
from app.identify import identify
from app.records import Outcome
from models.units import SAMPLE_RATE
from tests.app.shared_audio.conftest import NOTICE_S


@pytest.fixture
def clip(after_notice):
    return lambda name: after_notice(f"{name}.wav", f"references/synthetic-{name}", 5)


def aside(workspace, suspect):
    return [each.set_aside for each in list_references(workspace, suspect.id)]


def test_a_notice_does_not_join_two_people(workspace, clip):
    together = enrol(workspace, "Together", [clip("a-1"), clip("b-1")]).suspect
    assert aside(workspace, together) == [True, True]
    for name in ("a-1", "b-1"):
        in_turn = enrol(workspace, "In turn", [clip(name)]).suspect
    assert aside(workspace, in_turn) == [False, True]


def test_a_notice_does_not_join_them_in_a_merge(workspace, clip):
    a, b, alias = (enrol(workspace, name, [clip(name)]).suspect for name in ("a-1", "b-1", "a-2"))
    assert merge_caution(workspace, b.id, a.id) and not merge_caution(workspace, alias.id, a.id)
    for other in (b, alias):
        merge_suspects(workspace, other.id, a.id)
    assert sorted(aside(workspace, a)) == [False, False, True]


def test_one_persons_clips_enter_the_template_without_their_notice(workspace, clip, demo):
    added = [*enrol(workspace, "A", [clip("a-1"), clip("a-2")]).added]
    added += enrol(workspace, "A", [clip("a-3")]).added
    for reference in added:
        assert not reference.set_aside and "shared audio" in reference.warnings[0]
        assert reference.recording.speech_ranges[0][0] > NOTICE_S - 0.5
    assert identify(workspace, demo / "calls/synthetic-a.opus").outcome is Outcome.LEAD
    assert identify(workspace, demo / "calls/synthetic-d.opus").outcome is Outcome.NO_MATCH


def test_a_copy_or_two_parts_of_a_wrong_clip_outvote_nothing(workspace, demo, cut, save):
    right, wrong = (demo / f"references/synthetic-{name}-1.opus" for name in "ab")
    samples = cut("references/synthetic-b-1", 60)
    enrolment = enrol(workspace, "Copy", [right, wrong, save("copy.flac", 0.8 * samples)])
    assert aside(workspace, enrolment.suspect) == [True, True]
    assert "copy.flac is a duplicate" in enrolment.duplicates[0]

    start, end = samples[: 6 * SAMPLE_RATE], samples[3 * SAMPLE_RATE :]
    enrolment = enrol(workspace, "Parts", [right, save("1.wav", start), save("2.wav", end)])
    assert aside(workspace, enrolment.suspect) == [True, True, True]


def test_a_copy_counts_once_after_a_merge(workspace, demo, cut, save):
    kept = enrol(workspace, "A", [demo / "references/synthetic-a-1.opus"]).suspect
    copy = save("copy.flac", 0.8 * cut("references/synthetic-a-1", 60))
    alias = enrol(workspace, "Alias", [copy, demo / "references/synthetic-a-2.opus"]).suspect
    assert merge_suspects(workspace, alias.id, kept.id).reference_count == 2
