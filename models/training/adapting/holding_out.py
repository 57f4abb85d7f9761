"""Choosing the speakers on whom an adaptation is measured, and refusing too few."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from models.calibration.fitting.fit import LEAST_SPEAKERS as LEAST_HELD_OUT
from models.training.adapting import calls
from models.training.adapting.speakers import Speaker
from models.trials.references import MOST_REFERENCES, some_of
from models.trials.rows import ListError, folded

LEAST_FITTED = 20  # speakers
_MOST_HELD_OUT, _HELD_OUT_SHARE = 40, 1 / 3


def hold_out(speakers: Sequence[Speaker]) -> tuple[list[Speaker], list[Speaker]]:
    """The speakers to fit on, and others, drawn at random, who now have references.

    Those who have several sessions are held out first, since one session flatters every figure.
    """
    wanted = min(max(round(_HELD_OUT_SHARE * len(speakers)), LEAST_HELD_OUT), _MOST_HELD_OUT)
    held: dict[str, Speaker] = {}
    shuffled = random.Random(0).sample(speakers, len(speakers))
    for apart, speaker in product((True, False), shuffled):
        if len(held) < wanted and speaker.name not in held:
            enrolled = _with_references(speaker, apart)
            if _measurable(enrolled):
                held[speaker.name] = enrolled
    return [each for each in speakers if each.name not in held], list(held.values())


def require_enough(fitted: Sequence[Speaker], held: Sequence[Speaker], converted: bool) -> None:
    """If the speech is already `converted`, only those with conversions count."""
    names = {folded(each.name) for each in fitted}
    paths = {path.resolve() for each in fitted for path in (*each.references, *each.genuine)}
    if both := [
        each.name
        for each in held
        if folded(each.name) in names
        or any(path.resolve() in paths for path in (*each.references, *each.genuine))
    ]:
        raise ListError(
            f"These speakers would be both fitted on and measured: {some_of(both)}. "
            "Remove them from one of the lists."
        )
    needs = " and conversions" if converted else ""
    usable = (each for each in held if (each.pairs or not converted) and _measurable(each))
    count = sum(1 for _ in zip(range(LEAST_HELD_OUT), usable, strict=False))
    if count < LEAST_HELD_OUT:
        raise ListError(
            f"Measuring needs {LEAST_HELD_OUT} held-out speakers, each with a reference{needs} and "
            f"{calls.CALL_S} s of speech in other recordings, and there are {count}. Add speakers."
        )
    count = sum(bool(each.pairs or not converted) for each in fitted)
    if count < LEAST_FITTED:
        raise ListError(
            f"Fitting needs {LEAST_FITTED} speakers besides the held-out ones, each with genuine "
            f"speech{needs}, and there are {count}. Add speakers."
        )


def session_note(held: Iterable[Speaker]) -> str:
    """A caution if references were chosen from the session of a speaker's calls."""
    if not (count := sum(each.shares_a_session for each in held)):
        return ""
    return (
        f"The references and calls of {count} held-out speakers may come from one session, which "
        "flatters the figures and the stated rates. Give a session column, or --validate."
    )


def _with_references(speaker: Speaker, apart: bool) -> Speaker:
    """A speaker's first recordings become references, and their conversions are dropped.

    If `apart`, the references are of one session, and only the others remain for calls.
    """
    if speaker.references:
        return speaker
    count = min(len(speaker.genuine) // 2, MOST_REFERENCES)
    references, genuine = speaker.genuine[:count], speaker.genuine[count:]
    if apart and references:
        first = speaker.sessions[references[0]]
        references = [path for path in references if speaker.sessions[path] == first]
        genuine = [path for path in speaker.genuine if speaker.sessions[path] != first]
    pairs = [pair for pair in speaker.pairs if pair[1] in genuine]
    return replace(speaker, references=references, genuine=genuine, pairs=pairs, others=[])


def _measurable(speaker: Speaker) -> bool:
    whole = calls.whole_calls(speaker.genuine)
    return bool(speaker.references) and next(whole, None) is not None
