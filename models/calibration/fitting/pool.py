"""The labelled calls and suspects that rehearsals draw on."""

from collections.abc import Sequence

import numpy as np

from models.calibration.gallery import Gallery
from models.calibration.pairs import Pairs, describe_calls, describe_suspects, questioned_first
from models.calibration.trials import LABEL, Trials
from models.trials.corpus import Corpus
from models.voiceprint import template

REFERENCES = (1, 2, None)  # of each suspect, in turn; None is all
ALL_REFERENCES = REFERENCES.index(None)
LARGEST_GALLERY = 1000

_LARGEST_UNSEEN_SHARE = 0.6  # of the cohort
_OTHER_CALLS = 16  # that a call is compared with, in each way of drawing them
_SEED = 0


class Pool:
    """Tables are (call, suspect). The lists' suspects come first, and then the cohort's."""

    def __init__(self, corpora: Sequence[Corpus], cohort: Corpus | None) -> None:
        self.random = np.random.default_rng(_SEED)
        calls = [(n, *probe) for n, corpus in enumerate(corpora) for probe in corpus.probes]
        sources = enumerate([*corpora, *([cohort] if cohort else [])])
        suspects = [(n, clips) for n, corpus in sources for clips in corpus.suspects.values()]
        entries = [(n, entry) for n, entry, _ in calls] + [(n, c[0][0]) for n, c in suspects]
        self.groups = sorted({(n, entry.condition) for n, entry, _ in calls})
        # The lists' speakers are numbered first, so that the folds share them out evenly.
        names = dict.fromkeys(name for _, name in sorted((n, e.speaker) for n, e in entries))
        number = {name: index for index, name in enumerate(names)}
        self.labels = np.array(
            [
                (
                    index,
                    number[entry.speaker],
                    number.get(entry.imitated, -1),
                    n,
                    self.groups.index((n, entry.condition)),
                    entry.disguised,
                    not entry.disguised or voiceprint.disguise is not None,
                )
                for index, (n, entry, voiceprint) in enumerate(calls)
            ],
            LABEL,
        )
        self.speakers = np.array([number[entry.speaker] for _, entry in entries[len(calls) :]])
        self._call_lists, lists = np.split(np.array([n for n, _ in entries]), [len(calls)])
        conditions = np.unique([entry.condition for _, entry in entries], return_inverse=True)[1]
        self.same_person = np.equal.outer(self.labels["speaker"], self.speakers)
        self.peer = np.equal.outer(self._call_lists, lists)
        self.close = self.peer & np.equal.outer(*np.split(conditions, [len(calls)]))
        self.listed = np.flatnonzero(lists < len(corpora))
        self.seen, self.unseen = self._split(np.flatnonzero(lists == len(corpora)))

        self._voiceprints = [voiceprint for *_, voiceprint in calls]
        self.longest_s = max(voiceprint.net_speech_s for voiceprint in self._voiceprints)
        galleries = [
            Gallery.of([[v for _, v in clips[:most]] for _, clips in suspects])
            for most in REFERENCES
        ]
        seen = galleries[0].templates[self.seen]
        self.cohort_mean: list[float] = seen.mean(axis=0).tolist() if len(seen) else []
        self._calls = describe_calls(self._voiceprints, self.cohort_mean)
        self.tables = [
            Pairs.table(
                self._voiceprints, self._calls, g.templates, describe_suspects(g, self.cohort_mean)
            )
            for g in galleries
        ]

    def _split(self, cohort: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fillers that cross-validated fits see, and those that judge them."""
        needed = LARGEST_GALLERY - (~self.same_person[:, self.listed]).sum(axis=1).min()
        count = min(max(needed, len(cohort) // 2), int(_LARGEST_UNSEEN_SHARE * len(cohort)))
        shuffled = self.random.permutation(cohort)
        return shuffled[count:], shuffled[:count]

    def trials(self, variant: int, rows: np.ndarray, columns: np.ndarray) -> Trials:
        pairs = self.tables[variant][rows, columns]
        return Trials(pairs, self.labels[rows], self.speakers[columns], np.full(len(rows), variant))

    def with_suspects(self) -> Trials:
        """Every call against every suspect of its list. A variant is an entry of `REFERENCES`."""
        rows, columns = np.nonzero(self.peer)
        return Trials.joined([self.trials(v, rows, columns) for v in range(len(REFERENCES))])

    def with_calls(self) -> Trials:
        """Every call against other calls of its list.

        Variant 0 is strangers, those of its condition first; 1 is any strangers; 2 is its speaker.
        """
        templates = np.array([template([voiceprint]) for voiceprint in self._voiceprints])
        table = Pairs.table(self._voiceprints, self._calls, templates, self._calls)
        labels = self.labels
        same = np.equal.outer(labels["speaker"], labels["speaker"])
        close = np.equal.outer(labels["group"], labels["group"])
        possible = np.equal.outer(self._call_lists, self._call_lists) & labels["usable"]
        np.fill_diagonal(possible, False)
        parts = []
        for variant, (wanted, first) in enumerate([(~same, close), (~same, False), (same, False)]):
            keys = np.where(possible & wanted, self.random.random(same.shape) - first, np.inf)
            nearest = np.argsort(keys, axis=1)[:, :_OTHER_CALLS]
            rows, places = np.nonzero(np.isfinite(np.take_along_axis(keys, nearest, axis=1)))
            ends = np.array([rows, nearest[rows, places]])
            call, known = np.where(questioned_first(*self._calls[ends]), ends, ends[::-1])
            asking = labels[call]
            asking["usable"] &= labels["usable"][known]
            variants = np.full(len(call), variant)
            parts.append(Trials(table[call, known], asking, labels["speaker"][known], variants))
        return Trials.joined(parts)
