"""Time the workbench's drawing on an hour's recording, against a minute's in the same run.

    python tools/time_workbench.py

The recordings are a demo call, repeated, with two voices' lanes and the disguise along time.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication

import resources
from app.listening import spectrogram
from forensics_gui.workbench.draft import Draft, Part
from forensics_gui.workbench.timeline import Timeline
from forensics_gui.workbench.viewport import Viewport
from forensics_gui.workers.jobs import Jobs
from forensics_gui.workers.sound import to_sound
from models.analysis import DisguiseSpan
from models.audio.decode import decode
from models.units import SAMPLE_RATE

FRAMES = 30


def milliseconds(step: Callable[[], object]) -> float:
    """Of this thread's processor time, so that a busy machine doesn't count."""
    times = []
    for _ in range(FRAMES):
        start = time.thread_time()
        step()
        times.append(time.thread_time() - start)
    return 1000 * statistics.median(times)


def measure(seconds: int, jobs: Jobs) -> dict[str, float]:
    call = decode(resources.FOLDER / "demo" / "calls" / "synthetic-a.opus").channels[0]
    sound = to_sound(np.resize(call, seconds * SAMPLE_RATE))
    draft = Draft()
    for first in (0, 3):
        draft = draft.added([Part(1, tuple((t, t + 2.5) for t in range(first, seconds, 6)))])
    timeline = Timeline(jobs)
    timeline.resize(1180, 300)
    timeline.voices = draft.shown
    timeline.disguise = [DisguiseSpan(t, t + 2.5, t % 7 / 7) for t in range(0, seconds, 3)]
    timeline.show_sound(sound)
    whole = Viewport.whole(seconds)

    def look_at(view: Viewport) -> None:
        timeline.look_at(view)
        timeline.grab()

    return {
        "Redraw, everything in sight": milliseconds(partial(look_at, whole)),
        "Redraw, 10 s in sight": milliseconds(partial(look_at, whole.showing((20, 30)))),
        "Move the playhead": milliseconds(timeline.grab),
        "Spectrogram, in the background": milliseconds(
            partial(spectrogram, sound.samples, (0, seconds), timeline.scale.width)
        ),
    }


def main() -> None:
    application = QApplication([])
    jobs = Jobs(application)
    minute, hour = measure(60, jobs), measure(3600, jobs)
    for step, short in minute.items():
        print(f"{step}: {short:.1f} ms, {hour[step]:.1f} ms, ratio {hour[step] / short:.1f}")
    jobs.close()
    jobs.wait()


if __name__ == "__main__":
    main()
