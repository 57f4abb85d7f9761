"""A workspace that commit 5543abc wrote, from the demo's synthetic voices.

`listed.json` is what that commit's commands printed of it. It has two suspects and a removed one, a
search of a two-party call, an archived call, a reviewed hit and a comparison.
"""

import json
import shutil
from pathlib import Path

import pytest
from sqlalchemy import text

from app.cases import get_search, list_searches
from app.cases.findings import list_findings
from app.cases.hits import list_hits
from app.enrol import enrol
from app.identify import identify_voices
from app.job import Job
from app.workspace import Workspace

RELEASED = Path(__file__).parent / "first"


@pytest.fixture
def released(tmp_path, engine):
    return Workspace(shutil.copytree(RELEASED / "workspace", tmp_path / "released"), engine=engine)


def known_part(now, then):
    """What is printed now, without the fields that have been added."""
    if isinstance(then, dict):
        return {key: known_part(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_everything_reads_as_it_did(released, run, run_json, tmp_path):
    for command, then in json.loads((RELEASED / "listed.json").read_text()).items():
        status, *now = run_json(*command.split(), workspace=released.folder)
        assert (status, known_part(now, then)) == (0, then), command
    report = run("report", "Released", "-o", tmp_path / "case.pdf", workspace=released.folder)
    assert report.exit_code == 0
    with released.store.reading() as session:
        assert session.execute(text("PRAGMA foreign_key_check")).all() == []


def test_a_file_that_was_taken_as_one_voice_shows_both_and_keeps_its_search(released, demo):
    with released.store.writing() as session:  # as if today's model had made the old analyses
        update = "UPDATE analyses SET model_sha256 = :model, voiceprint = :any WHERE excerpt_id = 3"
        voiceprint = released.engine.analyse(demo / "calls/synthetic-d.opus", "d", Job()).voiceprint
        values = {"model": released.model.sha256, "any": voiceprint.to_bytes()}
        session.execute(text(update), values)
    blend = list_searches(released, "Released")[0]
    assert blend.recording.name == "two-legs.opus"
    group = identify_voices(released, blend.recording)
    assert [search.candidates[0].name for search in group.searches] == ["A", "B"]
    assert len(enrol(released, "Both", [blend.recording]).failures[0].voices) == 2
    assert get_search(released, blend.id) == blend


def test_a_file_of_one_voice_gains_its_quality_and_stays_the_same_reference(released, demo):
    old = list_searches(released, "Released")[1]
    (new,) = identify_voices(released, old.recording).searches
    assert new.recording.quality and get_search(released, old.id) == old
    assert enrol(released, "A", [demo / "references/synthetic-a-3.opus"]).duplicates


def test_its_searches_hits_and_reviews_become_findings(released):
    found = list_findings(released, "Released")
    assert [each.searches for each in found] == [
        (s.id,) for s in list_searches(released, "Released")
    ]
    (hit,) = list_hits(released)
    (reviewed,) = (each for each in found if each.reviews)
    assert (reviewed.person.name, reviewed.reviews[0].reason) == (hit.suspect, hit.note)
    assert reviewed.status == {"confirmed": "confirmed", "dismissed": "rejected"}[hit.review]
