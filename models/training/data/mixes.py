"""Checking a stage's mix against the speech that a run has."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from models.errors import TrainingError
from models.training.recipe import Stage
from models.training.speech.shard import GENUINE

Kind = tuple[str, str]  # a shard, and a family in it


def kind_name(shard: str, family: str) -> str:
    return f"{shard}:{GENUINE if family == GENUINE else 'converted'}"


def matching(patterns: str, kinds: Iterable[Kind]) -> set[Kind]:
    """The kinds that one key of a mix names."""
    return {k for k in kinds if any(fnmatchcase(kind_name(*k), p) for p in patterns.split())}


def check_mix(stage: Stage, known: Collection[Kind], possible: Collection[Kind]) -> None:
    """Refuse a mix that names speech which can't exist.

    `known` has the kinds that any recipe could make, and `possible` those that this one could.
    """
    for key in stage.mix:
        if mistyped := [pattern for pattern in key.split() if not matching(pattern, known)]:
            names = ", ".join(sorted({kind_name(*kind) for kind in known}))
            raise TrainingError(f"The recipe's mix names '{mistyped[0]}'. It can name {names}.")
        if not matching(key, possible):
            raise TrainingError(f"The recipe's mix names '{key}', but its hours make none of it.")


def without_empty_shares(stage: Stage, kinds: Collection[Kind]) -> Stage:
    """The stage without the shares of its mix that match none of these kinds of speech."""
    allowed = [kind for kind in kinds if kind[1] not in stage.without]
    mix = {key: share for key, share in stage.mix.items() if matching(key, allowed)}
    if not any(mix.values()):
        raise TrainingError(f"The lists have no speech for the mix of {', '.join(stage.mix)}.")
    return replace(stage, mix=mix)
