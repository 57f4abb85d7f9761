"""Which of a suspect's clips sound like one person."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from models.calibration.calibration import Calibration
from models.calibration.decision import decide
from models.calibration.gallery import Gallery
from models.voiceprint import Voiceprint, scores

# How often another person's clip may pass for the suspect's. A floor under the suspect's own
# scores wouldn't do: on one telephone line, most strangers lie above it.
_STRANGER_RATE = 0.05


def consistent_clips(
    calibration: Calibration,
    clips: Sequence[Voiceprint],
    calls: Sequence[int],
    trusted: Sequence[Voiceprint],
) -> set[int]:
    """The indices of the clips that sound like the `trusted` ones.

    Without those, the largest group of like clips is trusted. If two groups tie, as two unlike
    clips do, nothing shows which is the suspect, and no clip agrees. Clips with the same number in
    `calls` come from one call, and count as one.
    """
    kept = set() if trusted else _largest_group(calibration, clips, calls)
    while known := [*trusted, *(clips[index] for index in sorted(kept))]:
        others = (index for index in range(len(clips)) if index not in kept)
        if not (joining := {index for index in others if alike(calibration, clips[index], known)}):
            break
        kept |= joining
    return kept


def _largest_group(
    calibration: Calibration, clips: Sequence[Voiceprint], calls: Sequence[int]
) -> set[int]:
    groups = list(range(len(clips)))
    for first, second in combinations(range(len(clips)), 2):
        # The longer clip stands as the reference, so that their order makes no difference.
        clip, known = sorted((clips[first], clips[second]), key=_by_speech)
        if groups[first] != groups[second] and alike(calibration, clip, [known]):
            groups = [groups[first] if each == groups[second] else each for each in groups]
    largest = Counter(group for group, _ in set(zip(groups, calls, strict=True))).most_common(2)
    if not largest or (len(largest) == 2 and largest[0][1] == largest[1][1]):
        return set()
    return {index for index, group in enumerate(groups) if group == largest[0][0]}


def _by_speech(clip: Voiceprint) -> tuple[float, bytes]:
    return clip.net_speech_s, clip.queries.tobytes()


def alike(calibration: Calibration, clip: Voiceprint, known: Sequence[Voiceprint]) -> bool:
    """Whether the clip scores above the threshold that `_STRANGER_RATE` of strangers pass."""
    suspect = Gallery.of([known])
    threshold = decide(calibration, clip, suspect, _STRANGER_RATE).threshold
    return bool(scores(clip, suspect.templates)[0] > threshold.value)
