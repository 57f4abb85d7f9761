from PySide6.QtWidgets import QWidget

from app.records import Outcome
from forensics_gui.dialogs.stored_voices import StoredVoices
from forensics_gui.results.compare_dialog import open_comparison


def test_a_stored_voice_is_compared_with_a_suspect_in_the_open_case(desk):
    dialog = open_comparison(desk.show(QWidget()), desk.session, None)
    desk.click(dialog.call.stored_button)
    desk.click(desk.dialog(StoredVoices).use_button)
    assert not dialog.compare_button.isEnabled()
    desk.click(dialog.other.stored_button)
    desk.dialog(StoredVoices).owners.select(("Suspect", "Voice A"))
    desk.click(desk.dialog(StoredVoices).use_button)

    desk.click(dialog.compare_button)

    shown = dialog.view.shown
    assert (shown.outcome, shown.case, len(shown.known)) == (Outcome.LEAD, "Earlier", 2)


def test_two_files_are_compared_and_a_bad_one_says_why(desk, tmp_path):
    dialog = open_comparison(desk.show(QWidget()), desk.session, None)
    dialog.take([desk.calls / "synthetic-a.opus", desk.calls / "synthetic-b.opus"])
    desk.click(dialog.compare_button)
    assert dialog.view.shown.outcome is Outcome.NO_MATCH

    (tmp_path / "broken.wav").touch()
    dialog.take([tmp_path / "broken.wav"])
    assert dialog.view.shown is None
    desk.click(dialog.compare_button)
    assert "is empty" in dialog.view.outcome.explanation.text()

    dialog.take(sorted(desk.references.glob("synthetic-a-*")))
    assert "one or two recordings" in dialog.view.outcome.explanation.text()
    assert dialog.call.source.name == "broken.wav"
