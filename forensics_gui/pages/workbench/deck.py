"""The timeline with its controls: playing, zooming, selecting and undoing."""

import re
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.pages.workbench.document import Document
from forensics_gui.playback.aids import Aids, PlayedVoice
from forensics_gui.playback.sound import Sound, load_sound
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.draft import DraftVoice, Ranges
from forensics_gui.timeline.markers import Marker
from forensics_gui.timeline.painting import precise_clock
from forensics_gui.timeline.tracks import TRACKED_S
from forensics_gui.timeline.widget import Timeline
from forensics_gui.widgets.aids import AidControls
from forensics_gui.widgets.key_buttons import option, tool
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import label, tooltip
from forensics_gui.widgets.waveform import clock
from forensics_gui.workers.jobs import LatestQuery
from models.errors import SelectionError
from models.selection import format_range, format_time, merged, overlap, parse_range
from models.units import Range, Seconds
from models.voiceprint import Disguise


class Deck(QFrame):
    def __init__(self, session: WindowSession, bench: Bench) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._bench, self._player = session, bench, session.player
        self._loading = LatestQuery(session.threads.sounds)
        self._loaded: tuple[Document, list[int]] | None = None
        self._playing: tuple[Ranges, bool, Aids, PlayedVoice | None] = (), False, Aids(), None
        self._resume = False  # whether to play on once another channel has been decoded

        timeline = self.timeline = Timeline(session.threads.sounds)
        self.play_button = tool("Play", self.toggle, "Play the selection, or from the playhead")
        self.play_button.setFixedWidth(self.fontMetrics().horizontalAdvance("Pause") + 32)
        self.loop = option("Loop", "Play it again and again", "L")
        self.solo = option("This voice only", "Skip everyone else's turns", "O")
        self.aids = AidControls()
        self.time = label()
        self.range = QLineEdit(placeholderText="Drag to select, or type 1:05-1:30")
        self.range.setAccessibleName("Selection")
        self.clear_button = tool("Deselect", partial(self._select, ()), "Select nothing", "D")
        self.undo_button = tool("Undo", bench.undo, "Undo", "Ctrl+Z")
        self.redo_button = tool("Redo", bench.redo, "Redo", "Ctrl+Shift+Z", "Ctrl+Y")
        self.tracks = option("Pitch", "Show pitch and formants: aids to the ear, not evidence", "I")
        self.tracks.toggled.connect(self._show_tracks)
        zoom_out = tool("−", partial(timeline.zoom, 0.5), "Zoom out", "-")
        zoom_in = tool("+", partial(timeline.zoom, 2), "Zoom in", "+", "=")
        zoom_out.setAccessibleName("Zoom out")
        zoom_in.setAccessibleName("Zoom in")
        fit = tool("Fit", timeline.fit, "Zoom to the selection, or to everything", "F")
        top = row(
            row(self.play_button, self.loop, self.solo, spacing=4),
            (self.time, 1),
            row(self.tracks, zoom_out, zoom_in, fit, spacing=4),
            spacing=16,
        )
        steps = self.clear_button, self.undo_button, self.redo_button
        edits = row(self.aids, (self.range, 1), *steps, spacing=4)
        middle = column((timeline, 1), timeline.bar, spacing=0)
        self.setLayout(column(top, (middle, 1), edits, margin=6, spacing=4))

        timeline.toggled.connect(self.toggle)
        timeline.sought.connect(self._seek)
        timeline.chosen.connect(self._select)
        timeline.voice_picked.connect(bench.pick)
        self.range.returnPressed.connect(self._read_range)
        self.loop.toggled.connect(self._restart_if_changed)
        self.solo.toggled.connect(self._restart_if_changed)
        self.aids.changed.connect(self._restart_if_changed)
        self._player.changed.connect(self._label_button)
        self._player.moved.connect(self._follow)
        bench.changed.connect(self._show)

    @property
    def playing(self) -> bool:
        return self._player.is_playing(self.timeline.sound)

    def toggle(self) -> None:
        if self.playing:
            self._player.stop()
        else:
            self._play()

    def play_stretch(self, stretch: Range) -> None:
        """Play it once, whatever is selected, with the level and shift of whoever speaks in it."""

        def said_s(voice: DraftVoice) -> Seconds:
            return sum(end - start for start, end in overlap(voice.ranges, [stretch]))

        if (sound := self.timeline.sound) is not None:
            voice = max(filter(said_s, self._bench.draft.shown), key=said_s, default=None)
            played = PlayedVoice(voice.ranges if voice else [stretch], self._disguise_of(voice))
            self._playing = self._wanted
            self._player.play(sound, stretch[0], [stretch], False, self.aids.aids, played)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.playing and not event.spontaneous():
            self._player.stop()

    @property
    def _wanted(self) -> tuple[Ranges, bool, Aids, PlayedVoice | None]:
        """A restored voice plays alone, since the others would be shifted with it."""
        ranges, voice, aids = self._bench.draft.selected, self._bench.voice, self.aids.aids
        if (self.solo.isChecked() or aids.restored) and voice is not None:
            ranges = overlap(voice.ranges, ranges) or voice.ranges
        speech = (overlap(voice.ranges, ranges) or ranges or voice.ranges) if voice else ranges
        played = PlayedVoice(speech, self._disguise_of(voice))
        needed = aids.matched or aids.restored
        return ranges, self.loop.isChecked(), aids, played if needed else None

    def _disguise_of(self, voice: DraftVoice | None) -> Disguise | None:
        """That of the voice's longest part. An edited part has none until measured."""
        document = self._bench.document
        if document is None or voice is None:
            return None
        measured = [document.analysed[part] for part in voice.parts if part in document.analysed]
        return max(measured, key=lambda each: each.net_speech_s).disguise if measured else None

    def _play(self) -> None:
        if self.timeline.sound is not None:
            self._playing = self._wanted
            self._player.play(self.timeline.sound, self.timeline.position_s, *self._playing)

    def _restart_if_changed(self) -> None:
        if self.playing and self._wanted != self._playing:
            self._play()

    def _show(self) -> None:
        document, draft, voice = self._bench.document, self._bench.draft, self._bench.voice
        timeline = self.timeline
        timeline.voices, timeline.selected = draft.shown, draft.selected
        timeline.current = voice.key if voice else None
        timeline.disguise = document.disguise if document else ()
        notes = document.notes if document else ()
        timeline.markers = [Marker(note.at_s, note.text) for note in notes if note.at_s is not None]
        timeline.redraw()
        self.aids.show_disguise(self._disguise_of(voice))
        if not (self.range.hasFocus() and self.range.isModified()):
            self.range.setText("; ".join(map(format_range, draft.selected)))
            self.range.setCursorPosition(0)
        self.clear_button.setEnabled(bool(draft.selected))
        steps = (document.history.undoable, document.history.redoable) if document else ("", "")
        for control, step in zip((self.undo_button, self.redo_button), steps, strict=True):
            control.setEnabled(bool(step))
            control.setToolTip(tooltip(step and f"{control.text()} the {step}"))
        self._load(document)
        self._restart_if_changed()

    def _load(self, document: Document | None) -> None:
        wanted = (document, document.channels) if document else None
        if wanted == self._loaded:
            return
        same = self._loaded is not None and self._loaded[0] is document
        self._resume = same and self.playing
        if not same:
            self.timeline.rewind()
        if self.playing:
            self._player.stop()
        self._loaded = wanted
        self._loading.forget()
        self._take(None, "Reading the recording…")
        if wanted is not None:
            self._loading.ask(
                partial(load_sound, self._session.workspace, wanted[0].file, wanted[1]),
                self._take,
                lambda error: self._take(None, Notice.of(error).text),
            )

    def _take(self, sound: Sound | None, placeholder: str = "") -> None:
        self.timeline.show_sound(sound, placeholder)
        self.play_button.setEnabled(sound is not None)
        self._show_time()
        document = self._bench.document
        if sound is not None and document is not None:
            document.channel_count = sound.channel_count
            self._bench.changed.emit()
            if self._resume:
                self._play()

    def _show_tracks(self, shown: bool) -> None:
        """A view that is too wide for them closes in on the playhead."""
        self.timeline.show_tracks(shown)
        if shown and (span_s := self.timeline.view.span_s) > TRACKED_S:
            self.timeline.zoom(2 * span_s / TRACKED_S)

    def _select(self, ranges: Ranges) -> None:
        self._bench.edit("selection", lambda draft: replace(draft, selected=ranges))

    def _read_range(self) -> None:
        whole_s = self.timeline.view.duration_s
        texts = [text for text in re.split(r";|,\s", self.range.text()) if text.strip()]
        try:
            ranges = merged(map(parse_range, texts))
            if ranges and ranges[-1][0] >= whole_s:
                raise SelectionError(
                    f"The range {format_range(ranges[-1])} starts after the recording's end, "
                    f"at {format_time(whole_s)}."
                )
        except SelectionError as error:
            self._session.tell(str(error), tone="error")
            return
        self.range.setModified(False)
        self._select(overlap(ranges, [(0.0, round(whole_s, 3))]))
        self.timeline.setFocus()
        if ranges:
            self.timeline.seek(ranges[0][0])

    def _seek(self, position_s: Seconds) -> None:
        self._show_time()
        if self.playing:
            self._play()

    def _follow(self, sound: Sound, position_s: Seconds) -> None:
        if sound is self.timeline.sound:
            self.timeline.move_playhead(position_s)
            self._show_time()

    def _show_time(self) -> None:
        now, sound = self.timeline.position_s, self.timeline.sound
        self.time.setText(f"{precise_clock(now)} / {clock(sound.duration_s)}" if sound else "")

    def _label_button(self) -> None:
        self.play_button.setText("Pause" if self.playing else "Play")
