import hashlib
import shutil
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeySequence, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel

from app.audit import Action, list_entries
from app.audit.records import LogFilter
from app.job import Job, Progress
from app.outcome.protection import CAUTION, clone_check_sentence
from app.protect import export_protected
from forensics_gui.dialogs.raw_format import RawDialog
from forensics_gui.playback.sound import at_one_level
from forensics_gui.protection.dialog import ProtectDialog
from forensics_gui.protection.likeness import LikenessBars
from forensics_gui.session.notice import Notice
from forensics_gui.theme import DARK, LIGHT
from models.audio.decode import decode
from models.protection.outcome import CloneCheck
from models.protection.strength import DEFAULT_STRENGTH
from models.selection import RawFormat


@pytest.fixture(scope="module")
def fitted(engine, demo):
    """One real fit, cut short."""
    speech = decode(demo / "calls" / "synthetic-b.opus").channels[0][:48_000]
    return engine.fit(speech, replace(DEFAULT_STRENGTH, steps=2), "", "", Job())


@pytest.fixture(autouse=True)
def fits(engine, fitted, monkeypatch):
    """Every voice gets that fit. Its clone passes for the second voice, and never for the first."""
    asked = []

    def fit(speech, strength, name, text, job):
        asked.append(strength.name)
        after = 0.6 if text.endswith("Voice 2") else 0.2
        before = 0.4 if text.endswith("Voice 1") else 0.7
        check = replace(fitted.check, before=before, after=after, accepted_from=0.5)
        return replace(fitted, check=check)

    monkeypatch.setattr(engine, "fit", fit)
    return asked


@pytest.fixture
def appeal(write_wav):
    return write_wav("<b>appeal & more.wav", "calls/synthetic-b.opus", seconds=4)


def opened(analyst, file=None):
    analyst.press("Ctrl+Shift+E")
    dialog = analyst.dialog(ProtectDialog)
    if file:
        analyst.drop(file, on=dialog)
    return dialog


def press(analyst, dialog, keys):
    dialog.activateWindow()
    QApplication.processEvents()
    QTest.keySequence(dialog.focusWidget(), QKeySequence(keys))
    analyst.settle()


def prepare(analyst, dialog):
    dialog.prepare_button.click()
    analyst.settle()
    assert dialog.problem.text() == ""


def export(analyst, dialog, path):
    dialog.export_button.click()
    analyst.choose(path)


def exports(analyst):
    return list_entries(analyst.pages.session.workspace, LogFilter((Action.EXPORT,)))


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_file_is_heard_and_exported_by_keyboard(analyst, appeal, speakers, tmp_path):
    dialog = opened(analyst)
    assert not dialog.prepare_button.isEnabled()
    press(analyst, dialog, "Return")
    analyst.choose(appeal)
    assert dialog.name.text() == appeal.name and not dialog.export_button.isEnabled()
    press(analyst, dialog, "Alt+P")
    analyst.qtbot.waitUntil(lambda: dialog.stage.voice is not None, timeout=120_000)
    analyst.settle()

    page, (voice,) = dialog.stage.voice, dialog.preview.prepared.protection.voices
    assert page.words.text() == clone_check_sentence(voice.check)
    assert dialog.caution.isVisible() and dialog.caution.headline.text() == CAUTION
    warnings = dialog.stage.warnings.lines.text()
    assert "under 5 s" in warnings and "still passes" not in warnings
    cards = page.original, page.protected, page.clone_before, page.clone_after
    clips = voice.surveyed.speech, voice.after, voice.check.clone_before, voice.check.clone_after
    for card, clip in zip(cards, clips, strict=True):
        heard = card.waveform.sound.samples
        np.testing.assert_allclose(heard / heard.max(), clip / clip.max(), atol=1e-5)
    assert ["Synthetic" in card.title.text() for card in cards] == [False, False, True, True]

    press(analyst, dialog, "Space")
    assert page.original.playing
    speakers[0].played_s = 1.5
    analyst.qtbot.waitUntil(lambda: page.original.waveform.position_s == 1.5)
    press(analyst, dialog, "F9")
    assert page.protected.playing and speakers[0].closed
    assert speakers[1].seconds == pytest.approx(speakers[0].seconds - 1.5)

    reached = []
    while dialog.focusWidget() not in reached:
        reached.append(dialog.focusWidget())
        press(analyst, dialog, "Tab")
    buttons = {b for b in dialog.findChildren(QAbstractButton) if b.isVisible() and b.text()}
    assert buttons <= set(reached)
    order = [card.play_button for card in cards] + [dialog.export_button, dialog.choose_button]
    assert [control for control in reached if control in order] == order
    assert all(control.accessibleName() or control.text() for control in reached)
    assert {each.textFormat() for each in dialog.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    dialog.resize(1, 1)
    assert dialog.width() <= 1024 and dialog.height() <= 680
    assert all(card.title.width() >= card.title.sizeHint().width() for card in cards)

    dialog.case.setText("Appeal 3")
    export(analyst, dialog, tmp_path / "published")
    copy, receipt = tmp_path / "published.wav", dialog.stage.tabs.currentWidget()
    shown = receipt.facts.shown
    assert soundfile.info(copy).frames == soundfile.info(appeal).frames
    assert shown["The copy's SHA-256"] == sha256(copy) != sha256(appeal)
    assert shown["The original's SHA-256"] == sha256(appeal)
    assert "Appeal 3" in receipt.outcome.explanation.text() and str(copy) in analyst.notice
    assert [entry.details["sha256"] for entry in exports(analyst)] == [sha256(copy)]
    assert "Appeal 3" in [case.name for case in analyst.pages.session.cases]
    press(analyst, dialog, "Return")
    assert not any(each.isVisible() for each in analyst.window.findChildren(ProtectDialog))


def test_only_the_preview_on_show_is_exported(analyst, appeal, speakers, fits, tmp_path):
    dialog = opened(analyst, appeal)
    prepare(analyst, dialog)
    usual = dialog.strength.currentIndex()
    dialog.stage.voice.protected.play_button.click()
    dialog.strength.setCurrentIndex(dialog.strength.findData("strong"))
    assert speakers[0].closed and dialog.stage.voice is None
    assert not dialog.export_button.isEnabled()
    prepare(analyst, dialog)
    export(analyst, dialog, tmp_path / "strong.flac")
    dialog.strength.setCurrentIndex(usual)
    export(analyst, dialog, tmp_path / "usual.flac")
    assert (
        [entry.details["strength"] for entry in exports(analyst)] == fits == ["standard", "strong"]
    )
    dialog.strength.setCurrentIndex(dialog.strength.findData("strong"))
    assert dialog.stage.tabs.widget(1).facts.shown["Saved as"] == str(tmp_path / "strong.flac")

    analyst.drop(shutil.copy(appeal, tmp_path / "another.wav"), on=dialog)
    assert dialog.stage.voice is None and not dialog.export_button.isEnabled()


def test_a_refusal_is_shown_in_the_dialog_and_loses_nothing(
    analyst, appeal, write_wav, fits, tmp_path
):
    dialog = opened(analyst, write_wav("silence.wav", "calls/synthetic-b.opus", 2, gain=0))
    dialog.prepare_button.click()
    analyst.settle()
    assert "nothing to protect" in dialog.problem.text()
    analyst.drop(appeal, tmp_path / "silence.wav", on=dialog)
    assert "one at a time" in dialog.problem.text() and dialog.name.text() == "silence.wav"

    analyst.drop(appeal, on=dialog)
    prepare(analyst, dialog)
    for taken, words in ((appeal, "never overwritten"), (tmp_path / "silence.wav", "exists")):
        before = taken.read_bytes()
        export(analyst, dialog, taken)
        assert words in dialog.problem.text() and taken.read_bytes() == before
    assert exports(analyst) == [] and dialog.focusWidget() is dialog.export_button

    dialog.export_button.click()
    saving = analyst.dialog(QFileDialog)
    assert saving.selectedFiles()[0].endswith("b appeal & more protected.wav")
    analyst.choose(tmp_path / "free.wav")
    assert dialog.problem.text() == "" and len(exports(analyst)) == len(fits) == 1


def test_it_starts_with_the_stored_recording_in_sight_and_its_case(analyst, appeal, tmp_path):
    result = analyst.reopen("synthetic-a.opus")
    result.protect_button.click()
    result.protect_button.click()  # twice, while it loads
    analyst.settle()
    dialog = analyst.dialog(ProtectDialog)
    assert (dialog.preview.source, dialog.case.text()) == (result.shown.recording, "Earlier")
    analyst.drop(appeal, on=dialog)
    assert dialog.case.text() == ""
    dialog.reject()

    result.workbench_button.click()
    analyst.settle()
    dialog = opened(analyst)
    assert (dialog.name.text(), dialog.case.text()) == ("synthetic-a.opus", "Earlier")
    prepare(analyst, dialog)
    export(analyst, dialog, tmp_path / "copy.wav")
    shown = dialog.stage.tabs.currentWidget().facts.shown
    assert shown["The original's SHA-256"] == sha256(analyst.calls / "synthetic-a.opus")


def test_a_headerless_call_asks_for_its_format_and_each_leg_has_a_tab(analyst, speakers, tmp_path):
    legs = [decode(analyst.calls / f"synthetic-{who}.opus").channels[0] for who in "ad"]
    sound = np.zeros((48_000, 2), np.float32)
    sound[:24_000, 0], sound[24_000:, 1] = (leg[:48_000:2] for leg in legs)
    soundfile.write(tmp_path / "switch.dat", sound, 8000, "ALAW", format="RAW")
    dialog = opened(analyst, tmp_path / "switch.dat")
    dialog.prepare_button.click()
    analyst.settle()
    question = analyst.dialog(RawDialog)
    analyst.settle()
    question.encoding.setCurrentIndex(question.encoding.findData("alaw"))
    question.channels.setValue(2)
    analyst.settle()
    question.use_button.click()
    analyst.settle()

    tabs = dialog.stage.tabs
    assert dialog.problem.text() == ""
    assert dialog.preview.prepared.protection.raw == RawFormat("alaw", 8000, 2)
    names = [tabs.tabText(number).split(" · ")[0] for number in range(tabs.count())]
    assert names == ["Voice 1, channel 1", "Voice 2, channel 2"]
    assert "still passes for Voice 2." in dialog.stage.warnings.lines.text()
    assert "proves nothing for Voice 1:" in dialog.stage.warnings.lines.text()
    dialog.stage.voice.clone_after.play_button.click()
    tabs.setCurrentIndex(1)
    assert speakers[-1].closed
    dialog.stage.voice.original.play_button.click()
    dialog.reject()
    assert speakers[-1].closed


def test_cancel_an_erasure_and_closing_each_stop_the_work(analyst, appeal, engine, monkeypatch):
    fitting = threading.Event()

    def endless(speech, strength, name, text, job):
        job.on_progress(Progress(text, 0.25))
        fitting.set()
        assert job.cancelled.wait(60)
        job.check()

    def started(dialog):
        """The window goes on drawing the progress while the fit holds its thread."""
        fitting.clear()
        dialog.prepare_button.click()
        work = dialog.stage.work
        analyst.qtbot.waitUntil(
            lambda: fitting.is_set() and work.bar.value() == 250, timeout=60_000
        )
        assert work.isVisible() and appeal.name in work.words.text()
        return work.job

    monkeypatch.setattr(engine, "fit", endless)
    dialog = opened(analyst, appeal)
    job = started(dialog)
    assert not dialog.strength.isEnabled()
    assert not analyst.drop(appeal, on=dialog, wait=False).isAccepted()
    press(analyst, dialog, "Space")  # on Cancel
    assert job.cancelled.is_set() and dialog.stage.empty.isVisible()

    job = started(dialog)
    press(analyst, dialog, "Esc")
    assert job.cancelled.is_set() and analyst.notice == ""

    job = started(opened(analyst, appeal))
    analyst.pages.session.reload_wanted.emit(Notice("Something was erased"))
    assert job.cancelled.is_set()
    analyst.settle()

    job = started(opened(analyst, appeal))
    analyst.window.close()
    assert job.cancelled.is_set()


@pytest.mark.parametrize("too_late", [False, True])
def test_closing_amid_an_export_leaves_nothing_or_tells_of_the_copy(
    analyst, appeal, speakers, tmp_path, monkeypatch, too_late
):
    reached = threading.Event()

    def held(workspace, protection, output, case, job):
        work = partial(export_protected, workspace, protection, output, case, job)
        copy = work() if too_late else None
        reached.set()
        assert job.cancelled.wait(60)
        return copy or work()

    monkeypatch.setattr("forensics_gui.protection.preview.export_protected", held)
    (folder := tmp_path / "press").mkdir()
    dialog = opened(analyst, appeal)
    prepare(analyst, dialog)
    dialog.stage.voice.protected.play_button.click()
    dialog.preview.export(folder / "copy.wav", None)
    assert speakers[0].closed
    analyst.qtbot.waitUntil(reached.is_set, timeout=60_000)
    press(analyst, dialog, "Esc")
    assert [file.name for file in folder.iterdir()] == ["copy.wav"] * too_late
    assert len(exports(analyst)) == too_late == ("copy.wav" in analyst.notice)


@pytest.mark.parametrize(("after", "ink"), [(0.2, LIGHT), (0.6, LIGHT), (0.2, DARK), (-0.3, DARK)])
def test_a_bar_is_as_long_as_its_likeness_and_amber_if_it_passes(qtbot, after, ink):
    picture = LikenessBars(CloneCheck(0.8, after, 0.5, 0.9, np.zeros(1), np.zeros(1)))
    qtbot.addWidget(picture)
    picture.resize(700, 80)
    picture.setPalette(QPalette(QColor(ink.card), QColor(ink.page)))
    image = picture.grab().toImage()

    def length(y, colour):
        return sum(image.pixelColor(x, y) == QColor(colour) for x in range(700))

    whole = length(30, ink.attention) / 0.8
    drawn = length(50, ink.attention if after >= 0.5 else ink.accent)
    assert whole > 400 and drawn / whole == pytest.approx(max(after, 0), abs=0.02)
    assert f"after: {after:.2f}" in picture.accessibleDescription()


def test_a_likeness_that_just_fails_does_not_read_as_the_line(qtbot):
    picture = LikenessBars(CloneCheck(0.8, 0.4977, 0.5, 0.9, np.zeros(1), np.zeros(1)))
    assert "after: 0.4977. Passes for the speaker from 0.5000" in picture.accessibleDescription()


def test_clips_that_are_compared_keep_their_difference_in_level():
    clip = np.sin(np.arange(16_000, dtype=np.float32)) / 4
    kept = clip.copy()
    loud, quiet = at_one_level(clip, clip / 2)
    assert (loud.samples.max(), quiet.samples.max()) == pytest.approx((0.9, 0.45), abs=1e-3)
    assert np.array_equal(clip, kept)
