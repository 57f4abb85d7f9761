import itertools

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from forensics_gui.results.side_by_side import SideBySide
from forensics_gui.theme import colours_of


def choose(controls, *choices):
    for words in choices:
        (action,) = (a for a in controls.menu.actions() if words in a.text().replace("&", ""))
        action.trigger()


def first_seconds(speaker):
    return np.concatenate(list(itertools.islice(speaker.later, 200)))


def test_a_changed_voice_is_heard_slowly_restored_and_marked(analyst, speakers, qtbot):
    analyst.drop(analyst.calls / "synthetic-c-pitch-shifted.opus")
    page = analyst.pages.calls.workbench
    deck, timeline = page.deck, page.deck.timeline
    shift = page.answer.search.recording.disguise.pitch_shift
    assert abs(shift) > 2 and deck.aids.restore_button.text() == f"Undo shift {shift:+.1f}"

    choose(deck.aids, "50%", "levels")
    assert deck.aids.sound_button.text() == "50%, Level ▾"
    analyst.press("Ctrl+L")
    speakers[-1].played_s = 3.0
    qtbot.waitUntil(lambda: timeline.position_s == 1.5)
    analyst.press("R")
    assert deck.playing and deck.aids.aids.restored and len(speakers) == 2
    analyst.press("F9")
    speakers[-1].played_s, waveform = 2.0, page.answer.reference.waveform
    qtbot.waitUntil(lambda: waveform.position_s == 1.0)
    assert first_seconds(speakers[-1]).std() == pytest.approx(0.05, rel=0.5)
    analyst.press("Ctrl+R")

    analyst.press("Ctrl+B")
    beside = analyst.dialog(SideBySide)
    assert beside.aids.sound_button.text() == "50%, Level ▾"
    assert beside.aids.restore_button.isVisible()
    choose(beside.aids, "75%")
    beside.voices.reference.toggle()
    speakers[-1].played_s = 2.0
    qtbot.waitUntil(lambda: beside.voices.reference.waveform.position_s == 1.5)
    beside.reject()

    for at_s, text in ((4.0, "<b>Threat"), (2.0, "Name")):
        timeline.seek(at_s)
        analyst.press("T")
        analyst.fill(Note=text)
    timeline.seek(0)
    timeline.setFocus()
    visited = []
    for key in ("J", "J", "J", "Shift+J"):
        analyst.press(key)
        visited.append((timeline.position_s, page.notes.table.current.text))
    assert visited == [(2, "Name"), (4, "<b>Threat"), (4, "<b>Threat"), (2, "Name")]
    flag = QPoint(round(timeline.scale.x(4)), timeline.rows.wave.bottom())
    assert timeline.grab().toImage().pixelColor(flag) == QColor(colours_of(timeline).attention)

    analyst.visit("Review")
    review = analyst.pages.review.page
    review.show_finding(page.answer.finding.number)
    analyst.settle()
    assert review.aids.restore_button.isVisible()
    choose(review.aids, "75%")
    analyst.press("Ctrl+L")
    speakers[-1].played_s = 2.0
    qtbot.waitUntil(lambda: review.voices.call.waveform.position_s == 1.5)


def test_a_stretch_is_matched_by_whoever_speaks_in_it(analyst, speakers, conversation):
    call, (_, (quiet, _)) = conversation("uneven.wav", "ad", legs=True)
    soundfile.write(call, soundfile.read(call)[0] * (1, 0.2), 16000)
    analyst.drop(call)
    page = analyst.pages.calls.workbench
    page.bench.pick(1)
    choose(page.deck.aids, "levels")
    page.deck.play_stretch(quiet)
    assert first_seconds(speakers[-1]).std() == pytest.approx(0.05, rel=0.3)

    page.deck.timeline.seek(22)
    analyst.press("I")
    view = page.deck.timeline.view
    assert view.span_s == pytest.approx(10) and view.start_s < 22 < view.end_s
