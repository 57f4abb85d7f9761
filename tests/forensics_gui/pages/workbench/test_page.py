import shutil
import subprocess

import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QMessageBox

from app.cases import list_cases, list_searches
from app.cases.archive import list_archive
from app.gallery.suspects import find_suspect, list_references
from forensics_gui.dialogs.enrol import EnrolDialog, VoiceDialog
from forensics_gui.dialogs.raw_format import RawDialog
from forensics_gui.dialogs.voice_picker import PickDialog
from forensics_gui.results.compare_dialog import CompareDialog
from forensics_gui.results.side_by_side import SideBySide
from models.audio.decode import decode
from models.selection import RawFormat, overlap


def share_within(ranges, turns):
    return sum(b - a for a, b in overlap(ranges, turns)) / sum(b - a for a, b in ranges)


def drag(analyst, start_s, end_s):
    timeline = analyst.pages.calls.workbench.deck.timeline
    start, end = (QPoint(round(timeline.scale.x(time_s)), 40) for time_s in (start_s, end_s))
    QTest.mousePress(timeline, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(timeline, end)
    QTest.mouseRelease(timeline, Qt.MouseButton.LeftButton, pos=end)
    analyst.settle()


def rename(analyst, name):
    analyst.press("F2")
    dialog = analyst.dialog(QInputDialog)
    dialog.setTextValue(name)
    dialog.accept()
    analyst.settle()


def bench_with(analyst, *paths):
    analyst.open_case("Unfiled")
    analyst.pages.session.workbench_wanted.emit(list(paths))
    analyst.settle()
    return analyst.pages.calls.workbench


def searches(analyst, case="Unfiled"):
    return list_searches(analyst.pages.session.workspace, case)


def test_a_two_party_case_from_the_drop_to_the_report(
    analyst, conversation, speakers, qtbot, tmp_path
):
    call, (caller, victim) = conversation("threat.wav", "ad")
    analyst.open_case("Harbour 7")
    analyst.drop(call)
    page = analyst.pages.calls.workbench
    assert analyst.column(page.voices.table, 3) == ["Lead: Voice A", "Unattributed"]
    assert {"Net speech", "Codec"} <= page.quality.shown.keys()
    analyst.press("Down")
    assert page.answer.outcome.headline.text() == "Unattributed"
    assert share_within(page.answer.finding.ranges, victim) > 0.9

    rename(analyst, "<b>Victim")
    analyst.press("X")
    analyst.press("Up")
    rename(analyst, "Caller")
    drag(analyst, 0, 2)
    analyst.press("Del")
    assert page.bench.voice.ranges[0][0] >= 1.95
    assert analyst.column(page.voices.table, 3) == ["Not searched", "Excluded"]
    assert not page.answer.finding_button.isVisible()  # the finding is of other speech
    qtbot.waitUntil(lambda: "SNR" in page.quality.shown, timeout=60_000)

    analyst.press("Ctrl+Return")
    assert analyst.column(page.voices.table, 3) == ["Lead: Voice A", "Excluded"]
    stored = searches(analyst, "Harbour 7")[-1]
    assert (stored.label, stored.choice.excluded[0].label) == ("Caller", "<b>Victim")
    assert share_within(stored.recording.speech_ranges, [(1.95, caller[0][1]), caller[1]]) > 0.9

    drag(analyst, 3, 5)
    for key in ("F", "L", "Space"):
        analyst.press(key)
    speakers[0].played_s = 4.5
    qtbot.waitUntil(lambda: page.deck.timeline.position_s == pytest.approx(3.5, abs=0.15))
    analyst.press("F9")
    assert page.answer.reference.playing and page.answer.reference.title.text() == "Voice A"
    analyst.press("F9")
    assert page.deck.playing and [each.closed for each in speakers] == [True, True, False]
    assert speakers[2].seconds == pytest.approx(1.5, abs=0.15)

    analyst.press("Ctrl+E")
    analyst.fill()
    analyst.choose(tmp_path / "report.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    assert "Caller" in text and "<b>Victim" in text and "Voice A" in text

    analyst.press("Ctrl+W")
    assert analyst.pages.calls.table.isVisible()
    for wanted in (stored, None):  # as that search had the voices, and as the case has them
        if wanted:
            analyst.pages.session.workbench_wanted.emit([stored])
        else:
            analyst.pages.session.call_wanted.emit(1, None)
        analyst.settle()
        assert analyst.column(page.voices.table, 0)[:2] == ["Caller", "<b>Victim"]
        assert [voice.name for voice in page.bench.draft.included] == ["Caller"]
        assert analyst.column(page.voices.table, 3)[:2] == ["Lead: Voice A", "Excluded"]


def test_a_merge_and_the_engines_split_can_be_undone_and_redone(analyst, conversation):
    call, turns = conversation("talk.wav", "ab")
    page = bench_with(analyst, call)
    found = page.bench.draft
    workspace = analyst.pages.session.workspace  # opening a file searches and archives nothing
    assert (len(list_cases(workspace)), len(list_archive(workspace))) == (1, 1)

    analyst.press("M")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    assert analyst.column(page.voices.table, 0) == ["Voice 2"]
    analyst.press("S")
    assert len(page.bench.draft.voices) == 2
    for voice, truth in zip(page.bench.draft.voices, turns, strict=True):
        assert share_within(voice.ranges, truth) > 0.9
    analyst.press("Ctrl+Z")
    analyst.press("Ctrl+Z")
    assert page.bench.draft == found and not page.deck.undo_button.isEnabled()
    analyst.press("Ctrl+Shift+Z")
    assert analyst.column(page.voices.table, 0) == ["Voice 2"]


def test_the_number_of_speakers_replaces_the_voices_and_keeps_an_exclusion(analyst, conversation):
    call, turns = conversation("talk.wav", "ab")
    page = bench_with(analyst, call)
    analyst.press("X")
    before = page.bench.draft

    analyst.press("#")
    dialog = analyst.dialog(QInputDialog)
    dialog.setIntValue(3)
    dialog.accept()
    analyst.settle()

    voices = page.bench.draft.voices
    assert len(voices) == 3
    assert [v.excluded for v in voices] == [share_within(v.ranges, turns[0]) > 0.5 for v in voices]
    analyst.press("Ctrl+Z")
    assert page.bench.draft == before


def test_edits_that_no_search_has_stored_are_not_lost_unasked(analyst, conversation):
    page, window = bench_with(analyst, conversation("talk.wav", "ad")[0]), analyst.window
    drag(analyst, 0, 2)
    assert not page.bench.unsaved
    analyst.press("Ctrl+Return")
    rename(analyst, "Caller")
    for leave in (page.close_recording, window.choose_workspace, window.close):
        leave()
        assert "talk.wav would be lost" in analyst.dialog(QMessageBox).text()
        analyst.answer("Cancel")
        assert window.isVisible() and page.bench.voice.name == "Caller"

    analyst.open_case("Earlier")
    assert not page.bench.documents and page.bench.unsaved  # they wait for their own case
    analyst.open_case("Unfiled")
    analyst.pages.session.engine_changed.emit()
    analyst.settle()
    assert analyst.pages.calls.workbench is not page
    page = analyst.pages.calls.workbench
    assert "Caller" in analyst.column(page.voices.table, 0)
    page.search_button.click()
    analyst.settle()
    assert not page.bench.unsaved
    page.deck.timeline.setFocus()
    analyst.press("X")
    assert not window.close()
    analyst.answer("Quit")
    assert not window.isVisible()


def test_an_open_call_is_pictured_beside_the_reference_in_sight(analyst):
    analyst.open_case("Earlier")
    analyst.pages.session.call_wanted.emit(1, 1)
    analyst.settle()
    bench = analyst.pages.calls.workbench
    bench.answer.reference.choice.setCurrentIndex(1)
    bench.deck.timeline.setFocus()
    analyst.press("I")
    assert bench.deck.timeline.spectrogram.tracked
    analyst.press("Ctrl+B")
    dialog = analyst.dialog(SideBySide)
    assert dialog.voices.reference.recording == bench.answer.reference.recording
    assert dialog.chart.image is not None
    dialog.reject()


def test_a_files_faults_are_shown_before_the_search(analyst, conversation):
    call, _ = conversation("cut.wav", "a")
    call.write_bytes(call.read_bytes()[: 44 + 2 * 16000 * 6])
    shown = bench_with(analyst, call).quality
    assert shown.isVisible()
    assert "cut short or damaged; the 6.0 s" in shown.accessibleDescription()


@pytest.mark.usefixtures("shared_worker")
def test_a_read_only_workspace_opens_its_searches_and_voices(start, casework_folder, tmp_path):
    folder = shutil.copytree(casework_folder, tmp_path / "sealed")
    (folder / "trident.db").chmod(0o444)
    before = (folder / "trident.db").read_bytes()
    analyst = start(folder)
    analyst.reopen("synthetic-a.opus").workbench_button.click()
    analyst.settle()
    page = analyst.pages.calls.workbench
    assert analyst.column(page.voices.table, 3) == ["Lead: Voice A"]
    assert page.deck.timeline.sound.duration_s > 5 and not analyst.notice

    (call,) = list_archive(analyst.pages.session.workspace)
    analyst.pages.calls.open([call.recording])
    analyst.settle()
    assert (
        page.recordings.currentText() == "synthetic-stranger.opus" and "SNR" in page.quality.shown
    )
    page.search_button.click()
    analyst.settle()
    assert "read-only" in analyst.notice
    assert (folder / "trident.db").read_bytes() == before


def test_a_chosen_channel_alone_is_heard_and_searched(analyst, conversation):
    call, (first, second) = conversation("legs.wav", "ab", legs=True)
    page = bench_with(analyst, call)
    assert analyst.column(page.voices.table, 1) == ["1", "2"]
    QTest.keyClick(page.channel, Qt.Key.Key_End)
    analyst.settle()
    samples = page.deck.timeline.sound.samples
    assert abs(samples[: int(first[0][1] * 16000)]).max() < 0.01 < abs(samples).max()

    analyst.press("Ctrl+Return")
    (search,) = searches(analyst)
    assert (search.recording.channel, search.candidates[0].name) == (2, "Voice B")
    assert share_within(search.recording.speech_ranges, second) > 0.9


def test_a_typed_range_is_searched_and_a_wrong_one_is_explained(analyst):
    page = bench_with(analyst, analyst.calls / "synthetic-a.opus")
    for typed, complaint in (("9-2", "must end after"), ("5:00-6:00", "after the recording's end")):
        page.deck.range.setText(typed)
        QTest.keyClick(page.deck.range, Qt.Key.Key_Return)
        assert complaint in analyst.notice and not page.bench.draft.selected
    page.deck.range.setText("0:02.5 – 0:12")
    QTest.keyClick(page.deck.range, Qt.Key.Key_Return)
    analyst.press("Ctrl+Shift+Return")
    (search,) = searches(analyst)
    assert search.recording.selection.ranges == ((2.5, 12.0),)
    assert page.answer.search.id == search.id


def test_recordings_are_pooled_only_once_each_has_one_voice_left(analyst, conversation):
    call, _ = conversation("talk.wav", "ad")
    page = bench_with(analyst, call, analyst.references / "synthetic-a-3.opus")
    page.together_button.click()
    assert "talk.wav has 2 voices" in analyst.notice
    for key in ("Down", "X", "Up"):
        analyst.press(key)
    page.together_button.click()
    analyst.settle()
    (search,) = searches(analyst)
    assert [each.name for each in search.pooled] == ["talk.wav", "synthetic-a-3.opus"]
    assert search.candidates[0].name == "Voice A"
    assert page.answer.search.id == search.id


def test_a_headerless_call_is_previewed_and_then_searched(analyst, tmp_path):
    samples = decode(analyst.calls / "synthetic-b.opus").channels[0][::2]
    soundfile.write(tmp_path / "switch.dat", samples, 8000, "ALAW", format="RAW")
    page = analyst.pages.calls.workbench
    analyst.drop(tmp_path / "switch.dat")
    dialog = analyst.dialog(RawDialog)
    assert dialog.raw == RawFormat("alaw", 8000)
    right = dialog.timeline.sound
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("u8"))
    analyst.settle()
    assert dialog.timeline.sound.samples.std() > 2 * right.samples.std()
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("g722"))
    assert dialog.raw == RawFormat("g722", 16000)
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("alaw"))
    analyst.settle()
    dialog.use_button.click()
    analyst.settle()

    assert page.answer.search.recording.selection.raw == RawFormat("alaw", 8000)
    assert page.deck.timeline.sound.duration_s == pytest.approx(len(samples) / 8000, 0.01)


def test_a_call_that_plays_too_fast_is_heard_and_searched_at_its_true_rate(analyst, tmp_path):
    samples = decode(analyst.calls / "synthetic-b.opus").channels[0]
    seconds = pytest.approx(len(samples) / 16000, abs=0.01)
    soundfile.write(tmp_path / "fast.wav", samples, 32000)
    page = bench_with(analyst, tmp_path / "fast.wav")
    analyst.manage(page.more_button, "sample rate")
    analyst.settle()
    dialog = analyst.dialog(RawDialog)
    assert dialog.raw == RawFormat("header", 32000)
    dialog.rate.setCurrentIndex(dialog.rate.findData(16000))
    analyst.settle()
    assert dialog.timeline.sound.duration_s == seconds
    dialog.use_button.click()
    analyst.settle()

    assert len(page.bench.documents) == 1
    assert page.deck.timeline.sound.duration_s == seconds
    page.search_button.click()
    analyst.settle()
    (search,) = searches(analyst)
    assert search.recording.selection.raw == RawFormat("header", 16000)
    assert search.candidates[0].name == "Voice B"


def test_a_reference_with_two_voices_is_enrolled_from_the_one_that_is_picked(
    analyst, conversation, speakers
):
    clip, (_, suspect) = conversation("interview.wav", "ad")
    analyst.visit("Suspects")
    analyst.drop(clip)
    naming = analyst.dialog(EnrolDialog)
    naming.name.setText("Voice D")
    naming.accept()
    analyst.settle()

    dialog = analyst.dialog(PickDialog)
    dialog.players[1].play_button.click()
    heard_s = speakers[0].seconds + sum(len(piece) for piece in speakers[0].later) / 16000
    assert heard_s == pytest.approx(sum(b - a for a, b in suspect), rel=0.25)
    assert not dialog.players[0].playing
    dialog.pick_buttons[1].click()
    analyst.settle()

    workspace = analyst.pages.session.workspace
    (reference,) = list_references(workspace, find_suspect(workspace, "Voice D").id)
    assert share_within(reference.recording.speech_ranges, suspect) > 0.9
    assert speakers[0].closed
    assert analyst.notice.startswith("Enrolled 1 reference for Voice D.")
    analyst.press("Esc")
    assert not analyst.notice


def test_a_voice_on_the_bench_can_become_a_reference(analyst, conversation):
    clip, (suspect, _) = conversation("interview.wav", "da")
    bench_with(analyst, clip).enrol_button.click()
    dialog = analyst.dialog(VoiceDialog)
    dialog.name.setText("Voice D")
    dialog.accept()
    analyst.settle()
    workspace = analyst.pages.session.workspace
    (reference,) = list_references(workspace, find_suspect(workspace, "Voice D").id)
    assert share_within(reference.recording.speech_ranges, suspect) > 0.9


def test_a_comparison_asks_which_of_two_voices_is_meant(analyst, conversation):
    call, (_, second) = conversation("talk.wav", "da")
    analyst.visit("Suspects").detail.compare_button.click()
    dialog = analyst.dialog(CompareDialog)
    assert dialog.other.field.text() == "Voice A" and not dialog.compare_button.isEnabled()
    analyst.drop(call, on=dialog)
    dialog.compare_button.click()
    analyst.settle()
    analyst.dialog(PickDialog).pick_buttons[1].click()
    analyst.settle()
    shown = dialog.view.shown
    assert share_within(shown.recording.speech_ranges, second) > 0.9
    assert "Ranking" not in dialog.view.evidence.rates.shown
    dialog.reject()
    analyst.pages.go(listing := analyst.pages.case.page.searches)
    analyst.settle()
    listing.table.select((False, shown.id))
    assert listing.result.shown == shown
