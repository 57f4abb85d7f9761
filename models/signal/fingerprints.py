"""Finding the audio that two recordings share, by its sound. Nothing here imports torch.

Two copies of one utterance have the same harmonics at the same moments, whatever codec or level
either went through. A person who says the same words again keeps neither pitch nor pace that
exactly. So a fingerprint keeps the fine structure of the spectrum and drops its envelope, and a
match must hold at one fixed offset.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from models.selection import merged
from models.units import SAMPLE_RATE, Floats, Range, Seconds
from models.voiceprint import unit

_HOP, _WINDOW = 160, 800  # samples; the window is long enough to resolve a low voice's harmonics
_FRAME_S = _HOP / SAMPLE_RATE
_BINS = slice(12, 140)  # 240 to 2,800 Hz, which every telephone line passes
_BANDS = 64
_ENVELOPE_BINS = 11  # the envelope is the spectrum's moving mean over this many bins
_STEADY_FRAMES = 31  # what lasts this long, such as a hum or a held vowel, is removed
_LEVEL_FRAMES, _QUIET = 301, 0.2  # a frame under this share of the loudest nearby counts less
_FULL = 127  # the norm of a loud frame, which is stored as int8
_FRAMES_AT_ONCE = 6000

# Each short patch of one recording finds the most similar in the other, which proposes an offset.
_PATCH = np.arange(0, 36, 6)  # frames
_PATCH_STEP, _OTHER_STEP, _PATCHES_AT_ONCE = 20, 2, 2048
_PROPOSING = 0.3  # the least cosine at which two patches propose their offset
_REACH = 300  # frames on either side of a patch, over which its offset is tried

# A stretch's evidence is the sum over its frames of their cosine minus a level. The stretch is
# shared if it passes either test: a close match, or a looser but longer one, as through a room. A
# word that the speaker merely says again passes neither.
_SHARED = ((0.45, 20.0), (0.3, 42.0))  # (level, least evidence)
_EXTENT_LEVEL = 0.2  # once the offset is proven, this level finds where the stretch ends
_SILENCE_COST = 0.002  # for each frame, so that a stretch doesn't end in silence
_MARGIN_S = 0.15  # the faint start and end of a word are shared too
_GAP_S = 2.0  # two stretches at one offset are joined across a gap up to this


@dataclass(frozen=True, eq=False)
class Fingerprint:
    frames: np.ndarray  # (frame,): each frame's number in the recording, rising
    detail: np.ndarray  # (frame, band), int8: the spectrum's fine structure, smaller if quiet


@dataclass(frozen=True)
class Match:
    """A stretch of one recording that is heard again, `offset_s` later, in another."""

    start: Seconds
    end: Seconds
    offset_s: Seconds


def fingerprint(
    blocks: Iterable[Floats], ranges: Sequence[Range], check: Callable[[], None] = lambda: None
) -> Fingerprint:
    """Fingerprint the `ranges` of a signal, which comes as consecutive (time,) blocks."""
    edges = np.ravel(merged(ranges)) / _FRAME_S
    frames, details, first = [np.empty(0, int)], [np.empty((0, _BANDS), np.int8)], 0
    for windows in _windows(blocks):
        check()
        numbers = first + np.arange(len(windows))
        first += len(windows)
        if (wanted := np.searchsorted(edges, numbers, "right") % 2 == 1).any():
            frames.append(numbers[wanted])
            details.append(np.rint(_FULL * _detail(windows[wanted])).astype(np.int8))
    return Fingerprint(np.concatenate(frames), np.concatenate(details))


def find_matches(
    ours: Fingerprint, theirs: Fingerprint, check: Callable[[], None] = lambda: None
) -> list[Match]:
    """Every stretch of `ours` that `theirs` holds too. `check` may raise to stop a long search."""
    matches: list[Match] = []
    for at, proposed in _proposals(ours, theirs, check):
        last = matches[-1] if matches else None
        if last and last.start <= ours.frames[at] * _FRAME_S < last.end - _PATCH[-1] * _FRAME_S:
            continue
        if not (found := _match_near(ours, theirs, at, proposed)):
            continue
        if last and _continues(found, last):
            matches[-1] = Match(
                min(last.start, found.start), max(last.end, found.end), last.offset_s
            )
        else:
            matches.append(found)
    return matches


def shared_ranges(matches: Sequence[Match], in_theirs: bool = False) -> tuple[Range, ...]:
    """Where the matches lie in our recording, or in theirs."""
    spans = ((m.start - _MARGIN_S, m.end + _MARGIN_S, m.offset_s * in_theirs) for m in matches)
    return merged((round(max(a + shift, 0), 2), round(b + shift, 2)) for a, b, shift in spans)


def likeness(
    ours: Fingerprint, theirs: Fingerprint, ranges: Sequence[Range], offset_s: Seconds
) -> float:
    """The mean cosine of our `ranges` with their frames `offset_s` later. 0 without any range."""
    total, most = 0.0, 1e-9
    for span in ranges:
        part = slice(*np.searchsorted(ours.frames, np.divide(span, _FRAME_S)))
        products, loudness = _agreement(ours, theirs, part, round(offset_s / _FRAME_S))
        total, most = total + float(products.sum()), most + float(loudness.sum())
    return total / most


def _continues(match: Match, last: Match) -> bool:
    in_step = abs(match.offset_s - last.offset_s) < 2.5 * _FRAME_S
    return in_step and match.start - last.end < _GAP_S


def _windows(blocks: Iterable[Floats]) -> Iterator[Floats]:
    """(frame, sample), with frame k centred on sample k × _HOP, however the blocks are cut."""
    held, step = np.zeros(_WINDOW // 2, np.float32), _FRAMES_AT_ONCE * _HOP
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= step + _WINDOW:
            yield sliding_window_view(held, _WINDOW)[:step:_HOP]
            held = held[step:]
    yield sliding_window_view(np.pad(held, (0, _WINDOW // 2)), _WINDOW)[::_HOP]


def _detail(windows: Floats) -> Floats:
    """(frame, band): the spectrum without its envelope and its steady parts, of norm 1 if loud."""
    spectra = np.sqrt(np.abs(rfft(windows * np.hanning(_WINDOW).astype(np.float32))[:, _BINS]))
    envelope = uniform_filter1d(spectra, _ENVELOPE_BINS, axis=1)
    detail = (spectra - envelope).reshape(len(windows), _BANDS, -1).sum(axis=2)
    detail -= uniform_filter1d(detail, _STEADY_FRAMES, axis=0)
    level = np.linalg.norm(detail, axis=1)
    floor = _QUIET * maximum_filter1d(level, _LEVEL_FRAMES) + 1e-9
    return detail / np.maximum(level, floor)[:, None] * np.minimum(level / floor, 1)[:, None]


def _patches(of: Fingerprint, starts: np.ndarray) -> Floats:
    frames = of.detail.take(starts[:, None] + _PATCH, axis=0, mode="clip")
    return unit(frames.reshape(len(starts), -1).astype(np.float32))


def _proposals(
    ours: Fingerprint, theirs: Fingerprint, check: Callable[[], None]
) -> Iterator[tuple[int, int]]:
    """In order of time: an index into our frames, and the offset at which theirs match best."""
    starts = np.arange(0, len(ours.frames), _PATCH_STEP)
    others = np.arange(0, len(theirs.frames), _OTHER_STEP)
    for some in _in_parts(starts):
        patches = _patches(ours, some)
        best, nearest = np.full(len(some), _PROPOSING), np.full(len(some), -1)
        for part in _in_parts(others):
            check()
            cosines = patches @ _patches(theirs, part).T
            better = cosines.max(axis=1) > best
            best[better] = cosines[better].max(axis=1)
            nearest[better] = part[cosines[better].argmax(axis=1)]
        for at, other in zip(some[nearest >= 0], nearest[nearest >= 0], strict=True):
            yield int(at), int(theirs.frames[other] - ours.frames[at])


def _in_parts(starts: np.ndarray) -> Iterator[np.ndarray]:
    return (starts[k : k + _PATCHES_AT_ONCE] for k in range(0, len(starts), _PATCHES_AT_ONCE))


def _match_near(ours: Fingerprint, theirs: Fingerprint, at: int, proposed: int) -> Match | None:
    """The shared stretch near index `at` of our frames, if the proposed offset gives one."""
    patch = slice(at, at + _PATCH[-1])
    offset = max(
        range(proposed - 1, proposed + 2),
        key=lambda each: _agreement(ours, theirs, patch, each)[0].sum(),
    )
    near = slice(max(at - _REACH, 0), at + _REACH)
    products, loudness = _agreement(ours, theirs, near, offset)
    if all(_best_stretch(products - level * loudness)[0] < least for level, least in _SHARED):
        return None
    _, first, last = _best_stretch(products - _EXTENT_LEVEL * loudness)
    start, end = ours.frames[near][[first, last]].tolist()
    return Match(start * _FRAME_S, (end + 1) * _FRAME_S, offset * _FRAME_S)


def _agreement(
    ours: Fingerprint, theirs: Fingerprint, part: slice, offset: int
) -> tuple[Floats, Floats]:
    """For each frame of our `part`: its inner product with theirs, and the larger squared norm."""
    wanted = ours.frames[part] + offset
    places = np.searchsorted(theirs.frames, wanted).clip(max=len(theirs.frames) - 1)
    own = ours.detail[part].astype(np.float32)
    other = theirs.detail[places].astype(np.float32) * (theirs.frames[places] == wanted)[:, None]
    loudness = np.maximum((own * own).sum(axis=1), (other * other).sum(axis=1))
    return (own * other).sum(axis=1) / _FULL**2, loudness / _FULL**2


def _best_stretch(gains: Floats) -> tuple[float, int, int]:
    """The largest sum of consecutive gains, with its first and last index."""
    sums = np.concatenate([[0], (gains - _SILENCE_COST).cumsum()])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    start = int(sums[: end + 1].argmin())
    return float(sums[end] - sums[start]), start, end - 1
