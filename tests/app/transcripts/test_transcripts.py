import json
import shutil

import pytest

from app.audit import list_entries
from app.audit.verify import verify
from app.backup.making import back_up
from app.backup.restoring import restore
from app.bundles import export_case
from app.cases.findings import finding_recordings, list_findings
from app.cases.people import mark_voice
from app.encryption import encrypt
from app.errors import CaseworkError
from app.identify import SearchOptions, identify_voices
from app.privacy import subjects
from app.privacy.erasing import erase, plan_erasure
from app.records import Voice
from app.records.findings import Role
from app.transcripts import call_transcript, correct_line, find_words
from app.transcripts.making import transcribe_calls
from app.transcripts.model import choose_model
from app.transcripts.shared_words import shared_words
from app.workspace import Workspace
from models.errors import ModelError
from models.selection import Selection, overlap
from models.transcription import folders
from models.transcription.words import plain, words_of

CASE = "Parcel"


@pytest.fixture
def case(tmp_path, transcribed_folder, engine):
    return Workspace(shutil.copytree(transcribed_folder, tmp_path / "case"), engine=engine)


def lines(workspace):
    return call_transcript(workspace, CASE, 1)


def line_with(workspace, words):
    return find_words(lines(workspace), words)[0].line


def on_disk(workspace, word):
    return any(word.encode() in p.read_bytes() for p in workspace.folder.rglob("*") if p.is_file())


def test_each_voice_has_its_own_words_and_silence_has_none(case):
    first, second = list_findings(case, CASE)
    assert line_with(case, "arrived on THURSDAY").finding == first.number
    assert line_with(case, "about the garden").finding == second.number
    for line in lines(case):
        turns = (first if line.finding == first.number else second).ranges
        assert all(overlap([word], turns) for word in line.times)
    assert 65 <= sum(len(line.times) for line in lines(case)) <= 80  # 73 are said
    (match,) = find_words(lines(case), "thursday")
    assert match.line.times[match.word] == pytest.approx((7.3, 8.0), abs=0.35)
    assert find_words(lines(case), "hursday") == []
    assert {(line.model, line.language) for line in lines(case)} == {("openai/whisper-tiny", "en")}


def test_a_correction_is_a_logged_version_and_the_log_holds_no_words(case):
    old = line_with(case, "thursday")
    new = correct_line(case, CASE, 1, old.id, old.text.replace("Thursday", "Friday"), "E-7")
    assert [each.text for each in new.versions] == [old.text, new.text]
    assert new.times == old.times and line_with(case, "friday") == new
    entry = list_entries(case)[0]
    assert (entry.examiner, entry.details["line"]) == ("E-7", old.id) and "Friday" not in str(entry)
    assert verify(case).sound
    for line_id, text in ((old.id, " \n"), (9999, "Hello")):
        with pytest.raises(CaseworkError):
            correct_line(case, CASE, 1, line_id, text)


def test_lines_follow_corrected_voices_without_being_made_again(case):
    before, (caller,) = lines(case), finding_recordings(case, CASE, 1)
    both = [Selection(each.channel, each.ranges) for each in list_findings(case, CASE)]
    identify_voices(case, caller, SearchOptions(CASE), voices=[Voice("Both", tuple(both))])
    assert [(line.text, line.voice) for line in lines(case)] == [(b.text, "Both") for b in before]


def test_again_in_an_encrypted_workspace_keeps_the_corrected_lines(case, engine, monkeypatch):
    # Run in this process, since a new one takes seconds to load the runtime.
    monkeypatch.setattr("app.transcripts.making.run_once", lambda task, *_: task(lambda _: None))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    before = lines(case)
    for line in before[:-1]:
        correct_line(case, CASE, 1, line.id, f"{line.text} [laughs]")
    encrypt(case, "a long passphrase for this")
    locked = Workspace(case.folder, engine=engine, passphrase="a long passphrase for this")
    transcribe_calls(locked, CASE, [1], language="English", again=True)
    after = lines(locked)
    assert [line.id for line in after[: len(before) - 1]] == [line.id for line in before[:-1]]
    assert before[-1].id not in {line.id for line in after}
    assert line_with(locked, "anything") == after[-1]
    assert not on_disk(locked, "Thursday") and verify(locked).sound


def test_shared_words_are_in_both_and_in_the_voices_own_speech(case):
    pairs = shared_words(case, CASE, 1)
    assert "about" in [plain(pair.text) for pair in pairs]
    for pair in pairs:
        for said in (pair.call, pair.reference):
            assert plain(pair.text) in plain(said.line.text)
            assert overlap([said.span], said.recording.speech_ranges)
        assert pair.reference.recording.name.startswith("synthetic-a-")


def test_erasing_a_person_takes_their_lines_also_from_a_restored_backup(case, tmp_path, engine):
    kept = [line.text for line in lines(case) if line.finding == 1]
    mark_voice(case, CASE, 2, "Ann Lee", Role.VICTIM)
    correct_line(case, CASE, 1, line_with(case, "garden").id, "About the orchids.")
    back_up(case, tmp_path / "backup")
    plan = erase(case, plan_erasure(case, subjects.person_subject(case, CASE, "Ann Lee")))
    assert "of transcripts" in " ".join(plan.goes)
    restore(tmp_path / "backup", tmp_path / "restored")
    for workspace in (case, Workspace(tmp_path / "restored", engine=engine)):
        assert [line.text for line in lines(workspace)] == kept
        assert not on_disk(workspace, "garden") and not on_disk(workspace, "orchids")
        transcribe_calls(workspace, CASE, [1])
        assert len(lines(workspace)) == len(kept) and verify(workspace).sound


def test_erasing_a_call_or_a_suspect_takes_what_they_say(case):
    assert on_disk(case, "Thursday") and on_disk(case, "kitchen")
    erase(case, plan_erasure(case, subjects.case_call_subject(case, CASE, 1)))
    assert lines(case) == [] and not on_disk(case, "Thursday") and on_disk(case, "kitchen")
    erase(case, plan_erasure(case, subjects.suspect_subject(case, "A")))
    assert not on_disk(case, "kitchen") and verify(case).sound


def test_an_erased_name_leaves_the_other_words_their_times(case):
    old = line_with(case, "wrong street")
    asked = subjects.NAME_IN_TEXTS, False, ["Wrong Street"]
    (mention,) = plan_erasure(case, *asked).mentions
    assert "transcript, in call 1" in mention.where
    erase(case, plan_erasure(case, *asked, [mention.id]))
    new = line_with(case, "erased")
    assert len(new.times) == len(words_of(new.text)) and new.times[-2:] == old.times[-2:]
    assert not on_disk(case, "wrong street")


def test_a_bundle_says_that_it_has_no_transcript(case, tmp_path):
    made = export_case(case, CASE, tmp_path / "case.tridentcase")
    assert any("transcripts" in note for note in made.notes)


def test_the_command_prints_searches_and_corrects(case, run, run_json):
    here = {"workspace": case.folder}
    printed = run("transcript", CASE, "--make", **here).stdout
    assert "Machine-made by openai/whisper-tiny" in printed and "garden" in printed
    _, found = run_json("transcript", CASE, "--find", "Thursday", **here)
    assert found["machine_made"] and len(found["words"]) == len(found["text"].split())
    corrected = run("transcript", CASE, 1, "--correct", found["line"], "On Friday.", **here)
    assert "(corrected): On Friday." in corrected.stdout
    assert "No line has that" in run("transcript", CASE, "--find", "Thursday", **here).stdout
    assert "Machine-made" in run("transcript", CASE, "--shared", 1, **here).stdout


def test_a_missing_model_or_runtime_is_named_and_nothing_is_fetched(case, monkeypatch):
    before = lines(case)
    monkeypatch.setattr("socket.socket", None)
    choose_model(case, "a-laboratory/whisper")
    with pytest.raises(folders.NotDownloadedError, match="--download"):
        transcribe_calls(case, CASE, [1], again=True)
    monkeypatch.setattr(folders, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r"\[transcribe\]"):
        transcribe_calls(case, CASE, [1], again=True)
    assert lines(case) == before


def test_a_folder_needs_a_whisper_model_in_safetensors(case, tmp_path):
    with pytest.raises(CaseworkError, match="neither a folder"):
        choose_model(case, str(tmp_path / "missing"))
    with pytest.raises(ModelError, match="no Whisper model"):
        choose_model(case, str(tmp_path))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "whisper"}))
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(ModelError, match="pickled"):
        choose_model(case, str(tmp_path))
