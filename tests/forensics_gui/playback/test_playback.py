import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from forensics_gui.playback.output import AudioOutput
from forensics_gui.playback.sound import Sound, peaks_of
from forensics_gui.theme import colours_of
from forensics_gui.widgets.waveform import Waveform, clock


def test_without_the_audio_library_play_says_why_and_the_rest_works(analyst, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    result = analyst.reopen("synthetic-a.opus")
    result.call.play_button.click()
    assert "system library" in analyst.notice
    assert result.call.play_button.text() == "Play"
    QTest.keyClick(result.call.waveform, Qt.Key.Key_Right)
    assert result.call.time.text().startswith("0:02 / ")


def test_playback_starts_at_the_playhead_moves_it_and_rewinds_at_the_end(analyst, speakers, qtbot):
    call = analyst.reopen("synthetic-a.opus").call
    QTest.keyClick(call.waveform, Qt.Key.Key_Right)
    QTest.keyClick(call.waveform, Qt.Key.Key_Space)
    assert speakers[0].seconds == pytest.approx(call.recording.duration_s - 2)
    assert call.play_button.text() == "Pause"

    speakers[0].played_s = 1.5
    qtbot.waitUntil(lambda: call.waveform.position_s == 3.5)
    speakers[0].played_s = 60
    qtbot.waitUntil(lambda: speakers[0].closed)
    assert (call.waveform.position_s, call.play_button.text()) == (0, "Play")


def test_one_recording_sounds_at_a_time_and_none_after_its_page_is_left(analyst, speakers):
    result = analyst.reopen("synthetic-a.opus")
    analyst.press("Ctrl+L")
    analyst.press("Ctrl+R")
    assert [speaker.closed for speaker in speakers] == [True, False]
    assert result.reference.playing and not result.call.playing
    analyst.press("Ctrl+1")
    assert speakers[1].closed


def test_the_waveform_marks_the_speech_and_a_click_seeks(qtbot):
    waveform = Waveform()
    qtbot.addWidget(waveform)
    waveform.resize(400, 100)
    samples = np.full(160_000, 0.5, np.float32)
    waveform.show_sound(Sound(samples, peaks_of(samples, 1000)), ((2.5, 5.0),))

    image, speech = waveform.grab().toImage(), QColor(colours_of(waveform).accent)
    assert [x for x in (50, 95, 105, 195, 205) if image.pixelColor(x, 40) == speech] == [105, 195]

    QTest.mouseClick(waveform, Qt.MouseButton.LeftButton)
    assert waveform.position_s == pytest.approx(5, abs=0.05)


def test_peaks_lose_no_spike_of_either_sign():
    samples = np.array([0, 0.25, 0, -1, 0.5, 0], np.float32)
    assert peaks_of(samples, 3).tolist() == [0.25, 1, 0.5]
    assert peaks_of(samples[3:5], 4).tolist() == [1, 1, 0.5, 0.5]


def test_the_clock_gains_hours_when_it_needs_them():
    assert [clock(s) for s in (0, 59.9, 61, 3725)] == ["0:00", "0:59", "1:01", "1:02:05"]


def test_later_pieces_reach_the_device_without_a_gap(monkeypatch):
    qt = MagicMock()
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", qt)
    device, sink = qt.QMediaDevices.defaultAudioOutput(), qt.QAudioSink()
    device.isNull.return_value = False
    form = {"sampleRate": 16000, "channelCount": 1, "bytesPerSample": 4}
    device.preferredFormat().configure_mock(**{f"{k}.return_value": v for k, v in form.items()})
    sink.bytesFree.return_value = 4 * 4000
    sink.start().write.side_effect = len

    speaker = AudioOutput(np.full(1000, 0.25, np.float32))
    speaker.follow_with(np.full(700, level, np.float16) for level in (0.5, -0.5, 0.5))
    speaker.feed()

    heard = np.frombuffer(sink.start().write.call_args.args[0], np.float32)
    expected = np.repeat([0.25, 0.5, -0.5, 0.5, 0], [1000, 700, 700, 700, 900])
    assert heard == pytest.approx(expected, abs=1e-3)
