from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import select

from app.audit import list_entries
from app.cases import list_searches
from app.demo import claim_folder
from app.enrol import enrol
from app.gallery.suspects import find_suspect, remove_suspect
from app.identify import SearchOptions, identify, identify_together, identify_voices
from app.intake import Excerpt
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import call_subject, suspect_subject
from app.records import Outcome
from app.rerun import RerunFinding, rerun_search
from app.rerun.inputs import Obstacle
from app.workspace import Workspace
from app.workspace.calibrations import adopt_calibration, restore_calibration
from database.ranking import RANKING
from database.tables.recordings import AnalysisRow
from database.tables.results import SearchRow
from models.calibration import load_calibration, storage
from models.model import bundled_model, open_model
from models.selection import Selection
from models.voiceprint import SYNTHETIC


@pytest.fixture
def lead(enrolled, demo):
    return identify(enrolled, demo / "calls/synthetic-a.opus", SearchOptions(case="Case"))


def test_a_search_repeats_with_the_gallery_of_its_day_and_only_the_log_grows(enrolled, lead, demo):
    remove_suspect(enrolled, find_suspect(enrolled, "A").id)
    enrol(enrolled, "Newcomer", [demo / "references/synthetic-a-1.opus"])
    before, searches = list_entries(enrolled), list_searches(enrolled, "Case")
    assert searches[0] == lead  # the enrolment searched the call again
    rerun = rerun_search(enrolled, lead.id, examiner="Examiner 2")
    assert rerun.sentence == (
        f"Record {lead.id} gives the same result: investigative lead. "
        "3 scores came out the same, to within 0.0005."
    )
    assert (rerun.finding, rerun.differences, rerun.notes) == (RerunFinding.SAME, (), ())
    entry, *rest = list_entries(enrolled)
    assert rest == before
    assert (entry.action, entry.examiner, entry.case) == ("rerun", "Examiner 2", "Case")
    assert entry.details == {"search": lead.id, "finding": "same"}
    assert list_searches(enrolled, "Case") == searches


def test_every_kind_of_search_repeats(enrolled, demo, two_party, write_wav, afresh):
    calls = demo / "calls"
    part = Excerpt(calls / "synthetic-b.opus", Selection(ranges=((1, 7),)))
    short = write_wav("short.wav", "calls/synthetic-a.opus", seconds=0.6)
    searches = [
        *identify_voices(enrolled, two_party("a", "b")).searches,
        *identify_voices(enrolled, two_party("a", "b", stereo=False)).searches,
        identify_together(enrolled, [calls / "synthetic-b-telephone.amr", part]).best,
        identify(enrolled, part, SearchOptions(closed_set=True, false_lead_rate=0.1)),
        identify(enrolled, calls / "synthetic-c-pitch-shifted.opus"),
        identify(enrolled, short),
    ]
    assert searches[-1].outcome is Outcome.CANNOT_ASSESS
    for search in searches:
        rerun = rerun_search(enrolled, search.id)
        assert (rerun.finding, rerun.differences) == (RerunFinding.SAME, ()), search.recording


def test_a_wrong_cached_voiceprint_is_exposed(enrolled, lead, demo):
    other = identify(enrolled, demo / "calls/synthetic-b.opus")
    with enrolled.store.writing() as session:
        theirs, ours = session.scalars(select(AnalysisRow).order_by(AnalysisRow.id.desc()).limit(2))
        ours.voiceprint = theirs.voiceprint
    wrong = identify(enrolled, demo / "calls/synthetic-a.opus")
    assert wrong.candidates[0].name == "B"
    rerun = rerun_search(enrolled, wrong.id)
    true = next(candidate.score for candidate in lead.candidates if candidate.name == "B")
    assert rerun.finding is RerunFinding.DIFFERENT
    assert f"scored {other.candidates[0].score:.4f} against B, and now {true:.3f}"[:-1] in " ".join(
        rerun.differences
    )
    assert any(text.startswith("The leads are others") for text in rerun.differences)


def test_each_edited_figure_is_named(enrolled, lead):
    with enrolled.store.writing() as session:
        row = session.get_one(SearchRow, lead.id)
        ranking = np.frombuffer(row.ranking, RANKING).copy()
        ranking["score"][2] -= 0.1
        threshold = row.decision["threshold"] | {"value": 0.99, "miss_rate": 0.987}
        ratios = [[3, {"value": 12345.0, "words": "", "bounded": False}]]
        row.decision = row.decision | {"threshold": threshold, "ratios": ratios}
        row.ranking, row.outcome = ranking.tobytes(), Outcome.NO_MATCH
    rerun = rerun_search(enrolled, lead.id)
    text = " ".join(rerun.differences)
    assert rerun.largest_score_change == pytest.approx(0.1, abs=1e-4)
    assert f"against {lead.candidates[2].name}, and now" in text
    assert 'was "No match", and is now "Investigative lead"' in text
    assert f"threshold was 0.9900, and is now {lead.threshold.value:.4f}" in text
    assert "miss rate was 98.70%" in text and "likelihood ratio for A was" in text


@pytest.mark.parametrize(("moved", "noted"), [(0.0, False), (0.003, True), (0.05, False)])
def test_another_decision_never_passes_as_rounding(enrolled, lead, moved, noted):
    with enrolled.store.writing() as session:
        row = session.get_one(SearchRow, lead.id)
        ranking = np.frombuffer(row.ranking, RANKING).copy()
        ranking["score"][2] -= moved
        row.ranking, row.outcome = ranking.tobytes(), Outcome.NO_MATCH
    rerun = rerun_search(enrolled, lead.id)
    assert rerun.finding is RerunFinding.DIFFERENT
    assert ("near its threshold" in " ".join(rerun.notes)) is noted


@pytest.fixture
def other_processor(engine, monkeypatch):
    """From the call on, the engine's queries are off by a share, and so are the scores."""
    analyse = engine.analyse

    def switch(share):
        def rounded(*asked):
            heard = analyse(*asked)
            was = heard.voiceprint
            disguise = replace(was.disguise, probability=was.disguise.probability + 0.01)
            kept = np.float32(1 - share)
            words = was.same_words and replace(
                was.same_words, weights=was.same_words.weights * kept
            )
            now = replace(was, queries=was.queries * kept, disguise=disguise, same_words=words)
            return replace(heard, voiceprint=now)

        monkeypatch.setattr(engine, "analyse", rounded)

    return switch


@pytest.mark.parametrize(
    ("moved", "finding"), [(0.002, "same"), (0.02, "same"), (0.04, "different")]
)
def test_it_passes_on_another_processor(enrolled, lead, demo, other_processor, moved, finding):
    stranger = identify(enrolled, demo / "calls/synthetic-stranger.opus")
    for search in (lead, stranger):
        other_processor(moved / max(abs(each.score) for each in search.candidates))
        rerun = rerun_search(enrolled, search.id)
        assert rerun.largest_score_change == pytest.approx(moved, abs=1e-4)
        assert rerun.finding == finding, rerun.differences
        assert ("within a processor's rounding" in rerun.sentence) is (finding == "same")


def test_a_voice_that_starts_or_ceases_to_be_synthetic_is_a_difference(enrolled, lead, imitating):
    refused = identify(enrolled, imitating("calls/synthetic-b.opus", SYNTHETIC))
    assert refused.outcome is Outcome.CANNOT_ASSESS
    assert rerun_search(enrolled, refused.id).finding is RerunFinding.SAME
    imitating("calls/synthetic-b.opus", None)
    assert "and now isn't" in rerun_search(enrolled, refused.id).differences[-1]
    imitating("calls/synthetic-a.opus", SYNTHETIC)
    assert "is synthetic" in rerun_search(enrolled, lead.id).differences[-1]


def test_rounding_is_no_excuse_for_an_edited_threshold(enrolled, lead, other_processor):
    with enrolled.store.writing() as session:
        row = session.get_one(SearchRow, lead.id)
        threshold = row.decision["threshold"] | {"value": lead.threshold.value + 0.015}
        row.decision = row.decision | {"threshold": threshold}
    other_processor(0.01)
    (difference,) = rerun_search(enrolled, lead.id).differences
    assert difference.endswith(f"and is now {lead.threshold.value:.4f}.")


def test_a_suspect_dropped_from_the_ranking_is_named(enrolled, lead):
    with enrolled.store.writing() as session:
        row = session.get_one(SearchRow, lead.id)
        row.ranking = row.ranking[RANKING.itemsize :]
        row.decision = None
    assert "against A, who wasn't ranked" in rerun_search(enrolled, lead.id).differences[0]


def test_damaged_evidence_stops_it(enrolled, lead):
    enrolled.store.evidence.discard(lead.recording.sha256)
    rerun = rerun_search(enrolled, lead.id)
    assert (rerun.finding, rerun.obstacle) == (RerunFinding.IMPOSSIBLE, Obstacle.EVIDENCE)
    assert "synthetic-a.opus" in rerun.sentence and "missing" in rerun.sentence
    assert list_entries(enrolled)[0].details["obstacle"] == "evidence"


def test_an_erasure_stops_it_but_the_other_scores_are_checked(enrolled, lead, demo):
    stranger = identify(enrolled, demo / "calls/synthetic-stranger.opus")
    erase(enrolled, plan_erasure(enrolled, call_subject(enrolled, 1)))
    assert rerun_search(enrolled, stranger.id).obstacle is Obstacle.ERASED
    erase(enrolled, plan_erasure(enrolled, suspect_subject(enrolled, "B")))
    rerun = rerun_search(enrolled, lead.id)
    assert (rerun.finding, rerun.obstacle) == (RerunFinding.IMPOSSIBLE, Obstacle.ERASED)
    assert "1 of its 3 suspects" in rerun.sentence
    assert "2 scores came out the same" in rerun.notes[0]


def test_it_uses_the_calibration_of_its_day(enrolled, lead, demo, tmp_path):
    supplied = load_calibration(enrolled.model)
    lines = {kind: replace(line, lower=-0.1, upper=0.1) for kind, line in supplied.lines.items()}
    own = replace(supplied, lines=lines)
    adopt_calibration(enrolled, own, "Own")
    later = identify(enrolled, demo / "calls/synthetic-a.opus")
    assert later.candidates[0].ratio != lead.candidates[0].ratio
    assert rerun_search(enrolled, lead.id).finding is RerunFinding.SAME
    restore_calibration(enrolled)
    assert rerun_search(enrolled, later.id).finding is RerunFinding.SAME

    with enrolled.store.connection() as raw:
        raw.execute("DELETE FROM calibrations")
    assert rerun_search(enrolled, later.id).obstacle is Obstacle.CALIBRATION
    storage.save_calibration(own, tmp_path / "own.json")
    for file, finding in [(enrolled.model.calibration, "impossible"), ("own.json", "same")]:
        assert rerun_search(enrolled, later.id, calibration_file=tmp_path / file).finding == finding


def test_a_model_that_has_gone_can_be_pointed_at(tmp_path, write_onnx, engine, demo):
    folder = write_onnx(tmp_path / "model/tiny.onnx")
    with Workspace(tmp_path / "lab", open_model(folder)) as own:
        enrol(own, "A", [demo / "references/synthetic-a-1.opus"])
        search = identify(own, demo / "calls/synthetic-a.opus")
    workspace = Workspace(tmp_path / "lab", engine=engine)
    gone = rerun_search(workspace, search.id)
    assert gone.obstacle is Obstacle.MODEL and search.model_sha256[:12] in gone.sentence
    other = rerun_search(workspace, search.id, model_folder=engine.model.folder)
    assert "holds another" in other.sentence
    assert rerun_search(workspace, search.id, model_folder=folder).finding is RerunFinding.SAME


def test_the_demo_reruns_as_it_searched_after_a_change_of_engine(tmp_path, engine, demo):
    workspace = Workspace(claim_folder(tmp_path / "demo"), engine=engine)
    enrol(workspace, "A", [demo / "references/synthetic-a-1.opus"])
    search = identify(workspace, demo / "calls/synthetic-a.opus")
    with Workspace(workspace.folder, bundled_model("ge2e")) as changed:
        rerun = rerun_search(changed, search.id)
    assert (rerun.finding, rerun.differences) == (RerunFinding.SAME, ())


def test_a_model_that_is_no_longer_bundled_names_its_release(enrolled, lead, monkeypatch):
    released = "adccc1e0ba618e6fcc726d769c53d4b268b8255bc14c526b4b5e2416d7ea1175"
    with enrolled.store.writing() as session:
        session.get_one(SearchRow, lead.id).model_sha256 = released
    enrolled.model = replace(enrolled.model, sha256="0" * 64)
    monkeypatch.setattr("app.rerun.inputs.find_model", lambda name: enrolled.model)
    rerun = rerun_search(enrolled, lead.id)
    assert (rerun.finding, rerun.obstacle) == (RerunFinding.IMPOSSIBLE, Obstacle.MODEL)
    assert "no longer bundled. Trident 0.1.0 has it" in rerun.sentence


def test_it_works_encrypted_and_read_only(tmp_path, engine, demo, snapshot):
    vault = Workspace(tmp_path / "vault", engine=engine, passphrase="long enough")
    enrol(vault, "A", [demo / "references/synthetic-a-1.opus"])
    search = identify(vault, demo / "calls/synthetic-a.opus")
    (vault.folder / "trident.db").chmod(0o400)
    before = snapshot(vault.folder)
    rerun = rerun_search(vault, search.id)
    assert rerun.finding is RerunFinding.SAME and "isn't in its log" in rerun.notes[0]
    assert snapshot(vault.folder) == before


def test_the_command(run, run_json, enrolled, lead):
    same = run("rerun", "--case", "Case")
    assert same.exit_code == 0 and "gives the same result" in same.stdout
    enrolled.store.evidence.discard(lead.recording.sha256)
    status, line = run_json("rerun", lead.id)
    assert (status, line["record"], line["obstacle"]) == (1, lead.id, "evidence")
    assert "There is no search 99" in run("rerun", lead.id, 99).stderr
    assert run("rerun").exit_code == 2
