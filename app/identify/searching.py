"""Ranking and deciding for one probe, until the result rests on no shared audio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from app.gallery.current import CurrentGallery
from app.gallery.voiceprints import embedded
from app.identify.deciding import decide, nobody_to_rank, unassessable
from app.identify.probe import Probe
from app.identify.ranking import Rankings, rank
from app.records import Outcome
from app.records.decisions import Decision
from app.records.rows import to_candidates, to_gallery
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.shared_audio.leads import confirmed
from app.shared_audio.voices import KnownClip, with_shared_beside, without_stored
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration
from database.queries import gallery
from database.ranking import Ranking
from database.session import Session
from database.tables.gallery import ReferenceRow
from models.calibration.conditions import Condition
from models.voiceprint import Voiceprint

_KEPT_IMITATED = 20
_CHECKED_RANKS = 5  # the first ranks, whose ratios an analyst acts on


@dataclass(frozen=True)
class Searcher:
    """What the searches of one request share. Use it within `finder.run`."""

    workspace: Workspace
    session: Session
    suspects: CurrentGallery
    calibration: NamedCalibration | None
    finder: SharedAudioFinder
    calls: EarlierCalls
    false_lead_rate: float  # for each probe
    closed_set: bool
    keep: int | None

    def search(self, probe: Probe) -> tuple[Probe, Rankings, Decision]:
        """Also returns the probe as it was searched: without audio that was heard elsewhere."""
        while True:
            rankings = self.rank(probe.voiceprint)
            decision = self._decide(probe, rankings.speaker)
            pointed_to = self._references_pointed_to(rankings.speaker, decision)
            clips = dict.fromkeys([*pointed_to, *self._references_cut_from(probe)])
            known = [KnownClip.of(row, name) for name, row in clips]
            known += self._nearest_that_share(probe, rankings, known)
            # A call that points to nobody may still hold the notice on which a hit rests.
            calls = self.calls if pointed_to else self.calls.with_hits()
            if not (rest := without_stored(self.finder, probe.parts, known, calls)):
                break
            probe = replace(probe, parts=rest)
        if decision.imitation and probe.voiceprint and not rankings.imitated:
            rankings = rank(self.suspects, probe.voiceprint, self.keep, _KEPT_IMITATED)
        if decision.leads:
            parts = [with_shared_beside(self.finder, p, known, self.calls) for p in probe.parts]
            probe = replace(probe, parts=parts)
        return probe, rankings, self._confirmed(probe, rankings.speaker, decision)

    def _confirmed(self, probe: Probe, ranking: Ranking, decision: Decision) -> Decision:
        shared = [each for part in probe.inputs for each in part.shared]
        if not (shared and decision.leads and probe.voiceprint):
            return decision
        session, model = self.session, self.workspace.model
        leads = [
            embedded(session, gallery.references(session, each.suspect_id), model)
            for each in to_candidates(session, ranking.entries[: decision.leads])
        ]
        return confirmed(self.finder, decision, probe.voiceprint, shared, leads)

    def rank(self, voiceprint: Voiceprint | None) -> Rankings:
        if voiceprint is None or voiceprint.synthetic:
            return Rankings(self.suspects.unranked())
        imitated = _KEPT_IMITATED if Condition.of(voiceprint).disguised else 0
        ranking = partial(rank, self.suspects, voiceprint, self.keep, imitated)
        return self.finder.once((self.suspects.version, voiceprint.to_bytes()), ranking)

    def _decide(self, probe: Probe, ranking: Ranking) -> Decision:
        first = probe.intakes[0]
        pooled = replace(first.analysis, voiceprint=probe.voiceprint)
        if refusal := unassessable(probe.inputs, [(first.name, pooled)]):
            return refusal
        if ranking.gallery_size == 0:
            return nobody_to_rank(self.workspace, self.session, bool(self.suspects.only))
        assert probe.voiceprint
        best = to_gallery(self.session, ranking.entries, ranking.gallery_size)
        return decide(
            self.calibration, probe.voiceprint, best, self.false_lead_rate, self.closed_set
        )

    def _references_pointed_to(
        self, ranking: Ranking, decision: Decision
    ) -> list[tuple[str, ReferenceRow]]:
        """The references of the suspects to whom the result points, each with the suspect's name.

        It points to anyone who passes the threshold, to the first of a closed set, and to those of
        the first ranks whose ratio favours them. Shared audio only raises a score, so it hides no
        lead to another suspect, and a large gallery costs no more than a small one.
        """
        session, level = self.session, decision.threshold.value if decision.threshold else math.inf
        first = ranking.entries[: max(decision.leads, _CHECKED_RANKS)]
        return [
            (each.name, row)
            for each in to_candidates(session, first, decision)
            if each.score > level
            or (each.ratio.value or 0) > 1
            or (each.rank == 1 and decision.outcome is Outcome.RANKED)
            for row in gallery.references(session, each.suspect_id)
        ]

    def _nearest_that_share(
        self, probe: Probe, rankings: Rankings, known: Sequence[KnownClip]
    ) -> list[KnownClip]:
        """The other references that share audio with the probe, of the first in each ranking.

        A copy over a poor line can score too low to point to anyone, and "no match" would then
        speak for the very person who is heard. No lead rests on these, so a lost file is skipped.
        """
        session, finder = self.session, self.finder
        clips = dict.fromkeys(
            KnownClip.of(row, first.name)
            for ranking in (rankings.speaker, rankings.imitated)
            if ranking
            for first in to_candidates(session, ranking.entries[:1])
            for row in gallery.references(session, first.suspect_id)
        )
        voices = tuple(part.intake.recording for part in probe.parts if part.voiceprint)
        others = tuple(clip for clip in clips if clip not in known)
        if all(finder.known_unshared(own, clip.recording) for own in voices for clip in others):
            return []
        return finder.between_attempts(
            ("nearest", voices, others),
            lambda: [
                clip
                for clip in others
                if any(finder.shared_if_readable(own, clip.recording) for own in voices)
            ],
        )

    def _references_cut_from(self, probe: Probe) -> list[tuple[str, ReferenceRow]]:
        hashes = (part.staged.sha256 for part in probe.intakes)
        return [each for sha256 in hashes for each in gallery.references_from(self.session, sha256)]
