"""Hits and links that don't rest on shared audio."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from app.cases.archive import ArchivedVoice, holding_shared_audio, recording_of
from app.gallery.voiceprints import embedded
from app.outcome.excerpts import turns
from app.records import Recording
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder, SharedStretch, remainder
from app.shared_audio.leads import holds
from app.shared_audio.voices import KnownClip, shared_beside, shared_with
from database.session import Session
from database.tables.gallery import ReferenceRow
from models.calibration.comparisons import Hit, Link
from models.voiceprint import Voiceprint


def unshared_hits(
    finder: SharedAudioFinder,
    session: Session,
    calls: EarlierCalls,
    callers: Sequence[ArchivedVoice],
    known: Sequence[KnownClip],
    search: Callable[[Sequence[Voiceprint]], list[Hit]],
) -> tuple[list[Hit], dict[int, list[SharedStretch]], set[int]]:
    """Search the archive, cut shared audio from the calls that pass, and search again.

    A call that is known to hold a notice is cut too, since the notice may hide a hit. Returns the
    hits, what each call that passed shares, and the calls that are wholly shared. Calls are indices
    into `callers`. Call it within `finder.run`.
    """
    voiceprints = [each.voiceprint for each in callers]
    hits = search(voiceprints)
    passed, holding = {hit.call for hit in hits}, holding_shared_audio(session)
    checked = passed | {at for at, each in enumerate(callers) if each.entry_ids[0] in holding}
    recordings = {call: recording_of(session, callers[call]) for call in sorted(checked)}
    voices = [(recording, voiceprints[call]) for call, recording in recordings.items()]
    found = zip(recordings, shared_with(finder, voices, known, calls), strict=True)
    shared = {call: own for call, own in found if own}
    copies = set()
    rests = finder.remainders([(recordings[call], own) for call, own in shared.items()])
    for call, rest in zip(shared, rests, strict=True):
        if rest and rest.voiceprint:
            voiceprints[call] = rest.voiceprint
        else:
            copies.add(call)
    hits = search(voiceprints) if shared else hits
    hits = [hit for hit in hits if hit.call in checked - copies]
    for call in (hit.call for hit in hits):
        own = shared.get(call, [])
        if beside := shared_beside(finder, recordings[call], own, known, calls):
            shared[call] = [*own, *beside]
    passed |= {hit.call for hit in hits}
    clips = [session.get_one(ReferenceRow, each.reference_id) for each in known]
    references = embedded(session, clips, finder.workspace.model)

    def stands(hit: Hit) -> bool:
        call, level = hit.call, hit.decision.threshold.value
        return holds(finder, voiceprints[call], shared.get(call, ()), references, level)

    return (
        [hit for hit in hits if stands(hit)],
        {call: own for call, own in shared.items() if call in passed},
        copies,
    )


def unshared_links(
    finder: SharedAudioFinder,
    ids: Sequence[int],
    voices: Sequence[tuple[Recording, Voiceprint]],
    link: Callable[[Sequence[Voiceprint]], list[Link]],
    holding: Collection[int] = (),
) -> tuple[list[Link], list[str]]:
    """The links that hold without shared audio, and a sentence for each cut or copy.

    A notice that opens many calls is cut from each of them once, so the work grows with the calls
    and not with their pairs. The sentences name the voices by their `ids`, and those in `holding`
    are known to hold a notice.
    """
    linking = _Linking(finder, ids, voices)
    for at, id_ in enumerate(ids):
        if id_ in holding:  # its notice may hide a link
            linking.cut_notice(at)
    while True:
        cut: set[int] = set()  # calls whose links are out of date
        links = [
            each
            for each in link(linking.voiceprints)
            if not cut & {each.first, each.second} and linking.holds(each, cut)
        ]
        if not cut:
            return [each for each in links if not linking.one_source(each)], linking.notes


class _Linking:
    """The calls as they stand, while shared audio is cut from them."""

    def __init__(
        self,
        finder: SharedAudioFinder,
        ids: Sequence[int],
        voices: Sequence[tuple[Recording, Voiceprint]],
    ) -> None:
        self._finder, self._ids = finder, ids
        self._recordings = [recording for recording, _ in voices]
        self._copies = list(range(len(ids)))  # equal for calls that are one recording
        self._parts: set[frozenset[int]] = set()  # pairs of which one lies within the other
        self._notices: set[int] = set()  # calls that hold nothing but what another call has too
        self.voiceprints = [voiceprint for _, voiceprint in voices]
        self.notes: list[str] = []

    def one_source(self, link: Link) -> bool:
        """Whether the two calls are one recording or parts of one file, or either is a notice."""
        first, second = link.first, link.second
        return (
            self._recordings[first].sha256 == self._recordings[second].sha256
            or self._copies[first] == self._copies[second]
            or frozenset((first, second)) in self._parts
            or not self._notices.isdisjoint((first, second))
        )

    def holds(self, link: Link, cut: set[int]) -> bool:
        """Whether neither call has shared audio. Otherwise those that change are added to `cut`."""
        if self.one_source(link):
            return False
        ends = link.first, link.second
        ours, theirs = (self._recordings[end] for end in ends)
        found = self._finder.run(lambda: self._finder.shared([(ours, theirs), (theirs, ours)]))
        sharing = {end: shared for end, shared in zip(ends, found, strict=True) if shared}
        spent = [e for e, shared in sharing.items() if not remainder(self._recordings[e], [shared])]
        if spent:
            self._note_copy(ends, both=len(spent) == 2)
        for end, shared in sharing.items():
            if end not in spent:
                other = sum(ends) - end
                if not self._cut(end, shared, f"call {self._ids[other]}"):
                    self._parts.add(frozenset(ends))
                cut.add(end)
        if sharing:
            return False
        trimmed = {end for end in ends if self.cut_notice(end)}
        cut |= trimmed
        return not trimmed

    def cut_notice(self, call: int) -> bool:
        """Cut what the call shares with a third one, and say whether there was any."""
        voice = self._recordings[call], self.voiceprints[call]

        def find() -> list[SharedStretch]:
            with self._finder.workspace.store.reading() as session:
                return EarlierCalls(self._finder, session).shared_with([voice])[0]

        found = self._finder.run(find)
        if found and not self._cut(call, found[0], f"the call of record {found[0].search_id}"):
            self._notices.add(call)
        return bool(found)

    def _note_copy(self, ends: tuple[int, int], both: bool) -> None:
        first, second = (self._copies[end] for end in ends)
        if both:
            self._copies = [first if each == second else each for each in self._copies]
        self._parts.add(frozenset(ends))
        self.notes.append(
            f"Calls {self._ids[ends[0]]} and {self._ids[ends[1]]} are the same recording"
            f"{'' if both else ', or one is a part of the other'}, so they are no link."
        )

    def _cut(self, call: int, shared: SharedStretch, other: str) -> bool:
        """Returns whether enough speech remains. `other` names where the audio is heard too."""
        recording = self._recordings[call]
        (rest,) = self._finder.run(lambda: self._finder.remainders([(recording, [shared])]))
        self.notes.append(
            f"Left out: shared audio at {turns(shared.ranges)} of call {self._ids[call]}, which "
            f"is the same sound as {turns(shared.other_ranges)} of {other}."
        )
        if not (rest and rest.voiceprint and rest.speech_ranges != recording.speech_ranges):
            return False
        self._recordings[call] = replace(recording, speech_ranges=rest.speech_ranges)
        self.voiceprints[call] = rest.voiceprint
        return True
