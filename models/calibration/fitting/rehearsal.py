"""Searches rehearsed on labelled recordings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.fitting.pool import LARGEST_GALLERY, REFERENCES, Pool
from models.calibration.pairs import RIVALS, Searches
from models.calibration.trials import Trials

SIZES = (1, 2, 3, 5, 10, 20, 40, 100, 300, LARGEST_GALLERY)
_DRAWS = 18  # galleries of each size for a call; a multiple of 6, so that every mix recurs


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Searches at one gallery size, each followed for one suspect. The first axis is the search."""

    size: int
    trials: Trials  # the call and that suspect; a variant is an entry of `REFERENCES`
    mixed: np.ndarray  # whether strangers took the place of most of the caller's peers
    rivals: np.ndarray  # the best scores of the other suspects, falling
    better: np.ndarray  # how many of them score higher
    tied: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Rehearsal"]) -> "Rehearsal":
        arrays = zip(*((p.mixed, p.rivals, p.better, p.tied) for p in parts), strict=True)
        trials = Trials.joined([part.trials for part in parts])
        return cls(parts[0].size, trials, *map(np.concatenate, arrays))

    @property
    def searches(self) -> Searches:
        """As they are if that suspect ranks first."""
        return Searches(self.size, self.trials.pairs, self.rivals)


@dataclass(frozen=True)
class Rehearsals:
    """The same galleries, three ways."""

    absent: Rehearsal  # without the caller, following whoever scores best
    present: Rehearsal  # with the caller in the last suspect's place
    imitated: Rehearsal  # without the caller, and with the person whom the call imitates


def rehearse(pool: Pool, fillers: np.ndarray) -> list[Rehearsals]:
    """For each size that the lists' suspects and these of the cohort can fill.

    Half the galleries take the call's peers first: suspects of its own list, beginning with
    those recorded in its condition. Such impostors score far higher than strangers.
    The other half hold only some peers among strangers, where the rivals say little of them.
    """
    columns = np.append(pool.listed, fillers)
    largest = min(LARGEST_GALLERY, int((~pool.same_person[:, columns]).sum(axis=1).min()))
    drawn: dict[int, list[list[Rehearsal]]] = {s: [] for s in (*SIZES, largest) if s <= largest}
    imitated = np.equal.outer(pool.labels["imitated"], pool.speakers) & ~pool.same_person
    planted = [np.nonzero(pool.peer & chosen) for chosen in (pool.same_person, imitated)]
    everyone, peer = np.arange(len(pool.labels)), pool.peer[:, columns]
    priority = np.float32(10) * pool.same_person[:, columns] - peer - pool.close[:, columns]
    for draw in range(_DRAWS):
        mixed, variant = bool(draw % 2), draw % len(REFERENCES)
        order = columns[_order(priority, mixed, pool.random)[:, :largest]]
        ranked = np.take_along_axis(pool.tables[variant].score, order, axis=1)
        for size, parts in drawn.items():
            gallery, scores = order[:, :size], ranked[:, :size]
            best = gallery[everyone, scores.argmax(axis=1)]
            parts.append(
                [
                    _follow(
                        pool.trials(variant, rows, who),
                        gallery[rows] == who[:, None],
                        scores[rows],
                        mixed,
                    )
                    for rows, who in [(everyone, best), *planted]
                ]
            )
    return [Rehearsals(*map(Rehearsal.joined, zip(*p, strict=True))) for p in drawn.values()]


def _order(priority: np.ndarray, mixed: bool, random: np.random.Generator) -> np.ndarray:
    """The order in which suspects fill each call's gallery. Peers have a negative priority."""
    keys = priority + random.random(priority.shape, np.float32)
    if mixed:
        peer = priority < 0
        peers = np.maximum(1, peer.sum(axis=1))
        kept = (peers ** random.random(len(keys))).astype(int)  # log-uniform, from one
        last = np.sort(keys, axis=1)[np.arange(len(keys)), kept - 1]
        keys[peer & (keys > last[:, None])] += 4
    return np.argsort(keys, axis=1)


def _follow(trials: Trials, place: np.ndarray, scores: np.ndarray, mixed: bool) -> Rehearsal:
    """`place` marks the suspect in each gallery. One who isn't there takes the last one's place."""
    size, own = scores.shape[1], trials.pairs.score[:, None]
    place[~place.any(axis=1), -1] = True
    scores[place] = -np.inf
    rivals = np.sort(scores, axis=1)[:, ::-1][:, : min(RIVALS, size - 1)].copy()
    standing = np.count_nonzero(scores > own, axis=1), np.count_nonzero(scores == own, axis=1)
    return Rehearsal(size, trials, np.full(len(own), mixed), rivals, *standing)
