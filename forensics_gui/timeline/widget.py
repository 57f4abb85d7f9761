"""The timeline's input: seeking, selecting, zooming and scrolling, by mouse or keys."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QToolTip

from app.outcome.numbers import probability_words
from app.outcome.phonetics import AIDS_ONLY, TRACKS_KEY
from forensics_gui.playback.sound import Sound
from forensics_gui.timeline.canvas import Canvas
from forensics_gui.timeline.draft import DraftVoice, Ranges
from forensics_gui.timeline.markers import notes_near
from forensics_gui.timeline.painting import precise_clock
from forensics_gui.timeline.tracks import tracks_at
from forensics_gui.timeline.viewport import Viewport
from forensics_gui.widgets.text import tooltip
from forensics_gui.workers.jobs import Jobs
from models.analysis import SHORT_SPANS_CAUTION
from models.selection import merged, without
from models.units import Range, Seconds

_STEPS_IN_SIGHT = 50  # presses of an arrow key to cross the view
_GRIP_PX = 4  # pixels, either side of a selection's edge
_NOTCH = 120  # Qt's angle for one notch of a mouse wheel


class Timeline(Canvas):
    sought = Signal(float)
    toggled = Signal()
    chosen = Signal(object)  # the selection, when a drag or a key press has ended
    voice_picked = Signal(int)  # its key

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.bar = QScrollBar(Qt.Orientation.Horizontal)  # in milliseconds; the owner lays it out
        self.bar.setAccessibleName("Time in sight")
        self.bar.valueChanged.connect(self._scroll)
        self._anchor_s: Seconds | None = None  # the fixed end of the range that is being drawn
        self._others: Ranges = ()  # the rest of the selection meanwhile
        self._pressed: QPoint | None = None
        self._dragged = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline")
        self.setAccessibleDescription(
            "Space plays or pauses. Left and Right move the playhead, and with Shift they select. "
            "Up and Down pick a voice, N and P select its next and previous turn."
        )

    def show_sound(self, sound: Sound | None, placeholder: str = "") -> None:
        """Show a sound. One of the same length, such as another channel, keeps the view."""
        self.sound, self.placeholder = sound, placeholder
        if sound is not None and sound.duration_s != self.view.duration_s:
            self.view = Viewport.whole(sound.duration_s)
            self.rewind()
        self.redraw()

    def rewind(self) -> None:
        self.position_s = 0.0
        self.look_at(Viewport.whole(self.view.duration_s))

    def look_at(self, view: Viewport) -> None:
        self.view = view
        self.bar.blockSignals(True)
        self.bar.setRange(0, round((view.duration_s - view.span_s) * 1000))
        self.bar.setPageStep(round(view.span_s * 1000))
        self.bar.setSingleStep(max(round(view.span_s * 100), 1))
        self.bar.setValue(round(view.start_s * 1000))
        self.bar.blockSignals(False)
        self.redraw()

    def zoom(self, factor: float) -> None:
        view, now = self.view, self.position_s
        in_sight = view.start_s <= now <= view.end_s
        self.look_at(view.zoomed(factor, now if in_sight else view.start_s + view.span_s / 2))

    def fit(self) -> None:
        """Zoom to the selection or, if already there, to the whole recording."""
        view = Viewport.whole(self.view.duration_s)
        if self.selected:
            start, end = self.selected[0][0], self.selected[-1][1]
            close = view.showing((start - (end - start) / 20, end + (end - start) / 20))
            view = view if close == self.view else close
        self.look_at(view)

    def move_playhead(self, position_s: Seconds) -> None:
        """The view follows, unless the analyst has scrolled away from the playhead."""
        followed = self.view.start_s <= self.position_s <= self.view.end_s
        self.position_s = position_s
        if followed and self._pressed is None:
            self._reveal()
        self.update()

    def seek(self, position_s: Seconds) -> None:
        self.position_s = min(max(position_s, 0.0), self.view.duration_s)
        self._reveal()
        self.update()
        self.sought.emit(self.position_s)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.sound is None or event.button() != Qt.MouseButton.LeftButton:
            return
        place = event.position().toPoint()
        if voice := self._voice_at(place):
            self.voice_picked.emit(voice.key)
        if place.x() < self.scale.left:
            return
        self._pressed, self._dragged = place, False
        adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._anchor_s, self._others = self.scale.time(place.x()), self.selected if adding else ()
        if gripped := self._grip(place.x()):
            self._anchor_s, self._others = gripped[1], without(self.selected, (gripped[0],))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if self._pressed is None:
            shapes = Qt.CursorShape
            self.setCursor(shapes.SizeHorCursor if self._grip(place.x()) else shapes.ArrowCursor)
            return
        self._dragged |= abs(place.x() - self._pressed.x()) >= QApplication.startDragDistance() / 2
        if self._dragged:
            time_s = self.scale.time(place.x())
            self._stretch_to(time_s)
            beyond = min(time_s - self.view.start_s, 0) + max(time_s - self.view.end_s, 0)
            if beyond:
                self.look_at(self.view.moved_to(self.view.start_s + beyond))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed, self._anchor_s = self._pressed, None, None
        if pressed is not None and self._dragged:
            self.chosen.emit(self.selected)
        elif pressed is not None:
            self.seek(self.scale.time(pressed.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        voice, time_s = self._voice_at(place), self.scale.time(place.x())
        if voice is not None:
            turns = tuple(turn for turn in voice.ranges if turn[0] <= time_s <= turn[1])
            adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            named = place.x() < self.scale.left
            self.chosen.emit(
                merged((voice.ranges if named else turns) + self.selected * bool(adding))
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, along = event.angleDelta().x() / _NOTCH, event.angleDelta().y() / _NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(along):
            notches = across or along
            self.look_at(self.view.moved_to(self.view.start_s - notches * self.view.span_s / 10))
        else:
            self.look_at(self.view.zoomed(1.4**along, self.scale.time(event.position().x())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, span, now = Qt.Key, self.view.span_s, self.position_s
        goals = {
            key.Key_Left: now - span / _STEPS_IN_SIGHT,
            key.Key_Right: now + span / _STEPS_IN_SIGHT,
            key.Key_PageUp: now - span,
            key.Key_PageDown: now + span,
            key.Key_Home: 0.0,
            key.Key_End: self.view.duration_s,
        }
        pressed = key(event.key())
        selecting = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.sound is None:
            super().keyPressEvent(event)
        elif pressed in goals:
            if selecting and self._anchor_s is None:
                self._anchor_s, self._others = now, ()
            self.seek(goals[pressed])
            if selecting:
                self._stretch_to(self.position_s)
        elif pressed == key.Key_Space:
            self.toggled.emit()
        elif pressed in (key.Key_Up, key.Key_Down):
            self._pick_beside(1 if pressed == key.Key_Down else -1)
        elif pressed in (key.Key_N, key.Key_P):
            self._select_turn(pressed == key.Key_N, selecting)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        shift_let_go = (
            event.type() == QEvent.Type.KeyRelease
            and isinstance(event, QKeyEvent)
            and event.key() == Qt.Key.Key_Shift
        )
        ended = shift_let_go or event.type() == QEvent.Type.FocusOut
        if ended and self._anchor_s is not None and self._pressed is None:
            self._anchor_s = None  # all the presses under one Shift are one step to undo
            self.chosen.emit(self.selected)
        if isinstance(event, QHelpEvent) and self.sound is not None:
            QToolTip.showText(event.globalPos(), tooltip(self._words_at(event.pos())), self)
            return True
        return super().event(event)

    def _words_at(self, place: QPoint) -> str:
        time_s, area = self.scale.time(place.x()), self.rows.disguise
        if notes := notes_near(self.scale, place.x(), self.markers):
            return notes
        if voice := self._voice_at(place):
            return f"{voice.name}. Double-click a turn to select it, or the name for every turn."
        if area.top() <= place.y() <= area.bottom():
            here = [span.probability for span in self.disguise if span.start <= time_s <= span.end]
            chance = f"Probability of disguise {probability_words(max(here))}. " if here else ""
            return chance + SHORT_SPANS_CAUTION
        picture = self.spectrogram.picture
        if picture and picture.tracks and self.rows.spectrum.contains(place):
            said = f"{precise_clock(time_s, 2)}. {tracks_at(picture.tracks, time_s)}."
            return f"{said} {TRACKS_KEY} {AIDS_ONLY}"
        return precise_clock(time_s, 2)

    def _voice_at(self, place: QPoint) -> DraftVoice | None:
        return next((v for v, a in self.rows.lanes if a.top() <= place.y() <= a.bottom()), None)

    def _grip(self, x: int) -> tuple[Range, Seconds] | None:
        """The selected range that has an edge here, and its other edge."""
        for start, end in self.selected:
            for edge, other in ((start, end), (end, start)):
                if abs(self.scale.x(edge) - x) <= _GRIP_PX:
                    return (start, end), other
        return None

    def _stretch_to(self, time_s: Seconds) -> None:
        assert self._anchor_s is not None
        start, end = sorted((round(self._anchor_s, 3), round(time_s, 3)))
        self.selected = merged([*self._others, (start, end)]) if start < end else self._others
        self.update()

    def _pick_beside(self, step: int) -> None:
        keys = [voice.key for voice in self.voices]
        if self.current in keys:
            self.voice_picked.emit(keys[(keys.index(self.current) + step) % len(keys)])

    def _select_turn(self, later: bool, adding: bool) -> None:
        turns = next((voice.ranges for voice in self.voices if voice.key == self.current), ())
        now = self.position_s
        if later:
            found = [t for t in turns if t[0] > now or (t[0] == now and t not in self.selected)][:1]
        else:
            found = [turn for turn in turns if turn[1] <= now][-1:]
        if found:
            self.selected = merged([*found, *self.selected * adding])
            self.chosen.emit(self.selected)
            self.seek(found[0][0])

    def _reveal(self) -> None:
        if (view := self.view.revealing(self.position_s)) != self.view:
            self.look_at(view)

    def _scroll(self, milliseconds: int) -> None:
        self.view = self.view.moved_to(milliseconds / 1000)
        self.redraw()
