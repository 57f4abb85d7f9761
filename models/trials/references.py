"""Choosing references where a lab names none."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from models.trials.corpus import Corpus
from models.trials.lists import PROBE, REFERENCE, UNCHOSEN, Entry
from models.trials.rows import ListError, folded
from models.voiceprint import Voiceprint

MOST_REFERENCES = 3


def choose_references(corpus: Corpus) -> tuple[Corpus, list[str]]:
    """The corpus with a role for each recording that had none, and notes for the report.

    Roles are chosen after embedding, so that an unusable file never takes a reference's place.
    """
    by_speaker = defaultdict(list)
    for clip in sorted(corpus.clips, key=lambda clip: folded(clip[0].path.as_posix())):
        by_speaker[clip[0].speaker].append(clip)
    roles: dict[Entry, str | None] = {}  # None leaves a recording out
    chose = False
    for clips in by_speaker.values():
        seen = {_identity(voiceprint) for entry, voiceprint in clips if entry.role == REFERENCE}
        has_references, undisguised = bool(seen), []
        for entry, voiceprint in clips:
            if entry.role == UNCHOSEN:
                roles[entry] = None if _identity(voiceprint) in seen else PROBE
                seen.add(_identity(voiceprint))
                undisguised += [entry] if roles[entry] and not entry.disguised else []
        if undisguised and not has_references:
            count = min(max(len(undisguised) // 2, 1), MOST_REFERENCES)
            roles |= dict.fromkeys(undisguised[:count], REFERENCE)
            chose = True
    copies = [entry.path for entry, role in roles.items() if role is None]
    # A conversion of a reference has its words and its room, and would be too easy to match.
    spent = {(e.speaker, e.utterance) for e in roles if roles[e] == REFERENCE and e.utterance}
    derived = [e for e in roles if roles[e] and e.disguised and (e.speaker, e.utterance) in spent]
    roles |= dict.fromkeys(derived)

    def with_role(entry: Entry) -> Entry:
        return replace(entry, role=entry.role or roles.get(entry) or PROBE)

    chosen = Corpus(
        corpus.name,
        tuple((with_role(entry), v) for entry, v in corpus.clips if roles.get(entry, entry.role)),
        tuple(map(with_role, corpus.too_short)),
        tuple((with_role(entry), cause) for entry, cause in corpus.unreadable),
    )
    if chose and not chosen.probes:
        raise ListError(
            f"No speaker of {corpus.name} has two different usable recordings. One is needed as a "
            "reference and another as a probe."
        )
    return chosen, list(_notes(chosen, chose, copies, [entry.path for entry in derived]))


def _notes(corpus: Corpus, chose: bool, copies: list[Path], derived: list[Path]) -> Iterator[str]:
    if chose:
        yield (
            "Where no references were named, they are the first half of a speaker's usable, "
            f"undisguised recordings in order of path: at least 1 and at most {MOST_REFERENCES}. "
            "The rest are probes."
        )
    if copies:
        yield f"Left out as copies of another recording of the same speaker: {some_of(copies)}."
    if derived:
        yield f"Left out as conversions of a reference: {some_of(derived)}."
    references = {_identity(v) for clips in corpus.suspects.values() for _, v in clips}
    if reused := [entry.path for entry, v in corpus.probes if _identity(v) in references]:
        yield f"These probes are also references, which distorts every figure: {some_of(reused)}."
    if unenrolled := sorted({e.speaker for e, _ in corpus.probes} - set(corpus.suspects)):
        yield f"Without a usable reference, so scored as impostors only: {some_of(unenrolled)}."


def _identity(voiceprint: Voiceprint) -> bytes:
    """Bytes that are equal for two copies of one recording."""
    return b"".join(part.tobytes() for part in voiceprint.parts)


def some_of(items: list[Path] | list[str], most: int = 5) -> str:
    """The first few speakers or files, for a sentence."""
    names = [f"{i.parent.name}/{i.name}" if isinstance(i, Path) else i for i in items[:most]]
    return ", ".join(names) + (f" and {len(items) - most:,} more" if len(items) > most else "")
