"""After an erasure the person is gone from the raw bytes, and everything else is as it was."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

from app.audit import list_entries
from app.audit.verify import verify
from app.batches.queue import add_batch, get_batch
from app.batches.running import run_batch
from app.cases import list_cases, list_comparisons, list_searches, open_case
from app.cases.archive import list_archive
from app.cases.details import add_exhibit, add_note, case_details
from app.cases.hits import hit_references, list_hits
from app.enrol import enrol, enrol_archived
from app.errors import CaseworkError, WorkspaceError
from app.gallery.suspects import (
    find_suspect,
    list_references,
    list_suspects,
    merge_suspects,
    remove_reference,
    remove_suspect,
    rename_suspect,
)
from app.gallery.templates import embed_again
from app.identify import SearchOptions, identify, identify_voices
from app.intake import Excerpt
from app.job import Job
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import list_removed, suspect_subject
from app.records import Voice
from app.report import write_report
from app.workspace import Workspace
from database.store import Store
from database.tables.gallery import ReferenceRow
from models.errors import AudioError
from models.selection import Selection
from tests.listening import load_samples

VOICEPRINTS = """
    SELECT vector FROM templates WHERE suspect_id = ?1 UNION ALL
    SELECT voiceprint FROM analyses WHERE excerpt_id IN (SELECT excerpt_id FROM analyses a
        JOIN reference_clips r ON a.id = r.analysis_id WHERE suspect_id = ?1)
"""


def test_name_audio_hashes_and_voiceprints_leave_the_raw_bytes(
    casework, zoe, demo, raw, column, traces, erased
):
    remove_reference(casework, list_references(casework, zoe.id)[0].id)
    audio = [path.read_bytes() for path in demo.glob("references/synthetic-d-*")]
    hashes = [hashlib.sha256(each).hexdigest().encode() for each in audio]
    voiceprints, others = column(casework, VOICEPRINTS, zoe.id), column(casework, VOICEPRINTS, 1)
    (casework.folder / "incoming" / "0123abcd").write_bytes(audio[0][:-100])
    (casework.folder / "incoming" / "dead-0123").write_bytes(audio[1][:-100])
    words = [b"quillfeather", b"interview-", b"lisp", *hashes]
    before = raw(casework)
    assert all(word in before.lower() for word in words)
    assert all(traces([each], before) for each in (*audio, *voiceprints))

    erased(casework, zoe)

    after = raw(casework)
    assert [word for word in words if word in after.lower()] == []
    assert traces([*audio, *voiceprints], after) == []
    assert all(traces([each], after) for each in others)


def test_old_results_keep_their_scores_and_say_erased(casework, zoe, erased, tmp_path):
    (before,) = list_searches(casework, "Warm")
    erased(casework, zoe)

    (search,), (comparison,) = list_searches(casework, "Warm"), list_comparisons(casework, "Warm")
    assert [c.score for c in search.candidates] == [c.score for c in before.candidates]
    assert [c.name for c in search.candidates] == [
        "erased",
        *(c.name for c in before.candidates[1:]),
    ]
    assert search.recording.name == "tap erased 2.opus"
    assert len(load_samples(casework, search.recording))
    assert (comparison.suspect, comparison.known[0].erased) == ("erased", True)
    (hit,) = list_hits(casework)
    assert (hit.suspect, hit.note) == ("erased", "erased")
    with pytest.raises(WorkspaceError, match="erased"):
        load_samples(casework, hit_references(casework, hit.id)[0].recording)
    assert "Quill" not in str(list_entries(casework))

    write_report(casework, "Warm", tmp_path / "warm.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "warm.pdf", "-"], text=True)
    assert "erased" in text
    assert "quillfeather" not in text.lower()


def test_the_name_goes_wherever_it_was_typed(casework, zoe, demo, raw, erased, tmp_path):
    rename_suspect(casework, zoe.id, "Ōkubo Marrowgate")
    alias = enrol(casework, "王伟", [demo / "references/synthetic-d-1.opus"]).suspect
    merge_suspects(casework, alias.id, zoe.id)
    warned = enrol(casework, "Bystander", [demo / "references/synthetic-d-2.opus"])
    assert "Marrowgate" in warned.warnings[0]
    for case in ("State v. Zoe Quillfeather", "State v. QUILLFEATHER, ZOË"):
        open_case(casework, case)
    add_note(casework, "Cold", "Ask ōkubo marrowgate about 王伟的电话, and Quillfeather's car.")
    add_exhibit(casework, "Cold", "X1", "Phone of ZoeQuillfeather")
    folder = tmp_path / "okubo-marrowgate"
    folder.mkdir()
    (folder / "Zoë Quillfeather empty.wav").touch()
    call = shutil.copy(demo / "calls/synthetic-stranger.opus", folder / "1.opus")
    list(run_batch(casework, add_batch(casework, [folder]).id))
    waiting = add_batch(casework, [folder])
    voices = [Voice("王伟?", (Selection(),)), Voice("Okubo Marrowgate", (Selection(),), True)]
    identify_voices(casework, call, voices=voices)

    erased(casework, suspect_subject(casework, "王伟"), other_names=["Quillfeather"])

    after = raw(casework).lower()
    for word in ("quillfeather", "marrowgate", "王伟", r"\u738b"):
        assert word.encode() not in after, word
    assert case_details(casework, "Cold").notes[0].text == (
        "Ask erased about erased的电话, and erased's car."
    )
    assert sum(each.name.startswith("State v. erased") for each in list_cases(casework)) == 2
    assert get_batch(casework, waiting.id).failed == 2


def test_a_short_name_spares_other_people(enrolled, demo, erased, tmp_path):
    rename_suspect(enrolled, 1, "Al")
    rename_suspect(enrolled, 2, "Al Jones")
    rename_suspect(enrolled, 3, "AL")
    open_case(enrolled, "Final call", "Al Smith")
    add_note(enrolled, "Final call", "Alice, Al Jones, AL and Al Smith all call Al. Ask al_2.")

    plan = erased(enrolled, suspect_subject(enrolled, "Al"))

    assert [each.name for each in list_suspects(enrolled)] == ["AL", "Al Jones"]
    details = case_details(enrolled, "Final call")
    assert (
        details.notes[0].text == "Alice, Al Jones, AL and Al Smith all call erased. Ask erased_2."
    )
    assert details.examiner == "Al Smith"
    assert "AL, Al Jones" in " ".join(plan.stays)


def test_a_removed_suspect_who_is_chosen_goes_with_their_namesake(casework, zoe, demo, raw, erased):
    remove_suspect(casework, zoe.id)
    assert list_removed(casework) == [zoe]
    again = enrol(casework, zoe.name, [demo / "references/synthetic-d-1.opus"]).suspect
    assert suspect_subject(casework, zoe.name).id == again.id

    plan = erased(casework, suspect_subject(casework, zoe.name), namesakes=[zoe.id])

    assert "and since removed" in plan.goes[1]
    assert list_removed(casework) == []
    assert b"quillfeather" not in raw(casework).lower()
    with pytest.raises(CaseworkError, match="already been erased"):
        plan_erasure(casework, zoe)


def test_an_enrolled_namesake_outlives_a_removed_one(casework, zoe, demo, erased):
    remove_suspect(casework, zoe.id)
    enrol(casework, zoe.name, [demo / "references/synthetic-d-1.opus"])
    erased(casework, zoe)
    assert identify(casework, demo / "calls/synthetic-d.opus").candidates[0].name == zoe.name


def test_a_file_stays_for_the_other_suspect_in_it(enrolled, two_party, raw, column, traces, erased):
    call = two_party("d", "stranger")
    first, second = (
        enrol(enrolled, name, [Excerpt(call, Selection(channel))]).suspect
        for channel, name in enumerate(("First", "Second"), 1)
    )
    gone, kept = (column(enrolled, VOICEPRINTS, each.id) for each in (first, second))

    plan = erased(enrolled, suspect_subject(enrolled, "First"), with_exhibits=True)

    assert "without the erased voiceprint: it is also kept for the suspect Second" in plan.stays[0]
    assert traces(gone, raw(enrolled)) == []
    assert column(enrolled, VOICEPRINTS, second.id) == kept
    assert len(load_samples(enrolled, list_references(enrolled, second.id)[0].recording))

    erased(enrolled, suspect_subject(enrolled, "Second"))
    assert traces([call.read_bytes()[100_000:300_000], *kept], raw(enrolled)) == []


@pytest.mark.parametrize("with_exhibits", [False, True])
def test_an_exhibit_stays_unless_asked_for_but_never_the_voiceprint(
    casework, demo, raw, column, traces, erased, with_exhibits
):
    caller = enrol_archived(casework, "Caller", [2]).suspect
    voiceprints = column(casework, VOICEPRINTS, caller.id)

    plan = erased(casework, suspect_subject(casework, "Caller"), with_exhibits=with_exhibits)

    assert plan.shared_exhibits == 1
    assert "the case Other" in " ".join(plan.goes if with_exhibits else plan.stays)
    audio = (demo / "calls/synthetic-stranger.opus").read_bytes()
    assert (audio not in raw(casework)) == with_exhibits
    assert list_searches(casework, "Other")[0].recording.erased == with_exhibits
    assert [call.id for call in list_archive(casework)] == [1]
    enrol(casework, "Next", [demo / "references/synthetic-a-1.opus"])  # which embeds the archive
    assert traces(voiceprints, raw(casework)) == []
    assert identify(casework, demo / "calls/synthetic-stranger.opus").candidates


def test_another_programs_index_never_names_the_erased(casework, zoe, engine, demo, erased):
    other, call = Workspace(casework.folder, engine=engine), demo / "calls/synthetic-d.opus"
    assert identify(other, call).candidates[0].name == zoe.name
    erased(casework, zoe)
    assert sorted(each.name for each in identify(other, call).candidates) == ["A", "B", "C"]


def test_an_embedding_in_flight_does_not_bring_a_voiceprint_back(
    casework, zoe, column, erased, monkeypatch
):
    with casework.store.reading() as session:
        row = session.get(ReferenceRow, list_references(casework, zoe.id)[0].id)
    analyse = casework.engine.analyse

    def overtaken(*asked):
        analysis = analyse(*asked)
        erased(casework, zoe)
        return analysis

    monkeypatch.setattr(casework.engine, "analyse", overtaken)
    embed_again(casework, row.analysis.excerpt, row.file_name, Job())
    assert not any(column(casework, VOICEPRINTS, zoe.id))


def test_a_plan_changes_nothing_and_is_refused_once_outdated(casework, zoe, demo, snapshot):
    before = snapshot(casework.folder)
    plan = plan_erasure(casework, zoe)
    assert snapshot(casework.folder) == before
    assert plan.goes[1] == "3 recordings: interview-1.opus, interview-2.opus, interview-3.opus."
    assert "(Cold, Warm)" in plan.stays[0]

    enrol(casework, zoe.name, [demo / "calls/synthetic-b.opus"])
    with pytest.raises(CaseworkError, match="has changed"):
        erase(casework, plan)
    assert find_suspect(casework, zoe.name).set_aside_count == 1


def test_an_erasure_that_was_cut_short_finishes_at_the_next_opening(
    casework, zoe, engine, demo, raw, column, monkeypatch
):
    audio = (demo / "references/synthetic-d-1.opus").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("database.files.evidence.Evidence.discard", lambda *_: None)
        with pytest.raises(WorkspaceError, match="can't be deleted"):
            erase(casework, plan_erasure(casework, zoe))
        assert "aren't all deleted" in Workspace(casework.folder, engine=engine).erasure_notice
    assert audio in raw(casework)
    assert "erasure isn't finished" in verify(casework).notes[0]

    assert Workspace(casework.folder, engine=engine).erasure_notice is None
    assert audio not in raw(casework)
    assert column(casework, "SELECT files FROM erasures WHERE finished_at IS NOT NULL") == ["[]"]
    assert verify(casework).sound


def test_the_backup_that_a_migration_left_goes_too(tmp_path, engine, raw, column, traces, erased):
    released = Path(__file__).parents[1] / "formats/first/workspace"
    workspace = Workspace(shutil.copytree(released, tmp_path / "released"), engine=engine)
    (removed,) = list_removed(workspace)
    voiceprints = column(workspace, VOICEPRINTS, removed.id)
    assert workspace.store.backups()

    assert "upgrade" in erased(workspace, removed).goes[-1]

    assert Store(workspace.folder).backups() == []
    assert traces(voiceprints, raw(workspace)) == []


def test_an_encrypted_workspace_loses_the_files_and_rows(tmp_path, engine, demo, erased):
    workspace = Workspace(tmp_path / "locked", engine=engine, passphrase="a long passphrase")
    enrol(workspace, "Quillfeather", [demo / "references/synthetic-d-1.opus"])
    identify(workspace, demo / "calls/synthetic-d.opus", SearchOptions("Re Quillfeather"))

    erased(workspace, suspect_subject(workspace, "Quillfeather"))

    assert len(list(workspace.store.evidence.files())) == 1
    with workspace.store.connection() as connection:
        assert connection.execute("SELECT length(vector) FROM templates").fetchall() == [(0,)]
    assert list_searches(workspace, "Re erased")[0].candidates[0].name == "erased"


def test_the_plan_names_a_report_that_was_saved_into_the_workspace(casework, zoe):
    assert "saved into" not in " ".join(plan_erasure(casework, zoe).stays)
    (casework.folder / "warm.pdf").write_text(zoe.name)
    assert "delete: warm.pdf." in " ".join(plan_erasure(casework, zoe).stays)


def test_a_reference_that_once_failed_in_a_batch_leaves_no_name_there(
    enrolled, demo, raw, erased, monkeypatch, tmp_path
):
    clip = shutil.copy(demo / "references/synthetic-d-1.opus", tmp_path / "cell-talk.opus")

    def refuse(*_, **__):
        raise AudioError("cell-talk.opus can't be decoded.")

    with monkeypatch.context() as patch:
        patch.setattr(enrolled.engine, "voices", refuse)
        list(run_batch(enrolled, add_batch(enrolled, [clip], SearchOptions("Taps")).id))
    enrol(enrolled, "Dora", [clip])

    erased(enrolled, suspect_subject(enrolled, "Dora"))

    assert b"cell-talk" not in raw(enrolled)
