"""A recording's legs: the channels with speech of their own, such as the two sides of a call."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.audio.file import AudioFile
from models.diarisation.crosstalk import find_crosstalk
from models.diarisation.timeline import seconds_in
from models.diarisation.vad import SpeechDetector, speech_ranges, spoken_steps
from models.errors import SelectionError
from models.selection import WHOLE, Selection, format_range, format_time, merged, overlap
from models.signal import measures
from models.signal.levels import STEP_S, Levels, mask_of, measure, runs_of
from models.signal.quality import Quality
from models.signal.speech import LEAST_SPEECH_S, Speech
from models.units import SAMPLE_RATE, Floats, Range, Seconds

# A run of speech next to crosstalk is kept only if this many of its steps are clearly the channel's
# own.
_LEAST_OWN_STEPS = 3
# The later channel counts as the stronger only if it is louder by more than this.
_SAME_LEVEL_DB = 1.5
_END_SLACK_S = 0.5  # a selected range may pass the recording's end by this without a warning


@dataclass(frozen=True, eq=False)
class Leg:
    """One channel's own speech. It holds no samples, and reads the recording for them."""

    channel: int  # from 1
    ranges: tuple[Range, ...]
    _recording: AudioFile
    _power: Floats  # (step,)

    @property
    def seconds(self) -> Seconds:
        return seconds_in(self.ranges)

    def pieces(self, ranges: Sequence[Range] | None = None) -> Iterator[Floats]:
        """The samples of `ranges`, by default all of the leg's, in order of time."""
        for _, piece in self._recording.pieces(self._chosen(ranges)):
            yield piece[self.channel - 1].copy()

    def speech(self, ranges: Sequence[Range] | None = None) -> Speech:
        """`pieces`, joined. An hour of speech takes 230 MB."""
        chosen = self._chosen(ranges)
        length = sum(round(b * SAMPLE_RATE) - round(a * SAMPLE_RATE) for a, b in chosen)
        samples, filled = np.empty(length, np.float32), 0
        for piece in self.pieces(chosen):
            samples[filled : filled + len(piece)] = piece
            filled += len(piece)
        return Speech(samples[:filled], chosen)

    def quality(self, speech: Speech) -> Quality:
        """Measure speech that was cut from this leg."""
        codec, spoken = self._recording.codec, mask_of(speech.ranges, len(self._power))
        if speech.seconds < LEAST_SPEECH_S or not spoken.any():
            return Quality(speech.seconds, None, None, None, codec)
        snr_db, clipping = measures.snr_db(self._power, spoken), measures.clipping(speech.samples)
        return Quality(speech.seconds, snr_db, clipping, measures.bandwidth_hz(speech), codec)

    def _chosen(self, ranges: Sequence[Range] | None) -> tuple[Range, ...]:
        return self.ranges if ranges is None else merged(ranges)


@dataclass(frozen=True, eq=False)
class Legs:
    legs: tuple[Leg, ...]  # in order of channel; if there is no speech, one without ranges
    warnings: tuple[str, ...]  # the recording's, and those about the selection
    copies: Mapping[int, int]  # maps a channel that only repeats another to that one, from 1


def find_legs(recording: AudioFile, detector: SpeechDetector, selection: Selection = WHOLE) -> Legs:
    """The selected legs. Raises `SelectionError` if the recording doesn't have what was selected.

    Speech is found in the whole recording and then cut to the selection, so that selecting a
    leg's channel and some of its ranges gives exactly those again.
    """
    warnings = [*recording.warnings, *_check(selection, recording)]
    length = round(recording.duration_s * SAMPLE_RATE)
    levels = measure(recording.blocks(), recording.channel_count, length)
    activity = detector.activity(recording.blocks, levels)
    own, copies = _remove_crosstalk(activity, levels)
    if selection.channel is None:
        channels = [channel for channel in range(len(own)) if channel not in copies]
    else:
        channels = [selection.channel - 1]
        if (original := copies.get(channels[0])) is not None:
            own[channels[0]] = activity[channels[0]]
            warnings.append(
                f"Channel {selection.channel} has no speech of its own, only a copy or an echo "
                f"of channel {original + 1}."
            )
    legs = []
    for channel in channels:
        ranges = speech_ranges(own[channel], recording.duration_s)
        ranges = overlap(ranges, selection.ranges) if selection.ranges else ranges
        legs.append(Leg(channel + 1, ranges, recording, levels[channel].power))
    originals = {copy + 1: original + 1 for copy, original in copies.items()}
    return Legs(tuple(leg for leg in legs if leg.ranges) or (legs[0],), tuple(warnings), originals)


def _check(selection: Selection, recording: AudioFile) -> list[str]:
    count, end = recording.channel_count, format_time(round(recording.duration_s, 1))
    if (selection.channel or 1) > count:
        has = "only one" if count == 1 else f"channels 1 to {count}"
        raise SelectionError(f"{recording.name} has no channel {selection.channel}: it has {has}.")
    warnings = []
    for span in selection.ranges:
        if span[0] >= recording.duration_s:
            raise SelectionError(
                f"{recording.name} ends at {end}, before the range {format_range(span)} starts. "
                "Choose an earlier range."
            )
        if span[1] > recording.duration_s + _END_SLACK_S:
            warnings.append(
                f"The range {format_range(span)} was cut at the recording's end, {end}."
            )
    return warnings


def _remove_crosstalk(
    activity: list[Floats], levels: list[Levels]
) -> tuple[list[Floats], dict[int, int]]:
    """Each channel's activity without crosstalk, and the original of each channel that is a copy.

    The weaker channel is cleared first. The stronger one then loses only what the weaker has kept,
    so no speech is removed from both.
    """
    own, copies = list(activity), {}
    spoken = [spoken_steps(probabilities) for probabilities in own]
    for pair in itertools.combinations([c for c, mask in enumerate(spoken) if mask.any()], 2):
        if any(channel in copies for channel in pair):
            continue
        both = spoken[pair[0]] & spoken[pair[1]]
        first, second = (levels[channel].bands[both].max(axis=1).astype("f") for channel in pair)
        reverse = both.any() and np.median(second - first) > _SAME_LEVEL_DB
        strong, weak = pair[::-1] if reverse else pair
        for source, into in ((strong, weak), (weak, strong)):
            crosstalk = find_crosstalk(levels[source], spoken[source], levels[into])
            if crosstalk is None:
                continue
            kept = np.where(crosstalk.explained, np.float32(0), own[into])
            for start, end in runs_of(spoken_steps(kept)):
                if crosstalk.own[start:end].sum() < max(_LEAST_OWN_STEPS, (end - start) / 10):
                    kept[start:end] = 0
            left = spoken_steps(kept)
            if left.sum() < min(LEAST_SPEECH_S / STEP_S, spoken[into].sum() / 2):
                copies[into] = source
                break
            own[into], spoken[into] = kept, left
    return own, copies
