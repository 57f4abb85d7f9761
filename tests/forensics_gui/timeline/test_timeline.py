import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from app.intake.listening import spectrogram
from forensics_gui.playback.playlist import Playlist
from forensics_gui.playback.sound import to_sound
from forensics_gui.theme import colours_of
from forensics_gui.timeline.draft import ChannelTurns, Draft
from forensics_gui.timeline.painting import voice_colour
from forensics_gui.timeline.viewport import Viewport
from forensics_gui.timeline.widget import Timeline
from forensics_gui.workers.jobs import Jobs
from models.analysis import DisguiseSpan

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
PLAIN = Qt.KeyboardModifier.NoModifier


@pytest.fixture
def timeline(qtbot, qapp):
    """100 s, in which one voice speaks from 10 to 20 and from 60 to 70."""
    jobs = Jobs(qapp)
    made = Timeline(jobs)
    qtbot.addWidget(made)
    made.resize(made.scale.left + 1002, 300)  # ten pixels a second
    made.voices, made.current = Draft().added([ChannelTurns(1, ((10, 20), (60, 70)))]).shown, 1
    made.show_sound(to_sound(np.zeros(1_600_000, np.float32)))
    made.steps = []
    made.chosen.connect(made.steps.append)
    yield made
    jobs.close()
    jobs.wait()


def drag(timeline, start_s, end_s, keys=PLAIN):
    start, end = (QPoint(round(timeline.scale.x(time_s)), 40) for time_s in (start_s, end_s))
    QTest.mousePress(timeline, LEFT, keys, start)
    QTest.mouseMove(timeline, end)
    QTest.mouseRelease(timeline, LEFT, keys, end)


def test_dragging_selects_shift_adds_an_edge_moves_and_a_click_only_seeks(timeline):
    drag(timeline, 30, 10)
    drag(timeline, 50, 60, SHIFT)
    drag(timeline, 30, 25)
    drag(timeline, 80, 80)
    assert timeline.steps == [((10, 30),), ((10, 30), (50, 60)), ((10, 25), (50, 60))]
    assert timeline.position_s == pytest.approx(80)


def test_keys_select_turns_and_ranges_with_one_step_for_each_hold_of_shift(timeline):
    for key in (Qt.Key.Key_N, Qt.Key.Key_N, Qt.Key.Key_P):
        QTest.keyClick(timeline, key)
    assert timeline.steps == [((10, 20),), ((60, 70),), ((10, 20),)]
    for _ in range(3):
        QTest.keyPress(timeline, Qt.Key.Key_Right, SHIFT)
    QTest.keyRelease(timeline, Qt.Key.Key_Shift)
    assert timeline.steps[3:] == [((10, 16),)]


def test_lanes_and_disguise_are_drawn_at_their_times_when_zoomed(timeline):
    timeline.disguise = [DisguiseSpan(10, 20, 0.05), DisguiseSpan(60, 70, 0.95)]
    timeline.look_at(timeline.view.showing((15, 65)))
    image, ink, rows = timeline.grab().toImage(), colours_of(timeline), timeline.rows

    def times_with(colour, area):
        xs = {t: round(timeline.scale.x(t)) for t in (16, 19.8, 20.2, 59.8, 60.2, 64)}
        return [t for t, x in xs.items() if image.pixelColor(x, area.center().y() + 3) == colour]

    assert times_with(voice_colour(1, ink), rows.lanes[0][1]) == [16, 19.8, 60.2, 64]
    assert times_with(QColor(ink.attention), rows.disguise) == [60.2, 64]


def test_zooming_keeps_its_moment_in_place_and_the_view_within_the_recording():
    view = Viewport.whole(100).zoomed(4, 80)
    assert (view.start_s, view.end_s) == (60, 85)
    assert view.moved_to(99).end_s == 100
    assert view.zoomed(0.01, 70) == Viewport.whole(100)
    assert view.zoomed(1e9, 70).span_s == pytest.approx(0.05)


@pytest.mark.parametrize("kind", [np.float32, np.float16])
@pytest.mark.parametrize("stretch", [(0, 600), (100, 200), (122, 126), (123.4, 123.5)])
def test_a_single_click_shows_in_its_column_at_every_zoom(stretch, kind):
    samples = np.zeros(600 * 16000, kind)
    samples[round(123.456 * 16000)] = -0.01
    low, high = to_sound(samples).envelope(stretch, 100)
    column = int((123.456 - stretch[0]) / (stretch[1] - stretch[0]) * 100 + 1e-6)
    assert low[column] == pytest.approx(-0.9, abs=0.01)
    assert np.count_nonzero(low) <= 2 and not high.any()


def test_the_spectrogram_shows_a_tone_at_its_pitch_and_time():
    samples = np.zeros(64000, np.float32)
    samples[32000:48000] = 0.1 * np.sin(2 * np.pi * 2000 * np.arange(16000) / 16000)
    levels = spectrogram(samples, (0, 4), 8)
    assert np.flatnonzero(levels.max(axis=0)).tolist() == [4, 5]
    assert levels[:, 4].argmax() / (len(levels) - 1) * 8000 == 2000


def test_a_looped_playlist_skips_the_gaps_and_starts_again():
    seconds = np.repeat(np.arange(10, dtype=np.float32), 16000)
    looped = Playlist(seconds, 6, [(1, 3), (5, 7)], loop=True)
    heard = np.concatenate(list(itertools.islice(looped.pieces(), 4)))
    assert heard[::16000].tolist() == [6, 1, 2, 5, 6, 1, 2]
    assert [looped.moment(played) for played in (0.5, 1, 3.5, 401)] == [6.5, 1, 5.5, 1]
    once = Playlist(seconds, 9, [(1, 3), (5, 7)], loop=False)
    assert [once.moment(played) for played in (0, 3.5, 4)] == [1, 6.5, None]


def test_a_telephone_call_fills_the_spectrogram_and_is_tracked_from_close_up(timeline, qtbot):
    phases = 2 * np.pi * 200 * np.arange(1_600_000) / 16000
    timeline.show_sound(to_sound((np.sin(2 * phases) + np.sin(3 * phases)).astype(np.float32)))
    timeline.show_tracks(True)

    def picture(view):
        timeline.look_at(view)
        with qtbot.waitSignal(timeline.spectrogram.ready):
            timeline.grab()
        return timeline.spectrogram.picture

    far = picture(timeline.view)
    assert far.band_hz == 4000 and far.image.height() == 129 and far.tracks is None
    assert picture(timeline.view.showing((50, 52))).tracks.times_s[-1] < 53
    shown, area = timeline.grab().toImage(), timeline.rows.spectrum
    line = [y for y in range(area.top(), area.bottom()) if shown.pixel(400, y) == 0xFF4DE8FF]
    assert (area.bottom() - np.mean(line)) / area.height() == pytest.approx(0.523, abs=0.02)
