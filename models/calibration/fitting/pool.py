"""The labelled calls and suspects from which searches are simulated.

A call's *peers* are the suspects of its own list. They tend to share its microphone, line or
language, so they score higher than other impostors. A *mixed* draw doesn't favour them.
"""

import sys
from collections.abc import Sequence

import numpy as np

from models.calibration.gallery import Gallery
from models.calibration.labelled_pairs import LABEL, LabelledPairs
from models.calibration.pairs import Pairs, describe_calls, describe_suspects, questioned_first
from models.trials.corpus import Corpus
from models.units import Floats
from models.voiceprint import template

ALL_REFERENCES = sys.maxsize
REFERENCE_LIMITS = (1, 2, ALL_REFERENCES)  # each suspect is enrolled with at most so many, in turn
LARGEST_GALLERY = 1000

_LARGEST_TEST_SHARE = 0.6  # of the cohort
_OTHER_CALLS = 16  # how many calls each call is compared with, in each way of drawing them
_SEED = 0


class TrialPool:
    """Every call scored against every suspect.

    The tables and masks are (call, suspect), with the lists' suspects before the cohort's.
    """

    def __init__(
        self,
        corpora: Sequence[Corpus],
        cohort: Corpus | None,
        cohort_mean: Sequence[float] | None = None,
    ) -> None:
        """`cohort_mean`, if given, stands in for the mean of this cohort's templates."""
        self.random = np.random.default_rng(_SEED)
        # Throughout, `n` is the number of a list. The cohort has the last number.
        calls = [(n, *probe) for n, corpus in enumerate(corpora) for probe in corpus.probes]
        sources = enumerate([*corpora, *([cohort] if cohort else [])])
        suspects = [(n, clips) for n, corpus in sources for clips in corpus.suspects.values()]
        entries = [(n, entry) for n, entry, _ in calls] + [(n, c[0][0]) for n, c in suspects]
        self.groups = sorted({(n, entry.condition) for n, entry, _ in calls})
        # The lists' speakers are numbered first, so that the folds share them out evenly.
        names = dict.fromkeys(name for _, name in sorted((n, e.speaker) for n, e in entries))
        number = {name: index for index, name in enumerate(names)}

        self.labels = labels = np.zeros(len(calls), LABEL)
        labels["index"] = np.arange(len(calls))
        labels["speaker"] = [number[entry.speaker] for _, entry, _ in calls]
        labels["imitated"] = [number.get(entry.imitated, -1) for _, entry, _ in calls]
        labels["source"] = [n for n, _, _ in calls]
        labels["group"] = [self.groups.index((n, entry.condition)) for n, entry, _ in calls]
        labels["disguised"] = [entry.disguised for _, entry, _ in calls]
        labels["usable"] = [not e.disguised or v.disguise is not None for _, e, v in calls]

        self.speakers = np.array([number[entry.speaker] for _, entry in entries[len(calls) :]])
        lists = np.array([n for n, _ in suspects])
        conditions = np.unique([entry.condition for _, entry in entries], return_inverse=True)[1]
        same_condition = np.equal.outer(*np.split(conditions, [len(calls)]))
        self.same_person = np.equal.outer(labels["speaker"], self.speakers)
        self.same_list = np.equal.outer(labels["source"], lists)
        self.same_list_and_condition = self.same_list & same_condition
        # These three hold the columns of their suspects.
        self.list_suspects = np.flatnonzero(lists < len(corpora))
        self.fitting_cohort, self.test_cohort = self._split(np.flatnonzero(lists == len(corpora)))

        self._voiceprints = [voiceprint for *_, voiceprint in calls]
        self.longest_s = max(voiceprint.net_speech_s for voiceprint in self._voiceprints)
        galleries = {
            limit: Gallery.of([[v for _, v in clips[:limit]] for _, clips in suspects])
            for limit in REFERENCE_LIMITS
        }
        templates = galleries[1].templates[self.fitting_cohort]
        own_mean = templates.mean(axis=0).tolist() if len(templates) else []
        self.cohort_mean = own_mean if cohort_mean is None else cohort_mean
        self._templates = np.array([template([each]) for each in self._voiceprints])
        self.same_sex = np.zeros_like(self.same_list)
        for n in np.unique(lists[self.list_suspects]):
            rows, columns = np.flatnonzero(labels["source"] == n), np.flatnonzero(lists == n)
            peers = galleries[ALL_REFERENCES].templates[columns]
            self.same_sex[np.ix_(rows, columns)] = _same_side(self._templates[rows], peers)
        self._calls = describe_calls(self._voiceprints, self.cohort_mean)
        self.tables = {
            limit: Pairs.table(
                self._voiceprints, self._calls, g.templates, describe_suspects(g, self.cohort_mean)
            )
            for limit, g in galleries.items()
        }

    def _split(self, cohort: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Divide the cohort into a part for the folds' fits, and a part to test them on.

        The test part gets half, or more if it needs more to fill the largest gallery.
        """
        needed = LARGEST_GALLERY - (~self.same_person[:, self.list_suspects]).sum(axis=1).min()
        count = min(max(needed, len(cohort) // 2), int(_LARGEST_TEST_SHARE * len(cohort)))
        shuffled = self.random.permutation(cohort)
        return shuffled[count:], shuffled[:count]

    def trials(
        self, reference_limit: int, rows: np.ndarray, columns: np.ndarray, mixed: bool = False
    ) -> LabelledPairs:
        """Each call of `rows` against the suspect at the same place in `columns`."""
        return LabelledPairs(
            pairs=self.tables[reference_limit][rows, columns],
            labels=self.labels[rows],
            known_speaker=self.speakers[columns],
            reference_limit=np.full(len(rows), reference_limit),
            mixed=np.full(len(rows), mixed),
        )

    def with_suspects(self) -> LabelledPairs:
        """Every call against every suspect of its list, once for each limit on references."""
        rows, columns = np.nonzero(self.same_list)
        parts = [self.trials(limit, rows, columns) for limit in REFERENCE_LIMITS]
        return LabelledPairs.joined(parts)

    def with_calls(self) -> LabelledPairs:
        """Every call against a few other calls of its list, which are drawn in three ways."""
        table = Pairs.table(self._voiceprints, self._calls, self._templates, self._calls)
        labels = self.labels
        same = np.equal.outer(labels["speaker"], labels["speaker"])
        same_group = np.equal.outer(labels["group"], labels["group"])
        possible = np.equal.outer(labels["source"], labels["source"]) & labels["usable"]
        np.fill_diagonal(possible, False)

        def draw(wanted: np.ndarray, mixed: bool) -> LabelledPairs:
            """Unless `mixed`, calls in the same labelled condition are drawn first."""
            first = same_group & (not mixed)
            keys = np.where(possible & wanted, self.random.random(same.shape) - first, np.inf)
            drawn = np.argsort(keys, axis=1)[:, :_OTHER_CALLS]
            rows, places = np.nonzero(np.isfinite(np.take_along_axis(keys, drawn, axis=1)))
            ends = np.array([rows, drawn[rows, places]])
            call, known = np.where(questioned_first(*self._calls[ends]), ends, ends[::-1])
            questioned = labels[call]
            questioned["usable"] &= labels["usable"][known]
            return LabelledPairs(
                pairs=table[call, known],
                labels=questioned,
                known_speaker=labels["speaker"][known],
                reference_limit=np.ones(len(call), int),
                mixed=np.full(len(call), mixed),
            )

        return LabelledPairs.joined(
            [draw(~same, mixed=False), draw(~same, mixed=True), draw(same, mixed=True)]
        )


def _same_side(calls: Floats, suspects: Floats) -> np.ndarray:
    """(call, suspect): whether both lie on one side of the main axis of the suspects' templates.

    Lists seldom state a speaker's sex, and that axis stands in for it.
    """
    centre = suspects.mean(axis=0)
    axis = np.linalg.svd(suspects - centre, full_matrices=False).Vh[0]
    return np.equal.outer((calls - centre) @ axis > 0, (suspects - centre) @ axis > 0)
