"""Which voice's filter applies at each moment of each channel. No moment goes unfiltered."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from models.protection.survey import SurveyedVoice
from models.protection.voice_filter import HOP, VoiceFilter
from models.units import SAMPLE_RATE, Floats

_NEAR_S = 0.25  # a word's soft start and its echo lie within this time of the detected speech
_FADE = 9  # hops, over which one filter fades into the next


class FilterSchedule:
    def __init__(
        self, voices: Sequence[tuple[SurveyedVoice, VoiceFilter]], copies: Mapping[int, int]
    ) -> None:
        self._voices, self._copies = voices, copies
        self._edges = [np.array([-np.inf, *np.ravel(v.ranges), np.inf]) for v, _ in voices]

    def change(self, samples: Floats, start: int) -> Floats:
        """What to add to `samples`, (time, channel), which begin at `start`, a multiple of `HOP`.

        As with `VoiceFilter.change`, a piece agrees with the whole but for `CONTEXT` at each end.
        """
        hops = np.arange(-_FADE, len(samples) // HOP + _FADE + 1) * HOP
        distances = self._distances((start + hops) / SAMPLE_RATE)
        change = np.zeros_like(samples)
        for column in range(samples.shape[1]):
            owners = self._owners(column + 1, distances)
            for index in np.unique(owners):
                voice, voice_filter = self._voices[index]
                faded = uniform_filter1d((owners == index).astype(float), _FADE)
                share, gain = np.interp(np.arange(len(samples)), hops, faded), voice.gains[column]
                change[:, column] += share / gain * voice_filter.change(samples[:, column] * gain)
        return change

    def _distances(self, times: np.ndarray) -> np.ndarray:
        """(voice, time): seconds to that voice's nearest speech."""
        rows = []
        for edges in self._edges:
            after = np.searchsorted(edges, times, "right")
            nearest = np.minimum(times - edges[after - 1], edges[after] - times)
            rows.append(np.where(after % 2, nearest, 0))
        return np.array(rows)

    def _owners(self, channel: int, distances: np.ndarray) -> np.ndarray:
        """The voice whose filter applies at each time, as an index.

        That is the channel's own nearest voice. While only another channel's voice speaks, this
        channel may hold its echo, and so takes its filter.
        """
        while channel in self._copies:
            channel = self._copies[channel]
        own = np.flatnonzero([voice.channel == channel for voice, _ in self._voices])
        if not len(own):
            return distances.argmin(axis=0)
        echo = (distances[own].min(axis=0) > _NEAR_S) & (distances.min(axis=0) <= _NEAR_S)
        return np.where(echo, distances.argmin(axis=0), own[distances[own].argmin(axis=0)])
