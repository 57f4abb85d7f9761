"""The workbench's drawing on an hour's recording, beside a minute's.

The recordings are a demo call, repeated, with two voices' lanes and the disguise along time.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

import resources
from app.intake.listening import spectrogram
from app.intake.phonetics import WIDE_HZ, tracks
from benchmarks.figures import Figure, Setup, in_turns
from benchmarks.screens import start_qt
from forensics_gui.playback.sound import to_sound
from forensics_gui.timeline.draft import ChannelTurns, Draft
from forensics_gui.timeline.viewport import Viewport
from forensics_gui.timeline.widget import Timeline
from forensics_gui.workers.jobs import Jobs
from models.analysis import DisguiseSpan
from models.audio.decode import decode
from models.units import SAMPLE_RATE

_FRAMES = 30


def measure(setup: Setup) -> Iterator[Figure]:
    application, minutes = start_qt(setup.work / "settings"), setup.sizes["minutes"]
    jobs = Jobs(application)
    short, long = _frames(60, jobs), _frames(60 * minutes, jobs)
    jobs.close()
    jobs.wait()
    for step, seconds in long.items():
        yield Figure(f"{step}, {minutes} minutes", seconds, "1 minute", short[step])


def _median(step: Callable[[], object]) -> float:
    """Of this thread's processor time, so that a busy machine doesn't count."""
    return in_turns(step, rounds=_FRAMES, clock=time.thread_time)[0]


def _frames(seconds: int, jobs: Jobs) -> dict[str, float]:
    call = decode(resources.FOLDER / "demo" / "calls" / "synthetic-a.opus").channels[0]
    sound = to_sound(np.resize(call, seconds * SAMPLE_RATE))
    draft = Draft()
    for first in (0, 3):
        draft = draft.added(
            [ChannelTurns(1, tuple((t, t + 2.5) for t in range(first, seconds, 6)))]
        )
    timeline = Timeline(jobs)
    timeline.resize(1180, 300)
    timeline.voices = draft.shown
    timeline.disguise = [DisguiseSpan(t, t + 2.5, t % 7 / 7) for t in range(0, seconds, 3)]
    timeline.show_sound(sound)
    whole = Viewport.whole(seconds)

    def look_at(view: Viewport) -> None:
        timeline.look_at(view)
        timeline.grab()

    def scroll_with_tracks() -> float:
        """Each step is drawn with the tracks of its own view."""
        timeline.show_tracks(True)
        took = []
        for start in np.linspace(0, seconds - 10, _FRAMES).tolist():
            look_at(whole.showing((start, start + 10)))
            while jobs.pending:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            began = time.thread_time()
            look_at(timeline.view)
            took.append(time.thread_time() - began)
        return statistics.median(took)

    return {
        "Redraw, everything in sight": _median(partial(look_at, whole)),
        "Redraw, 10 s in sight": _median(partial(look_at, whole.showing((20, 30)))),
        "Move the playhead": _median(timeline.grab),
        "Scroll with pitch and formants, 10 s in sight": scroll_with_tracks(),
        "Pitch and formants, in the background": _median(
            partial(tracks, sound.samples, (20, 30), WIDE_HZ)
        ),
        "Spectrogram, in the background": _median(
            partial(spectrogram, sound.samples, (0, seconds), timeline.scale.width)
        ),
    }
