"""Two voices side by side: spectrograms, pitch distributions, long-term spectra and rates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from app.charts.palette import Palette
from app.charts.style import COLOURS, blank_figure, style_axes, text_style
from app.intake.phonetics import EXCERPT_S, NARROW_HZ, WIDE_HZ, VoiceProfile
from app.outcome.disguise import disguise_word
from models.selection import format_time
from models.signal.pitch import HIGHEST_HZ, LOWEST_HZ

_NAMES = "Call", "Reference"
_LINES: tuple[dict[str, Any], ...] = (
    {"color": COLOURS[1], "linewidth": 1.2},
    {"color": COLOURS[2], "linewidth": 1.2, "linestyle": "--"},
)
_PITCH, _FORMANTS = "#00a6c8", "#e8262d"
_PITCH_TICKS = 75, 100, 150, 250, 400
_BINS = np.geomspace(LOWEST_HZ, HIGHEST_HZ, 41)  # a semitone each


def voices_figure(call: VoiceProfile, reference: VoiceProfile, palette: Palette) -> Figure:
    """The spectrograms share the narrower band, so that one height is one frequency."""
    voices, figure = (call, reference), blank_figure(palette, 4.6)
    rows = figure.add_gridspec(2, 1, height_ratios=(3, 2))
    upper, lower = rows[0].subgridspec(1, 2), rows[1].subgridspec(1, 3, width_ratios=(3, 3, 2))
    top_hz = min(each.band_hz for each in voices)
    for at, (name, voice) in enumerate(zip(_NAMES, voices, strict=True)):
        _spectrogram(figure.add_subplot(upper[at]), name, voice, top_hz, palette)
    for at, draw in enumerate((_pitches, _spectra, _figures)):
        draw(figure.add_subplot(lower[at]), voices, palette)
    return figure


def _spectrogram(axes: Axes, name: str, voice: VoiceProfile, top_hz: int, palette: Palette) -> None:
    start, tracks = format_time(round(voice.excerpt[0], 1)), voice.tracks
    band = ", telephone band" * (voice.band_hz == NARROW_HZ)
    style_axes(axes, palette, f"Seconds from {start}", "kHz").grid(False)
    word = disguise_word(voice.disguise)
    axes.set_title(
        name + band + f", seems {word}" * bool(word), loc="left", **text_style(palette.text)
    )
    shades = LinearSegmentedColormap.from_list("", [palette.background, palette.text])
    extent = 0, EXCERPT_S, 0, WIDE_HZ / 1000
    axes.imshow(voice.levels, shades, aspect="auto", origin="lower", extent=extent, clim=(0.2, 1.1))
    frames, numbers = np.nonzero(tracks.formants)
    khz = tracks.formants[frames, numbers] / 1000
    axes.plot(tracks.times_s[frames], khz, "s", color=_FORMANTS, markersize=1.3, markeredgewidth=0)
    axes.set(xlim=(0, EXCERPT_S), ylim=(0, top_hz / 1000))
    right = style_axes(axes.twinx(), palette, y_label="Pitch, Hz")
    right.grid(False)
    pitch = np.log(np.where(tracks.pitch > 0, tracks.pitch, np.nan))
    right.plot(tracks.times_s, pitch, color=_PITCH, linewidth=1.5)
    right.set_yticks(np.log(_PITCH_TICKS), map(str, _PITCH_TICKS))
    right.set_ylim(np.log(LOWEST_HZ), np.log(HIGHEST_HZ))


def _pitches(axes: Axes, voices: Sequence[VoiceProfile], palette: Palette) -> None:
    style_axes(axes, palette, "Pitch, Hz", "% of voiced time")
    for voice, line in zip(voices, _LINES, strict=True):
        shares = 100 * np.histogram(voice.pitches, _BINS)[0] / max(len(voice.pitches), 1)
        axes.plot(np.log(_BINS[1:] * _BINS[:-1]) / 2, shares, **line)
    axes.set_xticks(np.log(_PITCH_TICKS), map(str, _PITCH_TICKS))
    axes.set_ylim(bottom=0)


def _spectra(axes: Axes, voices: Sequence[VoiceProfile], palette: Palette) -> None:
    style_axes(axes, palette, "Long-term spectrum, kHz", "dB")
    for voice, line in zip(voices, _LINES, strict=True):
        hertz = np.linspace(0, WIDE_HZ, len(voice.spectrum_db))
        held = hertz <= voice.band_hz
        axes.plot(hertz[held] / 1000, voice.spectrum_db[held], **line)
    axes.set(xlim=(0, max(each.band_hz for each in voices) / 1000), ylim=(-40, 40))


def _figures(axes: Axes, voices: Sequence[VoiceProfile], palette: Palette) -> None:
    """The key to both charts, with each voice's numbers."""
    axes.set_axis_off()
    axes.set(xlim=(0, 1), ylim=(2, 0))
    for row, (name, voice, line) in enumerate(zip(_NAMES, voices, _LINES, strict=True)):
        voiced = len(voice.pitches) > 0
        said = [
            f"{name}, {voice.measured_s:.0f} s measured",
            f"Median pitch {np.median(voice.pitches):.0f} Hz" if voiced else "No pitch was found",
            f"About {voice.rate:.1f} syllables/s" if voice.rate else "Too little for a rate",
        ]
        top = 1.2 * row
        axes.plot([0, 0.12], [top + 0.1] * 2, **line)
        axes.text(0.16, top, "\n".join(said), va="top", **text_style(palette.text))
