import base64
import hashlib
import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader
from sqlalchemy import select

from app.audit import chain_head, list_entries
from app.audit.records import LogFilter
from app.audit.verify import verify
from app.bundles import BundleLocked, CaseExists, case_origin, export_case, import_case
from app.cases import list_comparisons, list_groups, list_searches, open_case
from app.cases.archive import list_archive
from app.cases.details import case_details
from app.cases.hits import hit_references, list_hits
from app.enrol import enrol
from app.enrol.rulings import accept_reference
from app.errors import CaseworkError, WorkspaceError
from app.gallery.suspects import (
    find_suspect,
    list_references,
    list_suspects,
    rename_suspect,
    searched_references,
)
from app.identify import SearchOptions, identify, identify_voices
from app.outcome import sentence
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import case_subject, list_removed, suspect_subject
from app.records import Outcome, Review
from app.report import write_report
from app.rerun import RerunFinding, rerun_search
from app.rerun.inputs import Obstacle
from app.workspace import Workspace
from database.tables.gallery import ReferenceRow, TemplateRow
from database.tables.recordings import AnalysisRow

CASE = "2031-007"
SECRET = "five unrelated words go here"


def case_json(path):
    with tarfile.open(path) as archive:
        return json.load(archive.extractfile("case.json"))


def test_the_imported_case_reads_as_it_did(sender, bundle, enrolled, demo):
    identify(enrolled, demo / "calls/synthetic-a.opus")  # so that ids and one file are taken
    imported = import_case(enrolled, bundle)
    assert (imported.searches, imported.comparisons, imported.evidence_files) == (2, 1, 8)
    assert imported.involved == ("Alma Lead", "Dora Hit")

    for there, here in zip(list_searches(sender, CASE), list_searches(enrolled, CASE), strict=True):
        assert imported.origin.records[here.id] == there.id
        assert [(c.score, c.ratio, c.lead, c.reference_count) for c in here.candidates] == [
            (c.score, c.ratio, c.lead, c.reference_count) for c in there.candidates
        ]
        assert [c.name for c in here.candidates] == [
            c.name if c.name == "Alma Lead" else "Masked suspect" for c in there.candidates
        ]
        assert sentence(here) == sentence(there)
        assert there == replace(
            here,
            id=there.id,
            candidates=there.candidates,
            imitated=there.imitated,
            recording=replace(here.recording, name=there.recording.name),
            choice=replace(here.choice, group=there.choice.group),
        )
    lead = list_searches(enrolled, CASE)[0]
    assert lead.recording.name == "from masked.opus"
    references = searched_references(enrolled, lead.id, lead.candidates[0].suspect_id)
    originals = list_references(sender, find_suspect(sender, "Alma Lead").id)
    assert [r.recording for r in references] == [r.recording for r in originals]

    (there,), (here,) = list_comparisons(sender, CASE), list_comparisons(enrolled, CASE)
    assert replace(here, id=there.id, recording=there.recording) == there
    (there,), (here,) = list_hits(sender), list_hits(enrolled, Review.WAITING)
    assert replace(here, id=there.id, call=there.call, suspect_id=there.suspect_id) == there
    assert len(hit_references(enrolled, here.id)) == 3
    details = case_details(enrolled, CASE)
    assert (details.number, details.requester, details.request) == ("7/31", "Unit 4", "Who spoke?")
    assert [(e.label, e.sha256) for e in details.exhibits] == [("P1", lead.recording.sha256)]
    assert [note.text for note in details.notes] == ["Not masked or masked, says Alma Lead."]
    assert verify(enrolled).sound


def test_the_imported_case_can_be_reported_and_handed_on(bundle, workspace, engine, tmp_path):
    import_case(workspace, bundle)
    write_report(workspace, CASE, tmp_path / "case.pdf", annex=True)
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "case.pdf").pages)
    assert "Alma Lead" in text and "Masked suspect" in text and "Bystander" not in text

    assert export_case(workspace, CASE, tmp_path / "on").involved == ("Alma Lead", "Dora Hit")
    third = Workspace(tmp_path / "third", engine=engine)
    import_case(third, tmp_path / "on")
    assert list_searches(third, CASE) == list_searches(workspace, CASE)
    assert list_hits(third) == list_hits(workspace)


def test_nothing_of_a_bystander_is_in_the_bundle(sender, demo, tmp_path, write_wav):
    # A reference of Alma's whose warning names Bruno, and one of which they share the file.
    alike = write_wav("alike.wav", "references/synthetic-b-2.opus", gain=0.5)
    added = enrol(sender, "Alma Lead", [alike, demo / "references/synthetic-b-1.opus"]).added
    assert "Bruno Bystander" in " ".join(added[0].warnings)
    for clip in list_references(sender, find_suspect(sender, "Alma Lead").id):
        if clip.set_aside:
            accept_reference(sender, clip.id, "Examiner 1", "Not Bruno Bystander")
    options = SearchOptions(case=CASE, closed_set=True)
    assert identify(sender, demo / "calls/synthetic-d.opus", options).outcome is Outcome.RANKED

    exported = export_case(sender, CASE, tmp_path / "bundle")
    raw = (tmp_path / "bundle").read_bytes()
    assert exported.masked == 2
    assert any("Left out: 1 reference" in note for note in exported.notes)
    assert b"another suspect, masked" in raw
    for name in ("Bruno", "Bystander", "Berta", "陈无辜", "Another case"):
        assert name.lower().encode() not in raw.lower()
    for clip in [*demo.glob("references/synthetic-[bc]-*"), demo / "calls/synthetic-b.opus"]:
        audio = clip.read_bytes()
        assert audio[2000:2100] not in raw
        assert hashlib.sha256(audio).hexdigest().encode() not in raw
    for name, held in [("Bruno Bystander", False), ("陈无辜", False), ("Dora Hit", True)]:
        suspect = find_suspect(sender, name).id
        with sender.store.reading() as session:
            templates = select(TemplateRow.vector).filter_by(suspect_id=suspect)
            clips = select(AnalysisRow.voiceprint).join(ReferenceRow).filter_by(suspect_id=suspect)
            blobs = [*session.scalars(templates), *session.scalars(clips)]
        assert {base64.b64encode(blob) in raw for blob in blobs} == {held}


def test_a_mask_stands_for_a_rank_and_not_for_a_person(enrolled, demo, tmp_path, workspace):
    """Otherwise enough searches would give a bystander's template away."""
    options = SearchOptions(case="Ranks", closed_set=True)
    for _ in range(2):
        identify(enrolled, demo / "calls/synthetic-a.opus", options)
        enrol(enrolled, "Twin", [demo / "references/synthetic-a-1.opus"])  # moves everyone down
    export_case(enrolled, "Ranks", tmp_path / "bundle", include=["Twin"])
    import_case(workspace, tmp_path / "bundle")
    first, second = (
        [c.suspect_id for c in search.candidates] for search in list_searches(workspace, "Ranks")
    )
    assert first[2] == second[2] and first[1] not in second


def test_the_analyst_can_include_a_masked_suspect(sender, tmp_path):
    exported = export_case(sender, CASE, tmp_path / "bundle", include=["陈无辜"])
    assert (exported.involved, exported.masked) == (("Alma Lead", "Dora Hit", "陈无辜"), 1)
    with pytest.raises(CaseworkError, match="No search of the case ranks Nobody"):
        export_case(sender, CASE, tmp_path / "bundle", include=["Nobody"])


def test_a_renamed_suspect_reads_as_before_and_searches_elsewhere_are_pointed_out(
    sender, workspace, demo, tmp_path
):
    rename_suspect(sender, find_suspect(sender, "Alma Lead").id, "Alma Married")
    identify(sender, demo / "calls/synthetic-a.opus", SearchOptions(case="Second try"))
    assert "other cases (1 in all)" in export_case(sender, CASE, tmp_path / "bundle").notes[-1]
    assert import_case(workspace, tmp_path / "bundle").involved == ("Alma Married", "Dora Hit")
    assert list_comparisons(workspace, CASE)[0].suspect == "Alma Lead"
    assert list_searches(workspace, CASE)[0].candidates[0].name == "Alma Lead"


def test_voices_of_one_call_stay_together(enrolled, two_party, workspace, tmp_path):
    group = identify_voices(enrolled, two_party("a", "b"), SearchOptions(case="Two"))
    export_case(enrolled, "Two", tmp_path / "bundle")
    import_case(workspace, tmp_path / "bundle")
    (here,) = list_groups(workspace, "Two")
    assert [(s.label, s.recording, s.choice) for s in here.searches] == [
        (s.label, s.recording, s.choice) for s in group.searches
    ]
    assert len(here.searches) == 2


def test_nobody_joins_the_gallery_and_no_imported_voiceprint_is_reused(
    bundle, workspace, engine, demo, monkeypatch
):
    enrol(workspace, "Alma Lead", [demo / "references/synthetic-c-1.opus"])  # another person
    import_case(workspace, bundle)
    assert [(s.name, s.reference_count) for s in list_suspects(workspace)] == [("Alma Lead", 1)]
    heard, voices = [], engine.voices
    monkeypatch.setattr(engine, "voices", lambda *asked: heard.append(asked[1]) or voices(*asked))
    search = identify(workspace, demo / "calls/synthetic-a.opus")
    assert (search.gallery_size, search.outcome) == (1, Outcome.NO_MATCH)
    assert heard == ["synthetic-a.opus"]
    assert rerun_search(workspace, search.id).finding is RerunFinding.SAME
    (hit,) = enrol(workspace, "D", sorted(demo.glob("references/synthetic-d-*"))).hits
    assert hit.call.case == CASE


def test_the_receiver_can_check_the_involved_scores(bundle, enrolled):
    lead, _ = import_case(enrolled, bundle).origin.records
    rerun = rerun_search(enrolled, lead)
    assert (rerun.finding, rerun.obstacle) == (RerunFinding.IMPOSSIBLE, Obstacle.GALLERY)
    assert "lacks 2 of its 3 suspects" in rerun.sentence
    assert "1 score came out the same" in rerun.notes[0]


def test_both_logs_hold_the_bundles_hash(sender, bundle, workspace):
    sha256 = hashlib.sha256(bundle.read_bytes()).hexdigest()
    import_case(workspace, bundle, examiner="Examiner 2")
    export, before = list_entries(sender, limit=2)
    (entry,) = list_entries(workspace, LogFilter(actions=("bundle-import",)))
    assert export.details["sha256"] == entry.details["sha256"] == sha256
    assert (export.case, entry.case, entry.examiner) == (CASE, CASE, "Examiner 2")
    origin = case_origin(workspace, CASE)
    assert (origin.bundle_sha256, origin.exported_by) == (sha256, "Examiner 1")
    assert origin.chain_head == before.sha256
    assert case_origin(sender, CASE) is None


def test_cases_are_never_mixed_or_doubled(bundle, workspace):
    open_case(workspace, CASE)
    with pytest.raises(CaseExists, match="2031-007 is taken"):
        import_case(workspace, bundle)
    assert import_case(workspace, bundle, name="Theirs").origin.case == CASE
    head = chain_head(workspace)
    with pytest.raises(CaseworkError, match=r"already imported on .*, as the case Theirs"):
        import_case(workspace, bundle, name="Again")
    assert chain_head(workspace) == head
    assert list_searches(workspace, CASE) == []


def test_erasure_reaches_what_was_imported(bundle, workspace, snapshot, demo):
    import_case(workspace, bundle)
    assert sorted(each.name for each in list_removed(workspace)) == ["Alma Lead", "Dora Hit"]
    rows = case_json(bundle)["rows"]
    blobs = [row["vector"] for row in rows["templates"] if row["vector"]]
    blobs += [row["voiceprint"] for row in rows["analyses"]]
    traces = [b"Alma Lead", b"Dora Hit", *(base64.b64decode(blob)[-64:] for blob in blobs)]
    traces.append((demo / "references/synthetic-a-1.opus").read_bytes()[2000:2100])
    assert b"Alma Lead" in b"".join(snapshot(workspace.folder).values())

    for name in ("Alma Lead", "Dora Hit"):
        plan = plan_erasure(workspace, suspect_subject(workspace, name))
        ids = [mention.id for mention in plan.mentions]
        erase(workspace, plan_erasure(workspace, plan.subject, mentions=ids))
    assert list_searches(workspace, CASE)[0].candidates[0].name == "erased"
    erase(workspace, plan_erasure(workspace, case_subject(workspace, CASE)))
    raw = b"".join(snapshot(workspace.folder).values())
    assert [trace for trace in traces if trace in raw] == []
    assert list(workspace.store.evidence.files()) == []
    assert verify(workspace).sound


def test_a_case_with_an_erased_suspect_travels(sender, workspace, tmp_path):
    erase(sender, plan_erasure(sender, suspect_subject(sender, "Alma Lead")))
    assert export_case(sender, CASE, tmp_path / "bundle").involved == ("Dora Hit",)
    import_case(workspace, tmp_path / "bundle")
    assert list_searches(workspace, CASE)[0].candidates[0].name == "erased"
    assert [each.suspect for each in list_comparisons(workspace, CASE)] == ["erased"]
    assert verify(workspace).sound


def test_a_released_workspace_exports(tmp_path, engine, workspace):
    released = Path(__file__).parents[1] / "formats/first/workspace"
    old = Workspace(shutil.copytree(released, tmp_path / "old"), engine=engine)
    export_case(old, "Released", tmp_path / "bundle")
    import_case(workspace, tmp_path / "bundle")
    for listed in (list_searches, list_comparisons):
        assert [*map(sentence, listed(workspace, "Released"))] == [
            *map(sentence, listed(old, "Released"))
        ]
    assert len(list_archive(workspace)) == len(list_archive(old)) > 0


def test_an_encrypted_workspace_gives_no_plain_bundle_unasked(
    bundle, tmp_path, engine, workspace, snapshot
):
    vault = Workspace(tmp_path / "vault", engine=engine, passphrase="the workspace's own")
    import_case(vault, bundle)
    assert not any(b"OpusHead" in content for content in snapshot(vault.folder).values())
    with pytest.raises(CaseworkError, match="needs a passphrase of its own"):
        export_case(vault, CASE, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert "anyone who has" in export_case(vault, CASE, tmp_path / "out", plain=True).notes[-1]

    assert export_case(vault, CASE, tmp_path / "out", passphrase=SECRET).encrypted
    raw = (tmp_path / "out").read_bytes()
    assert not any(plain in raw for plain in (b"Alma", b"OpusHead", CASE.encode()))
    for wrong in (None, "the workspace's own"):
        with pytest.raises(BundleLocked):
            import_case(workspace, tmp_path / "out", passphrase=wrong)
    imported = import_case(workspace, tmp_path / "out", passphrase=SECRET)
    assert any("plain now" in note for note in imported.notes)
    assert list_searches(workspace, CASE) == list_searches(vault, CASE)


def test_a_failed_export_changes_no_file(sender, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "call.wav").write_bytes(b"RIFF")
    with pytest.raises(CaseworkError, match="isn't an earlier, unedited bundle"):
        export_case(sender, CASE, folder / "call.wav")
    with pytest.raises(CaseworkError, match="lies in the workspace"):
        export_case(sender, CASE, sender.folder / "bundle")
    sender.store.evidence.discard(list_searches(sender, CASE)[0].recording.sha256)
    with pytest.raises(WorkspaceError, match=r"No bundle was written.*is missing"):
        export_case(sender, CASE, folder / "bundle")
    assert [(p.name, p.read_bytes()) for p in folder.iterdir()] == [("call.wav", b"RIFF")]


def test_the_receiver_learns_that_the_sender_did_not_verify(sender, workspace, tmp_path):
    with sender.store.connection() as raw:
        raw.execute("UPDATE comparisons SET score = 0.99")
    assert "doesn't verify" in export_case(sender, CASE, tmp_path / "bundle").notes[-1]
    assert any("didn't verify" in n for n in import_case(workspace, tmp_path / "bundle").notes)


def test_the_commands(run, sender, tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\n")
    secret, file = ("--bundle-passphrase-file", tmp_path / "secret"), tmp_path / "c.tridentcase"
    sent = run("bundle", "export", CASE, "-o", file, *secret, workspace=sender.folder)
    assert "references: Alma Lead, Dora Hit\nMasked: 2 suspects" in sent.stdout
    locked = run("bundle", "import", file, workspace=tmp_path / "new")
    assert locked.exit_code == 1 and "--bundle-passphrase-file" in locked.stderr
    assert not (tmp_path / "new").exists()
    taken = run("bundle", "import", file, *secret, "--as", "Theirs", workspace=tmp_path / "new")
    assert "the case Theirs: 2 searches, 1 comparison and 8 evidence files" in taken.stdout
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    assert sha256 in sent.stdout and sha256 in taken.stdout
