"""Searches simulated on labelled recordings, with galleries drawn at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.fitting.pool import LARGEST_GALLERY, REFERENCE_LIMITS, TrialPool
from models.calibration.labelled_pairs import LabelledPairs
from models.calibration.pairs import RIVALS, Searches

SIZES = (1, 2, 3, 5, 10, 20, 40, 100, 300, LARGEST_GALLERY)
# Galleries of each size for each call. A multiple of 6 gives every pairing of 2 kinds of gallery
# and 3 limits on references equally often.
_DRAWS = 18


@dataclass(frozen=True, eq=False)
class SimulatedSearches:
    """Searches at one gallery size, each of which tracks one suspect.

    The first axis of every array is the search.
    """

    size: int
    trials: LabelledPairs  # the call and the tracked suspect
    rivals: np.ndarray  # the best scores of the other suspects, falling
    better: np.ndarray  # how many of the others score higher than the tracked suspect
    tied: np.ndarray  # how many score the same

    @classmethod
    def joined(cls, parts: Sequence["SimulatedSearches"]) -> "SimulatedSearches":
        arrays = zip(*((p.rivals, p.better, p.tied) for p in parts), strict=True)
        trials = LabelledPairs.joined([part.trials for part in parts])
        return cls(parts[0].size, trials, *map(np.concatenate, arrays))

    @property
    def searches(self) -> Searches:
        """These as a calibration takes them, supposing that the tracked suspect ranks first."""
        return Searches(self.size, self.trials.pairs, self.rivals)


@dataclass(frozen=True)
class Scenarios:
    """The same galleries, searched in three scenarios."""

    absent: SimulatedSearches  # the caller isn't enrolled; tracks whoever scores best
    present: SimulatedSearches  # the caller replaces the last suspect, and is tracked
    imitated: SimulatedSearches  # the person whom the call imitates is enrolled, and is tracked


def simulate_searches(pool: TrialPool, cohort: np.ndarray) -> list[Scenarios]:
    """Simulate each gallery size that the lists' suspects and this part of the cohort can fill.

    Half the galleries take the call's peers first, beginning with those recorded in its condition
    and of its sex, as real suspects are. Such impostors score far higher than strangers. The other
    half are mixed: they hold a few peers among strangers, so the rivals' scores give little warning
    of those peers.
    """
    columns = np.append(pool.list_suspects, cohort)
    largest = min(LARGEST_GALLERY, int((~pool.same_person[:, columns]).sum(axis=1).min()))
    drawn: dict[int, list[list[SimulatedSearches]]] = {
        s: [] for s in (*SIZES, largest) if s <= largest
    }
    imitated = np.equal.outer(pool.labels["imitated"], pool.speakers) & ~pool.same_person
    inserted = [np.nonzero(pool.same_list & chosen) for chosen in (pool.same_person, imitated)]
    everyone = np.arange(len(pool.labels))
    # Suspects fill a gallery from the lowest priority up. The caller's 10 keeps them out of it.
    priority = np.float32(10) * pool.same_person - pool.same_list - pool.same_list_and_condition
    priority = (priority - pool.same_sex)[:, columns]
    for draw in range(_DRAWS):
        mixed, limit = bool(draw % 2), REFERENCE_LIMITS[draw % len(REFERENCE_LIMITS)]
        order = columns[_order(priority, mixed, pool.random)[:, :largest]]
        ranked = np.take_along_axis(pool.tables[limit].score, order, axis=1)
        for size, parts in drawn.items():
            gallery, scores = order[:, :size], ranked[:, :size]
            best = gallery[everyone, scores.argmax(axis=1)]
            parts.append(
                [
                    _tracking(
                        pool.trials(limit, rows, who, mixed),
                        gallery[rows] == who[:, None],
                        scores[rows],
                    )
                    for rows, who in [(everyone, best), *inserted]
                ]
            )
    return [Scenarios(*map(SimulatedSearches.joined, zip(*p, strict=True))) for p in drawn.values()]


def _order(priority: np.ndarray, mixed: bool, random: np.random.Generator) -> np.ndarray:
    """The order in which suspects fill each call's gallery. Peers have a negative priority."""
    keys = priority + random.random(priority.shape, np.float32)
    if mixed:
        peer = priority < 0
        peers = np.maximum(1, peer.sum(axis=1))
        kept = (peers ** random.random(len(keys))).astype(int)  # log-uniform, from one
        last = np.sort(keys, axis=1)[np.arange(len(keys)), kept - 1]
        # Moves the other peers behind the strangers, but not behind the caller.
        keys[peer & (keys > last[:, None])] += 4
    return np.argsort(keys, axis=1)


def _tracking(trials: LabelledPairs, place: np.ndarray, scores: np.ndarray) -> SimulatedSearches:
    """Rank the suspect of `trials` among the gallery's other `scores`.

    `place` marks that suspect in each gallery. A suspect who isn't in it replaces the last one.
    """
    size, own = scores.shape[1], trials.pairs.score[:, None]
    place[~place.any(axis=1), -1] = True
    scores[place] = -np.inf
    rivals = np.sort(scores, axis=1)[:, ::-1][:, : min(RIVALS, size - 1)].copy()
    standing = np.count_nonzero(scores > own, axis=1), np.count_nonzero(scores == own, axis=1)
    return SimulatedSearches(size, trials, rivals, *standing)
